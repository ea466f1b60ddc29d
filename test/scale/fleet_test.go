//go:build scale

package scale

import (
	"syscall"
	"testing"
	"time"
)

func TestTenThousand(t *testing.T) {
	const n, poll = 10_000, time.Minute
	large := randomString.start(t, poll)
	large.seed(n)
	large.awaitPolls(n)
	restart := large.counters()
	figure(t, "restart until all are read, CPU ms per resource", restart.cpu/restart.polls)
	atMost(t, "CLI runs of the restart but the check of its version", large.runsAfterStart(), 0)

	t.Run("polls", func(t *testing.T) {
		// Both fleets poll at one rate, so that the cost of idling favours neither.
		small := randomString.start(t, poll/10)
		small.seed(n / 10)
		small.awaitPolls(2 * n / 10)
		largeBefore, smallBefore := large.counters(), small.counters()
		time.Sleep(poll)
		l, s := large.counters().since(largeBefore), small.counters().since(smallBefore)
		atLeast(t, "polls of 10,000 in a minute", l.polls, 0.9*n)
		figure(t, "poll among 1,000, CPU ms", s.cpu/s.polls)
		figure(t, "poll among 10,000, CPU ms", l.cpu/l.polls)
		atMost(t, "10,000 / 1,000", (l.cpu/l.polls)/(s.cpu/s.polls), 1.3)
		atMost(t, "CLI runs and API writes", l.cliRuns+l.writes, 0)
		figure(t, "provider with 1,000, peak MiB", mebibytes(small.provider.PID(), peakResident))
		atMost(t, "provider with 10,000, peak MiB", mebibytes(large.provider.PID(), peakResident), 500)
		figure(t, "live heap, KiB per resource", (large.liveHeap()-small.liveHeap())*1024/(n-n/10))
		large.profile(poll / 3)
	})

	t.Run("latency", func(t *testing.T) { measureLatency(t, large) })
}

// TestLatencyUnderShortPolls has as many polls a second as the large fleet.
func TestLatencyUnderShortPolls(t *testing.T) {
	const n = 1000
	fleet := randomString.start(t, 6*time.Second)
	fleet.seed(n)
	fleet.awaitPolls(n)
	measureLatency(t, fleet)
}

func measureLatency(t *testing.T, fleet *deployment) {
	const rounds = 9
	idle := randomString.start(t, time.Minute)
	idle.create()
	fleet.create()
	var alone, among []float64
	before, start := fleet.counters(), time.Now()
	for range rounds {
		// The fleet is frozen meanwhile, or it would slow the idle provider too.
		fleet.provider.Signal(syscall.SIGSTOP)
		_, d := idle.create()
		fleet.provider.Signal(syscall.SIGCONT)
		alone = append(alone, d.Seconds())
		// The fleet has polls to catch up on as the new resource arrives.
		_, d = fleet.create()
		among = append(among, d.Seconds())
		time.Sleep(2 * time.Second)
	}
	figure(t, "polls a second meanwhile", fleet.counters().since(before).polls/time.Since(start).Seconds())
	figure(t, "Ready on an idle provider, s", median(alone))
	figure(t, "Ready among the fleet, s", median(among))
	atMost(t, "among the fleet / idle", median(among)/median(alone), 2)
}
