package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

type plan struct {
	ID, Action string
	Changes    []change
	Omitted    int
}

type change struct {
	Path, Before, After string
	ForcesReplacement   bool
}

// change returns the change at a path, or a zero one.
func (p plan) change(path string) change {
	for _, c := range p.Changes {
		if c.Path == path {
			return c
		}
	}
	return change{}
}

// awaitPlan waits for the condition and for a plan whose ID is not the given one.
func (e *env) awaitPlan(o *testbed.Object, condition, not string) (p plan) {
	e.Helper()
	o.Eventually("a plan other than "+not, func() error {
		o.Await(condition)
		p = plan{}
		if err := json.Unmarshal([]byte(o.Field("status.plan")), &p); err != nil {
			return err
		}
		return differ(p.ID != not, true)
	})
	return p
}

const (
	needsApproval    = "Applied=False/ApprovalRequired"
	needsReplacement = "Applied=False/ReplacementRequired"
)

func TestDriftReport(t *testing.T) {
	bothProtocols(t, func(e *env) {
		e.plant("login", "password")
		id := e.out.Add(outside.Thing{Name: "a", Zone: "east", Value: "old", Scaling: &outside.Scaling{Replicas: 1}}).ID
		o := e.apply("Thing", "a", `managementPolicies: [Observe], forProvider: {name: a, zone: east, value: new,
			scaling: {replicas: 3}, passwordSecretRef: {name: login, key: password}}`, externalName, id)
		p := e.awaitPlan(o, "Drifted=True/DriftDetected", "")
		check.Equal(e, "the action", p.Action, "Update")
		check.Equal(e, "the change of value", p.change("value"), change{"value", "old", "new", false})
		check.Equal(e, "the nested change", p.change("scaling.replicas"), change{"scaling.replicas", "1", "3", false})
		e.contains(o.Field("status.plan"), "password") // Its value is planted, so it must be masked.

		o.Patch("spec: {forProvider: {zone: west}}")
		p = e.awaitPlan(o, "Drifted=True", p.ID)
		check.Equal(e, "the action", p.Action, "Replace")
		check.Equal(e, "the change of zone", p.change("zone"), change{"zone", "east", "west", true})

		o.Patch("spec: {forProvider: {zone: east, value: old, scaling: {replicas: 1}, passwordSecretRef: null}}")
		o.Await("Drifted=False/NoDrift")
		check.Equal(e, "the plan", o.Field("status.plan"), "")
		e.expectWrites(o, writes{})
	})
}

func TestPlanIsBounded(t *testing.T) {
	e := shared(t, sdk)
	var tags strings.Builder
	for i := range 500 {
		fmt.Fprintf(&tags, "tag%d: %s, ", i, strings.Repeat("x", 200))
	}
	id := e.out.Add(outside.Thing{Name: "a", Value: strings.Repeat("y", 100_000), Tags: map[string]string{"tag0": "old"}}).ID
	o := e.apply("Thing", "a", "managementPolicies: [Observe], forProvider: {name: a, tags: {"+tags.String()+"}}", externalName, id)
	p := e.awaitPlan(o, "Drifted=True", "")
	if size := len(o.Field("status.plan")); size > 64<<10 || len(p.Changes) == 0 {
		e.Errorf("the plan takes %d bytes for %d changes", size, len(p.Changes))
	}
	check.Equal(e, "the changes listed and omitted", len(p.Changes)+p.Omitted, 501)
}

