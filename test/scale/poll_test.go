//go:build scale

package scale

import (
	"testing"
	"time"
)

func TestSteadyPoll(t *testing.T) {
	t.Run("random_string", func(t *testing.T) { measurePolls(t, randomString, 400) })
	t.Run("postgresql_role", func(t *testing.T) { measurePolls(t, postgresqlRole, 100) })
	t.Run("aws_iam_user", func(t *testing.T) { atLeast(t, "stock plan / poll", measurePolls(t, awsUser, 100), 500) })
}

// measurePolls polls n resources, and returns how many polls cost as much as one stock plan.
func measurePolls(t *testing.T, kind subject, n int) float64 {
	const poll, rounds = 5 * time.Second, 4
	w := kind.workspace(t)
	w.Apply()
	plan := commandCPU(t, func() { w.Plan() })
	floor := newFloor(t, kind.stock(), w)
	s := kind.start(t, poll)
	s.seed(n)
	floor.measure(n, 0)
	s.awaitPolls(2 * n)

	// The floor runs beside the polls and at their rate, so both meet the same machine.
	before := s.counters()
	paced := floor.measure(rounds*n, poll/time.Duration(n))
	used := s.counters().since(before)
	backToBack := floor.measure(3*n, 0)
	s.profile(rounds * poll)

	perPoll := used.cpu / used.polls
	figure(t, "polls", used.polls)
	figure(t, "poll, CPU ms", perPoll)
	figure(t, "the provider's part, CPU ms", used.own/used.polls)
	figure(t, "bare read, CPU ms", paced)
	figure(t, "bare read back to back, CPU ms", backToBack)
	figure(t, "stock plan, CPU ms", plan)
	atMost(t, "CLI runs", used.cliRuns, 0)
	atMost(t, "API writes", used.writes, 0)
	atMost(t, "poll / the cheaper bare read", perPoll/min(paced, backToBack), 3)
	return plan / perPoll
}

func TestRestart(t *testing.T) {
	const n = 20
	s := postgresqlRole.start(t, time.Hour)
	for range n {
		s.create()
	}
	s.provider.Kill()
	s.restart()
	s.awaitPolls(n)
	used := s.counters()
	figure(t, "resources", n)
	atMost(t, "CLI runs but the check of its version", s.runsAfterStart(), 0)
	figure(t, "API writes", used.writes)
}
