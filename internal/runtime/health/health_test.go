package health

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/testing/check"
)

const poll = time.Minute

var config = cluster.Key{Kind: "ProviderConfig", Name: "default"}

// A fleet polls resources through a monitor as the reconciler does, on a fake clock.
type fleet struct {
	Monitor
	// wakes holds what the monitor has asked for, which its timers do too.
	wakes     chan wake
	resources []*resource
	// fails says whether a resource's call fails now.
	fails  func(i int) bool
	calls  []time.Time
	random *rand.Rand
}

type wake struct {
	key cluster.Key
	at  time.Time
}

type resource struct {
	key          cluster.Key
	due          time.Time
	failingSince time.Time
	synced       bool
}

func newFleet(n int) *fleet {
	f := &fleet{wakes: make(chan wake, 2*n+100), fails: func(int) bool { return false }, random: rand.New(rand.NewPCG(1, 1))}
	f.Users = func(cluster.Key) int { return n }
	f.Wake = func(key cluster.Key, delay time.Duration) { f.wakes <- wake{key, time.Now().Add(delay)} }
	for i := range n {
		due := time.Now().Add(poll * time.Duration(i) / time.Duration(n))
		f.resources = append(f.resources, &resource{key: cluster.Key{Kind: "Thing", Name: fmt.Sprint(i)}, due: due, synced: true})
	}
	return f
}

// run returns the number of calls in the given time.
func (f *fleet) run(d time.Duration) int {
	before := len(f.calls)
	for end := time.Now().Add(d); time.Now().Before(end); {
		time.Sleep(125 * time.Millisecond)
		synctest.Wait()
		for len(f.wakes) > 0 {
			w := <-f.wakes
			if i := slices.IndexFunc(f.resources, func(r *resource) bool { return r.key == w.key }); i >= 0 && w.at.Before(f.resources[i].due) {
				f.resources[i].due = w.at
			}
		}
		for i, r := range f.resources {
			if !r.due.After(time.Now()) {
				f.reconcile(i, r)
			}
		}
		synctest.Wait()
	}
	return len(f.calls) - before
}

func (f *fleet) reconcile(i int, r *resource) {
	c := Caller{Key: r.key, Config: config, Poll: poll, Healthy: r.synced}
	r.due = time.Now().Add(poll*9/10 + time.Duration(f.random.Int64N(int64(poll/5))))
	if verdict, _ := f.Admit(c); verdict != Proceed {
		r.synced = r.synced && verdict == Hold
		return
	}
	f.calls = append(f.calls, time.Now())
	if r.synced = !f.fails(i); r.synced {
		r.failingSince = time.Time{}
		f.Succeeded(c)
		return
	}
	if r.failingSince.IsZero() {
		r.failingSince = time.Now()
	}
	wait := f.Failed(c, Failure{Words: "429", Since: r.failingSince})
	r.due = time.Now().Add(min(max(time.Second+time.Since(r.failingSince), wait), poll))
}

func (f *fleet) synced() (n int) {
	for _, r := range f.resources {
		if r.synced {
			n++
		}
	}
	return n
}

func (f *fleet) failing() bool { return f.FailingFor(Caller{Config: config}) > 0 }

func TestAnOutageGetsFewerCallsAndEndsWithinTwoPolls(t *testing.T) {
	for _, n := range []int{1, 2, 35, 400} {
		synctest.Test(t, func(t *testing.T) {
			f := newFleet(n)
			defer f.Forget(config)
			healthy := f.run(10 * poll)
			f.fails = func(int) bool { return true }
			f.run(2 * poll)
			if during := f.run(10 * poll); during > max(10, healthy/probeShare+1) {
				t.Errorf("%d resources made %d calls in the outage, and %d before it", n, during, healthy)
			}
			check.Equal(t, "resources that claim to be in sync", f.synced(), 0)

			f.fails, f.calls = func(int) bool { return false }, nil
			f.run(2 * poll)
			check.Equal(t, "resources in sync after two polls", f.synced(), n)
			// They return at four a second or over most of a poll, beside the polls that come due.
			const window = 3
			most := window * (4 + 3*n/int(poll.Seconds()) + 1)
			for i := most; i < len(f.calls); i++ {
				if f.calls[i].Sub(f.calls[i-most]) < window*time.Second {
					t.Fatalf("%d resources made more than %d calls in %d s", n, most, window)
				}
			}
		})
	}
}

func TestResourcesWithFaultsOfTheirOwnAreNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(200)
		defer f.Forget(config)
		f.fails = func(i int) bool { return i < 150 }
		f.run(10 * poll)
		for range 10 * 60 {
			if f.run(time.Second); f.failing() || f.synced() != 50 {
				t.Fatalf("failing is %t, with %d resources in sync", f.failing(), f.synced())
			}
		}
	})
}

func TestWhoGoesAheadInAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(10)
		defer f.Forget(config)
		f.fails = func(int) bool { return true }
		f.run(2 * poll)
		thing, other := cluster.Key{Kind: "Thing", Name: "x"}, cluster.Key{Kind: "Other", Name: "x"}
		for _, c := range []struct {
			who    string
			caller Caller
			want   Verdict
		}{
			{"a poll", Caller{Key: thing, Healthy: true}, HoldAndSay},
			{"a user's change", Caller{Key: thing, Urgent: true}, Proceed},
			{"a kind that has not failed", Caller{Key: other, Healthy: true}, Proceed},
			{"a config that was corrected", Caller{Key: thing, Digest: "new"}, Proceed},
		} {
			c.caller.Config, c.caller.Poll = config, poll
			verdict, _ := f.Admit(c.caller)
			check.Equal(t, c.who, verdict, c.want)
		}
	})
}

func TestAnOutageEndsWithItsLastResource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(3)
		f.fails = func(int) bool { return true }
		f.run(2 * poll)
		check.Equal(t, "failing", f.failing(), true)
		for _, r := range f.resources {
			f.Withdraw(r.key)
		}
		time.Sleep(poll)
		synctest.Wait()
		check.Equal(t, "failing", f.failing(), false)
	})
}
