package e2e

import (
	"fmt"
	"path"
	"regexp"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	dismiss       = "jetway.io/dismiss"
	massAbsence   = "Applied=False/MassAbsence"
	configChanged = "Applied=False/ConfigChanged"
)

// made has n Things created, and waits until all are ready.
func (e *env) made(n int) (objects []*testbed.Object) {
	e.Helper()
	for i := range n {
		name := fmt.Sprint("made-", i)
		objects = append(objects, e.apply("Thing", name, "forProvider: {name: "+name+"}"))
	}
	for _, o := range objects {
		o.AwaitReady()
	}
	return objects
}

// adopted is like made, for Things that exist already. Unlike new ones, they get
// no time to become visible when a read misses them.
func (e *env) adopted(n int) (objects []*testbed.Object) {
	e.Helper()
	for i := range n {
		thing := e.out.Add(outside.Thing{ID: fmt.Sprint("id-", i), Name: fmt.Sprint("found-", i)})
		objects = append(objects, e.apply("Thing", thing.Name, "forProvider: {name: "+thing.Name+"}", externalName, thing.ID))
	}
	for _, o := range objects {
		o.AwaitReady()
	}
	return objects
}

// reconcileAll is reconcile for several objects at once.
func (e *env) reconcileAll(objects []*testbed.Object) {
	e.Helper()
	token := time.Now().Format(time.RFC3339Nano)
	for _, o := range objects {
		o.Annotate(requestedAt, token)
	}
	for _, o := range objects {
		o.AwaitField("status.lastHandledReconcileAt", token)
	}
}

// blind makes every read find nothing.
func (e *env) blind() *outside.Injection {
	return e.out.Inject(outside.Fault{Op: outside.Read, AfterEffect: true, Blank: true})
}

// removeAll deletes the objects' things behind the provider's back, and has it look.
func (e *env) removeAll(objects []*testbed.Object) {
	e.Helper()
	for _, o := range objects {
		e.out.Remove(o.Name)
	}
	e.reconcileAll(objects)
}

// pointAt makes the default config lead to a server.
func (e *env) pointAt(endpoint string) {
	e.Helper()
	config := e.object("ProviderConfig", "default")
	config.Patch("spec: {config: {endpoint: %q}}", endpoint)
	config.Await("Accepted=True")
}

// offered returns the value that a message offers for an annotation.
func (e *env) offered(message, annotation string) string {
	e.Helper()
	match := regexp.MustCompile(regexp.QuoteMeta(annotation) + `=([\w-]+)`).FindStringSubmatch(message)
	if match == nil {
		e.Fatalf("%q offers no value for %s", message, annotation)
	}
	return match[1]
}

// awaitHeld waits until all the objects of the default config are held, and the
// config says so. It returns the ID that releases them.
func (e *env) awaitHeld(objects []*testbed.Object, reason string) (id string) {
	e.Helper()
	for _, o := range objects {
		o.Await("Applied=False/"+reason, "Synced=False", "Ready=False")
	}
	config, counts := e.object("ProviderConfig", "default"), fmt.Sprintf(`\b%d of %[1]d\b`, len(objects))
	config.Eventually("the counts "+counts, func() error {
		message := config.Await("Held=True/" + reason).Message
		id = e.offered(message, approve)
		return differ(regexp.MustCompile(counts).MatchString(message), true)
	})
	return id
}

func (e *env) awaitNoCondition(o *testbed.Object, conditionType string) {
	e.Helper()
	o.Eventually("the condition "+conditionType+" to go", func() error {
		return differ(regexp.MustCompile(`"type":"`+conditionType+`"`).MatchString(o.Field("status.conditions")), false)
	})
}

// expectOriginals waits until the objects are ready, and expects each to have the only thing that was made for it.
func (e *env) expectOriginals(objects ...*testbed.Object) {
	e.Helper()
	for _, o := range objects {
		e.expectWrites(o.AwaitReady(), writes{Creates: 1})
		check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), e.thing(o).ID)
	}
}

func TestBriefAbsenceCreatesNothing(t *testing.T) {
	e := shared(t, sdk)
	o := e.adopted(1)[0]
	fault := e.out.Inject(outside.Fault{Op: outside.Read, AfterEffect: true, Blank: true, Times: 3})
	o.Eventually("three reads to miss it", func() error {
		e.reconcile(o)
		return differ(fault.Hits(), 3)
	})
	e.expectSettled(o.AwaitReady(), writes{})
}

