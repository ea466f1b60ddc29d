package reconcile

import (
	"math/rand/v2"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func soon() reconcile.Result {
	return reconcile.Result{RequeueAfter: 200 * time.Millisecond, Priority: new(priorityChange)}
}

// requeue schedules the next pass after the delay, or at the next poll if that
// comes first or the delay is zero.
func (p *pass) requeue(delay time.Duration) reconcile.Result {
	poll := p.Poll
	if own, ok := meta.GetPollInterval(p.object); ok {
		poll = max(own, time.Second)
	}
	if delay > 0 && delay < poll {
		return reconcile.Result{RequeueAfter: delay, Priority: new(priorityDependency)}
	}
	jitter := 0.9 + 0.2*rand.Float64() // It only spreads the load.
	if p.steady && !p.memory.scheduled {
		// A restart reads all resources at once, and they would stay in step for hours.
		jitter = 0.01 + 0.99*rand.Float64() //nolint:gosec // So does this.
	}
	p.memory.scheduled = true
	return reconcile.Result{RequeueAfter: time.Duration(float64(poll) * jitter), Priority: new(priorityPoll)}
}

func (p *pass) backOff() time.Duration {
	p.memory.failures++
	return doubling(time.Second, p.memory.failures, time.Hour)
}