func TestManualApproval(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "lifecycle: {approval: Manual}, forProvider: {name: a, value: one}")
		create := e.awaitPlan(o, needsApproval, "")
		check.Equal(e, "the action", create.Action, "Create")
		e.expectSettled(o, writes{})
		check.Equal(e, "the ID of the same plan, made again", o.Field("status.plan.id"), create.ID)
		o.Annotate(approve, create.ID)
		o.AwaitReady()

		e.Log("an ID cannot approve a different change")
		o.Patch("spec: {forProvider: {value: two}}")
		stale := e.awaitPlan(o, needsApproval, create.ID)
		o.Patch("{metadata: {annotations: {%s: %q}}, spec: {forProvider: {value: three}}}", approve, stale.ID)
		update := e.awaitPlan(o, needsApproval, stale.ID)
		e.expectSettled(o, writes{Creates: 1})
		o.Annotate(approve, update.ID)
		o.AwaitReady()
		check.Equal(e, "the value", e.thing(o).Value, "three")

		e.Log("nor a later one with the same content")
		e.out.Edit("a", func(t *outside.Thing) { t.Value = "one" })
		e.reconcile(o)
		later := e.awaitPlan(o, needsApproval, update.ID)
		check.Equal(e, "the later change", later.change("value"), update.change("value"))
		e.expectSettled(o, writes{Creates: 1, Updates: 1})
	})
}

func TestPlanIDCoversSecretsWithoutRevealingThem(t *testing.T) {
	e := shared(t, sdk)
	const spec = "lifecycle: {approval: Manual}, forProvider: {name: a, passwordSecretRef: {name: login, key: password}}"
	e.plant("login", "password")
	o := e.apply("Thing", "a", spec)
	first := e.awaitPlan(o, needsApproval, "")

	e.Log("a guess cannot be checked by making an object that is the same in all else")
	o.Delete()
	o.AwaitGone()
	o = e.apply("Thing", "a", spec)
	second := e.awaitPlan(o, needsApproval, first.ID)

	e.Log("a new secret is a new plan")
	password := e.plant("login", "password")
	third := e.awaitPlan(o, needsApproval, second.ID)
	o.Annotate(approve, second.ID)
	e.expectSettled(o, writes{})
	o.Annotate(approve, third.ID)
	check.Equal(e, "the password", e.thing(o.AwaitReady()).Password, password)
}

func TestReplacement(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a, zone: east, value: one}").AwaitReady()

		e.Log("by default nothing is destroyed, or even updated")
		o.Patch("spec: {forProvider: {zone: west, value: two}}")
		e.contains(o.Await(needsReplacement, "Synced=False").Message, "zone")
		p := e.awaitPlan(o, needsReplacement, "")
		check.Equal(e, "the change", p.change("zone"), change{"zone", "east", "west", true})
		e.expectSettled(o, writes{Creates: 1})

		e.Log("an approval permits one replacement")
		o.Annotate(approve, p.ID)
		o.AwaitReady()
		check.Equal(e, "the zone", e.thing(o).Zone, "west")
		check.Equal(e, "the external name", o.Annotation(externalName), e.thing(o).ID)
		e.awaitEvent(o, "ReplacedExternalResource")
		o.Patch("spec: {forProvider: {zone: north}}")
		o.Await(needsReplacement)

		e.Log("replace: Allow permits any")
		o.Patch("spec: {lifecycle: {replace: Allow}}")
		o.AwaitReady()
		check.Equal(e, "the zone", e.thing(o).Zone, "north")
		e.expectWrites(o, writes{Creates: 3, Deletes: 2})
	})
}

func TestPoliciesWithoutDeleteNeverReplace(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "managementPolicies: [Observe, Create, Update], lifecycle: {replace: Allow}, forProvider: {name: a, zone: east}").AwaitReady()
	o.Patch("spec: {forProvider: {zone: west}}")
	o.Annotate(approve, e.awaitPlan(o, needsReplacement, "").ID)
	e.expectSettled(o, writes{Creates: 1})

	o.Patch("spec: {forProvider: {zone: east}}")
	o.AwaitReady()
}

func TestManualApprovalHoldsAnAllowedReplacement(t *testing.T) {
	e := shared(t, fw)
	o := e.apply("Thing", "a", "forProvider: {name: a, zone: east}").AwaitReady()
	o.Patch("spec: {lifecycle: {approval: Manual, replace: Allow}, forProvider: {zone: west}}")
	p := e.awaitPlan(o, needsApproval, "")
	e.expectSettled(o, writes{Creates: 1})
	o.Annotate(approve, p.ID)
	check.Equal(e, "the zone", e.thing(o.AwaitReady()).Zone, "west")
	e.expectWrites(o, writes{Creates: 2, Deletes: 1})
}
