package e2e

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const applyFailed = "Applied=False/ApplyFailed"

func TestFailedCreatePublishesNoID(t *testing.T) {
	bothProtocols(t, func(e *env) {
		fault := e.out.Inject(outside.Fault{Op: outside.Create, Name: "a", Error: "out of stock"})
		o := e.apply("Thing", "a", "forProvider: {name: a}")
		user := e.apply("Thing", "user", fmt.Sprintf(`forProvider: {name: user}, valuesFrom: [{toFieldPath: value,
			resourceRef: {apiVersion: %s, kind: Thing, name: a, fieldPath: status.atProvider.id}}]`, e.apiVersion()))
		e.contains(o.Await(applyFailed, "Synced=False", "Ready=False").Message, "out of stock")
		e.contains(e.awaitEvent(o, "Warning"), "out of stock")
		user.Await("ResolvedRefs=False/RefNotReady")
		check.Equal(e, "the external name and ID", o.Annotation(externalName)+o.Field("status.atProvider.id"), "")
		check.Equal(e, "reads of what does not exist", len(e.out.Calls(outside.Read, "")), 0)

		fault.Lift()
		o.AwaitReady()
		check.Equal(e, "the value handed to the user", e.thing(user.AwaitReady()).Value, e.thing(o).ID)
	})
}

func TestPartialCreate(t *testing.T) {
	// halfMade applies an object whose create makes the thing and then fails. The
	// provider cannot look at the thing until resume is called.
	halfMade := func(e *env, spec string) (o *testbed.Object, id string, resume func()) {
		fault := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Error: "tagging failed"})
		hold := e.out.Inject(outside.Fault{Op: outside.Read, Hold: true})
		o = e.apply("Thing", "a", "forProvider: {name: a, value: one}, "+spec)
		e.contains(o.Await(applyFailed, "Synced=False").Message, "tagging failed")
		e.out.Edit("a", func(t *outside.Thing) { t.Value = "unfinished" })
		fault.Lift()
		return o, e.thing(o).ID, hold.Lift
	}
	t.Parallel()
	t.Run("is repaired in place", func(t *testing.T) {
		bothProtocols(t, func(e *env) {
			o, id, resume := halfMade(e, "")
			resume()
			o.AwaitReady()
			check.Equal(e, "the thing", []string{e.thing(o).ID, e.thing(o).Value}, []string{id, "one"})
			e.expectSettled(o, writes{Creates: 1, Updates: 1})
		})
	})
	t.Run("is replaced if that is allowed", func(t *testing.T) {
		bothProtocols(t, func(e *env) {
			o, _, resume := halfMade(e, "lifecycle: {replace: Allow}")
			resume()
			check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "one")
			e.expectSettled(o, writes{Creates: 2, Deletes: 1})
		})
	})
	t.Run("is cleaned up on deletion", func(t *testing.T) {
		bothProtocols(t, func(e *env) {
			o, _, resume := halfMade(e, "")
			o.Delete()
			resume()
			o.AwaitGone()
			check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
		})
	})
}

func TestRejectedUpdateStaysVisible(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a, value: one}", pollInterval, "1s").AwaitReady()
		fault := e.out.Inject(outside.Fault{Op: outside.Update, Error: "400 bad value"})
		o.Patch("spec: {forProvider: {value: two}}")
		e.contains(o.Await("Synced=False", applyFailed).Message, "400 bad value")

		retried := fault.Hits() + 1
		o.Eventually("another attempt", func() error {
			if c := o.Condition("Synced"); c.Status != "False" {
				e.Fatalf("Synced became %s/%s, though no apply has worked", c.Status, c.Reason)
			}
			return differ(fault.Hits() >= retried, true)
		})
		check.Equal(e, "the observed value", o.Field("status.atProvider.value"), "one")

		fault.Lift()
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
	})
}

func TestFailedDeleteKeepsTheObject(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
		fault := e.out.Inject(outside.Fault{Op: outside.Delete, Error: "still attached"})
		o.Delete()
		e.contains(o.Await("Synced=False", applyFailed).Message, "still attached")
		fault.Lift()
		o.AwaitGone()
		check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
	})
}

func TestFailedReadIsNotAbsence(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
		fault := e.out.Inject(outside.Fault{Op: outside.Read, Error: "503 try later"})
		e.reconcile(o)
		e.contains(o.Await("Synced=False").Message, "503 try later")
		fault.Lift()
		o.AwaitReady()
		e.expectWrites(o, writes{Creates: 1})
	})
}

