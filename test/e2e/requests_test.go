package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A cost is the requests of one change, sorted.
type cost struct{ Writes, Reads []string }

// costOf leaves out the writes of the config's count of users, which all changes of a few seconds share.
func costOf(requests []request) (c cost, counts int) {
	for _, r := range requests {
		switch {
		case r.method == http.MethodGet:
			c.Reads = append(c.Reads, r.String())
		case r.subject() == "config":
			counts++
		default:
			c.Writes = append(c.Writes, r.String())
		}
	}
	slices.Sort(c.Writes)
	slices.Sort(c.Reads)
	return c, counts
}

func TestRequestsOfAChange(t *testing.T) {
	t.Parallel()
	want := map[string]cost{
		"create": {Writes: []string{"PATCH object", "PATCH object", "PATCH status", "POST Secret", "POST event", "POST state", "PUT state"}},
		"update": {Writes: []string{"PATCH status", "POST event", "PUT state", "PUT state"}},
		"delete": {
			Writes: []string{"DELETE Secret", "DELETE state", "PATCH object", "POST event", "PUT state"},
			Reads:  []string{"GET CRD"},
		},
	}
	for _, name := range []string{sdk, fw, fwUpjet} {
		t.Run(name, func(t *testing.T) {
			d, tp := tapped(t, name)
			e := d.env(t)
			e.apply("Thing", "first", "forProvider: {name: first}").AwaitReady()
			tp.drain(e)

			// A call that a busy machine makes slow is announced, so the cheapest of a few counts.
			got := map[string]cost{}
			note := func(change string) {
				c, counts := costOf(tp.drain(e))
				if best, ok := got[change]; !ok || len(c.Writes)+len(c.Reads) < len(best.Writes)+len(best.Reads) {
					got[change] = c
				}
				if counts > 1 {
					e.Errorf("one %s wrote the config %d times", change, counts)
				}
			}
			for try := 0; try < 3 && fmt.Sprint(got) != fmt.Sprint(want); try++ {
				name := fmt.Sprint("thing-", try)
				o := e.apply("Thing", name, fmt.Sprintf("writeConnectionSecretToRef: {name: %s}, forProvider: {name: %[1]s, value: one}", name)).AwaitReady()
				check.Equal(e, "the published token", e.awaitSecret(name, "attribute.token"), e.thing(o).Token)
				note("create")
				o.Patch("spec: {forProvider: {value: two}}")
				check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
				note("update")
				e.destroy(o)
				note("delete")
				e.expectWrites(o, writes{Creates: 1, Updates: 1, Deletes: 1})
			}
			check.Equal(e, "the requests", got, want)
		})
	}
}

// Each link waits for the one before, and is reconciled again and again meanwhile.
func TestReadsOfAChainOfReferences(t *testing.T) {
	const length, mostReads = 200, 6
	d, tp := tapped(t, sdk)
	e := d.env(t)
	links := make([]*testbed.Object, length)
	for i := length - 1; i >= 0; i-- {
		name, ref := fmt.Sprint("link-", i), ""
		if i > 0 {
			ref = fmt.Sprintf(", targetIdRef: {kind: Link, name: link-%d}", i-1)
		}
		links[i] = e.apply("Link", name, fmt.Sprintf("writeConnectionSecretToRef: {name: %s}, forProvider: {name: %[1]s%s}", name, ref))
	}
	for i, o := range links {
		if o.AwaitReady(); i > 0 {
			check.Equal(e, "the target", e.thing(o).Value, e.thing(links[i-1]).ID)
		}
	}
	c, _ := costOf(tp.drain(e))
	if e.Logf("%.1f reads and %.1f writes for each", float64(len(c.Reads))/length, float64(len(c.Writes))/length); len(c.Reads) > mostReads*length {
		e.Errorf("%d links took %d reads, want at most %d each", length, len(c.Reads), mostReads)
	}
}

