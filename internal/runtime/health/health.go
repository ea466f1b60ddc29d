// Package health tracks whether each provider config works, and keeps a failing
// system from getting more calls than a healthy one.
//
// It is a circuit breaker. When several resources of a config fail in a row, an outage
// begins. Resources then wait, and one at a time is let through as a probe, less and less
// often. The first call that works ends the outage, and the others return over most of a poll.
//
// All of this is in memory, and each shard has its own.
package health

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/tf/plugin"
)

const (
	// An outage begins when this many resources have failed in a row. One that follows another
	// within calmAfter takes twice as many, since the fault may lie with only a part of the resources.
	threshold = 3
	calmAfter = 2 * time.Minute
	// firstProbe is the wait before the first probe. It doubles until there is one
	// probe in each poll for every probeShare resources.
	firstProbe = 2 * time.Second
	probeShare = 8
	// returnGap is the time between two resources that return, unless that would take too long.
	returnGap = 250 * time.Millisecond
)

// A Monitor serves all configs.
type Monitor struct {
	// Wake queues a resource after a delay. It gets a config when the [Report] on that has changed.
	Wake func(key cluster.Key, delay time.Duration)
	// Users counts the resources of a config.
	Users func(config cluster.Key) int
	// Poll is the provider's interval, which a resource may shorten for itself.
	Poll time.Duration

	mu       sync.Mutex
	circuits map[cluster.Key]*circuit
}

// A Caller is an object that is about to use a config, or has just done so.
type Caller struct {
	Key, Config cluster.Key
	// Digest stands for the config's content. What is known of other content does not count.
	Digest string
	Poll   time.Duration
	// Urgent is set for what a user has just asked for, which never waits.
	Urgent bool
	// Healthy is set for a resource that was in sync until now.
	Healthy bool
}

// A Failure is a call that has failed.
type Failure struct {
	// Words are those by which the error blames the server or the login, if it does.
	Words string
	// Since is when the caller began to fail.
	Since time.Time
}

// A Report says how a config is doing. The zero value means that nothing is known.
type Report struct {
	// Configured is set once a plugin has taken the config, and Answered once a call has worked.
	Configured, Answered bool
	// Rejection is why the last plugin did not take the config. Invalid is set if the config is to blame.
	Rejection string
	Invalid   bool
	// Example is set while calls are failing. It is one of the callers, and Words are from its error.
	Example cluster.Key
	Words   string
}

// A circuit is what is known of one config.
type circuit struct {
	config cluster.Key
	digest string
	report Report
	// lastSuccess is when a call last worked.
	lastSuccess time.Time
	// failed holds the callers that have failed since, and kinds those of the healthy among them.
	failed, kinds map[cluster.Key]bool
	// outage is nil while calls work. probes counts those of the last one, which ended at recovered.
	outage    *outage
	probes    int
	recovered time.Time
	// relapses counts the outages in a row that have followed closely on each other.
	relapses int
	// retries spaces out the calls that failing resources make between their polls.
	retries *rate.Limiter
}

func kindOf(key cluster.Key) cluster.Key { return cluster.Key{Group: key.Group, Kind: key.Kind} }

// with runs f on a config's circuit. If adopt is not set, it does nothing for other content than the circuit's.
func (m *Monitor) with(c Caller, adopt bool, f func(*circuit)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	k := m.circuits[c.Config]
	if k == nil || k.digest != c.Digest {
		if !adopt {
			return
		}
		if m.circuits == nil {
			m.circuits = map[cluster.Key]*circuit{}
		} else if k != nil {
			m.end(k)
		}
		k = &circuit{config: c.Config, digest: c.Digest, failed: map[cluster.Key]bool{}, kinds: map[cluster.Key]bool{}, retries: rate.NewLimiter(1, threshold)}
		m.circuits[c.Config] = k
	}
	before := k.report
	if f(k); k.report != before {
		m.Wake(k.config, 0)
	}
}

// A Verdict says whether a caller may go ahead.
type Verdict int

// Verdicts.
const (
	Proceed Verdict = iota
	// Hold: the caller waits, and will be woken. Little is known yet.
	Hold
	// HoldAndSay: likewise, and the outage is certain enough to show in the caller's status.
	HoldAndSay
)

