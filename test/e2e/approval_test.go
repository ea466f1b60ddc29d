package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// awaitHoldOf waits until the default config counts n held resources, and returns the ID that releases them.
func (e *env) awaitHoldOf(n int) (id string) {
	e.Helper()
	config := e.object("ProviderConfig", "default")
	config.Eventually(fmt.Sprint("a hold of ", n), func() error {
		message := config.Await("Held=True").Message
		id = e.offered(message, approve)
		return differ(strings.HasPrefix(message, fmt.Sprint(n, " of ")), true)
	})
	return id
}

// awaitHeldOrLetGo fails at once for a deleted object that has gone.
func (e *env) awaitHeldOrLetGo(o *testbed.Object) {
	e.Helper()
	o.Eventually("a hold", func() error {
		if !o.Exists() {
			e.Fatalf("%s was let go, and has left %d things behind", o, len(e.out.Things(o.Name)))
		}
		return differ(o.Condition("Applied").Reason, "MassAbsence")
	})
}

// Three resources are really gone. As a person approves that, the server starts to deny the others.
func TestApprovalDoesNotReachIntoALaterFault(t *testing.T) {
	t.Parallel()
	for name, beforeApproval := range map[string]bool{"that begins with it": false, "that has grown the hold since it was read": true} {
		t.Run(name, func(t *testing.T) {
			e := shared(t, sdk)
			objects, config := e.adopted(6), e.object("ProviderConfig", "default")
			gone, there := objects[:3], objects[3:]
			e.removeAll(gone)
			id := e.awaitHoldOf(3)
			e.reconcileAll(there)

			var denials []*outside.Injection
			for _, o := range there {
				denials = append(denials, e.out.Inject(outside.Fault{Op: outside.Read, Name: o.Name, AfterEffect: true, Blank: true}))
			}
			if beforeApproval {
				e.reconcileAll(there)
				e.awaitHoldOf(6)
			}
			config.Annotate(approve, id)
			for _, o := range gone {
				e.expectWrites(o.AwaitReady(), writes{Creates: 1})
			}
			there[0].Delete()
			e.awaitHeldOrLetGo(there[0])
			e.expectSettled(there[1], writes{})
			if e.awaitHoldOf(3) == id {
				e.Errorf("the hold still offers the ID %s, which is spent", id)
			}

			for _, denial := range denials {
				denial.Lift()
			}
			there[0].AwaitGone()
			check.Equal(e, "things left outside", len(e.out.Things(there[0].Name)), 0)
			e.expectWrites(there[1].AwaitReady(), writes{})
			e.expectWrites(there[2].AwaitReady(), writes{})
		})
	}
}

// Paused objects stand for all that cannot be read during a hold, such as those whose references are held.
func TestApprovalCoversWhatWasNotReadOnlyIfTheServerAnswers(t *testing.T) {
	e := shared(t, sdk)
	objects := e.adopted(7)
	held, gone, there := objects[:3], objects[3:6], objects[6]
	for _, o := range objects[3:] {
		o.Annotate(paused, "true")
		o.Await("Synced=False/ReconcilePaused")
	}
	for _, o := range gone {
		e.out.Remove(o.Name)
	}
	e.removeAll(held)
	e.object("ProviderConfig", "default").Annotate(approve, e.awaitHoldOf(3))
	for _, o := range held {
		e.expectWrites(o.AwaitReady(), writes{Creates: 1})
	}

	fault := e.blind()
	there.Delete()
	there.Annotate(paused, "false")
	e.awaitHeldOrLetGo(there)
	fault.Lift()
	there.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things(there.Name)), 0)

	e.Log("three that are really gone need no second approval")
	for _, o := range gone {
		o.Annotate(paused, "false")
	}
	for _, o := range gone {
		e.awaitThing(o, "a new thing", func(outside.Thing) bool { return true })
		e.expectWrites(o.AwaitReady(), writes{Creates: 1})
	}
}

func TestApprovalAcrossARestart(t *testing.T) {
	e := private(t, sdk).env(t)
	objects, config := e.adopted(6), e.object("ProviderConfig", "default")
	gone, there := objects[:3], objects[3:]
	e.removeAll(gone)
	id := e.awaitHoldOf(3)
	e.provider.Kill()
	config.Annotate(approve, id)
	fault := e.blind()
	there[0].Delete()
	e.provider.Start()
	for _, o := range gone {
		e.awaitThing(o, "a new thing", func(outside.Thing) bool { return true })
	}
	e.awaitHeldOrLetGo(there[0])

	e.Log("the annotation is still there at the next start")
	there[1].Await(massAbsence)
	e.provider.Kill()
	e.provider.Start()
	e.expectSettled(there[1], writes{})
	fault.Lift()
	there[0].AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things(there[0].Name)), 0)
}