func TestOneDeletedResourceAmongManyIsRepaired(t *testing.T) {
	e := shared(t, sdk)
	objects := e.made(4)
	o, old := objects[0], e.thing(objects[0]).ID
	e.removeAll(objects[:1])
	e.awaitThing(o, "a new thing", func(t outside.Thing) bool { return t.ID != old })
	e.contains(e.awaitEvent(o, "ExternalResourceGone"), old)
	e.expectWrites(o.AwaitReady(), writes{Creates: 2})
	e.expectOriginals(objects[1:]...)
}

func TestMassAbsenceEndsWhenTheResourcesAreFoundAgain(t *testing.T) {
	bothProtocols(t, func(e *env) {
		objects := e.made(4)
		fault := e.blind()
		e.reconcileAll(objects)
		e.awaitHeld(objects, "MassAbsence")
		e.expectSettled(objects[0], writes{Creates: 1})

		fault.Lift()
		e.expectOriginals(objects...)
		e.awaitNoCondition(e.object("ProviderConfig", "default"), "Held")
	})
}

func TestApprovalReleasesOneHold(t *testing.T) {
	e := shared(t, sdk)
	objects, config := e.adopted(3), e.object("ProviderConfig", "default")
	e.removeAll(objects)
	id := e.awaitHeld(objects, "MassAbsence")
	config.Annotate(approve, "true")
	e.expectSettled(objects[0], writes{})

	config.Annotate(approve, id)
	for _, o := range objects {
		e.expectWrites(o.AwaitReady(), writes{Creates: 1})
	}
	e.awaitNoCondition(config, "Held")

	e.Log("the annotation is still there, and does not release the next")
	e.removeAll(objects)
	if e.awaitHeld(objects, "MassAbsence") == id {
		e.Errorf("both holds have the ID %s", id)
	}
	e.expectSettled(objects[0], writes{Creates: 1})
}

func TestConfigThatLeadsElsewhereCreatesNothing(t *testing.T) {
	t.Parallel()
	for name, n := range map[string]int{"one resource": 1, "many resources": 3} {
		t.Run(name, func(t *testing.T) {
			e := shared(t, sdk)
			elsewhere, elsewhereURL := faults.Serve(e)
			objects := e.made(n)
			e.pointAt(elsewhereURL)
			e.awaitHeld(objects, "ConfigChanged")
			newcomer := e.apply("Thing", "newcomer", "forProvider: {name: newcomer}")
			newcomer.Await(configChanged)
			e.expectSettled(newcomer, writes{})

			e.pointAt(e.endpoint)
			e.expectOriginals(append(objects, newcomer)...)
			e.awaitNoCondition(e.object("ProviderConfig", "default"), "Held")
			check.Equal(e, "creates elsewhere", len(elsewhere.Calls(outside.Create, "")), 0)
		})
	}
}

func TestAbsenceDelayReleasesOnlyAnUnchangedConfig(t *testing.T) {
	const delay = 10 * time.Second
	d := private(t, sdk, "--absence-delay="+delay.String())
	moved, emptied := d.env(t), d.env(t)
	strays, lost := moved.adopted(3), emptied.adopted(3)
	elsewhere, elsewhereURL := faults.Serve(t)
	moved.pointAt(elsewhereURL)
	id := moved.awaitHeld(strays, "ConfigChanged")

	start := time.Now()
	emptied.removeAll(lost)
	lost[0].Eventually("a create", func() error { return differ(len(emptied.out.Calls(outside.Create, "")) > 0, true) })
	if waited := time.Since(start); waited < delay {
		t.Errorf("a resource was created again after %v", waited)
	}
	for _, o := range lost {
		emptied.expectWrites(o.AwaitReady(), writes{Creates: 1})
	}

	t.Log("the changed config has waited longer, and needs a person")
	moved.reconcileAll(strays)
	time.Sleep(quiet)
	check.Equal(t, "creates elsewhere", len(elsewhere.Calls(outside.Create, "")), 0)
	moved.object("ProviderConfig", "default").Annotate(approve, id)
	for _, o := range strays {
		check.Equal(t, "things elsewhere", len(elsewhere.Things(o.AwaitReady().Name)), 1)
	}
}

func TestRotatedCredentialHoldsNothing(t *testing.T) {
	e := shared(t, sdk)
	objects := e.made(2)
	o := objects[0]
	e.out.RequireToken("")
	e.out.Remove(o.Name) // So the first read with the new token finds nothing.
	token := e.plant("credentials", "token")
	e.awaitThing(o, "a new thing", func(outside.Thing) bool { return true })
	e.expectWrites(o.AwaitReady(), writes{Creates: 2})
	check.Equal(e, "the token of the second create", e.out.Calls(outside.Create, o.Name)[1].Token, token)
	e.expectOriginals(objects[1], e.apply("Thing", "newcomer", "forProvider: {name: newcomer}"))
}

