package binding

import (
	"context"
	"fmt"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A naming is a write of the external name that the reconcile has not yet waited for.
type naming struct {
	// twin is the copy of the binding that makes it.
	twin Binding
	done chan error
}

// StartAnnotating is [Binding.Annotate], except that it does not wait where the object only lacks
// its external name, as after a create. [Binding.AwaitName] must then follow.
func (b *Binding) StartAnnotating(ctx context.Context) error {
	r := b.stored.Record
	if b.AnnotatedName() != "" || r.Instance == nil || r.ExternalName == "" || r.NameHidden || r.Handover().Unread ||
		b.latest.Annotations[apis.AnnotationStateID] != r.ID {
		return b.Annotate(ctx)
	}
	n := &naming{twin: *b, done: make(chan error, 1)}
	b.naming = n
	go func() {
		defer func() {
			if bug := recover(); bug != nil { // It would end the process, and lose the results of all running changes.
				n.done <- fmt.Errorf("a bug in Jetway has kept the external name from being written: %v", bug)
			}
		}()
		n.done <- n.twin.Annotate(ctx)
	}()
	return nil
}

// AwaitName returns once the object has the name that [Binding.StartAnnotating] gives it. Each later write waits for that too.
func (b *Binding) AwaitName() error {
	n := b.naming
	if n == nil {
		return nil
	}
	err := <-n.done
	b.naming, b.latest = nil, n.twin.latest
	if err == nil && b.RequestedName() != "" {
		return state.ErrConflict // A user's name came first, and the reconcile has gone on without it.
	}
	return err
}
