package reconcile

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/status"
)

// start applies a request in the background.
func (r *Reconciler) start(a applyRequest, m *memory) {
	m.planned = nil
	m.schedule.Reset()
	m.applying.Store(true)
	releasePolls := r.queues.HoldPolls()
	r.applies.Go(func() {
		defer r.queues.Wake(a.target.key)
		defer m.applying.Store(false)
		defer releasePolls()
		defer contain(a.target)
		defer a.close()
		r.run(r.background, a, m)
	})
}

// contain is deferred where a panic would end the process, and lose the results of all running changes.
func contain(t target) {
	if bug := recover(); bug != nil {
		t.log().Error(nil, "A bug in Jetway has cut work on a resource short", "panic", fmt.Sprint(bug), "stack", string(debug.Stack()))
	}
}

// An applyLimit bounds the changes that are being planned or applied. Each takes memory and renews
// a claim for as long as its server takes, so one config gets only a part of them.
type applyLimit struct {
	limit int

	mu       sync.Mutex
	total    int
	byConfig map[cluster.Key]int
}

func (l *applyLimit) reached(config cluster.Key) bool {
	return l.total >= l.limit || l.byConfig[config] >= max(1, l.limit/4)
}

func (l *applyLimit) full(config cluster.Key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reached(config)
}

// alone reports, to a step that is within the limit, whether no other is.
func (l *applyLimit) alone() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total == 1
}

// admit returns an outcome if there is no room, and otherwise the function that frees it.
func (l *applyLimit) admit(config cluster.Key) (done func(), stop *status.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reached(config) {
		return nil, status.Progress("Waiting for other changes to end: all that --max-applies allows, or this config's share of them, are running")
	}
	l.total++
	l.byConfig[config]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.total, l.byConfig[config] = l.total-1, l.byConfig[config]-1; l.byConfig[config] == 0 {
			delete(l.byConfig, config)
		}
	}, nil
}

// within runs a step that may prepare an apply, if there is room for one.
func (l *applyLimit) within(config cluster.Key, step func() result) (res result) {
	done, stop := l.admit(config)
	if stop != nil {
		return result{outcome: stop}
	}
	defer func() {
		if res.apply == nil {
			done()
		} else {
			res.apply.done = done
		}
	}()
	return step()
}