// TestKillBetweenAnyTwoWrites has one object for each write of a create, an update and a
// delete. The provider dies when each has sent that write, which never arrives.
func TestKillBetweenAnyTwoWrites(t *testing.T) {
	d, tp := tapped(t, sdk)
	await := func(e *env, reached <-chan struct{}) {
		select {
		case <-reached:
		case <-time.After(testbed.Patience()):
			e.Fatal("the change has fewer writes than this test takes it to have")
		}
	}
	account := func(e *env) *testbed.Object {
		return e.apply("Account", e.ns+"-cut", fmt.Sprintf("writeConnectionSecretToRef: {name: %s-cut}, forProvider: {value: one}", e.ns))
	}
	scenarios := map[string]func(*env, outage){}
	for n := range 6 {
		scenarios[fmt.Sprintf("a create after %d", n)] = func(e *env, down outage) {
			reached := tp.cutAfter(n, e.object("Account", e.ns+"-cut"))
			o := account(e)
			await(e, reached)
			down.happen()
			check.Equal(e, "the observed ID", o.AwaitReady().Field("status.atProvider.id"), e.thing(o).ID)
			check.Equal(e, "the state's ID", o.Annotation(stateID), e.state(o).Annotation(stateID))
			e.expectSettled(o, writes{Creates: 1})
			e.destroy(o)
		}
	}
	for n := range 3 {
		scenarios[fmt.Sprintf("an update after %d", n)] = func(e *env, down outage) {
			o := account(e).AwaitReady()
			reached := tp.cutAfter(n, o)
			o.Patch("spec: {forProvider: {value: two}}")
			await(e, reached)
			down.happen()
			check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
			e.expectSettled(o, writes{Creates: 1, Updates: 1})
		}
	}
	for n := range 4 {
		scenarios[fmt.Sprintf("a delete after %d", n)] = func(e *env, down outage) {
			o := account(e).AwaitReady()
			reached := tp.cutAfter(n, o)
			o.Delete()
			await(e, reached)
			down.happen()
			o.AwaitGone()
			e.awaitNoState(o)
			check.Equal(e, "whether the connection Secret exists", e.cluster.Object(e, "v1", "Secret", e.ns, o.Name).Exists(), false)
			e.expectWrites(o, writes{Creates: 1, Deletes: 1})

			e.Log("the name is free")
			e.expectWrites(account(e).AwaitReady(), writes{Creates: 2, Deletes: 1})
		}
	}
	for name, successor := range map[string]bool{"and has a successor at the next start": true, "and has none": false} {
		scenarios["an object that goes before it has its finalizer, "+name] = func(e *env, down outage) {
			reached := tp.cutAfter(1, e.object("Account", e.ns+"-cut"))
			o := account(e)
			await(e, reached)
			down.begin()
			check.Equal(e, "state Secrets", len(e.states(o)), 1)
			o.Delete()
			if o.AwaitGone(); successor {
				account(e)
			}
			if down.end(); !successor {
				e.awaitNoState(o)
				account(e)
			}
			e.expectSettled(o.AwaitReady(), writes{Creates: 1})
		}
	}
	scenarios["an object that is removed by force during a slow create"] = func(e *env, down outage) {
		hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true, AfterEffect: true})
		o := account(e)
		e.awaitHit(o, hold)
		o.Eventually("its state to be for good", func() error { return differ(e.state(o).Annotation("jetway.io/tentative"), "") })
		down.begin()
		o.Patch("metadata: {finalizers: null}")
		o.Delete()
		o.AwaitGone()
		down.end()
		account(e).Await("Applied=False/StateConflict")
	}
	scenarios["a change that did not last, whose result was not checked"] = func(e *env, down outage) {
		o := account(e).AwaitReady()
		reached := tp.cutAfter(2, o)
		o.Patch("spec: {forProvider: {value: two}}")
		await(e, reached)
		down.begin()
		e.out.Edit(o.Name, func(t *outside.Thing) { t.Value = "one" })
		down.end()
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
		for _, event := range o.Events() {
			if event.Reason == "RepairedDrift" {
				e.Errorf("a resource that was never found in sync is said to have drifted: %s", event.Message)
			}
		}
	}
	d.during(t, d.provider.Kill, func() { tp.mend(); d.provider.Start() }, scenarios)
}

