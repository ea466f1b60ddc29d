package e2e

import (
	"testing"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestKstatusFollowsAnUpdate(t *testing.T) {
	e := shared(t, sdk)
	expect := func(when string, o *testbed.Object, want kstatus.Status) {
		e.Helper()
		got, err := kstatus.Compute(o.Get())
		check.Must(e, err)
		check.Equal(e, "what kstatus says "+when, got.Status, want)
	}
	unseen := e.apply("Thing", "unseen", "forProvider: {name: unseen}", paused, "true")
	expect("of a new object", unseen, kstatus.InProgressStatus)
	check.Equal(e, "its observed generation", unseen.Field("status.observedGeneration"), "-1")

	o := e.apply("Thing", "a", "forProvider: {name: a, value: one}").AwaitReady()
	expect("after the create", o, kstatus.CurrentStatus)

	fault := e.out.Inject(outside.Fault{Op: outside.Update, Error: "try later"})
	o.Patch("spec: {forProvider: {value: two}}")
	o.Await(applyFailed, "Ready=True")
	expect("while the update fails", o, kstatus.InProgressStatus)
	fault.Lift()

	o.Patch("spec: {lifecycle: {approval: Manual}, forProvider: {value: three}}")
	o.Await(needsApproval, "Ready=True")
	expect("while the update waits for a person", o, kstatus.FailedStatus)

	o.Annotate(paused, "true")
	o.Await("Synced=False/ReconcilePaused")
	expect("if it is then paused", o, kstatus.FailedStatus)
	o.Annotate(paused, "")

	o.Patch("spec: {lifecycle: {approval: Automatic}}")
	o.AwaitReady()
	check.Equal(e, "the outside value", e.thing(o).Value, "three")
	expect("after the update", o, kstatus.CurrentStatus)
}
