package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const alreadyManaged = "Applied=False/AlreadyManaged"

// expectRefused expects that the later of two objects for the thing named a
// writes nothing, even when it is deleted.
func (e *env) expectRefused(later, owner *testbed.Object, condition string) {
	e.Helper()
	later.Await(condition, "Synced=False")
	e.reconcile(later)
	later.Delete()
	later.AwaitGone()
	e.reconcile(owner)
	owner.AwaitReady()
	thing := e.object(owner.GVK.Kind, "a")
	e.expectWrites(thing, writes{Creates: 1})
	check.Equal(e, "the value", e.thing(thing).Value, owner.Field("spec.forProvider.value"))
}

func TestSecondObjectCannotAdoptAManagedResource(t *testing.T) {
	bothProtocols(t, func(e *env) {
		owner := e.apply("Thing", "a", "forProvider: {name: a, value: first}").AwaitReady()
		id := e.thing(owner).ID
		e.apply("Thing", "observer", "managementPolicies: [Observe], forProvider: {}", externalName, id).Await("Ready=True", "Synced=True")
		e.expectRefused(e.apply("Thing", "b", "forProvider: {name: a, value: second}", externalName, id), owner, alreadyManaged)

		e.Log("once the owner lets go, it can")
		heir := e.apply("Thing", "heir", "forProvider: {name: a, value: inherited}", externalName, id)
		heir.Await(alreadyManaged)
		owner.Patch("spec: {managementPolicies: [Observe, Create, Update]}")
		owner.Delete()
		owner.AwaitGone()
		heir.AwaitReady()
		check.Equal(e, "the value", e.thing(owner).Value, "inherited")
	})
}

func TestTwoConfigsForOnePlaceCannotShareAResource(t *testing.T) {
	e := shared(t, sdk)
	owner := e.apply("Thing", "a", "forProvider: {name: a, value: first}").AwaitReady()
	e.out.RequireToken("")
	tenant := e.env(t) // It has a token of its own.
	tenant.pointAt(e.endpoint)
	e.expectRefused(tenant.apply("Thing", "b", "forProvider: {name: a, value: second}", externalName, e.thing(owner).ID), owner, alreadyManaged)
}

func TestSimultaneousCreatesOfOneNameMakeOneOwner(t *testing.T) {
	e := shared(t, sdk)
	e.out.Upsert()
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	owner, later := e.apply("Account", "x", "forProvider: {name: a, value: x}"), e.apply("Account", "y", "forProvider: {name: a, value: z}")
	e.awaitHit(owner, hold)
	if e.out.Calls(outside.Create, "a")[0].Thing.Value != "x" {
		owner, later = later, owner
	}
	later.Eventually("it to be judged while the name is free", func() error { return differ(later.Condition("Applied").Reason != "", true) })
	time.Sleep(quiet)
	hold.Lift()
	e.contains(e.awaitRefusal(later, "already exists"), "managed by "+owner.String())
	e.expectRefused(later, owner.AwaitReady(), applyFailed)
}

func TestEqualIDsOnDifferentServersAreNoConflict(t *testing.T) {
	first := shared(t, sdk)
	created, adopted := first.env(t), first.env(t)
	const spec = "forProvider: {name: a, value: one}"
	objects := map[*env]*testbed.Object{first: first.apply("Account", "a", spec).AwaitReady()}
	objects[created] = created.apply("Account", "a", spec).AwaitReady()
	adopted.out.Add(outside.Thing{ID: "a", Name: "a", Value: "found"})
	objects[adopted] = adopted.apply("Account", "a", spec, externalName, "a").AwaitReady()
	for e, o := range objects {
		check.Equal(e, "the value", e.thing(o).Value, "one")
		e.destroy(o)
	}
}

func TestContradictedAdoptionDestroysNothingUnconfirmed(t *testing.T) {
	// contradict adopts a thing that would have to be replaced, and deletes the object.
	contradict := func(e *env) (o *testbed.Object, message string) {
		id := e.out.Add(outside.Thing{Name: "a", Zone: "east"}).ID
		o = e.apply("Thing", "a", "lifecycle: {replace: Allow}, forProvider: {name: a, zone: west}", externalName, id)
		o.Await(needsReplacement, "Synced=False")
		o.Delete()
		message = o.Await("Applied=False/AdoptionUnconfirmed").Message
		e.expectSettled(o, writes{})
		return o, message
	}
	t.Parallel()
	t.Run("an approval destroys it", func(t *testing.T) {
		e := shared(t, sdk)
		o, message := contradict(e)
		o.Annotate(approve, e.offered(message, approve))
		o.AwaitGone()
		e.expectWrites(o, writes{Deletes: 1})
	})
	t.Run("policies without Delete leave it", func(t *testing.T) {
		e := shared(t, fw)
		o, _ := contradict(e)
		o.Patch("spec: {managementPolicies: [Observe]}")
		o.AwaitGone()
		e.expectWrites(o, writes{})
	})
	t.Run("a corrected spec confirms it", func(t *testing.T) {
		e := shared(t, sdk)
		id := e.out.Add(outside.Thing{Name: "a", Zone: "east"}).ID
		o := e.apply("Thing", "a", "forProvider: {name: a, zone: west}", externalName, id)
		o.Await(needsReplacement)
		o.Patch("spec: {forProvider: {zone: east}}")
		o.AwaitReady().Patch("spec: {forProvider: {zone: west}}")
		o.Await(needsReplacement)
		e.destroy(o)
	})
}

// The ID of every random_password is "none", and its importer takes an ID for the password.
func TestConstantIDIsNotImportedAsAPassword(t *testing.T) {
	e := shared(t, random)
	o := e.apply("Password", "a", "writeConnectionSecretToRef: {name: connection}, forProvider: {length: 24}").AwaitReady()
	password := e.awaitSecret("connection", "attribute.result")
	e.planted = append(e.planted, password)
	e.reconcile(o)
	e.state(o).ForceDelete()
	e.reconcile(o)
	o.Await("Applied=False/StateLost")

	o.Annotate(stateID, "")
	o.Await("Applied=False/ImportFailed")
	e.reconcile(o)
	check.Equal(e, "the password", e.awaitSecret("connection", "attribute.result"), password)
}

func TestSecretExternalNameIsNotWrittenBack(t *testing.T) {
	e := shared(t, random)
	const password = "Adopted-from-a-note-4711"
	o := e.apply("Password", "a", fmt.Sprintf("writeConnectionSecretToRef: {name: connection}, forProvider: {length: %d}", len(password)),
		externalName, password).AwaitReady()
	o.Annotate(externalName, "")
	e.reconcile(o)
	e.reconcile(o)
	if name := o.AwaitReady().Annotation(externalName); name == password {
		e.Errorf("the external name is %s again", name)
	}
	check.Equal(e, "the password", e.awaitSecret("connection", "attribute.result"), password)
}