func TestPluginPanicIsContained(t *testing.T) {
	bothProtocols(t, func(e *env) {
		bystander := e.apply("Thing", "bystander", "forProvider: {name: bystander}").AwaitReady()
		o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()

		e.Log("a create runs in the plugin of another config")
		other, otherURL := faults.Serve(e)
		e.config("other", fmt.Sprintf("config: {endpoint: %q}", otherURL))
		hold := other.Inject(outside.Fault{Op: outside.Create, Hold: true})
		slow := e.apply("Thing", "slow", "providerConfigRef: {kind: ProviderConfig, name: other}, forProvider: {name: slow}")
		e.awaitHit(slow, hold)

		fault := e.out.Inject(outside.Fault{Op: outside.Update, Name: "a", Error: "nil map, with " + e.token, Panic: true})
		o.Patch("spec: {forProvider: {value: poison}}")
		o.Await("Synced=False", applyFailed)
		fault.Lift()

		hold.Lift()
		slow.AwaitReady()
		check.Equal(e, "creates in the other plugin", len(other.Calls(outside.Create, "")), 1)
		bystander.Patch("spec: {forProvider: {value: fine}}")
		check.Equal(e, "the bystander's value", e.thing(bystander.AwaitReady()).Value, "fine")
		check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "poison")
	})
}

func TestPluginPanicInACreateMakesNoSecondCopy(t *testing.T) {
	bothProtocols(t, func(e *env) {
		fault := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Error: "nil map", Panic: true})
		o := e.apply("Thing", "a", "forProvider: {name: a}")
		o.Await(outcomeUnknown, "Synced=False")
		e.expectSettled(o, writes{Creates: 1})

		e.Log("where the ID can be derived, it recovers unaided")
		account := e.apply("Account", "b", "forProvider: {}").AwaitReady()
		check.Equal(e, "panics", fault.Hits(), 2)
		e.expectWrites(account, writes{Creates: 1})
	})
}

func TestFalseAbsenceLosesNoState(t *testing.T) {
	e := shared(t, sdk)
	o := e.settled("Thing", "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a}")
	blind := e.out.Inject(outside.Fault{Op: outside.Read, AfterEffect: true, Blank: true})
	e.out.Inject(outside.Fault{Op: outside.Create, Error: "the name is taken"})
	e.reconcile(o)
	e.contains(o.Await(applyFailed).Message, "the name is taken")

	blind.Lift()
	check.Equal(e, "the external name", o.AwaitReady().Annotation(externalName), e.thing(o).ID)
	check.Equal(e, "the token", e.awaitSecret("connection", "attribute.token"), e.thing(o).Token)
	e.destroy(o)
}

func TestNewThingThatReadsMissIsNotCreatedAgain(t *testing.T) {
	e := shared(t, fw)
	blind := e.out.Inject(outside.Fault{Op: outside.Read, AfterEffect: true, Blank: true})
	o := e.apply("Thing", "a", "forProvider: {name: a}")
	e.awaitHit(o, blind)
	blind.Lift()
	e.expectSettled(o.AwaitReady(), writes{Creates: 1})
}

func TestCreateThatReturnsNothing(t *testing.T) {
	e := shared(t, sdk)
	e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Blank: true})
	o := e.apply("Thing", "a", "forProvider: {name: a}")
	o.Await(outcomeUnknown, "Synced=False")
	e.expectSettled(o, writes{Creates: 1})
}

func TestCutOffRecreateOfAThingWhoseIDIsItsName(t *testing.T) {
	e := shared(t, sdk)
	e.out.Normalise(func(t *outside.Thing) { t.ID = t.Name })
	o := e.settled("Thing", "forProvider: {name: a}")
	recreate := func(afterEffect bool) {
		fault := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: afterEffect, Error: "nil map", Panic: true})
		e.out.Remove("a")
		e.reconcile(o)
		e.awaitHit(o, fault)
		fault.Lift()
	}

	e.Log("if it took effect, the old state finds it")
	recreate(true)
	e.expectSettled(o.AwaitReady(), writes{Creates: 2})

	e.Log("if not, the old name is dropped, so that a user can ask for it")
	recreate(false)
	o.Await(outcomeUnknown)
	check.Equal(e, "the external name", o.Annotation(externalName), "")
	e.out.Add(outside.Thing{ID: "a", Name: "a"})
	o.Annotate(externalName, "a")
	e.expectWrites(o.AwaitReady(), writes{Creates: 3})
	e.destroy(o)
}

// The SDK stores a failed create's whole plan, and no read returns the password.
func TestRepairSendsWhatReadsCannotCheck(t *testing.T) {
	e := shared(t, sdk)
	password := e.plant("login", "password")
	fault := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true, Error: "cannot set the password"})
	o := e.apply("Thing", "a", "forProvider: {name: a, passwordSecretRef: {name: login, key: password}}")
	e.awaitHit(o, fault)
	e.out.Edit("a", func(t *outside.Thing) { t.Password = "" })
	fault.Lift()
	check.Equal(e, "the password", e.thing(o.AwaitReady()).Password, password)
	e.expectSettled(o, writes{Creates: 1, Updates: 1})
}

func TestProtectionCanBeTurnedOffDuringADeletion(t *testing.T) {
	e := shared(t, fw)
	o := e.apply("Thing", "a", "forProvider: {name: a, value: protected}").AwaitReady()
	fault := e.out.Inject(outside.Fault{Op: outside.Delete, Error: "deletion protection is on"})
	o.Delete()
	o.Await(applyFailed)
	o.Patch("spec: {forProvider: {value: unprotected}}")
	e.awaitValue(o, "unprotected")
	fault.Lift()
	o.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
}
