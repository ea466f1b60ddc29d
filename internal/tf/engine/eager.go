package engine

import (
	"context"
	"errors"
	"sync"
	"time"
)

// callWithin bounds the time from an eager plan to its call, during which the journal's checks grow old.
const callWithin = time.Second

// ErrNotAsked means that the CLI has not followed an eager plan with its call in time. Nothing was
// sent, although the journal may have been told. A plan that is not eager will show what is wrong, if anything is.
var ErrNotAsked = errors.New("the CLI has planned a create, and not asked for it")

// errCreating ends the wait for an eager plan.
var errCreating = errors.New("the CLI has planned a create")

// expectCreate goes on following the CLI in the background, and returns the function that waits for its call.
func (j *job) expectCreate(ctx context.Context) awaitCall {
	first := sync.OnceValues(func() (*call, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callWithin)
		defer cancel()
		if first, _, _ := j.follow(ctx, nil); first != nil {
			return first, nil
		}
		return nil, ErrNotAsked
	})
	go func() {
		defer func() { _ = recover() }() // Whoever waits gets the panic again, and reports it.
		_, _ = first()
	}()
	return first
}
