package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jetway-io/jetway/internal/tf/metrics"
)

const (
	// A run has at most maxSeats resources, and maxWeight bytes of schema, state and configuration. Beyond
	// that, the start of the CLI is a small part of the cost, and its time for each resource and its memory grow.
	maxSeats  = 64
	maxWeight = 1 << 20
	// A resource with more than about maxSharedValues values runs alone, since the CLI itself may take seconds over it.
	maxSharedValues = 2000
	// Where several jobs wait, their run starts once no other has come for gatherPause, or after maxGather.
	gatherPause = 150 * time.Millisecond
	maxGather   = time.Second
	// tick is how often runs are looked at for what has stalled.
	tick = 50 * time.Millisecond
)

var errStopping = errors.New("the provider is stopping")

// A scheduler puts jobs into runs of the CLI, whose start costs far more than one more resource does.
//
// A job that is alone starts at once. Those that come while a CLI is busy share the next run. So
// only one CLI at a time needs CPU. There are more only while some wait for a server, and still have calls to make after that.
type scheduler struct {
	options Options
	// applies is set if its runs may change things.
	applies bool
	// Its folders have names that start with prefix, and it has at most limit.
	prefix string
	limit  int

	ctx  context.Context // It is the lifetime of all runs.
	stop context.CancelFunc
	ends sync.WaitGroup

	mu      sync.Mutex
	waiting []*ticket
	// running has the oldest first.
	running []*run
	free    []*slot
	timer   *time.Timer
}

// A ticket is a job's place in the queue.
type ticket struct {
	job *job
	// due is when it stops waiting for company.
	arrived, due time.Time
	seated       chan *seat
}

func newScheduler(o Options, dir, prefix string, limit int, applies bool) *scheduler {
	s := &scheduler{options: o, applies: applies, prefix: filepath.Join(dir, prefix), limit: limit}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.timer = time.AfterFunc(time.Hour, func() { s.update(func() {}) })
	return s
}

// seat returns a job's seat in a run that has begun. The job must leave it.
func (s *scheduler) seat(ctx context.Context, j *job, patience time.Duration) (*seat, error) {
	now := time.Now()
	t := &ticket{job: j, arrived: now, due: now.Add(patience), seated: make(chan *seat, 1)}
	defer func() { metrics.QueueWait.Observe(max(0, time.Since(t.due).Seconds())) }()
	s.update(func() { s.waiting = append(s.waiting, t) })
	var err error
	select {
	case seat := <-t.seated:
		return seat, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-s.ctx.Done():
		err = errStopping
	}
	s.update(func() { s.waiting = slices.DeleteFunc(s.waiting, func(other *ticket) bool { return other == t }) })
	select {
	case seat := <-t.seated:
		seat.leave()
	default:
	}
	return nil, err
}

// update makes a change under the lock, and starts a run if it is time for one.
func (s *scheduler) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if change(); len(s.waiting) == 0 || s.ctx.Err() != nil {
		return
	}
	now, ready := time.Now(), unblocked(s.waiting, s.running)
	switch {
	case len(ready) == 0:
	case startOf(ready).After(now):
		wait := startOf(ready).Sub(now)
		if len(ready) < len(s.waiting) {
			wait = min(wait, tick)
		}
		s.timer.Reset(wait)
		return
	case slices.ContainsFunc(s.running, (*run).makeWay): // So the two are not in memory at once.
	case len(s.running) < s.limit:
		s.start(company(ready, now))
	default:
		for _, r := range s.running {
			if r.dismiss() {
				break
			}
		}
	}
	s.timer.Reset(tick)
}

// unblocked returns the tickets that wait for no busy run. Large jobs keep only each other waiting, or they would take all slots.
func unblocked(waiting []*ticket, running []*run) []*ticket {
	switch {
	case slices.ContainsFunc(running, func(r *run) bool { return !r.large && r.busy() }):
		return nil
	case slices.ContainsFunc(running, (*run).busy):
		return slices.DeleteFunc(slices.Clone(waiting), func(t *ticket) bool { return t.job.large })
	}
	return waiting
}

// startOf returns when the next run should start, if no other is busy.
func startOf(waiting []*ticket) time.Time {
	first := slices.MinFunc(waiting, func(a, b *ticket) int { return a.due.Compare(b.due) }).due
	switch pause := waiting[len(waiting)-1].arrived.Add(gatherPause); {
	case len(waiting) >= maxSeats:
		return time.Time{}
	case len(waiting) == 1, pause.Before(first):
		return first
	case pause.Before(first.Add(maxGather)):
		return pause
	}
	return first.Add(maxGather)
}

// company chooses the tickets of the next run. Configs take turns, each with its urgent jobs first.
func company(waiting []*ticket, now time.Time) (chosen []*ticket) {
	rank := func(t *ticket) int {
		switch {
		case t.due.After(now):
			return 2
		case !t.job.urgent:
			return 1
		}
		return 0
	}
	queue := slices.SortedStableFunc(slices.Values(waiting), func(a, b *ticket) int { return cmp.Compare(rank(a), rank(b)) })
	turn, turns := map[*ticket]int{}, map[string]int{}
	for _, t := range queue {
		turn[t] = turns[t.job.owner]
		turns[t.job.owner]++
	}
	slices.SortStableFunc(queue, func(a, b *ticket) int { return cmp.Compare(turn[a], turn[b]) })

	seats, weight := queue[0].job.maxSeats, 0
	for _, t := range queue {
		if len(chosen) == 0 || len(chosen) < seats && t.job.maxSeats == seats && weight+t.job.weight <= maxWeight {
			chosen, weight = append(chosen, t), weight+t.job.weight
		}
	}
	return chosen
}

func (s *scheduler) start(tickets []*ticket) {
	s.waiting = slices.DeleteFunc(s.waiting, func(t *ticket) bool { return slices.Contains(tickets, t) })
	if len(s.free) == 0 {
		s.free = append(s.free, &slot{dir: s.prefix + strconv.Itoa(len(s.running))})
	}
	slot := s.free[len(s.free)-1]
	ctx, kill := context.WithCancel(s.ctx)
	r := newRun(tickets, s.applies, kill)
	s.free, s.running = s.free[:len(s.free)-1], append(s.running, r)
	for i, t := range tickets {
		t.seated <- r.seats[i]
	}
	s.ends.Go(func() {
		defer kill()
		r.execute(ctx, s.options, slot)
		s.update(func() {
			s.free, s.running = append(s.free, slot), slices.DeleteFunc(s.running, func(other *run) bool { return other == r })
		})
	})
}

// close ends the runs, and waits for that.
func (s *scheduler) close() {
	s.update(s.stop)
	s.timer.Stop()
	s.ends.Wait()
}
