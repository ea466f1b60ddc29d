package binding

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A ClaimWatch times another process's claim, from one reconcile to the next.
// The zero value has seen none.
type ClaimWatch struct {
	// version is that of the state in which the claim has been seen, without a break, since a time.
	version string
	since   time.Time
}

// see notes the state that a read gave. A failed read starts the time anew, since
// the claim's holder could not have written then either.
func (w ClaimWatch) see(stored *state.Stored, now time.Time) ClaimWatch {
	switch {
	case stored == nil || stored.Claim == "":
		return ClaimWatch{}
	case stored.Version != w.version:
		return ClaimWatch{stored.Version, now}
	}
	return w
}

// Live reports whether there is a claim whose holder may still be running.
func (w ClaimWatch) Live() bool { return w.version != "" && time.Since(w.since) <= state.ClaimTimeout }

// Load finds the object's state, and fails unless that is the object's own. It
// takes the watch that its last call returned. fromUpjet is set if an Upjet provider has had the object.
func (b *Binding) Load(ctx context.Context, watch ClaimWatch, fromUpjet bool) (Ownership, ClaimWatch, error) {
	load := b.store.Load
	if watch.version != "" {
		load = b.store.Reload
	} else if b.expectsNoState() {
		load = b.store.LoadIfKnown
	}
	stored, err := load(ctx, b.stored.Key)
	if unreadable, ok := errors.AsType[*state.UnreadableError](err); ok {
		err = b.Unreadable(unreadable)
	}
	if err != nil {
		return Unbound, ClaimWatch{}, err
	}
	id, uid := b.found.Annotations[apis.AnnotationStateID], string(b.found.UID)
	owner := ownership(stored, id, uid)
	if owner == Foreign && fromUpjet && id == "" {
		// Upjet has deleted the earlier object, and knows nothing of state Secrets.
		b.stored = *stored
		return Abandoned, ClaimWatch{}, b.write(ctx, state.Succeeded(state.NewID(), uid))
	}
	if owner == Foreign && id == "" && stored.Tentative && !stored.Terminating {
		if left, watch, err := leftBehind(ctx, b.kind, stored, watch); !left {
			return Unbound, watch, err
		}
		owner = Abandoned
	}
	switch owner {
	case Unbound, Lost:
		b.lost = owner == Lost
		b.Stage(state.Started(cmp.Or(id, state.NewID()), uid))
	case Owned:
		b.stored, b.durable = *stored, stored.Record
		return owner, watch.see(stored, time.Now()), nil
	case Abandoned:
		b.stored = *stored
		err = b.write(ctx, state.Started(state.NewID(), uid))
	case Foreign:
		if !b.rehearsal {
			if deleted, err := b.store.Sweep(ctx, b.stored.Key); deleted {
				return Unbound, ClaimWatch{}, cmp.Or(err, state.ErrConflict)
			}
		}
		err = problem.New(apis.ReasonStateConflict,
			"The Secret %s holds the state of an earlier object with this name, whose external resource may still exist. "+
				"To take that resource over, copy the Secret's annotation %s to this object. To leave it alone, delete the Secret or choose another name.",
			b.Location(), apis.AnnotationStateID)
	case Overwritten:
		// Should the state be deleted with those manifests, the name would import the resource for them.
		err = cmp.Or(b.removeName(ctx, stored.ExternalName), problem.New(apis.ReasonStateConflict,
			"The manifests of another resource with this name were applied over this one's, as when two Terraform states are imported into one namespace. "+
				"Nothing is changed. Apply this resource's own manifests and Secrets again: the annotation %s must be %s, and the Secret %s must hold no seed of another state.",
			apis.AnnotationStateID, stored.ID, b.Location()))
	}
	return owner, ClaimWatch{}, err
}

// expectsNoState reports whether nothing on the object tells of state, and no step can follow that does not write some first.
func (b *Binding) expectsNoState() bool {
	m := b.found
	return !b.rehearsal && m.DeletionTimestamp == nil && m.Annotations[apis.AnnotationStateID] == "" && len(m.Status.AtProvider) == 0
}

// Restored reports whether the record was last held under another UID.
func (b *Binding) Restored() bool { return b.stored.UID != string(b.found.UID) }

// TakeOver passes the record to a restored object, and drops a claim that is not live.
func (b *Binding) TakeOver(ctx context.Context) error {
	if !b.Restored() && b.stored.Claim == "" && !b.stored.Tentative {
		return nil
	}
	return b.write(ctx, state.Restored(string(b.found.UID)), state.ClaimExpired())
}

// Unreadable returns the problem of state that this release cannot use.
func (b *Binding) Unreadable(cause error) error {
	return problem.New(apis.ReasonStateUnreadable,
		"The state in the Secret %s cannot be used, and is left untouched: %s. Run the release that wrote it, or restore it from a backup.",
		b.Location(), cause)
}
