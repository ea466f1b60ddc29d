package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// tree lists all that is in a folder.
func tree(t *testing.T, dir string) (paths []string) {
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && path != dir {
			paths = append(paths, strings.TrimPrefix(path, dir))
		}
		return nil // Files come and go.
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func (e *env) awaitNoChildren() {
	e.Helper()
	testbed.Eventually(e, "the provider's children to end", func() error { return differ(fmt.Sprint(e.provider.Children()), "[]") })
}

func TestCrashesLeaveNothingBehind(t *testing.T) {
	e := private(t, sdk).env(t)
	p := e.provider
	first := e.apply("Thing", "first", "forProvider: {name: first}").AwaitReady()
	e.expectSettled(first, writes{Creates: 1})
	idle := tree(t, p.TmpDir)
	awaitIdle := func() {
		e.Helper()
		testbed.Eventually(e, "one plugin, and no more files than before", func() error {
			if children, files := p.Children(), tree(t, p.TmpDir); len(children) != 1 || len(files) > len(idle) {
				return fmt.Errorf("there are the processes %v and the files %v; before there were %v", children, files, idle)
			}
			return nil
		})
	}
	killAll := func(children []testbed.Child) {
		e.Helper()
		check.Equal(e, "processes to kill", len(children), 1)
		for _, child := range children {
			child.Kill()
		}
	}
	holdUpdate := func(value string) *outside.Injection {
		hold := e.out.Inject(outside.Fault{Op: outside.Update, Hold: true})
		first.Patch("spec: {forProvider: {value: %s}}", value)
		e.awaitHit(first, hold)
		return hold
	}

	e.Log("a create outlives its CLI")
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	o := e.apply("Thing", "a", "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a}")
	e.awaitHit(o, hold)
	killAll(p.CLIs())
	time.Sleep(quiet)
	hold.Lift()
	check.Equal(e, "the external name", o.AwaitReady().Annotation(externalName), e.thing(o).ID)
	check.Equal(e, "the token", e.awaitSecret("connection", "attribute.token"), e.thing(o).Token)
	e.expectWrites(o, writes{Creates: 1})
	awaitIdle()

	e.Log("a plugin dies in an update")
	hold = holdUpdate("one")
	killAll(p.Plugins())
	e.awaitEvent(first, "Warning")
	hold.Lift()
	check.Equal(e, "the value", e.thing(first.AwaitReady()).Value, "one")
	awaitIdle()

	e.Log("the provider alone dies in an update, and its successor sweeps up")
	hold = holdUpdate("two")
	p.Signal(syscall.SIGKILL)
	e.awaitNoChildren()
	hold.Lift()
	p.KeepDisk = true
	p.Start()
	check.Equal(e, "the value", e.thing(first.AwaitReady()).Value, "two")
	awaitIdle()
}

func TestCredentialsReachNoFileAndNoCLI(t *testing.T) {
	e := private(t, sdk).env(t) // The waiting CLI would make way for another test's change.
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	o := e.apply("Thing", "a", "forProvider: {name: a, value: "+e.ns+"}")
	e.awaitHit(o, hold)

	var paths []string
	for _, dir := range []string{e.provider.TmpDir, e.provider.Home} {
		for _, path := range tree(t, dir) {
			paths = append(paths, dir+path)
		}
	}
	for _, child := range e.provider.Children() {
		paths = append(paths, fmt.Sprintf("/proc/%d/environ", child.PID), fmt.Sprintf("/proc/%d/cmdline", child.PID))
	}
	check.Equal(e, "the files that hold the token", holding(paths, e.token), nil)
	if len(holding(paths, e.ns)) == 0 {
		e.Error("the search missed the resource's work folder")
	}
}

func TestTwoReplicasNeverApplyAtOnce(t *testing.T) {
	e := private(t, sdk).env(t)
	second := e.cluster.StartProvider(e, e.provider.Options)
	for _, op := range []outside.Op{outside.Create, outside.Update, outside.Delete} {
		e.out.Inject(outside.Fault{Op: op, Delay: time.Second})
	}
	var objects []*testbed.Object
	for i := range 6 {
		name := fmt.Sprint("thing-", i)
		objects = append(objects, e.apply("Thing", name, "forProvider: {name: "+name+"}"))
	}
	for _, o := range objects {
		o.AwaitReady().Patch("spec: {forProvider: {value: two}}")
	}
	for _, o := range objects {
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
		o.Delete()
	}
	for _, o := range objects {
		o.AwaitGone()
		e.expectWrites(o, writes{Creates: 1, Updates: 1, Deletes: 1})
	}
	check.Equal(e, "whether both replicas took part", len(e.provider.Plugins()) > 0 && len(second.Plugins()) > 0, true)
}

func TestLeaderElection(t *testing.T) {
	e := private(t, sdk, "--leader-election").env(t)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	var leases coordinationv1.LeaseList
	check.Must(e, e.cluster.Client.List(context.Background(), &leases, client.InNamespace(testbed.ProviderNamespace)))
	check.Equal(e, "whether a lease is held", slices.ContainsFunc(leases.Items, func(l coordinationv1.Lease) bool {
		return l.Spec.HolderIdentity != nil && *l.Spec.HolderIdentity != ""
	}), true)

	standby := e.cluster.StartProvider(e, e.provider.Options)
	o.Patch("spec: {forProvider: {value: one}}")
	e.expectSettled(o.AwaitReady(), writes{Creates: 1, Updates: 1})
	check.Equal(e, "the standby's children", standby.Children(), nil)

	check.Must(e, e.provider.Terminate())
	o.Patch("spec: {forProvider: {value: two}}")
	check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
}

func TestProbesAndMetrics(t *testing.T) {
	e := private(t, sdk).env(t)
	p := e.provider
	check.Must(e, p.Probe("/healthz"))
	check.Must(e, p.Probe("/readyz"))

	o := e.apply("Note", "a", "forProvider: {name: a, value: one}").AwaitReady()
	check.Equal(e, "successful creates", p.Metric("jetway_operations_total", `operation="create"`, `result="success"`), 1)
	check.Equal(e, "plugin processes", p.Metric("jetway_plugin_processes"), float64(len(p.Plugins())))

	e.Log("a steady poll runs no CLI, even with a volatile field")
	e.poll(o, 3)
	runs, hits := p.Metric("jetway_cli_runs_total"), p.Metric("jetway_steady_state_hits_total")
	e.poll(o, 4)
	check.Equal(e, "CLI runs", p.Metric("jetway_cli_runs_total"), runs)
	if now := p.Metric("jetway_steady_state_hits_total"); runs == 0 || now < hits+3 {
		e.Errorf("%v CLI runs; steady-state hits went from %v to %v", runs, hits, now)
	}

	check.Equal(e, "drift", p.Metric("jetway_drift_total"), 0)
	e.out.Edit("a", func(t *outside.Thing) { t.Value = "drifted" })
	e.reconcile(o)
	e.awaitValue(o, "one")
	check.Equal(e, "drift", p.Metric("jetway_drift_total"), 1)
	e.contains(p.Metrics(), "crossplane_managed_resource_", "jetway_queue_wait_seconds")

	e.Log("nor does a restart")
	e.poll(o, 3)
	check.Must(e, p.Terminate())
	p.Start()
	e.poll(o, 2)
	check.Equal(e, "CLI runs", p.Metric("jetway_cli_runs_total"), 0)
}

func TestFullPlanInterval(t *testing.T) {
	e := private(t, sdk, "--poll=1s", "--full-plan-interval=2s").env(t)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	want := e.provider.Metric("jetway_cli_runs_total", `command="plan"`) + 3
	o.Eventually("three more plans", func() error {
		return differ(e.provider.Metric("jetway_cli_runs_total", `command="plan"`) >= want, true)
	})
	e.expectWrites(o, writes{Creates: 1})
}

// holding returns the regular files that contain the text.
func holding(paths []string, text string) []string {
	var found []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			found = append(found, path)
		}
	}
	return found
}
