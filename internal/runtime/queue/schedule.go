package queue

import (
	"math/rand/v2"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// Soon is for a reconcile that met a stale cache.
func Soon() reconcile.Result {
	return reconcile.Result{RequeueAfter: 200 * time.Millisecond, Priority: new(priorityChange)}
}

// Backoff returns the nth of the delays that start at first and double up to limit.
func Backoff(first time.Duration, n int, limit time.Duration) time.Duration {
	return min(first<<min(max(n, 1)-1, 20), limit)
}

// A Schedule times the reconciles of one resource. The zero value is ready to use.
type Schedule struct {
	// failures counts the reconciles in a row that failed.
	failures int
	// polled is set once this process has scheduled a poll.
	polled bool
}

// Failed counts a failure, and returns how long to wait after it.
func (s *Schedule) Failed() time.Duration {
	s.failures++
	return Backoff(time.Second, s.failures, time.Hour)
}

// Reset forgets the failures.
func (s *Schedule) Reset() { s.failures = 0 }

// Next schedules a reconcile after the delay, or at the next poll if that comes
// first or the delay is zero. steady is set for a resource that needed no plan.
func (s *Schedule) Next(delay, poll time.Duration, steady bool) reconcile.Result {
	if delay > 0 && delay < poll {
		return reconcile.Result{RequeueAfter: delay, Priority: new(priorityDependency)}
	}
	jitter := 0.9 + 0.2*rand.Float64()
	if steady && !s.polled {
		// A restart reads all resources at once, and they would stay in step for hours.
		jitter = 0.01 + 0.99*rand.Float64()
	}
	s.polled = true
	return reconcile.Result{RequeueAfter: time.Duration(float64(poll) * jitter), Priority: new(priorityPoll)}
}

// FullPlans times the plans that a resource gets although nothing has changed.
type FullPlans struct {
	interval time.Duration
	// running has room for as many as may run at once. It is nil if there is no limit.
	running chan struct{}
}

// NewFullPlans returns a schedule of one plan in each interval.
func NewFullPlans(interval, poll time.Duration, workers int) FullPlans {
	if interval <= poll {
		return FullPlans{interval: interval} // The operator wants every poll to plan.
	}
	return FullPlans{interval: interval, running: make(chan struct{}, max(1, workers/8))}
}

// Due reports whether a plan from the given time is too old to rely on.
// Resources that were made together come due over a tenth of the interval.
func (f FullPlans) Due(key cluster.Key, planned time.Time) bool {
	age := time.Since(planned)
	if age < f.interval-f.interval/10 {
		return age < -time.Minute // It was written by a wrong clock.
	}
	early := f.interval / 10 / 256 * time.Duration(spread(key)>>56) // Eight bits fit.
	return age >= f.interval-early
}

// Admit reports whether there is room for a plan that is due. After an outage all
// are due at once, and would take every worker from the polls that find drift.
// Those that find no room ask again at the next poll. done is never nil.
func (f FullPlans) Admit() (done func(), ok bool) {
	select {
	case f.running <- struct{}{}:
		return func() { <-f.running }, true
	default:
		return func() {}, f.running == nil
	}
}
