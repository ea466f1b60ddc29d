package queue

import (
	"cmp"
	"container/list"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// A reconcile that has taken this long is stalled: it waits for a server, and may do so much longer.
const stallAfter = time.Second

// maxStalledConfigs is how many configs can stall at once before the others have to wait for them.
const maxStalledConfigs = 128

// Goroutines returns how many should take from the queue of resources, which says how many of them work.
func Goroutines(workers int) int { return 3*workers + maxStalledConfigs }

// A fairQueue shares the workers among provider configs. The next reconcile goes to the config
// that has the fewest, and within it by priority. One config may use all the workers, but
// those that it stalls do not keep the others waiting.
type fairQueue struct {
	// The embedded queue holds what is not due yet. To it, all that is in a lane is being worked on.
	priorityqueue.PriorityQueue[cluster.Key]
	workers int
	// laneOf returns a resource's config, and the most workers which that should get.
	laneOf func(cluster.Key) (config cluster.Key, limit int)

	mu      sync.Mutex
	changed sync.Cond
	closed  bool
	lanes   map[cluster.Key]*lane
	tickets map[cluster.Key]*ticket
	// running counts the reconciles that have a worker, and stalled those of them that are.
	running, stalled int
	// yielded counts the reconciles that have given their worker back, and turns all that have begun.
	yielded, turns int
	// meter has the same resources as the lanes, and gives the usual metrics of a queue.
	meter  workqueue.TypedInterface[cluster.Key]
	ledger *ledger
}

// A lane has the resources of one config that are due.
type lane struct {
	config         cluster.Key
	waiting        [priorityChange + 1]list.List
	running, limit int
	lastTurn       int
}

// A ticket is a resource that is waiting in a lane, or being reconciled.
type ticket struct {
	key      cluster.Key
	lane     *lane
	priority int
	// place is nil once the reconcile has begun, and stall until then.
	place            *list.Element
	stall            *time.Timer
	stalled, yielded bool
}

func newFairQueue(name string, workers int, laneOf func(cluster.Key) (cluster.Key, int)) *fairQueue {
	q := &fairQueue{
		PriorityQueue: priorityqueue.New[cluster.Key](""), workers: workers, laneOf: laneOf,
		lanes: map[cluster.Key]*lane{}, tickets: map[cluster.Key]*ticket{}, ledger: &ledger{},
	}
	q.changed.L = &q.mu
	q.meter = workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[cluster.Key]{
		Name: name, Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[cluster.Key]{Name: name, Queue: q.ledger}),
	})
	go q.sort()
	return q
}

// sort moves each resource that comes due to its lane.
func (q *fairQueue) sort() {
	for {
		key, priority, shutdown := q.PriorityQueue.GetWithPriority()
		if shutdown {
			break
		}
		config, limit := q.laneOf(key)
		q.mu.Lock()
		l := q.lanes[config]
		if l == nil {
			l = &lane{config: config}
			q.lanes[config] = l
		}
		t := &ticket{key: key, lane: l, priority: priority}
		l.limit, t.place, q.tickets[key] = limit, l.waiting[priority].PushBack(t), t
		q.meter.Add(key)
		q.mu.Unlock()
		q.changed.Signal()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.meter.ShutDown()
	q.changed.Broadcast()
}

// AddWithOpts queues resources. One that is waiting in its lane only moves up.
func (q *fairQueue) AddWithOpts(o priorityqueue.AddOpts, keys ...cluster.Key) {
	for _, key := range keys {
		if !q.promote(key, ptr.Deref(o.Priority, priorityPoll)) {
			q.PriorityQueue.AddWithOpts(o, key)
		}
	}
}

func (q *fairQueue) promote(key cluster.Key, priority int) (waiting bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := q.tickets[key]
	if waiting = t != nil && t.place != nil; waiting && priority > t.priority {
		t.lane.waiting[t.priority].Remove(t.place)
		t.priority, t.place = priority, t.lane.waiting[priority].PushBack(t)
	}
	return waiting
}

// GetWithPriority returns the next resource, when there is a worker for it.
func (q *fairQueue) GetWithPriority() (key cluster.Key, priority int, shutdown bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := q.next()
	for ; t == nil && !q.closed; t = q.next() {
		q.changed.Wait()
	}
	if q.closed {
		return key, 0, true
	}
	t.lane.waiting[t.priority].Remove(t.place)
	q.running, q.turns = q.running+1, q.turns+1
	t.place, t.lane.running, t.lane.lastTurn = nil, t.lane.running+1, q.turns
	t.stall = time.AfterFunc(stallAfter, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.tickets[t.key] == t && !t.yielded {
			t.stalled, q.stalled = true, q.stalled+1
			q.changed.Signal()
		}
	})
	q.ledger.next = t.key
	q.meter.Get()
	if q.next() != nil {
		q.changed.Signal()
	}
	return t.key, t.priority, false
}

// next returns the resource whose turn it is, or nil.
func (q *fairQueue) next() (best *ticket) {
	if q.running-q.stalled >= q.workers {
		return nil
	}
	for _, l := range q.lanes {
		t := l.first()
		if t == nil || l.running >= min(l.limit, q.workers, q.share()) {
			continue
		}
		if best == nil || cmp.Or(l.running-best.lane.running, best.priority-t.priority, l.lastTurn-best.lane.lastTurn) < 0 {
			best = t
		}
	}
	return best
}

// share returns how many workers a config may have now. It shrinks as stalled reconciles pile up.
func (q *fairQueue) share() int {
	switch {
	case q.running < q.workers:
		return q.workers
	case q.running < 2*q.workers:
		return max(1, q.workers/8)
	}
	return 1
}

func (l *lane) first() *ticket {
	for priority := priorityChange; priority >= priorityPoll; priority-- {
		if front := l.waiting[priority].Front(); front != nil {
			return front.Value.(*ticket) // Nothing else is put there.
		}
	}
	return nil
}

// Done ends a resource's reconcile.
func (q *fairQueue) Done(key cluster.Key) {
	q.mu.Lock()
	t := q.tickets[key]
	if delete(q.tickets, key); t.yielded {
		q.yielded--
	} else {
		q.freeWorker(t)
	}
	q.meter.Done(key)
	q.mu.Unlock()
	q.PriorityQueue.Done(key)
}

// yield frees the worker of a reconcile that goes on, for at most as many as there are workers.
// Those of a config that could not keep twice the workers busy hold on to theirs.
func (q *fairQueue) yield(key cluster.Key) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if t := q.tickets[key]; t != nil && t.place == nil && !t.yielded && q.yielded < q.workers && t.lane.limit >= 2*q.workers {
		t.yielded, q.yielded = true, q.yielded+1
		q.freeWorker(t)
	}
}

func (q *fairQueue) freeWorker(t *ticket) {
	if t.stall.Stop(); t.stalled {
		q.stalled--
	}
	if q.running, t.lane.running = q.running-1, t.lane.running-1; t.lane.running == 0 && t.lane.first() == nil {
		delete(q.lanes, t.lane.config)
	}
	q.changed.Signal()
}

// A ledger is a [workqueue.Queue] that only counts, and is told what to return.
type ledger struct {
	count int
	next  cluster.Key
}

func (*ledger) Touch(cluster.Key)  {}
func (l *ledger) Push(cluster.Key) { l.count++ }
func (l *ledger) Len() int         { return l.count }

func (l *ledger) Pop() cluster.Key {
	l.count--
	return l.next
}
