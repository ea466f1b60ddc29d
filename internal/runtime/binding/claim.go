package binding

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/pkg/apis"
)

// ErrNotBound means that a claim is held, and its call may not be sent, since the object does not point to the state.
var ErrNotBound = errors.New("the object is not bound to its state")

// A Claim is a [state.Claim] that keeps the object in step. For a new resource, its first
// write makes the state Secret, and one patch then gives the object its finalizer and the ID.
type Claim struct {
	claim   *state.Claim
	binding *Binding
	// bound is set once the object is known to have the state's ID.
	bound bool
}

// NewClaim prepares the claim under which an apply changes the record, with all that is staged.
// From its first use, the binding is the claim's alone.
func (b *Binding) NewClaim(log logr.Logger) *Claim {
	return &Claim{claim: b.store.NewClaim(b.stored, log), binding: b, bound: b.Saved()}
}

// Hold is [state.Claim.Hold].
func (c *Claim) Hold(ctx context.Context, t state.Transition) error {
	if err := c.claim.Hold(ctx, t, c.tentative()); err != nil {
		return err
	}
	b, held := c.binding, c.claim.Stored().Record
	if c.bound {
		if err := b.patch(ctx, func(m *cluster.Metadata) { markCreate(m, held) }); err != nil {
			return fmt.Errorf("nothing was sent: %w", err)
		}
		return nil
	}
	if err := c.bind(ctx, held); err != nil {
		return fmt.Errorf("%w: %w", ErrNotBound, err)
	}
	if held.Tentative {
		c.claim.Stage(state.Tentative(false))
	}
	// Until now there was no state to fence a process that lets the object go. From now on it finds the claim.
	if b.latest.Generation != b.found.Generation || b.latest.Annotations[apis.AnnotationStateID] != held.ID {
		return ErrNotBound
	}
	return nil
}

// tentative marks a record whose object could go unnoticed.
func (c *Claim) tentative() state.Transition {
	return state.Tentative(!c.bound && !meta.FinalizerExists(c.binding.latest, Finalizer))
}

func (c *Claim) bind(ctx context.Context, r state.Record) error {
	b := c.binding
	err := b.edit(ctx, func(m *cluster.Metadata) {
		b.mark(m)
		b.annotate(m)
		markCreate(m, r)
	})
	c.bound = err == nil
	return err
}

// Release is [state.Claim.Release]. It removes state that it has made for an object which is not this install's to keep.
func (c *Claim) Release(ctx context.Context, transitions ...state.Transition) error {
	if err := c.claim.Release(ctx, append(transitions, c.tentative())...); err != nil || c.bound {
		return err
	}
	b, stored := c.binding, c.claim.Stored()
	err := c.bind(ctx, stored.Record)
	refused := err != nil && b.latest.DeletionTimestamp != nil && b.latest.Annotations[apis.AnnotationStateID] == ""
	if refused || errors.Is(err, ErrGone) || errors.Is(err, state.ErrConflict) {
		return errors.Join(err, b.store.Delete(ctx, stored))
	}
	return err
}

// Leaving reports whether the object can be let go as soon as its destroy has worked.
func (c *Claim) Leaving() bool { return c.claim.Stored().Leaving }

// LetGo is [Binding.Release] after a destroy that has worked. Unless it reports true, the claim is still held.
func (c *Claim) LetGo(ctx context.Context) (bool, error) {
	// A slow destroy has written a status, so the binding's copy would conflict.
	b := c.binding
	if cached, _ := b.kind.Get(b.kind.KeyOf(b.latest)); cached != nil && cached.UID == b.latest.UID {
		b.latest = cached
	}
	return c.claim.Discard(ctx, c.binding.letGo)
}

// Amend is [state.Claim.Amend].
func (c *Claim) Amend(ctx context.Context, t state.Transition) error { return c.claim.Amend(ctx, t) }

// Held is [state.Claim.Held].
func (c *Claim) Held() bool { return c.claim.Held() }
