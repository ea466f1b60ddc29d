package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const isolated = "Isolated=True/PluginCrashed"

// expectNoFailure checks that a resource has had no warning but that of a crash. Each failure in a status has one.
func (e *env) expectNoFailure(o *testbed.Object) {
	e.Helper()
	for _, event := range o.Events() {
		if event.Type == "Warning" && event.Reason != "PluginCrashed" {
			e.Errorf("%s has the warning %s: %s", o, event.Reason, event.Message)
		}
	}
}

func TestAManifestThatCrashesVaultCutsNoCreateOff(t *testing.T) {
	e := sharedVault(t)
	vault().Call(e, http.MethodPost, "sys/mounts/"+e.ns, `{"type": "transit"}`)
	held, release := atomic.Int64{}, make(chan struct{})
	lift := sync.OnceFunc(func() { close(release) })
	defer lift()
	e.before.Store(new(func(r *http.Request) {
		if r.Method != http.MethodGet && strings.HasPrefix(r.URL.Path, "/v1/"+e.ns+"/keys/") {
			held.Add(1)
			<-release
		}
	}))
	var keys []*testbed.Object
	for i := range 4 {
		keys = append(keys, e.apply("TransitSecretBackendKey", fmt.Sprint("key-", i), fmt.Sprintf("forProvider: {backend: %s, name: key-%d}", e.ns, i)))
	}
	keys[0].Eventually("all creates to be under way", func() error { return differ(int(held.Load()), len(keys)) })

	culprit := e.apply("KvSecretV2", "culprit", "forProvider: {mount: secret, name: "+e.ns+"}")
	e.contains(culprit.Await(isolated, "Synced=False").Message, "crashed", "panic: ", "resource_kv_secret_v2.go")
	lift()
	for _, o := range keys {
		e.expectNoWarning(o.AwaitReady())
		check.Equal(e, "the key's name in Vault", e.stored(e.ns+"/keys/"+o.Name, "name"), o.Name)
	}
}

func TestTheCulpritOfACrashIsFoundAndKeptApart(t *testing.T) {
	e := private(t, sdk).env(t)
	var others []*testbed.Object
	for _, name := range []string{"a", "b"} {
		others = append(others, e.apply("Thing", name, "forProvider: {name: "+name+"}").AwaitReady())
	}
	culprit := e.apply("Thing", "culprit", "forProvider: {name: culprit}").AwaitReady()
	processOf := func(o *testbed.Object) int {
		reads := e.out.Calls(outside.Read, o.Name)
		return reads[len(reads)-1].PID
	}

	e.Log("three reads are under way, so the trace fits them all")
	var holds []*outside.Injection
	for _, o := range others {
		holds = append(holds, e.out.Inject(outside.Fault{Op: outside.Read, Name: o.Name, Hold: true, Times: 1}))
		o.Annotate(requestedAt, "now")
		e.awaitHit(o, holds[len(holds)-1])
	}
	fault := e.out.Inject(outside.Fault{Op: outside.Read, Name: "culprit", Error: "nil map, with " + e.token, Panic: true})
	culprit.Annotate(requestedAt, "now")
	e.contains(culprit.Await(isolated, "Synced=False").Message, "crashed", "nil map, with", "outside.(*Client).send (client.go:")
	e.contains(culprit.Condition("Synced").Message, "crashed")
	for _, o := range others {
		o.AwaitField("status.lastHandledReconcileAt", "now")
		check.Equal(e, "a bystander's condition", o.AwaitReady().Condition("Isolated").Status, "")
		if message := e.awaitEvent(o, "PluginCrashed"); strings.Contains(message, "nil map") {
			e.Errorf("a bystander was told the text of another's panic: %s", message)
		}
	}

	e.Log("it stays apart, even after a restart")
	check.Must(e, e.provider.Terminate())
	e.provider.Start()
	e.reconcile(others[0])
	shared := processOf(others[0])
	e.reconcile(culprit)
	e.reconcile(culprit)
	e.reconcileAll(others)
	for _, o := range others {
		check.Equal(e, "the process of the others", processOf(o.AwaitReady()), shared)
	}

	e.Log("until an edit has worked")
	fault.Lift()
	e.reconcile(culprit)
	culprit.AwaitReady().Await(isolated)
	culprit.Patch("spec: {forProvider: {value: mended}}")
	e.awaitNoCondition(culprit.AwaitReady(), "Isolated")
	e.reconcile(culprit)
	check.Equal(e, "its process", processOf(culprit), shared)
	culprit.Eventually("its own process to stop", func() error { return differ(len(e.provider.Plugins()), 1) })
}

