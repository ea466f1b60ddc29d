// Package binding ties an object to its state Secret. Every write to either the
// state or the object's metadata is made here.
//
// The two are bound in this order: the Secret is made, the object gets the
// Secret's ID, and only then may anything be created. They are unbound in the
// reverse order, after a mark on the Secret that lets a later process finish.
// So wherever a crash falls, an ID without a Secret means that state was lost.
// A Secret whose object went before it could be bound has a mark too: see tentative.go.
package binding

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Finalizer is the one that all Crossplane providers use.
const Finalizer = "finalizer.managedresource.crossplane.io"

// ErrGone means that the object no longer exists.
var ErrGone = errors.New("the object is gone")

// A Binding serves one object, for one reconcile. Its record is empty until
// [Binding.Load] has found it to be the object's own.
type Binding struct {
	store *state.Store
	kind  *cluster.ManagedKind
	// found is the object as the reconcile found it, and latest as we last wrote it.
	found, latest *cluster.Managed

	// stored has no Version until it is first saved.
	stored state.Stored
	// durable is the record without what has only been staged.
	durable state.Record
	lost    bool
	// naming is nil unless the external name is on its way to the object.
	naming *naming
	// released is set once the object has been let go.
	released bool
	// rehearsal is set if nothing may be written.
	rehearsal bool
}

// New returns a binding that has read nothing yet.
func New(store *state.Store, kind *cluster.ManagedKind, object *cluster.Managed) *Binding {
	return &Binding{store: store, kind: kind, found: object, latest: object, stored: state.Stored{Key: state.Key(kind.KeyOf(object))}}
}

// Rehearse returns a binding for a preview. It reads as any other, and keeps what it would write to itself.
func Rehearse(store *state.Store, kind *cluster.ManagedKind, object *cluster.Managed) *Binding {
	b := New(store, kind, object)
	b.rehearsal = true
	return b
}

// Record returns the state as it is now.
func (b *Binding) Record() state.Record { return b.stored.Record }

// Saved reports whether the record has a Secret.
func (b *Binding) Saved() bool { return b.stored.Version != "" }

// Lost reports whether the object had state that was gone when it was loaded.
func (b *Binding) Lost() bool { return b.lost }

// Copied reports whether the record's ID belongs to the state of another object.
func (b *Binding) Copied() bool { return b.store.Taken(b.stored.ID, b.stored.Key) }

// Location returns the namespace and name of the state Secret.
func (b *Binding) Location() string { return b.store.Location(b.stored.Key) }

// AnnotatedName returns the external name that the object has now.
func (b *Binding) AnnotatedName() string { return meta.GetExternalName(b.latest) }

// RequestedName returns the external name if a user, not the runtime, wrote it.
func (b *Binding) RequestedName() string {
	if name := b.AnnotatedName(); name != b.stored.ExternalName && name != b.stored.FormerExternalName {
		return name
	}
	return ""
}

// Stage makes transitions that are not worth a write of their own. They are stored with the next.
func (b *Binding) Stage(transitions ...state.Transition) {
	b.stored.Record = b.stored.After(transitions...)
}

// Save makes transitions, stores the record if that is news, and brings the
// object's annotations in line. config is the provider config in use.
func (b *Binding) Save(ctx context.Context, config state.ConfigRef, transitions ...state.Transition) error {
	if after := b.stored.After(transitions...); b.Saved() && (reflect.DeepEqual(after, b.stored.Record) || reflect.DeepEqual(after, b.durable)) {
		b.stored.Record = after
		return nil
	}
	if err := b.AddFinalizerIfNew(ctx); err != nil {
		return err
	}
	if err := b.write(ctx, append(transitions, state.Assigned(config))...); err != nil {
		return err
	}
	return b.Annotate(ctx)
}

func (b *Binding) write(ctx context.Context, transitions ...state.Transition) (err error) {
	if err := b.AwaitName(); err != nil {
		return err
	}
	if b.rehearsal {
		b.stored.Record, b.stored.Version = b.stored.After(transitions...), cmp.Or(b.stored.Version, "unsaved")
		return nil
	}
	if b.stored, err = b.store.Save(ctx, b.stored, transitions...); err == nil {
		b.durable = b.stored.Record
	}
	return err
}

// Terminating reports whether someone has tried to delete the state Secret.
func (b *Binding) Terminating() bool { return b.stored.Terminating }

// AddFinalizer keeps the object until [Binding.Release], and marks it as this install's.
func (b *Binding) AddFinalizer(ctx context.Context) error { return b.edit(ctx, b.mark) }

func (b *Binding) mark(m *cluster.Metadata) {
	m.Hold(Finalizer, true)
	m.Annotations[apis.AnnotationStateNamespace] = b.store.Namespace()
}

