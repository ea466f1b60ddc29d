package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func (e *env) reads(o *testbed.Object) int { return len(e.out.Calls(outside.Read, o.Name)) }

func (e *env) awaitReads(o *testbed.Object, n int) {
	e.Helper()
	want := e.reads(o) + n
	o.Eventually("more reads", func() error { return differ(min(e.reads(o), want), want) })
}

func TestChangesGoAheadOfPolls(t *testing.T) {
	e := private(t, sdk, "--max-reconcile-rate=1").env(t)
	changed := e.apply("Note", "changed", "forProvider: {name: changed}")
	var polled []*testbed.Object
	for i := range 5 {
		name := fmt.Sprint("polled-", i)
		polled = append(polled, e.apply("Note", name, "forProvider: {name: "+name+"}", pollInterval, "1s"))
	}
	for _, o := range append(polled, changed) {
		o.AwaitReady()
	}
	for _, o := range polled {
		e.awaitReads(o, 2) // What their creation queued has passed, and only polls are left.
	}

	// The only worker is stuck in a read, so the other polls queue up before the change does.
	awaitQueue := func(want int) {
		e.Helper()
		testbed.Eventually(e, "the queue to fill", func() error {
			return differ(e.provider.Metric("workqueue_depth", `name="resources"`), float64(want))
		})
	}
	hold := e.out.Inject(outside.Fault{Op: outside.Read, Hold: true})
	e.awaitHit(polled[0], hold)
	awaitQueue(len(polled) - 1)
	changed.Patch("spec: {forProvider: {value: two}}")
	awaitQueue(len(polled))

	before := len(e.out.Calls(outside.Read, ""))
	hold.Lift()
	e.awaitValue(changed, "two")
	check.Equal(e, "the first to be read", e.out.Calls(outside.Read, "")[before].Thing.Name, changed.Name)
}

func TestAStatusWriteTriggersNoReconcile(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	e.expectSettled(o, writes{Creates: 1})
	before := e.reads(o)
	patch := client.RawPatch(types.MergePatchType, []byte(`{"status":{"atProvider":{"value":"scribble"}}}`))
	check.Must(e, e.cluster.Client.Status().Patch(context.Background(), o.Get(), patch))
	testbed.Consistently(e, quiet, "no further read", func() error { return differ(e.reads(o), before) })
}

func TestShuffledSetsAndVolatileValuesStaySteady(t *testing.T) {
	e := private(t, sdk, "--poll=1s").env(t)
	link := e.apply("Link", "link", "forProvider: {name: link, memberIds: [h, g, f, e, d, c, b, a]}").AwaitReady()
	note := e.apply("Note", "note", "forProvider: {name: note, value: one}").AwaitReady()
	traces := func() (all []string) {
		for _, o := range []*testbed.Object{link, note} {
			e.awaitReads(o, 3)
		}
		for _, o := range []*testbed.Object{link, e.state(link), note, e.state(note)} {
			all = append(all, o.Get().GetResourceVersion())
		}
		return append(all, fmt.Sprint(e.provider.Metric("jetway_cli_runs_total"), " CLI runs"))
	}
	before := traces()
	check.Equal(e, "the versions and the CLI runs", traces(), before)
	check.Equal(e, "the set", link.Field("status.atProvider.memberIds"), `["a","b","c","d","e","f","g","h"]`)

	e.Log("a poll still finds drift beside a volatile value")
	e.out.Edit("note", func(t *outside.Thing) { t.Value = "drifted" })
	e.awaitValue(note, "one")
}

func TestRestlessValueEarnsAHintAndNoExtraReads(t *testing.T) {
	e := private(t, sdk, "--poll=1s").env(t)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	e.awaitReads(o, 2)

	// The size is computed, so each poll finds a new status to write and nothing to do.
	start, before := time.Now(), e.reads(o)
	var hint string
	for size := int64(2); hint == ""; size++ {
		e.out.Edit("a", func(t *outside.Thing) { t.Size = &size })
		time.Sleep(100 * time.Millisecond)
		if lines := strings.Split(e.provider.Tail("volatile"), "\n"); len(lines) > 2 {
			hint = lines[1]
		} else if time.Since(start) > testbed.Patience() {
			e.Fatalf("no hint was logged\n%s", o.Describe())
		}
	}
	e.contains(hint, `"terraformType":"sdk_thing"`, `"paths":["size"]`)
	const shortestInterval = 900 * time.Millisecond
	if reads, most := e.reads(o)-before, int(time.Since(start)/shortestInterval)+1; reads > most {
		e.Errorf("there were %d reads in the time of %d polls", reads, most)
	}
	e.expectWrites(o, writes{Creates: 1})
}

// After an outage, the full plans of all resources are due at once.
func TestDuePlansLeaveWorkersForPolls(t *testing.T) {
	dir := testbed.TempDir(t)
	cli, hold := filepath.Join(dir, "tofu"), filepath.Join(dir, "hold")
	script := fmt.Sprintf("#!/bin/sh\nwhile [ -e '%s' ]; do sleep 0.2; done\nexec '%s' \"$@\"\n", hold, testbed.Program(t, "tofu"))
	if err := os.WriteFile(cli, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	e := private(t, sdk, "--poll=1s", "--full-plan-interval=3s", "--max-reconcile-rate=2", "--terraform-binary="+cli).env(t)
	things := []*testbed.Object{}
	for _, name := range []string{"a", "b", "c"} {
		things = append(things, e.apply("Thing", name, "forProvider: {name: "+name+"}").AwaitReady())
	}
	check.Must(e, os.WriteFile(hold, nil, 0o600))
	awaitMore := func(n float64, metric string, labels ...string) {
		want := e.provider.Metric(metric, labels...) + n
		things[0].Eventually("more of "+metric, func() error { return differ(e.provider.Metric(metric, labels...) >= want, true) })
	}
	// By then each has long been due, and one plan is stuck.
	awaitMore(20, "jetway_steady_state_hits_total")
	check.Must(e, os.Remove(hold))
	awaitMore(3, "jetway_cli_runs_total", `command="plan"`)
}
