package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// awaitRefusal waits until the object's apply fails with a message that holds text, and returns the message.
func (e *env) awaitRefusal(o *testbed.Object, text string) (message string) {
	e.Helper()
	o.Eventually("a failure that says "+text, func() error {
		message = o.Await(applyFailed, "Synced=False").Message
		return differ(strings.Contains(strings.ToLower(message), text), true)
	})
	return message
}

// expectUntouched deletes the object, and expects that it never wrote to the thing of its name.
func (e *env) expectUntouched(o *testbed.Object, theirs outside.Thing) {
	e.Helper()
	o.Delete()
	o.AwaitGone()
	e.expectWrites(o, writes{})
	check.Equal(e, "their thing", e.thing(o), theirs)
}

func TestFailedLookDoesNotLetACreateOverwrite(t *testing.T) {
	t.Parallel()
	for kind, provider := range map[string]string{"Bucket": sdk, "Account": fw} {
		t.Run(kind, func(t *testing.T) {
			e := shared(t, provider)
			e.out.Upsert()
			namesakes := map[*testbed.Object]outside.Thing{}
			for name, failure := range map[string]string{
				"broken": "500 Internal Server Error", "throttled": "429 Too Many Requests", "denied": "403 Forbidden", "odd": "the shard is moving",
			} {
				theirs := e.out.Add(outside.Thing{ID: name, Name: name, Value: "precious"})
				e.out.Inject(outside.Fault{Op: outside.Read, Name: name, Error: failure, Times: 1})
				namesakes[e.apply(kind, name, "forProvider: {value: mine}")] = theirs
			}
			for o, theirs := range namesakes {
				e.awaitRefusal(o, "already exists")
				e.expectUntouched(o, theirs)
			}
		})
	}
}

func TestCreateWaitsWhileTheLookKeepsFailing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]outside.Fault{
		"for every name":    {Op: outside.Read, Error: "403 Forbidden"},
		"in unknown words":  {Op: outside.Read, Error: "the shard is moving"},
		"for just this one": {Op: outside.Read, Name: "a", Error: "the shard is moving"},
	} {
		t.Run(name, func(t *testing.T) {
			e := shared(t, sdk)
			e.out.Upsert()
			theirs := e.out.Add(outside.Thing{ID: "a", Name: "a", Value: "precious"})
			injection := e.out.Inject(fault)
			o := e.apply("Bucket", "a", "forProvider: {value: mine}")
			e.contains(e.awaitRefusal(o, "cannot tell whether"), fault.Error)
			e.expectSettled(o, writes{})

			injection.Lift()
			e.awaitRefusal(o, "already exists")
			e.expectUntouched(o, theirs)
		})
	}
}

func TestLookThatCannotSeeOtherResourcesProvesNothing(t *testing.T) {
	e := shared(t, sdk)
	e.expectSettled(e.adopted(1)[0], writes{}) // A reconcile that was still due would give it up as gone.
	e.out.Upsert()
	theirs := e.out.Add(outside.Thing{ID: "a", Name: "a", Value: "precious"})
	blind := e.out.Inject(outside.Fault{Op: outside.Read, Blank: true})
	o := e.apply("Bucket", "a", "forProvider: {value: mine}")
	e.contains(e.awaitRefusal(o, "cannot tell whether"), "other resources")

	blind.Lift()
	e.awaitRefusal(o, "already exists")
	e.expectUntouched(o, theirs)
}

func TestNothingIsDestroyedForANameThatIsTaken(t *testing.T) {
	e := shared(t, sdk)
	e.out.Add(outside.Thing{ID: "b", Name: "b", Value: "precious"})
	o := e.apply("Account", "a", "lifecycle: {replace: Allow}, forProvider: {name: a}").AwaitReady()
	o.Patch("spec: {forProvider: {name: b}}")
	e.awaitRefusal(o, "already exists")
	e.expectWrites(o, writes{Creates: 1})
}

func TestPersonCanVouchForANameThatCannotBeLookedUp(t *testing.T) {
	e := shared(t, sdk)
	e.out.Inject(outside.Fault{Op: outside.Read, Error: "403 Forbidden"})
	o := e.apply("Bucket", "a", "forProvider: {value: mine}")
	id := e.offered(e.awaitRefusal(o, "cannot tell whether"), retryCreate)
	o.Annotate(retryCreate, "true")
	e.expectSettled(o, writes{})
	o.Annotate(retryCreate, id)
	e.awaitValue(o, "mine")
}

func TestFreeNameIsCreatedAlthoughItsImportFails(t *testing.T) {
	e := shared(t, sdk)
	e.expectOriginals(e.apply("Bucket", "a", "forProvider: {value: mine}"))
}

func TestNothingIsCreatedWhoseConnectionSecretIsTakenDuringTheLook(t *testing.T) {
	e := shared(t, sdk)
	hold := e.out.Inject(outside.Fault{Op: outside.Read, Hold: true})
	o := e.apply("Account", "a", "writeConnectionSecretToRef: {name: theirs}, forProvider: {value: mine}")
	e.awaitHit(o, hold)
	e.secret("theirs", "key", "precious")
	time.Sleep(quiet) // For the provider to hear of it.
	hold.Lift()
	e.contains(o.Await(notPermitted).Message, "does not belong")
	e.expectWrites(o, writes{})
}

func TestQueuedCreateDiesWithWhatItWasPlannedOn(t *testing.T) {
	// queue applies an object whose create cannot be sent until edit has taken effect.
	queue := func(e *env, kind string, stall outside.Op, edit func(*testbed.Object)) *testbed.Object {
		hold := e.out.Inject(outside.Fault{Op: stall, Hold: true})
		o := e.apply(kind, "a", "forProvider: {name: a, value: typo}")
		e.awaitHit(o, hold)
		edit(o)
		time.Sleep(quiet) // For the provider to hear of it.
		hold.Lift()
		return o.AwaitReady()
	}
	t.Parallel()
	for kind, stall := range map[string]outside.Op{"Thing": outside.Configure, "Account": outside.Read} {
		t.Run(kind+"/the spec", func(t *testing.T) {
			e := shared(t, sdk)
			o := queue(e, kind, stall, func(o *testbed.Object) { o.Patch("spec: {forProvider: {value: meant}}") })
			e.expectWrites(o, writes{Creates: 1})
			check.Equal(e, "the value", e.thing(o).Value, "meant")
		})
		t.Run(kind+"/the config", func(t *testing.T) {
			e := shared(t, sdk)
			meant, meantURL := faults.Serve(e)
			o := queue(e, kind, stall, func(*testbed.Object) { e.pointAt(meantURL) })
			e.expectWrites(o, writes{})
			check.Equal(e, "things in the place that was meant", len(meant.Things("a")), 1)
		})
	}
}
