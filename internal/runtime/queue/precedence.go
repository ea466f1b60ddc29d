package queue

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

const (
	// maxHold is how long one reconcile or apply may hold polls back. One that
	// takes longer is waiting for the outside system, and needs no CPU.
	maxHold = 2 * time.Second
	// Polls are held back for half of the time at most, and holdBurst at a stretch.
	holdShare = 0.5
	holdBurst = 10 * time.Second
	// trickle is how often a held poll goes ahead anyway, which frees its worker
	// for the next change.
	trickle = 50 * time.Millisecond
)

// A precedenceQueue holds polls back while a change is being worked on. Going
// first in the queue is not enough where CPU is short, as after a restart or
// under a tight limit: the other workers' polls would take it from the CLI.
type precedenceQueue struct {
	priorityqueue.PriorityQueue[cluster.Key]
	// budget has a token for each millisecond that polls may be held.
	budget *rate.Limiter
	ticks  <-chan time.Time

	mu    sync.Mutex
	holds int
	// lifted is closed when the last hold ends.
	lifted chan struct{}
	// running holds, for each change that is being reconciled, the end of its hold.
	running map[cluster.Key]func()
}

func newPrecedenceQueue(queue priorityqueue.PriorityQueue[cluster.Key]) *precedenceQueue {
	return &precedenceQueue{
		PriorityQueue: queue,
		budget:        rate.NewLimiter(holdShare*1000, int(holdBurst.Milliseconds())),
		ticks:         time.Tick(trickle),
		running:       map[cluster.Key]func(){},
	}
}

// GetWithPriority returns the next resource when its reconcile may begin.
func (q *precedenceQueue) GetWithPriority() (key cluster.Key, priority int, shutdown bool) {
	key, priority, shutdown = q.PriorityQueue.GetWithPriority()
	switch {
	case shutdown:
	case priority == priorityChange:
		release := q.holdPolls()
		q.mu.Lock()
		defer q.mu.Unlock()
		q.running[key] = release
	case priority == priorityPoll:
		q.awaitTurn()
	}
	return key, priority, shutdown
}

// Done ends a resource's reconcile.
func (q *precedenceQueue) Done(key cluster.Key) {
	q.mu.Lock()
	release := q.running[key]
	delete(q.running, key)
	q.mu.Unlock()
	if release != nil {
		release()
	}
	q.PriorityQueue.Done(key)
}

func (q *precedenceQueue) awaitTurn() {
	q.mu.Lock()
	held, lifted := q.holds > 0, q.lifted
	q.mu.Unlock()
	if held {
		select {
		case <-lifted:
		case <-q.ticks:
		}
	}
}

// holdPolls holds polls back until release is called, as far as the limits allow.
func (q *precedenceQueue) holdPolls() (release func()) {
	if q.budget.Tokens() <= 0 {
		return func() {}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.holds++; q.holds == 1 {
		q.lifted = make(chan struct{})
	}
	start := time.Now()
	release = sync.OnceFunc(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.budget.ReserveN(time.Now(), int(min(time.Since(start), maxHold).Milliseconds()))
		if q.holds--; q.holds == 0 {
			close(q.lifted)
		}
	})
	time.AfterFunc(maxHold, release)
	return release
}
