package e2e

import (
	"maps"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const outcomeUnknown = "Applied=False/CreateOutcomeUnknown"

// cutOff holds a call, lets the outage happen, and lifts the hold before the
// provider is back.
func (e *env) cutOff(down outage, op outside.Op, afterEffect bool, cause func() *testbed.Object) *testbed.Object {
	e.Helper()
	hold := e.out.Inject(outside.Fault{Op: op, AfterEffect: afterEffect, Hold: true})
	o := cause()
	e.awaitHit(o, hold)
	down.begin()
	time.Sleep(quiet) // For the server to notice that its caller is dead.
	hold.Lift()
	down.end()
	return o
}

func (e *env) cutOffCreate(down outage, afterEffect bool, kind, spec string) *testbed.Object {
	e.Helper()
	return e.cutOff(down, outside.Create, afterEffect, func() *testbed.Object { return e.apply(kind, "a", spec) })
}

// TestHardKill kills a provider with all its children, and starts it on an empty disk.
func TestHardKill(t *testing.T) {
	t.Parallel()
	for name, more := range map[string]map[string]func(*env, outage){
		sdk: {"a create is recovered through an import ID template": func(e *env, down outage) {
			o := e.cutOffCreate(down, true, "Grant", "forProvider: {name: a, zone: east}").AwaitReady()
			check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), e.thing(o).ID)
			e.expectWrites(o, writes{Creates: 1})
		}},
		fw: {"dynamic values and private data are kept": func(e *env, down outage) {
			shape := e.apply("Shape", "a", "forProvider: {name: a, free: {list: [1, two, {three: true}]}, whole: 9007199254740993}").AwaitReady()
			setting := e.apply("Setting", "b", "forProvider: {name: b, ballast: 100}").AwaitReady()
			down.happen()
			for _, o := range []*testbed.Object{shape, setting} {
				e.expectSettled(o, writes{Creates: 1})
				o.AwaitReady()
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(more, hardKillScenarios)
			d := private(t, name, "--max-concurrency=32")
			d.during(t, d.provider.Kill, d.provider.Start, more)
		})
	}
}

var hardKillScenarios = map[string]func(*env, outage){
	"nothing is lost or created twice": func(e *env, down outage) {
		o := e.apply("Thing", "a", `managementPolicies: [Observe, Create, Update, Delete],
			writeConnectionSecretToRef: {name: connection}, forProvider: {name: a, value: one}`).AwaitReady()
		e.awaitSecret("connection", "attribute.token")
		down.begin()
		e.cluster.Object(e, "v1", "Secret", e.ns, "connection").Delete()
		o.Patch("spec: {forProvider: {value: two}}")
		down.end()
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
		check.Equal(e, "the token, which only the create returned", e.awaitSecret("connection", "attribute.token"), e.thing(o).Token)
		e.expectWrites(o, writes{Creates: 1, Updates: 1})
	},

	"a create with an assigned ID stops, and can be adopted": func(e *env, down outage) {
		o := e.cutOffCreate(down, true, "Thing", "forProvider: {name: a}")
		e.contains(o.Await(outcomeUnknown, "Synced=False").Message, externalName, retryCreate+"=")
		o.Patch("spec: {forProvider: {value: edited}}")
		e.expectSettled(o, writes{Creates: 1})
		o.Annotate(externalName, e.thing(o).ID)
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "edited")
	},

	"a create with an assigned ID stops, and can be retried": func(e *env, down outage) {
		o := e.cutOffCreate(down, false, "Thing", "forProvider: {name: a}")
		id := regexp.MustCompile(retryCreate + `=([\w-]+)`).FindStringSubmatch(o.Await(outcomeUnknown).Message)
		if id == nil {
			e.Fatalf("the message gives no ID to retry\n%s", o.Describe())
		}
		o.Annotate(retryCreate, "true")
		e.expectSettled(o, writes{Creates: 1})
		o.Annotate(retryCreate, id[1])
		e.thing(o.AwaitReady())
	},

	"a named create that took effect is imported": func(e *env, down outage) {
		o := e.cutOffCreate(down, true, "Account", "forProvider: {value: one}").AwaitReady()
		e.expectWrites(o, writes{Creates: 1})
		e.destroy(o)
	},

	"an imported create still gets its secrets": func(e *env, down outage) {
		password := e.plant("login", "password")
		o := e.cutOffCreate(down, true, "Account", "forProvider: {passwordSecretRef: {name: login, key: password}}").AwaitReady()
		check.Equal(e, "the password", e.thing(o).Password, password)
	},

	"a named create that took no effect is repeated": func(e *env, down outage) {
		o := e.cutOffCreate(down, false, "Account", "forProvider: {value: one}").AwaitReady()
		check.Equal(e, "the value", e.thing(o).Value, "one")
	},

	"what was there before the create is not imported": func(e *env, down outage) {
		e.out.Add(outside.Thing{ID: "a", Name: "a", Value: "precious"})
		hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
		o := e.apply("Account", "a", "forProvider: {value: mine}")
		o.Eventually("a create, or a refusal", func() error { return differ(hold.Hits() > 0 || o.Condition("Synced").Status == "False", true) })
		down.begin()
		hold.Lift()
		down.end()
		o.Await("Synced=False")
		e.reconcile(o)
		time.Sleep(quiet)
		check.Equal(e, "the value", e.thing(o).Value, "precious")
		check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), "")
	},

	"an update is finished": func(e *env, down outage) {
		o := e.apply("Thing", "a", "forProvider: {name: a, value: one}").AwaitReady()
		e.cutOff(down, outside.Update, false, func() *testbed.Object { o.Patch("spec: {forProvider: {value: two}}"); return o })
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
	},

	"a delete is finished": func(e *env, down outage) {
		o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
		e.cutOff(down, outside.Delete, false, func() *testbed.Object { o.Delete(); return o }).AwaitGone()
		check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
	},

	"an allowed replacement goes on after its delete": func(e *env, down outage) {
		o := e.apply("Thing", "a", "lifecycle: {replace: Allow}, forProvider: {name: a, zone: east}").AwaitReady()
		e.cutOff(down, outside.Delete, true, func() *testbed.Object { o.Patch("spec: {forProvider: {zone: west}}"); return o })
		check.Equal(e, "the zone", e.thing(o.AwaitReady()).Zone, "west")
		check.Equal(e, "creates", e.writes(o).Creates, 2)
	},

	"an approved replacement needs no second approval": func(e *env, down outage) {
		o := e.apply("Thing", "a", "forProvider: {name: a, zone: east}").AwaitReady()
		o.Patch("spec: {lifecycle: {approval: Manual}, forProvider: {zone: west}}")
		id := e.awaitPlan(o, "Synced=False", "").ID
		e.cutOff(down, outside.Delete, true, func() *testbed.Object { o.Annotate(approve, id); return o })
		check.Equal(e, "the zone", e.thing(o.AwaitReady()).Zone, "west")
		check.Equal(e, "creates", e.writes(o).Creates, 2)
	},
}

