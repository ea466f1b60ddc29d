package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

// TestManagementPolicies takes every combination that Crossplane accepts through
// a creation or an adoption, a change, and a deletion.
func TestManagementPolicies(t *testing.T) {
	t.Parallel()
	for _, policies := range []string{
		"'*'",
		"Observe",
		"Observe,Delete",
		"Observe,Update",
		"Observe,LateInitialize",
		"Observe,Update,LateInitialize",
		"Observe,Create",
		"Observe,Create,Update",
		"Observe,Create,Delete",
		"Observe,Create,LateInitialize",
		"Observe,Create,Update,Delete",
		"Observe,Create,Update,LateInitialize",
		"Observe,Create,Delete,LateInitialize",
		"Observe,Create,Update,Delete,LateInitialize",
	} {
		t.Run(policies, func(t *testing.T) {
			e := shared(t, sdk)
			allows := func(action string) bool { return policies == "'*'" || strings.Contains(policies, action) }
			var want writes
			var annotations []string
			if allows("Create") {
				want.Creates = 1
			} else {
				annotations = []string{externalName, e.out.Add(outside.Thing{Name: "a", Value: "one"}).ID}
			}
			o := e.apply("Thing", "a", "managementPolicies: ["+policies+"], forProvider: {name: a, value: one}", annotations...).AwaitReady()
			check.Equal(e, "the external name", o.Annotation(externalName), e.thing(o).ID)

			o.Patch("spec: {forProvider: {value: two}}")
			if allows("Update") {
				want.Updates = 1
				o.AwaitReady()
			} else {
				o.Await("Drifted=True/DriftDetected", "Synced=True", "Ready=True")
			}
			check.Equal(e, "spec.forProvider", o.Field("spec.forProvider"), `{"name":"a","value":"two"}`)

			if allows("Delete") {
				want.Deletes = 1
			}
			o.Delete()
			o.AwaitGone()
			e.awaitNoState(o)
			e.expectWrites(o, want)
		})
	}
}

func TestUnsupportedPoliciesAreRefused(t *testing.T) {
	e := shared(t, sdk)
	for name, policies := range map[string]string{"a": "Observe, Update, Delete", "b": "Create"} {
		o := e.apply("Thing", name, "managementPolicies: ["+policies+"], forProvider: {name: "+name+"}")
		e.contains(o.Await("Accepted=False/InvalidConfiguration", "Synced=False").Message, "managementPolicies")
		e.expectWrites(o, writes{})
	}
}

func TestWithoutCreateNothingIsRecreated(t *testing.T) {
	e := shared(t, sdk)
	id := e.out.Add(outside.Thing{Name: "a"}).ID
	o := e.apply("Thing", "a", "managementPolicies: [Observe, Update], forProvider: {name: a}", externalName, id).AwaitReady()
	e.out.Remove("a")
	e.reconcile(o)
	o.Await("Ready=False", "Synced=False")
	e.expectSettled(o, writes{})
}

func TestPause(t *testing.T) {
	t.Parallel()
	for name, patches := range map[string][2]string{
		"annotation":     {`metadata: {annotations: {crossplane.io/paused: "true"}}`, `metadata: {annotations: {crossplane.io/paused: null}}`},
		"empty policies": {`spec: {managementPolicies: []}`, `spec: {managementPolicies: ["*"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			e := shared(t, sdk)
			o := e.apply("Thing", "a", "forProvider: {name: a, value: one}", pollInterval, "1s").AwaitReady()
			o.Patch("%s", patches[0])
			o.Await("Synced=False/ReconcilePaused")
			o.Patch("spec: {forProvider: {value: two}}")
			o.Delete()
			time.Sleep(quiet)
			reads := len(e.out.Calls(outside.Read, "a"))
			time.Sleep(quiet)
			check.Equal(e, "reads", len(e.out.Calls(outside.Read, "a")), reads)
			check.Equal(e, "whether the object exists", o.Exists(), true)
			e.expectWrites(o, writes{Creates: 1})

			o.Patch("%s", patches[1])
			o.AwaitGone()
			e.expectWrites(o, writes{Creates: 1, Deletes: 1})
		})
	}
}

func TestOrphaningWaitsForARunningApply(t *testing.T) {
	e := shared(t, fw)
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	o := e.apply("Thing", "a", "managementPolicies: [Observe, Create, Update], forProvider: {name: a}")
	e.awaitHit(o, hold)
	o.Delete()
	time.Sleep(quiet)
	check.Equal(e, "whether the object exists", o.Exists(), true)

	hold.Lift()
	o.AwaitGone()
	e.awaitEvent(o, "OrphanedExternalResource")
	time.Sleep(quiet)
	check.Equal(e, "state Secrets", len(e.states(o)), 0)
	e.thing(o)
	e.expectWrites(o, writes{Creates: 1})
}

func TestCreateOnlyValues(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]string{
		"initProvider":  "initProvider: {value: first, tags: {seed: first}, scaling: {replicas: 2}}, forProvider: {name: a, tags: {env: dev}, scaling: {label: one}}",
		"ignoreChanges": "lifecycle: {ignoreChanges: [value, 'tags[seed]', scaling.replicas]}, forProvider: {name: a, value: first, tags: {env: dev, seed: first}, scaling: {replicas: 2, label: one}}",
	} {
		t.Run(name, func(t *testing.T) {
			bothProtocols(t, func(e *env) {
				o := e.apply("Thing", "a", spec).AwaitReady()
				expect := func(value string, scaling outside.Scaling) {
					e.Helper()
					thing := e.thing(o)
					check.Equal(e, "the value", thing.Value, value)
					check.Equal(e, "the tags", thing.Tags, map[string]string{"env": "dev", "seed": value})
					check.Equal(e, "the scaling", thing.Scaling, &scaling)
				}
				expect("first", outside.Scaling{Replicas: 2, Label: "one"})

				e.out.Edit("a", func(t *outside.Thing) {
					t.Value, t.Tags = "moved", map[string]string{"env": "dev", "seed": "moved"}
					t.Scaling = &outside.Scaling{Replicas: 5, Label: "one"}
				})
				e.expectSettled(o, writes{Creates: 1})
				o.Await("Drifted=False")

				o.Patch("spec: {forProvider: {scaling: {label: two}}}")
				o.AwaitReady()
				expect("moved", outside.Scaling{Replicas: 5, Label: "two"})
			})
		})
	}
}

func TestForProviderOverridesInitProvider(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "initProvider: {name: a, value: init}, forProvider: {value: kept}").AwaitReady()
	check.Equal(e, "the value", e.thing(o).Value, "kept")
	e.out.Edit("a", func(t *outside.Thing) { t.Value = "drifted" })
	e.reconcile(o)
	e.awaitValue(o, "kept")
}

func TestIgnoreChangesRefusesAnUnknownPath(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "lifecycle: {ignoreChanges: [colour]}, forProvider: {name: a}")
	e.contains(o.Await("Accepted=False/InvalidConfiguration").Message, "ignoreChanges", "colour")
	e.expectWrites(o, writes{})
}
