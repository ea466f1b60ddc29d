package health

import (
	"maps"
	"slices"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/queue"
)

// An outage is a time in which only probes use a config.
type outage struct {
	began time.Time
	// poll is the shortest interval of those that have waited.
	poll    time.Duration
	users   int
	waiting map[cluster.Key]*waiter
	// probe may go ahead, until it has failed or the next is chosen.
	probe cluster.Key
	// certain is set once a probe has failed.
	certain bool
	timer   *time.Timer
}

type waiter struct {
	since time.Time
	// tried is when it last failed, or was chosen as a probe.
	tried time.Time
	// probed is set once it has been chosen. Its failure may come after the next one was.
	probed bool
}

func (o *outage) enlist(c Caller) *waiter {
	if o.poll = min(o.poll, c.Poll); o.waiting[c.Key] == nil {
		o.waiting[c.Key] = &waiter{since: time.Now()}
	}
	return o.waiting[c.Key]
}

// begin notes a caller's failure in the outage, which it starts if need be.
func (m *Monitor) begin(k *circuit, c Caller) {
	if k.outage == nil {
		k.relapses++
		k.outage = &outage{began: time.Now(), poll: c.Poll, waiting: map[cluster.Key]*waiter{}}
		m.schedule(k, k.outage)
	}
	o := k.outage
	w := o.enlist(c)
	if w.tried, o.certain = time.Now(), o.certain || w.probed; o.probe == c.Key {
		o.probe = cluster.Key{}
	}
}

// schedule sends the next probe on time, whether or not the last has come back.
func (m *Monitor) schedule(k *circuit, o *outage) {
	o.timer = time.AfterFunc(queue.Backoff(firstProbe, k.probes+1, o.poll/time.Duration(max(1, o.users/probeShare))), func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		switch {
		case k.outage != o:
		case len(o.waiting) == 0: // Nothing is left that could tell.
			k.outage, k.report = nil, Report{Configured: k.report.Configured && k.report.Rejection == ""}
			m.Wake(k.config, 0)
		default:
			k.probes++
			m.sendProbe(o)
			m.schedule(k, o)
		}
	})
}

// sendProbe wakes the caller that has gone longest without a try, since the others may have faults of their own.
func (m *Monitor) sendProbe(o *outage) {
	if o.probe = (cluster.Key{}); len(o.waiting) > 0 {
		// Among equals, the map's order makes the choice random.
		o.probe = slices.MinFunc(slices.Collect(maps.Keys(o.waiting)), func(a, b cluster.Key) int { return o.waiting[a].tried.Compare(o.waiting[b].tried) })
		w := o.waiting[o.probe]
		w.tried, w.probed = time.Now(), true
		m.Wake(o.probe, 0)
	}
}

// end ends the outage, if there is one, and lets its callers return one by one.
func (m *Monitor) end(k *circuit) {
	o := k.outage
	if o == nil {
		return
	}
	k.outage, k.recovered = nil, time.Now()
	o.timer.Stop()
	delete(o.waiting, o.probe)
	keys := slices.SortedFunc(maps.Keys(o.waiting), func(a, b cluster.Key) int { return o.waiting[a].since.Compare(o.waiting[b].since) })
	for i, key := range keys {
		m.Wake(key, time.Duration(i+1)*min(returnGap, o.poll*4/5/time.Duration(len(keys))))
	}
}