// inFlight holds a create and an update while an outage begins. Both end while it
// lasts, and neither result may be lost.
var inFlight = map[string]func(*env, outage){
	"create": func(e *env, down outage) {
		hold := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true})
		o := e.apply("Thing", "a", "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a}")
		e.awaitHit(o, hold)
		down.begin()
		hold.Lift()
		down.end()
		check.Equal(e, "the external name", o.AwaitReady().Annotation(externalName), e.thing(o).ID)
		check.Equal(e, "the token", e.awaitSecret("connection", "attribute.token"), e.thing(o).Token)
		e.expectSettled(o, writes{Creates: 1})
	},
	"update": func(e *env, down outage) {
		e.plant("login", "password")
		o := e.apply("Thing", "a", "forProvider: {name: a, passwordSecretRef: {name: login, key: password}}").AwaitReady()
		hold := e.out.Inject(outside.Fault{Op: outside.Update, Hold: true})
		// No read returns the password, so only the stored result shows that it was sent.
		password := e.plant("login", "password")
		e.awaitHit(o, hold)
		down.begin()
		hold.Lift()
		down.end()
		e.awaitThing(o, "the new password", func(t outside.Thing) bool { return t.Password == password })
		e.expectSettled(o.AwaitReady(), writes{Creates: 1, Updates: 1})
	},
}

func TestSIGTERMDrainsRunningApplies(t *testing.T) {
	d := private(t, fw)
	p := d.provider
	d.during(t, func() {
		p.Signal(syscall.SIGTERM)
		testbed.Consistently(t, quiet, "the provider to wait for its applies", func() error { return differ(p.Running(), true) })
	}, func() {
		if err := p.Wait(); err != nil {
			t.Errorf("the provider exited with %v\n%s", err, p.Tail())
		}
		if children, files := p.Children(), tree(t, p.TmpDir); len(children)+len(files) > 0 {
			t.Errorf("the provider left behind the processes %v and the files %v", children, files)
		}
		p.Start()
	}, inFlight)
}

func TestDrainTimeout(t *testing.T) {
	e := private(t, sdk, "--drain-timeout=1s").env(t)
	hold := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true})
	o := e.apply("Thing", "a", "forProvider: {name: a}")
	e.awaitHit(o, hold)
	e.Log("the provider exited with", e.provider.Terminate())
	e.awaitNoChildren()
	hold.Lift()
	e.provider.Start()
	o.Await(outcomeUnknown)
	e.expectSettled(o, writes{Creates: 1})
}

func TestResultsOutlastAnAPIServerOutage(t *testing.T) {
	d := private(t, sdk)
	d.during(t, d.cluster.StopAPIServer, func() {
		time.Sleep(20 * time.Second) // Long enough for a claim to look stale.
		d.cluster.StartAPIServer()
	}, inFlight)
}
