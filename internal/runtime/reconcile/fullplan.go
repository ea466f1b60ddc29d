package reconcile

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/plugin"
)

const (
	// fullPlanPatience is how long a full plan waits for others to share its run. It keeps its plugin in use meanwhile.
	fullPlanPatience = 20 * time.Second
	// maxFullPlans bounds those that wait or run. A resource that finds no room asks again at its next poll.
	maxFullPlans = 256
)

// A fullPlan is what is remembered of the plans that a resource gets although nothing has changed.
type fullPlan struct {
	running atomic.Bool
	// at is when the last one began that found nothing to do.
	at atomic.Pointer[time.Time]
	// doubted is set if the last one did not.
	doubted atomic.Bool
	// crash is set if the plugin died under the last one, until a reconcile takes note of that.
	crash atomic.Pointer[plugin.CrashError]
}

// needsFullPlan reports whether a resource that is at its baseline has to be planned in this reconcile all the same.
// A plan that is due runs in the background, and writes nothing. Only if it finds a change, or fails, is it repeated here.
func (r *Reconciler) needsFullPlan(ctx context.Context, now snapshot, m *memory) bool {
	f, last := &m.fullPlan, time.Time{}
	if f.running.Load() {
		return false
	}
	if at := f.at.Load(); at != nil {
		last = *at
	}
	switch {
	case !r.fullPlans.Due(now.record.Settled.At, last):
		f.doubted.Store(false)
		return false
	case f.doubted.Load() || now.isolated() || m.suspected:
		return !r.applyLimit.full(now.want.config.key)
	case !r.planning.TryAcquire(1):
		return false
	}
	client, err := r.Engine.Open(ctx, now.want.config.Plugin, now.resource.Mode, now.resource.Type)
	if err != nil {
		r.planning.Release(1)
		return false // The next poll meets the same fault, and reports it.
	}
	f.running.Store(true)
	go r.planFully(ctx, now.target, client, r.request(now, client), f)
	return false
}

func (r *Reconciler) planFully(ctx context.Context, t target, client *engine.Client, request engine.Request, f *fullPlan) {
	doubted := true
	defer func() {
		client.Close()
		r.planning.Release(1)
		f.crash.Store(client.Calls().Crash)
		f.doubted.Store(doubted)
		if f.running.Store(false); doubted {
			r.queues.WakeIn(t.key, 0)
		}
	}()
	defer contain(t)
	differs, err := client.Differs(ctx, request, min(t.poll, fullPlanPatience))
	if doubted = differs || err != nil; !doubted {
		f.at.Store(new(t.began))
	}
}