// New reports whether no provider has written to the object yet. Its finalizer can then wait for
// the first write of its state or its status, since there is nothing to clean up.
func (b *Binding) New() bool {
	m := b.latest
	return m.DeletionTimestamp == nil && !meta.FinalizerExists(m, Finalizer) && len(m.Status.Conditions) == 0 &&
		m.Annotations[apis.AnnotationStateID] == "" && m.Annotations[apis.AnnotationStateNamespace] == ""
}

// AddFinalizerIfNew adds a finalizer that has waited.
func (b *Binding) AddFinalizerIfNew(ctx context.Context) error {
	if !b.New() {
		return nil
	}
	return b.AddFinalizer(ctx)
}

// Annotate brings the object's annotations in line with its state. An external
// name that a user wrote is left as it is.
func (b *Binding) Annotate(ctx context.Context) error {
	if !b.Saved() {
		return nil
	}
	return b.edit(ctx, b.annotate)
}

func (b *Binding) annotate(m *cluster.Metadata) {
	r := b.stored.Record
	if id := m.Annotations[apis.AnnotationStateID]; id != "" && id != r.ID && id != b.found.Annotations[apis.AnnotationStateID] {
		return // It came during this reconcile, perhaps with another resource's spec. The next one judges it.
	}
	m.Annotations[apis.AnnotationStateID] = r.ID
	unmarkCreate(m, r)
	if name := m.Annotations[meta.AnnotationKeyExternalName]; r.Instance == nil || r.Handover().Unread || name != "" && name != r.FormerExternalName {
		return
	}
	if m.Annotations[meta.AnnotationKeyExternalName] = r.ExternalName; r.ExternalName == "" || r.NameHidden {
		delete(m.Annotations, meta.AnnotationKeyExternalName)
	}
}

// ForgetName drops the external name that the runtime wrote, from the object and then from the state.
func (b *Binding) ForgetName(ctx context.Context, config state.ConfigRef) error {
	if b.stored.ExternalName == "" && b.stored.FormerExternalName == "" {
		return nil
	}
	if err := b.removeName(ctx, b.stored.ExternalName, b.stored.FormerExternalName); err != nil {
		return err
	}
	return b.Save(ctx, config, state.NameForgotten())
}

// removeName removes the object's external name if it is one of those given.
func (b *Binding) removeName(ctx context.Context, names ...string) error {
	return b.edit(ctx, func(m *cluster.Metadata) {
		if slices.Contains(names, m.Annotations[meta.AnnotationKeyExternalName]) {
			delete(m.Annotations, meta.AnnotationKeyExternalName)
		}
	})
}

// Release lets the object go, and removes the state if that is the object's own.
func (b *Binding) Release(ctx context.Context) error {
	if b.Saved() && !b.stored.Leaving {
		if err := b.write(ctx, state.Leaving()); err != nil {
			return err
		}
	}
	if err := b.letGo(ctx); err != nil || !b.Saved() {
		return err
	}
	return b.store.Delete(ctx, b.stored)
}

func (b *Binding) letGo(ctx context.Context) error {
	err := b.edit(ctx, func(m *cluster.Metadata) {
		if m.Hold(Finalizer, false); b.stored.ID != "" {
			delete(m.Annotations, apis.AnnotationStateID)
		}
	})
	if b.released = err == nil || errors.Is(err, ErrGone); b.released {
		return nil
	}
	return err
}

// Released reports whether the object has been let go.
func (b *Binding) Released() bool { return b.released }

// Detach lets the object go, and leaves its state for the next of its name.
func (b *Binding) Detach(ctx context.Context) error {
	if err := b.write(ctx, state.Detached()); err != nil {
		return err
	}
	if b.stored.Terminating { // It has just gone, with its finalizer.
		b.stored.Version, b.stored.Terminating = "", false
		if err := b.write(ctx); err != nil {
			return err
		}
	}
	return b.edit(ctx, func(m *cluster.Metadata) { m.Hold(Finalizer, false) })
}

// edit changes the object's metadata, unless another install has taken it meanwhile.
func (b *Binding) edit(ctx context.Context, edit func(*cluster.Metadata)) error {
	taken := false
	err := b.patch(ctx, func(m *cluster.Metadata) {
		home := m.Annotations[apis.AnnotationStateNamespace]
		if taken = home != "" && home != b.store.Namespace(); !taken {
			edit(m)
		}
	})
	if taken {
		return state.ErrConflict
	}
	return err
}

func (b *Binding) patch(ctx context.Context, edit func(*cluster.Metadata)) (err error) {
	if err := b.AwaitName(); err != nil {
		return err
	}
	if b.rehearsal {
		b.latest = b.latest.DeepCopy()
		m := cluster.Metadata{Annotations: map[string]string{}, Finalizers: b.latest.Finalizers}
		maps.Copy(m.Annotations, b.latest.Annotations)
		edit(&m)
		b.latest.Annotations, b.latest.Finalizers = m.Annotations, m.Finalizers
		return nil
	}
	if b.latest, err = b.kind.EditMetadata(ctx, b.latest, edit); apierrors.IsNotFound(err) {
		return ErrGone
	}
	return err
}