func TestASlowDestroyRepeatsNoRequest(t *testing.T) {
	d, tp := tapped(t, sdk)
	e := d.env(t)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	hold := e.out.Inject(outside.Fault{Op: outside.Delete, Hold: true})
	tp.drain(e)
	o.Delete()
	o.Await("Ready=False/Deleting")
	hold.Lift()
	o.AwaitGone()
	var onObject []string
	for _, r := range tp.drain(e) {
		if r.subject() == "object" {
			onObject = append(onObject, r.String())
		}
	}
	check.Equal(e, "the requests for the object", onObject, []string{"PATCH object"})
}

func TestStateIsProtectedWhileADestroyIsSlow(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	hold := e.out.Inject(outside.Fault{Op: outside.Delete, Hold: true})
	o.Delete()
	e.awaitHit(o, hold)
	o.Await("Applied=False/InProgress", "Ready=False/Deleting")
	e.state(o).AwaitField("metadata.finalizers", `["jetway.io/state"]`)
	hold.Lift()
	o.AwaitGone()
	e.awaitNoState(o)
}

func TestDestroyEndsThoughItsStateWasDeletedMeanwhile(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	hold := e.out.Inject(outside.Fault{Op: outside.Delete, Hold: true})
	o.Delete()
	e.awaitHit(o, hold)
	e.state(o).AwaitField("metadata.finalizers", `["jetway.io/state"]`)
	e.state(o).Delete()
	hold.Lift()
	o.AwaitGone()
	e.awaitNoState(o)
	e.expectWrites(o, writes{Creates: 1, Deletes: 1})
}

// The check of a change writes no state, so a later process has only the status to tell it of that.
func TestDriftIsReportedAfterAWaitAndARestart(t *testing.T) {
	e := private(t, sdk).env(t)
	e.apply("Thing", "first", "forProvider: {name: first}").AwaitReady()
	o := e.apply("Thing", "a", "forProvider: {name: a, value: one}").AwaitReady()
	fault := e.blind()
	e.reconcile(o)
	o.Await("Applied=False")
	e.provider.Kill()
	fault.Lift()
	e.out.Edit("a", func(t *outside.Thing) { t.Value = "drifted" })
	e.provider.Start()
	e.awaitValue(o, "one")
	e.awaitEvent(o, "RepairedDrift")
}

func TestARestartAfterChangesPlansAndWritesNothing(t *testing.T) {
	d, tp := tapped(t, sdk)
	e := d.env(t)
	created, updated := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady(), e.apply("Thing", "b", "forProvider: {name: b}").AwaitReady()
	tp.drain(e)
	updated.Patch("spec: {forProvider: {value: two}}")
	updated.AwaitReady()
	tp.drain(e)

	e.provider.Kill()
	e.provider.Start()
	e.poll(created, 2)
	e.poll(updated, 2)
	c, _ := costOf(tp.drain(e))
	check.Equal(e, "the writes", c.Writes, nil)
	check.Equal(e, "CLI runs", e.provider.Metric("jetway_cli_runs_total"), 0)

	e.Log("what changes outside from now on is drift")
	e.out.Edit("b", func(t *outside.Thing) { t.Value = "drifted" })
	updated.Annotate(pollInterval, "1s")
	e.awaitValue(updated, "two")
	e.awaitEvent(updated, "RepairedDrift")
}

func TestDeletionsShareALookAtTheCRD(t *testing.T) {
	d, tp := tapped(t, sdk)
	e := d.env(t)
	var things []*testbed.Object
	for _, name := range []string{"a", "b", "c", "d"} {
		things = append(things, e.apply("Thing", name, "forProvider: {name: "+name+"}").AwaitReady())
	}
	e.provider.Kill()
	for _, o := range things {
		o.Delete()
	}
	e.provider.Options.Args = append(e.provider.Options.Args, "--max-reconcile-rate=1")
	tp.drain(e)
	e.provider.Start()
	for _, o := range things {
		o.AwaitGone()
		e.expectWrites(o, writes{Creates: 1, Deletes: 1})
	}
	looks := slices.DeleteFunc(tp.drain(e), func(r request) bool { return r.subject() != "CRD" || !strings.Contains(r.query, "metadata.name") })
	check.Equal(e, "looks at the CRD", len(looks), 1)
}