func TestDeletionWaitsUntilAbsenceIsCredible(t *testing.T) {
	t.Parallel()
	for condition, mislead := range map[string]func(*env) (undo func()){
		massAbsence: func(e *env) func() { return e.blind().Lift },
		configChanged: func(e *env) func() {
			_, elsewhereURL := faults.Serve(e)
			e.pointAt(elsewhereURL)
			return func() { e.pointAt(e.endpoint) }
		},
	} {
		t.Run(path.Base(condition), func(t *testing.T) {
			e := shared(t, sdk)
			objects := e.adopted(3)
			undo := mislead(e)
			for _, o := range objects {
				o.Delete()
			}
			for _, o := range objects {
				o.Await(condition)
			}
			undo()
			for _, o := range objects {
				o.AwaitGone()
				e.expectWrites(o, writes{Deletes: 1})
				check.Equal(e, "things left outside", len(e.out.Things(o.Name)), 0)
			}
		})
	}
}

func TestDeletionOfWhatIsAbsentNamesIt(t *testing.T) {
	e := shared(t, sdk)
	o := e.adopted(1)[0]
	id := e.thing(o).ID
	e.out.Remove(o.Name)
	e.destroy(o)
	e.contains(e.awaitEvent(o, "ExternalResourceGone"), id)
}

func TestDestroyThatGetsAFalse404IsSentAgain(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
		e.out.Inject(outside.Fault{Op: outside.Delete, Blank: true, Times: 1})
		e.destroy(o)
		e.expectWrites(o, writes{Creates: 1, Deletes: 2})
	})
}

func TestResourceThatOutlivesItsReplacementIsReported(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "lifecycle: {replace: Allow}, forProvider: {name: a, zone: east}").AwaitReady()
	id := e.thing(o).ID
	e.out.Inject(outside.Fault{Op: outside.Delete, Blank: true, Times: 1})
	o.Patch("spec: {forProvider: {zone: west}}")
	e.contains(o.Await("Untracked=True/Reappeared").Message, id)
}

func TestReadThatLosesTheIDDoesNotReplaceTheState(t *testing.T) {
	e := shared(t, fw)
	o := e.apply("Record", "a", "forProvider: {name: a}").AwaitReady()
	fault := e.out.Inject(outside.Fault{Op: outside.Read, AfterEffect: true, Blank: true, Times: 1})
	e.reconcile(o)
	e.awaitHit(o, fault)
	o.Patch("spec: {forProvider: {value: two}}")
	e.awaitValue(o, "two")
	e.expectWrites(o.AwaitReady(), writes{Creates: 1, Updates: 1})

	e.Log("if every read answers so, the resource is gone")
	e.out.Remove("a")
	e.reconcile(o)
	e.awaitValue(o, "two")
	e.destroy(o.AwaitReady())
}

func TestFormerResourceIsReportedWhenItTurnsUp(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.adopted(1)[0]
		former := e.thing(o)
		e.out.Remove(o.Name)
		e.reconcile(o)
		e.awaitThing(o, "a new thing", func(t outside.Thing) bool { return t.ID != former.ID })
		current := e.thing(o.AwaitReady()).ID

		former = e.out.Add(former)
		e.reconcile(o)
		message := o.Await("Untracked=True/Reappeared", "Synced=True", "Ready=True").Message
		e.contains(message, former.ID)
		e.contains(e.awaitEvent(o, "Reappeared"), former.ID)
		check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), current)

		o.Annotate(dismiss, e.offered(message, dismiss))
		e.awaitNoCondition(o, "Untracked")
		e.expectSettled(o, writes{Creates: 1})
		check.Equal(e, "the dismissed condition", o.Condition("Untracked").Reason, "")
		o.Delete()
		o.AwaitGone()
		check.Equal(e, "what is left", e.out.Things(o.Name), []outside.Thing{former})
	})
}

func TestApprovedMoveLeavesAStrangerWithTheSameIDAlone(t *testing.T) {
	e := shared(t, sdk)
	objects := e.adopted(2)
	elsewhere, elsewhereURL := faults.Serve(e)
	theirs := elsewhere.Add(outside.Thing{ID: e.thing(objects[0]).ID, Name: "theirs", Value: "precious"})
	e.pointAt(elsewhereURL)
	e.object("ProviderConfig", "default").Annotate(approve, e.awaitHeld(objects, "ConfigChanged"))
	for _, o := range objects {
		check.Equal(e, "things elsewhere", len(elsewhere.Things(o.AwaitReady().Name)), 1)
	}
	check.Equal(e, "their thing", elsewhere.Things("theirs"), []outside.Thing{theirs})
}
