package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// A wait is for one object to reach a state.
type wait struct {
	uid     types.UID
	reached func(history) bool
	// stuck, if set, replaces the object's own word on whether it is getting anywhere.
	stuck func(history) bool
	// then is called once, with nil if the state was reached.
	then func(history, error)
}

func atRest(generation int64) func(history) bool {
	return func(h history) bool { return h.latest.atRest() && h.latest.GetGeneration() >= generation }
}

func gone(h history) bool { return h.gone }

// await ends all the waits. An error may clear by itself, or when another resource
// is done, so it gives up early only once all that are left have been stuck for a while.
func (r *run) await(ctx context.Context, waits []wait) {
	began, moving := time.Now(), time.Now()
	for {
		waits = slices.DeleteFunc(waits, func(w wait) bool {
			h := r.tracker.history(w.uid)
			if w.reached(h) {
				w.then(h, nil)
				return true
			}
			if w.stuck == nil && !h.latest.stuck() || w.stuck != nil && !w.stuck(h) {
				moving = time.Now()
			}
			return false
		})
		if len(waits) == 0 {
			return
		}
		var explain func(history) error
		switch failure := r.failure(ctx); {
		case failure != nil:
			explain = func(history) error { return failure }
		case time.Since(moving) > r.ErrorTimeout:
			explain = func(h history) error { return errors.New(h.latest.explanation()) }
		case time.Since(began) > r.Timeout:
			explain = func(h history) error { return fmt.Errorf("not done after %s: %s", r.Timeout, h.latest.explanation()) }
		default:
			time.Sleep(100 * time.Millisecond)
			continue
		}
		for _, w := range waits {
			h := r.tracker.history(w.uid)
			w.then(h, explain(h))
		}
		return
	}
}

// failure returns what makes all waiting pointless. It restarts a provider that
// has exited, for the sake of the clean-up.
func (r *run) failure(ctx context.Context) error {
	if r.lost == nil {
		if r.lost = r.env.ClusterFailure(); r.lost != nil {
			r.abort(r.lost)
		}
	}
	if ctx.Err() != nil || r.lost != nil {
		return errInterrupted
	}
	if err := r.env.ProviderFailure(); err != nil {
		return errors.Join(err, r.startProvider(ctx))
	}
	return nil
}

// startProvider cannot be interrupted, since the clean-up needs the provider too.
func (r *run) startProvider(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.Timeout)
	defer cancel()
	err := r.env.StartProvider(ctx)
	if err != nil {
		r.lost = err
		r.abort(err)
	}
	return err
}
