package released

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// releases are the commits whose projects and state must keep working.
var releases = []string{
	"410b7702e3d03fd9e82e74036a7216eafdd02788",
}

func TestUpgradeFromRelease(t *testing.T) {
	for _, commit := range releases {
		name := commit[:7]
		t.Run(name, func(t *testing.T) {
			defer testbed.Lock(t, "released-"+name)()
			p := project{T: t, dir: testbed.Root("_build", "released", name), mirror: faults.Mirror(t, "sdk")}
			released := p.initWith(commit)
			current := p.regenerate(released)
			upgradeAndRollBack(newEnv(t, released), released.Binary, current)
		})
	}
}

func upgradeAndRollBack(e *env, released, current string) {
	e.Log("the release makes resources that are in sync")
	password, key := e.newSecret("password"), e.newSecret("key")
	e.out.Add(outside.Thing{ID: "found", Name: "adopted", Value: "one"})
	var (
		account = e.apply("Account", "account", `writeConnectionSecretToRef: {name: account},
			forProvider: {value: one, passwordSecretRef: {name: password, key: value}}`)
		target    = e.apply("Thing", "target", "forProvider: {name: target, value: one, scaling: {replicas: 2}, ports: [80, 443]}")
		link      = e.apply("Link", "link", "forProvider: {name: link, targetIdRef: {kind: Thing, name: target}}")
		writeOnly = e.apply("Thing", "write-only", "forProvider: {name: write-only, keyWoSecretRef: {name: key, key: value}}")
		adopted   = e.cluster.Apply(e, e.ns, e.manifest("Thing", "adopted", externalName+": found", "forProvider: {name: adopted, value: one}"))
		global    = e.cluster.Apply(e, "", "{apiVersion: sdk.jetway.io/v1alpha1, kind: Note, metadata: {name: global}, spec: {forProvider: {name: global}}}")
		gated     = e.apply("Thing", "gated", "forProvider: {name: gated, value: one}")
		refused   = e.apply("Thing", "refused", "forProvider: {name: refused, value: one}")
		inSync    = []*testbed.Object{account, target, link, writeOnly, adopted, global}
	)
	e.settle(append(inSync, gated, refused))
	token := e.thing(account).Token
	expectSecrets := func() {
		e.Helper()
		details := e.cluster.Secret(e, e.ns, "account")
		check.Equal(e, "the token, which only the create returned", details["attribute.token"], token)
		check.Equal(e, "the published password", details["password"], password)
		check.Equal(e, "the hook's connection key", details["login"], "account:"+password)
		check.Equal(e, "the outside password", e.thing(account).Password, password)
		check.Equal(e, "the hook's argument", e.thing(account).Tags, map[string]string{"namespace": e.ns})
		check.Equal(e, "the write-only key", e.thing(writeOnly).Key, key)
	}
	expectSecrets()

	e.Log("it leaves a plan to approve, a failed apply and two creates that a kill cuts off")
	plan := e.propose(gated, "two")
	refusal := e.out.Inject(outside.Fault{Op: outside.Update, Name: "refused", Error: "out of quota"})
	refused.Patch("spec: {forProvider: {value: two}}")
	refused.Await("Applied=False/ApplyFailed")
	hold := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true})
	named, unnamed := e.apply("Account", "named", "forProvider: {value: one}"), e.apply("Thing", "unnamed", "forProvider: {name: unnamed}")
	named.Eventually("both creates to take effect", func() error { return atLeast(hold.Hits(), 2) })
	e.provider.Kill()
	hold.Lift()

	e.Log("the working tree takes over")
	e.takeOver(current, inSync, gated, refused, named, unnamed)
	e.cluster.Object(e, "v1", "Secret", e.ns, "account").Delete()
	account.Eventually("its connection Secret to come back", func() error { return atLeast(len(e.cluster.Secret(e, e.ns, "account")), 1) })
	expectSecrets()

	e.Log("it finishes what the release left")
	e.approve(gated, plan, "two")
	e.expectWrites(gated, writes{Creates: 1, Updates: 1})
	refusal.Lift()
	e.reconcile(refused)
	e.awaitValue(refused, "two")
	check.Equal(e, "the recovered ID", named.AwaitReady().Field("status.atProvider.id"), e.thing(named).ID)
	report := unnamed.Await(outcomeUnknown).Message

	e.Log("it updates the release's resources, and makes one of its own")
	password, key = e.newSecret("password"), e.newSecret("key")
	adopted.Patch("spec: {forProvider: {value: two}}")
	e.out.Edit("target", func(t *outside.Thing) { t.Value = "drifted" })
	late := e.apply("Thing", "late", "writeConnectionSecretToRef: {name: late}, forProvider: {name: late, value: one}")
	e.awaitThing(account, "the new password", func(t outside.Thing) bool { return t.Password == password })
	e.awaitThing(writeOnly, "the new key", func(t outside.Thing) bool { return t.Key == key })
	e.awaitValue(adopted, "two")
	e.awaitValue(target, "one")
	plan = e.propose(gated, "three")
	inSync = append(inSync, refused, named, late)
	e.settle(inSync)
	expectSecrets()

	e.Log("the release takes over again")
	check.Must(e, e.provider.Terminate())
	e.takeOver(released, inSync, gated, unnamed)
	e.reconcile(unnamed)
	check.Equal(e, "the release's report of the interrupted create", unnamed.Await(outcomeUnknown).Message, report)
	e.approve(gated, plan, "three")
	late.Patch("spec: {forProvider: {value: two}}")
	e.awaitValue(late, "two")
	inSync = append(inSync, gated)
	e.settle(inSync)
	expectSecrets()

	e.Log("the working tree takes over for good, and deletes everything")
	check.Must(e, e.provider.Terminate())
	e.takeOver(current, inSync, unnamed)
	unnamed.Annotate(externalName, e.thing(unnamed).ID)
	unnamed.AwaitReady()
	check.Equal(e, "the link's target", e.thing(link).Value, e.thing(target).ID)
	target.Delete()
	target.Await("Applied=False/InUse")
	e.expectWrites(target, writes{Creates: 1, Updates: 1})
	// The target comes before its link, and so still exists when it is deleted again.
	e.destroy(append(inSync, unnamed))
	for o, want := range map[*testbed.Object]writes{
		account:   {Creates: 1, Updates: 1, Deletes: 1},
		target:    {Creates: 1, Updates: 1, Deletes: 1},
		link:      {Creates: 1, Deletes: 1},
		writeOnly: {Creates: 1, Updates: 1, Deletes: 1},
		adopted:   {Updates: 1, Deletes: 1},
		global:    {Creates: 1, Deletes: 1},
		gated:     {Creates: 1, Updates: 2, Deletes: 1},
		refused:   {Creates: 1, Updates: refusal.Hits() + 1, Deletes: 1},
		named:     {Creates: 1, Deletes: 1},
		unnamed:   {Creates: 1, Deletes: 1},
		late:      {Creates: 1, Updates: 1, Deletes: 1},
	} {
		e.expectWrites(o, want)
	}
}
