//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	// founders are the resources that exist before anything goes wrong.
	founders = 20
	// intruders are the objects that ask for the name of a stranger's thing.
	intruders = 8
	// calmSeconds lie between two spells.
	calmSeconds = 3
	// secondLives counts the starts of the second install.
	secondLives = 2
)

var statuses = []int{http.StatusNotFound, http.StatusForbidden, http.StatusTooManyRequests, http.StatusInternalServerError}

// A spell is a time during which something is wrong. No two overlap.
type spell struct {
	name           string
	count, seconds int
	begin          func(*estate) (end func())
}

func answering(status int) func(*estate) func() {
	return func(e *estate) func() {
		e.home.with(func() { e.home.status = status })
		return func() { e.home.with(func() { e.home.status = 0 }) }
	}
}

var spells = []spell{
	{"404s", 3, 9, answering(http.StatusNotFound)},
	{"403s", 1, 5, answering(http.StatusForbidden)},
	{"429s", 1, 5, answering(http.StatusTooManyRequests)},
	{"500s", 1, 5, answering(http.StatusInternalServerError)},
	{"stale reads", 2, 6, func(e *estate) func() {
		replica := &outside.Server{}
		for _, t := range e.things(e.home) {
			replica.Add(t)
		}
		e.home.with(func() { e.home.replica = replica })
		return func() { e.home.with(func() { e.home.replica = nil }) }
	}},
	{"the config at an empty server", 2, 7, func(e *estate) func() {
		e.config.Patch("spec: {config: {endpoint: %q}}", e.empty.url)
		return func() { e.config.Patch("spec: {config: {endpoint: %q}}", e.home.url) }
	}},
	{"a rotated credential", 2, 3, (*estate).rotate},
	{"a second install", secondLives, 10, func(e *estate) func() {
		last := e.happened["spells of a second install"] == secondLives
		if e.second == nil {
			options := e.provider.Options
			options.Namespace = e.secondNS
			e.second = e.cluster.StartProvider(e, options)
		} else {
			e.second.Start()
		}
		return func() {
			check.Must(e, e.second.Terminate())
			e.retired = last
		}
	}},
}

// A mishap takes a moment, in or between spells. Some are only the day's work.
type mishap struct {
	name  string
	count int
	// strike reports false if it found no victim.
	strike func(*estate) bool
}

// on strikes a member that ok accepts.
func on(ok func(*estate, *member) bool, strike func(*estate, *member)) func(*estate) bool {
	return func(e *estate) bool {
		m := e.pick(func(m *member) bool { return ok(e, m) })
		if m != nil {
			strike(e, m)
		}
		return m != nil
	}
}

func anyMember(*estate, *member) bool { return true }

func hasState(e *estate, m *member) bool {
	return e.established(m) && e.state(m, testbed.ProviderNamespace) != nil
}

func deleteObject(_ *estate, m *member) {
	m.deleted = true
	m.Delete()
}

// failOnce has one call about an ID fail. The statuses take turns.
func (e *estate) failOnce(turn int, id string) {
	e.home.with(func() { e.home.singles = append(e.home.singles, single{statuses[turn%len(statuses)], id}) })
}

var mishaps = []mishap{
	{"objects added", 32, func(e *estate) bool { e.add(); return true }},
	{"objects added with a stranger's name", intruders, func(e *estate) bool {
		e.unclaimed--
		name := e.strangers[e.unclaimed].Name
		e.failOnce(e.unclaimed, name)
		e.apply("Account", name).intruder = true
		return true
	}},
	{"objects edited", 40, on(anyMember, func(e *estate, m *member) {
		m.value = fmt.Sprint("edit-", e.happened["objects edited"])
		m.Patch("spec: {forProvider: {value: %s}}", m.value)
	})},
	{"objects deleted", 14, on(anyMember, deleteObject)},
	{"things deleted from outside", 6, on((*estate).established, func(e *estate, m *member) { e.home.out.Remove(m.Name) })},
	{"single faults", 24, func(e *estate) bool { e.failOnce(e.happened["single faults"], ""); return true }},
	{"state Secrets deleted", 6, on(hasState, func(e *estate, m *member) { e.state(m, testbed.ProviderNamespace).Delete() })},
	{"state Secrets deleted by force", 3, on(hasState, func(e *estate, m *member) {
		secret := e.state(m, testbed.ProviderNamespace)
		m.backup = secret.Get()
		secret.Delete()
		last, err := secret.TryPatch("metadata: {finalizers: null}")
		if check.Must(e, client.IgnoreNotFound(err)); err == nil {
			m.backup = last
		}
	})},
	{"provider kills", 4, func(e *estate) bool {
		e.provider.Kill()
		e.provider.Start()
		return true
	}},
}

// shuffled returns count copies of each item, in a random order.
func shuffled[V any](e *estate, items []V, count func(V) int) (deck []V) {
	for _, item := range items {
		deck = append(deck, slices.Repeat([]V{item}, count(item))...)
	}
	e.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

func TestMisbehaviour(t *testing.T) {
	e := startEstate(t, intruders)
	for range founders {
		e.add()
	}
	for _, m := range e.members {
		m.AwaitReady()
	}
	start := time.Now()

	schedule := shuffled(e, spells, func(s spell) int { return s.count })
	deck := shuffled(e, mishaps, func(m mishap) int { return m.count })
	var seconds, elapsed, dealt int
	for _, s := range schedule {
		seconds += s.seconds + calmSeconds
	}
	// pass spreads the mishaps evenly over the run.
	pass := func(n int) {
		for range n {
			for elapsed++; dealt < len(deck)*elapsed/seconds; dealt++ {
				if m := deck[dealt]; m.strike(e) {
					e.happened[m.name]++
				}
			}
			time.Sleep(time.Second)
		}
	}
	for _, s := range schedule {
		t.Logf("%s  %s", time.Now().Format(time.TimeOnly), s.name)
		e.happened["spells of "+s.name]++
		end := s.begin(e)
		pass(s.seconds)
		end()
		pass(calmSeconds)
		e.tend()
	}
	calm := time.Now()

	e.settle()
	t.Logf("seed %d: %d objects, %s of misbehaviour, then %s to settle", *seed, len(e.members), calm.Sub(start).Round(time.Second), time.Since(calm).Round(time.Second))
	e.census()
}