func TestACreateThatACrashCutsOffSaysSoOrRecovers(t *testing.T) {
	bothProtocols(t, func(e *env) {
		culprit := e.apply("Thing", "culprit", "forProvider: {name: culprit}").AwaitReady()
		e.apply("Account", "first", "forProvider: {}").AwaitReady()
		hold := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true})
		named, unnamed := e.apply("Account", "named", "forProvider: {}"), e.apply("Thing", "unnamed", "forProvider: {name: unnamed}")
		named.Eventually("both creates", func() error { return differ(hold.Hits(), 2) })

		e.out.Inject(outside.Fault{Op: outside.Read, Name: "culprit", Error: "nil map", Panic: true})
		culprit.Annotate(requestedAt, "now")
		culprit.Await(isolated)
		e.expectWrites(named.AwaitReady(), writes{Creates: 1})
		e.awaitEvent(named, "PluginCrashed")
		e.expectNoFailure(named)
		e.contains(unnamed.Await(outcomeUnknown).Message, "crashed", "client.go:")
		check.Equal(e, "a bystander's condition", unnamed.Condition("Isolated").Status, "")
	})
}

func TestBystandersOfSeveralCrashesNeitherFailNorAreSetApart(t *testing.T) {
	e := private(t, sdk).env(t)
	note := func(name string) *testbed.Object {
		return e.apply("Note", name, "forProvider: {name: "+name+"}").AwaitReady()
	}
	culprits, updated, idle := []*testbed.Object{note("culprit-0"), note("culprit-1")}, note("updated"), note("idle")
	e.apply("Account", "first", "forProvider: {}").AwaitReady()
	update := e.out.Inject(outside.Fault{Op: outside.Update, Name: "updated", Hold: true})
	create := e.out.Inject(outside.Fault{Op: outside.Create, Name: "created", Hold: true})
	updated.Patch("spec: {forProvider: {value: two}}")
	created := e.apply("Account", "created", "forProvider: {}")
	awaitCalls := func(n int) {
		updated.Eventually("both calls", func() error { return differ([2]int{update.Hits(), create.Hits()}, [2]int{n, n}) })
	}
	for i, culprit := range culprits {
		awaitCalls(i + 1)
		e.out.Inject(outside.Fault{Op: outside.Read, Name: culprit.Name, Error: "nil map", Panic: true})
		culprit.Annotate(requestedAt, "now")
		culprit.Await(isolated)
	}
	awaitCalls(len(culprits) + 1)

	e.Log("the culprits go on crashing, but only processes of their own")
	for _, culprit := range culprits {
		e.reconcile(culprit)
	}
	e.reconcile(idle)
	lastProcess := func(op outside.Op, o *testbed.Object) int {
		calls := e.out.Calls(op, o.Name)
		return calls[len(calls)-1].PID
	}
	shared := lastProcess(outside.Read, idle)
	check.Equal(e, "the bystanders' processes", []int{lastProcess(outside.Update, updated), lastProcess(outside.Create, created)}, []int{shared, shared})
	update.Lift()
	create.Lift()
	check.Equal(e, "the value", e.thing(updated.AwaitReady()).Value, "two")
	e.thing(created.AwaitReady())
	awaitCalls(len(culprits) + 1)
	e.expectNoWarning(idle)
	e.expectNoFailure(updated)
	e.expectNoFailure(created)
}

func TestAFullPlanCrashesTheSharedPluginOnlyOnce(t *testing.T) {
	e := private(t, sdk, "--poll=1s", "--full-plan-interval=2s").env(t)
	bystander := e.apply("Note", "bystander", "forProvider: {name: bystander}").AwaitReady()
	hold := e.out.Inject(outside.Fault{Op: outside.Read, Name: "bystander", Hold: true})
	e.awaitHit(bystander, hold)
	culprit := e.apply("Note", "culprit", fmt.Sprintf("forProvider: {name: culprit, value: crash at %s}", time.Now().Add(15*time.Second).Format(time.RFC3339)))

	e.contains(culprit.AwaitReady().Await(isolated).Message, "the time has come")
	e.expectNoWarning(bystander)
	check.Equal(e, "the bystander's tries of its read", hold.Hits(), 2)
}
