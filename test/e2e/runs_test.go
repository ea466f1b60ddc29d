package e2e

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// cliRuns counts the processes of the CLI, without the one that asks for its version.
func (e *env) cliRuns() int {
	return int(e.provider.Metric("jetway_cli_runs_total") - e.provider.Metric("jetway_cli_runs_total", `command="version"`))
}

func TestALoneChangeTakesOneRun(t *testing.T) {
	t.Parallel()
	for _, name := range []string{sdk, fw} {
		t.Run(name, func(t *testing.T) {
			e := private(t, name).env(t)
			e.plant("login", "password")
			o := e.apply("Thing", "a", `lifecycle: {replace: Allow}, writeConnectionSecretToRef: {name: connection},
				forProvider: {name: a, zone: east, tags: {team: one}, passwordSecretRef: {name: login, key: password}}`).AwaitReady()
			check.Equal(e, "the runs after a create", e.cliRuns(), 1)

			o.Patch("spec: {forProvider: {value: two}}")
			check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
			e.contains(e.awaitEvent(o, "UpdatedExternalResource"), "Updated value of")
			check.Equal(e, "the runs after an update", e.cliRuns(), 2)

			o.Patch("spec: {forProvider: {zone: west}}")
			check.Equal(e, "the zone", e.thing(o.AwaitReady()).Zone, "west")
			check.Equal(e, "the runs after a replacement", e.cliRuns(), 3)

			e.destroy(o)
			e.expectWrites(o, writes{Creates: 2, Updates: 1, Deletes: 2})
			check.Equal(e, "the runs after a deletion", e.cliRuns(), 4)
		})
	}
}

func TestABurstGoesOnAroundItsTroublemakers(t *testing.T) {
	d := private(t, sdk)
	e, neighbour := d.env(t), d.env(t)
	const confidential = "for-one-resource-only"
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Name: "slow", Hold: true})
	e.out.Inject(outside.Fault{Op: outside.Create, Name: "failing", Error: "refused " + confidential})
	e.out.Inject(outside.Fault{Op: outside.Create, Name: "crashing", Error: "nil map " + confidential, Panic: true})
	troublemakers := map[int]string{40: "failing", 80: "crashing", 120: "slow"}

	// The provider finds them all at once. An Account can be looked up after a crash, and a Thing cannot.
	check.Must(e, e.provider.Terminate())
	var others, neighbours []*testbed.Object
	for i := range 200 {
		if name := troublemakers[i]; name != "" {
			e.apply("Account", name, "forProvider: {value: "+confidential+"}")
			continue
		}
		name := fmt.Sprint("plain-", i)
		others = append(others, e.apply([]string{"Account", "Thing"}[i%2], name, "forProvider: {name: "+name+", value: plain}"))
		if i%20 == 0 {
			neighbours = append(neighbours, neighbour.apply("Thing", name, "forProvider: {name: "+name+", value: theirs}"))
		}
	}
	invalid := neighbour.apply("Thing", "invalid", "forProvider: {name: invalid, size: -1}")
	held := neighbour.apply("Thing", "held", "lifecycle: {approval: Manual}, forProvider: {name: held}")
	e.provider.Start()

	unaffected := func(e *env, o *testbed.Object, value string) {
		check.Equal(e, "the value of "+o.Name, e.thing(o.AwaitReady()).Value, value)
		e.expectWrites(o, writes{Creates: 1})
		e.expectNoFailure(o)
		if text := fmt.Sprint(o.Get().Object, o.Events()); strings.Contains(text, confidential) {
			e.Errorf("%s was told of another resource: %s", o, text)
		}
	}
	for _, o := range others {
		unaffected(e, o, "plain")
	}
	for _, o := range neighbours {
		unaffected(neighbour, o, "theirs")
	}
	if runs := e.cliRuns(); runs > len(others)/2 {
		e.Errorf("%d resources took %d runs", len(others), runs)
	}

	slow := e.object("Account", "slow")
	e.awaitHit(slow, hold)
	check.Equal(e, "the things of the slow one so far", len(e.out.Things("slow")), 0)
	e.contains(e.object("Account", "failing").Await("Applied=False/ApplyFailed").Message, "refused "+confidential)
	e.contains(e.object("Account", "crashing").Await(isolated).Message, "nil map "+confidential)
	e.contains(invalid.Await("Accepted=False/InvalidConfiguration").Message, "spec.forProvider.size")
	held.Await("Applied=False/ApprovalRequired")
	neighbour.expectWrites(held, writes{})

	hold.Lift()
	held.Annotate("jetway.io/approve", held.Field("status.plan.id"))
	neighbour.expectWrites(held.AwaitReady(), writes{Creates: 1})
	e.thing(slow.AwaitReady())
}

func TestChangesThatWaitForTheCLILeaveTheWorkersToOthers(t *testing.T) {
	e, cli := withBalkingCLI(t, sdk, "--max-reconcile-rate=2")
	objects := e.notes(7)
	for _, o := range objects {
		o.AwaitReady()
	}
	check.Must(e, os.WriteFile(cli.hold, nil, 0o600))
	before := len(e.out.Calls(outside.Read, ""))
	for _, o := range objects {
		o.Patch("spec: {forProvider: {value: two}}")
	}
	testbed.Eventually(e, "twice as many as there are workers to be read, and the rest to wait", func() error {
		return errors.Join(differ(len(e.out.Calls(outside.Read, ""))-before, 4), differ(e.provider.Metric("workqueue_depth", `name="resources"`), 3))
	})
	check.Must(e, os.Remove(cli.hold))
	for _, o := range objects {
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
		e.expectWrites(o, writes{Creates: 1, Updates: 1})
	}
}

func TestFullPlansShareRunsAndWriteNothing(t *testing.T) {
	e := private(t, sdk, "--poll=2s", "--full-plan-interval=4s").env(t)
	objects := e.notes(12)
	versions := func() (all []string) {
		for _, o := range objects {
			all = append(all, o.Get().GetResourceVersion(), e.state(o).Get().GetResourceVersion())
		}
		return all
	}
	for _, o := range objects {
		e.awaitReads(o.AwaitReady(), 1)
	}
	plans := func() int { return int(e.provider.Metric("jetway_operations_total", `operation="plan"`)) }
	before, plansBefore, runsBefore := versions(), plans(), e.cliRuns()
	testbed.Eventually(e, "three rounds", func() error { return differ(plans() >= plansBefore+3*len(objects), true) })
	if runs, plans := e.cliRuns()-runsBefore, plans()-plansBefore; runs == 0 || runs > plans/3 {
		e.Errorf("%d plans took %d runs", plans, runs)
	}
	check.Equal(e, "the versions of the objects and their states", versions(), before)
}

func TestAFullPlanFindsWhatTheClockHasChanged(t *testing.T) {
	e := private(t, sdk, "--poll=1s", "--full-plan-interval=2s").env(t)
	e.apply("Note", "first", "forProvider: {name: first}").AwaitReady()
	o := e.apply("Note", "a", fmt.Sprintf("forProvider: {name: a, value: %q}", time.Now().Add(15*time.Second).Format(time.RFC3339))).AwaitReady()

	// Each update is as planned, and the plugin asks for another all the same.
	o.Await("Applied=False/NotConverging")
	e.expectWrites(o, writes{Creates: 1, Updates: 2})
}
