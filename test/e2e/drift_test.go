package e2e

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// fight undoes each repair of an object's value, as another tool would, until the
// object says so.
func (e *env) fight() *testbed.Object {
	e.Helper()
	o := e.apply("Thing", "a", "forProvider: {name: a, value: ours}", pollInterval, "1s").AwaitReady()
	recurring := func() bool { return o.Condition("Applied").Reason == "RecurringDrift" }
	for repairs := 0; !recurring(); repairs++ {
		if repairs > 4 {
			e.Fatalf("%d repairs were undone, and nothing shows it\n%s", repairs, o.Describe())
		}
		e.out.Edit("a", func(t *outside.Thing) { t.Value = "theirs" })
		o.Eventually("a repair that has been checked, or a complaint", func() error {
			return differ(recurring() || e.thing(o).Value == "ours" && o.Condition("Drifted").Status == "False" && o.Condition("Applied").Status == "True", true)
		})
	}
	e.contains(o.Await("Applied=False/RecurringDrift", "Synced=False").Message, "value")
	if repairs := e.writes(o).Updates; repairs < 3 {
		e.Errorf("it complains after %d repairs", repairs)
	}
	return o
}

func TestRecurringDriftShows(t *testing.T) {
	t.Parallel()
	t.Run("until the other side stops", func(t *testing.T) {
		e := shared(t, sdk)
		o := e.fight()
		e.awaitValue(o, "ours")
		e.reconcile(o)
		o.Await("Applied=False/RecurringDrift", "Synced=False")
		o.AwaitReady()
	})
	t.Run("until the spec gives way", func(t *testing.T) {
		e := shared(t, fw)
		o := e.fight()
		o.Patch("spec: {forProvider: {value: theirs}}")
		o.Eventually("a verdict on the new spec", func() error { return differ(o.Condition("Synced").Status != "", true) })
		check.Equal(e, "RecurringDrift on the new spec", o.Condition("Applied").Reason == "RecurringDrift", false)
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "theirs")
	})
}

func TestWhatInitProviderSetOutlastsItsRemoval(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "initProvider: {value: first, tags: {seed: s}}, forProvider: {name: a, tags: {env: dev}}").AwaitReady()
		o.Patch("spec: {initProvider: null}")
		e.expectSettled(o.AwaitReady(), writes{Creates: 1})

		o.Patch("spec: {forProvider: {tags: {env: prod}}}")
		thing := e.thing(o.AwaitReady())
		check.Equal(e, "the value", thing.Value, "first")
		check.Equal(e, "the tags", thing.Tags, map[string]string{"env": "prod", "seed": "s"})

		e.Log("forProvider can still take it over")
		o.Patch("spec: {forProvider: {value: second}}")
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "second")
	})
}