// Admit is called before each use of a config.
func (m *Monitor) Admit(c Caller) (v Verdict, report Report) {
	m.with(c, true, func(k *circuit) {
		o := k.outage
		switch report = k.report; {
		case o == nil, c.Urgent, o.probe == c.Key:
		case c.Healthy && report.Rejection == "" && !k.kinds[kindOf(c.Key)]:
			// The fault may lie with one service, or with the resources that have failed.
		default:
			if o.enlist(c); o.certain || report.Rejection != "" {
				v = HoldAndSay
			} else {
				v = Hold
			}
		}
	})
	return v, report
}

// Report returns what is known of the caller's config, and whether the caller is to try it as a probe.
func (m *Monitor) Report(c Caller) (report Report, probe bool) {
	m.with(c, true, func(k *circuit) { report, probe = k.report, k.outage != nil && k.outage.probe == c.Key })
	return report, probe
}

// FailingFor returns how long the caller's config has had an outage, or zero if it has none.
func (m *Monitor) FailingFor(c Caller) (d time.Duration) {
	m.with(c, false, func(k *circuit) {
		if k.outage != nil {
			d = max(1, time.Since(k.outage.began))
		}
	})
	return d
}

// Configured says that a plugin has taken the config.
func (m *Monitor) Configured(c Caller) {
	m.with(c, false, func(k *circuit) {
		if k.report.Configured, k.report.Rejection, k.report.Invalid = true, "", false; k.report.Example == (cluster.Key{}) {
			m.end(k)
		} else if c.Key == c.Config {
			m.withdraw(k, c.Key) // It can make no call, so a resource has to tell.
		}
	})
}

// Rejected says that no plugin could be started with the config, in words that hold no secret.
func (m *Monitor) Rejected(c Caller, err error, message string) {
	_, refused := errors.AsType[plugin.ConfigError](err)
	invalid := refused && BlamesServer(message) == ""
	m.with(c, false, func(k *circuit) {
		if k.report.Rejection == "" || k.report.Invalid != invalid { // The next may differ in a request's ID alone.
			k.report.Rejection, k.report.Invalid = message, invalid
		}
		m.begin(k, c)
	})
}

// Succeeded says that a call to the outside system has worked.
func (m *Monitor) Succeeded(c Caller) {
	m.with(c, false, func(k *circuit) {
		if k.report.Rejection != "" {
			return // It was made by an earlier process.
		}
		clear(k.failed)
		clear(k.kinds)
		k.lastSuccess, k.report = time.Now(), Report{Configured: true, Answered: true}
		m.end(k)
	})
}

// Failed says that a call has failed. It returns how long the caller has to wait at least before another.
func (m *Monitor) Failed(c Caller, f Failure) (wait time.Duration) {
	users := m.Users(c.Config)
	m.with(c, false, func(k *circuit) {
		// One that failed while others worked has a fault of its own.
		if f.Since.After(k.lastSuccess) || time.Since(k.lastSuccess) > 2*max(c.Poll, m.Poll) {
			k.failed[c.Key] = true
		}
		if c.Healthy {
			k.kinds[kindOf(c.Key)] = true
		}
		if k.outage == nil && time.Since(k.recovered) > calmAfter {
			k.probes, k.relapses = 0, 0
		}
		needed := threshold << min(k.relapses, 16)
		if f.Words != "" {
			needed = max(1, min(needed, users))
		}
		if k.outage == nil && len(k.failed) < needed {
			turn := k.retries.Reserve()
			if wait = turn.Delay(); wait >= c.Poll {
				turn.Cancel()
			}
			return
		}
		if k.report.Example == (cluster.Key{}) {
			k.report.Example, k.report.Words = c.Key, f.Words
		}
		m.begin(k, c)
		k.outage.users = users
	})
	return wait
}

// Forget drops a config that is gone.
func (m *Monitor) Forget(config cluster.Key) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if k := m.circuits[config]; k != nil {
		m.end(k)
		delete(m.circuits, config)
	}
}

// Withdraw says that a resource has no use for its config now, as when it is gone or paused.
func (m *Monitor) Withdraw(key cluster.Key) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, k := range m.circuits {
		m.withdraw(k, key)
	}
}

func (m *Monitor) withdraw(k *circuit, key cluster.Key) {
	if delete(k.failed, key); k.outage != nil {
		if delete(k.outage.waiting, key); k.outage.probe == key {
			m.sendProbe(k.outage)
		}
	}
}
