package reconcile

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// An object and its state Secret are bound in this order: the Secret is made,
// the object gets the Secret's ID, and only then may anything be created. They
// are unbound in the reverse order. So wherever a crash falls, an ID without a
// Secret means that state was lost.

// loadState finds the object's state, and makes sure that it is the object's
// own and that no other process is acting on it.
func (p *pass) loadState(ctx context.Context) error {
	key := state.Key(p.key)
	load := p.store.Load
	if p.memory.claimVersion != "" {
		load = p.store.Reload
	}
	stored, err := load(ctx, key)
	if err != nil || stored == nil || stored.Claim == "" {
		p.memory.claimVersion = ""
	}
	if err != nil {
		return p.explainState(err)
	}
	id, uid := p.object.Annotations[apis.AnnotationStateID], string(p.object.UID)
	fresh := state.Record{ID: state.NewID(), UID: uid, Salt: state.NewID()}
	switch {
	case stored == nil:
		if p.lost = id != ""; p.lost {
			fresh.ID = id
		}
		p.state = &state.Stored{Record: fresh, Key: key}
		return nil
	case stored.UID == uid && id != "" && id != stored.ID && !stored.Empty(), stored.Contested && (stored.UID == uid || stored.ID == id):
		return p.overwritten(ctx, stored)
	case stored.ID == id || stored.UID == uid:
		p.state = stored
	case stored.Empty() && id == "":
		p.state = &state.Stored{Record: fresh, Key: key, Version: stored.Version}
		return p.store.Save(ctx, p.state)
	default:
		return problem.New(apis.ReasonStateConflict,
			"The Secret %s holds the state of an earlier object with this name, whose external resource may still exist. "+
				"To take that resource over, copy the Secret's annotation %s to this object. To leave it alone, delete the Secret or choose another name.",
			p.store.Location(key), apis.AnnotationStateID)
	}
	p.secrets.addPatterns(stored.SecretPatterns)
	if stored.Claim != "" && !p.claimExpired() {
		p.retryIn = state.HeartbeatInterval / 2
		return problem.New(apis.ReasonInProgress, "Waiting for a change that another process of the provider began")
	}
	if stored.UID != uid && len(stored.References) > 0 {
		// A restored object takes up the choices that its selectors had made.
		p.status.References = stored.References
		if err := p.report(ctx, problem.New(apis.ReasonInProgress, "Taking up the restored state")); err != nil {
			return err
		}
		stored.UID, p.retryIn = uid, time.Millisecond
		return cmp.Or(p.store.Save(ctx, stored), errSilent)
	}
	if stored.Claim != "" || stored.UID != uid {
		stored.Claim, stored.UID = "", uid
		return p.store.Save(ctx, stored)
	}
	return nil
}

// overwritten stops an object whose spec or Secrets may be those of another
// resource, into which they would turn this one. No reference may lead here either.
func (p *pass) overwritten(ctx context.Context, stored *state.Stored) error {
	// Should the state be deleted with those manifests, the name would import the resource for them.
	err := p.editMetadata(ctx, func(m *cluster.Metadata) {
		if m.Annotations[meta.AnnotationKeyExternalName] == stored.ExternalName {
			delete(m.Annotations, meta.AnnotationKeyExternalName)
		}
	})
	if err != nil {
		return err
	}
	p.setCondition(xpv2.Unavailable())
	return problem.New(apis.ReasonStateConflict,
		"The manifests of another resource with this name were applied over this one's, as when two Terraform states are imported into one namespace. "+
			"Nothing is changed. Apply this resource's own manifests and Secrets again: the annotation %s must be %s, and the Secret %s must hold no seed of another state.",
		apis.AnnotationStateID, stored.ID, p.store.Location(stored.Key))
}

// claimExpired reports whether the state has stood still for so long that its
// claim's holder must be dead. A failed read starts the time anew, since the
// holder could not have written then either.
func (p *pass) claimExpired() bool {
	if p.memory.claimVersion != p.state.Version {
		p.memory.claimVersion, p.memory.claimSince = p.state.Version, time.Now()
	}
	return time.Since(p.memory.claimSince) > state.ClaimTimeout
}

func (p *pass) explainState(err error) error {
	if downgrade, ok := errors.AsType[*engine.DowngradeError](err); ok {
		err = &state.UnreadableError{Problem: downgrade.Error()}
	}
	if unreadable, ok := errors.AsType[*state.UnreadableError](err); ok {
		return problem.New(apis.ReasonStateUnreadable,
			"The state in the Secret %s cannot be used, and is left untouched: %s. Run the release that wrote it, or restore it from a backup.",
			p.store.Location(state.Key(p.key)), unreadable.Problem)
	}
	return err
}

func (p *pass) stateLost(detail string) error {
	then := "start anew: the resource that " + meta.AnnotationKeyExternalName + " names is then imported, and without that annotation a new one is created"
	if p.deleting() {
		then = "let this object go, and leave the external resource in place"
	}
	return problem.New(apis.ReasonStateLost, "The state Secret %s is gone, and %s. Restore the Secret. Or remove the annotation %s to %s.",
		p.store.Location(p.state.Key), detail, apis.AnnotationStateID, then)
}

// saveState stores the record, and binds it to the object.
func (p *pass) saveState(ctx context.Context) error {
	if p.state.Empty() {
		p.state.Config = p.configRef()
	}
	if err := p.store.Save(ctx, p.state); err != nil {
		return err
	}
	return p.annotate(ctx)
}

// annotate brings the object's annotations in line with its state. An external
// name that a user wrote is left as it is.
func (p *pass) annotate(ctx context.Context) error {
	if p.state.Version == "" {
		return nil
	}
	return p.editMetadata(ctx, func(m *cluster.Metadata) {
		if id := m.Annotations[apis.AnnotationStateID]; id != "" && id != p.state.ID && id != p.object.Annotations[apis.AnnotationStateID] {
			return // It came during this pass, perhaps with another resource's spec. The next pass judges it.
		}
		m.Annotations[apis.AnnotationStateID] = p.state.ID
		if name := m.Annotations[meta.AnnotationKeyExternalName]; p.state.Instance == nil || name != "" && name != p.state.FormerExternalName {
			return
		}
		if m.Annotations[meta.AnnotationKeyExternalName] = p.state.ExternalName; p.state.ExternalName == "" {
			delete(m.Annotations, meta.AnnotationKeyExternalName)
		}
	})
}

// unbind removes the object's state.
func (p *pass) unbind(ctx context.Context) error {
	if err := p.editMetadata(ctx, func(m *cluster.Metadata) { delete(m.Annotations, apis.AnnotationStateID) }); err != nil && !errors.Is(err, errSilent) {
		return err
	}
	if p.state.Version == "" {
		return nil
	}
	return p.store.Delete(ctx, p.state)
}
