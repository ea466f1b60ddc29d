package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/jetway-io/jetway/internal/tf/metrics"
)

// A slot is the right to run one CLI process at a time.
type slot struct {
	dir string
	// cli is kept from one use to the next, because each new handle runs the
	// CLI once more to learn its version.
	cli *tfexec.Terraform
}

// slots hands out a fixed number of slots, to urgent work first.
type slots struct {
	mu      sync.Mutex
	free    []*slot
	waiters []*waiter
}

type waiter struct {
	urgent bool
	grant  chan *slot
}

func newSlots(dir string, n int) *slots {
	s := &slots{}
	for i := range n {
		s.free = append(s.free, &slot{dir: filepath.Join(dir, strconv.Itoa(i))})
	}
	return s
}

func (s *slots) acquire(ctx context.Context, urgent bool) (*slot, error) {
	defer func(start time.Time) { metrics.QueueWait.Observe(time.Since(start).Seconds()) }(time.Now())
	w := &waiter{urgent: urgent, grant: make(chan *slot, 1)}
	s.mu.Lock()
	s.waiters = append(s.waiters, w)
	s.dispatch()
	s.mu.Unlock()

	select {
	case granted := <-w.grant:
		return granted, nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.waiters, w); i >= 0 {
		s.waiters = slices.Delete(s.waiters, i, i+1)
	} else {
		s.free = append(s.free, <-w.grant)
		s.dispatch()
	}
	return nil, ctx.Err()
}

func (s *slots) release(freed *slot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, freed)
	s.dispatch()
}

// dispatch grants the slot that was used last, whose handle is likeliest to exist.
func (s *slots) dispatch() {
	for len(s.free) > 0 && len(s.waiters) > 0 {
		next := max(0, slices.IndexFunc(s.waiters, func(w *waiter) bool { return w.urgent }))
		s.waiters[next].grant <- s.free[len(s.free)-1]
		s.free = s.free[:len(s.free)-1]
		s.waiters = slices.Delete(s.waiters, next, next+1)
	}
}

// wanted reports whether anyone is waiting for a slot.
func (s *slots) wanted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiters) > 0
}
