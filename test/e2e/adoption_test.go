package e2e

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

func TestAdoptAndManage(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		id := e.out.Add(outside.Thing{Name: "a", Value: "found"}).ID
		o := e.apply("Thing", "a", "forProvider: {name: a, value: wanted}", externalName, id).AwaitReady()
		e.awaitEvent(o, "ImportedExternalResource")
		check.Equal(e, "the value", e.thing(o).Value, "wanted")
		e.destroy(o)
		e.expectWrites(o, writes{Updates: 1, Deletes: 1})
	})
}

func TestObserveOnlyNeedsNoOtherField(t *testing.T) {
	bothProtocols(t, func(e *env) {
		id := e.out.Add(outside.Thing{Name: "a", Value: "found"}).ID
		o := e.apply("Thing", "a", "managementPolicies: [Observe], forProvider: {}", externalName, id)
		o.Await("Ready=True", "Synced=True")
		check.Equal(e, "the observed value", o.Field("status.atProvider.value"), "found")
		check.Equal(e, "the plan", o.Field("status.plan"), "")

		e.out.Edit("a", func(t *outside.Thing) { t.Value = "changed" })
		e.reconcile(o)
		o.AwaitField("status.atProvider.value", "changed")
		o.Delete()
		o.AwaitGone()
		e.expectWrites(o, writes{})
	})
}

func TestMissingImportTargetIsNeverCreated(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a}", externalName, "404")
		e.contains(o.Await("Applied=False/ImportFailed", "Synced=False").Message, "404")
		e.expectSettled(o, writes{})

		e.out.Add(outside.Thing{ID: "404", Name: "a"})
		e.reconcile(o)
		o.AwaitReady()
		e.expectWrites(o, writes{})
	})
}

func TestNamesakeIsNotAdopted(t *testing.T) {
	bothProtocols(t, func(e *env) {
		e.out.Add(outside.Thing{ID: "prod", Name: "prod", Value: "precious"})
		o := e.apply("Account", "prod", "forProvider: {value: mine}")
		e.contains(o.Await("Synced=False").Message, "already exists")
		e.reconcile(o)
		o.Delete()
		o.AwaitGone()
		check.Equal(e, "the value", e.thing(o).Value, "precious")
		check.Equal(e, "updates and deletes", e.writes(o).Updates+e.writes(o).Deletes, 0)
	})
}

func TestExternalNameBoundToAField(t *testing.T) {
	e := shared(t, sdk)
	byDefault := e.apply("Account", "a", "forProvider: {}").AwaitReady()
	check.Equal(e, "the ID", e.thing(byDefault).ID, "a")
	check.Equal(e, "the external name", byDefault.Annotation(externalName), "a")

	byField := e.apply("Account", "b", "forProvider: {name: Not_A_Kubernetes_Name}").AwaitReady()
	check.Equal(e, "things of that name", len(e.out.Things("Not_A_Kubernetes_Name")), 1)
	check.Equal(e, "the external name", byField.Annotation(externalName), "Not_A_Kubernetes_Name")

	e.out.Add(outside.Thing{ID: "old", Name: "old"})
	e.apply("Account", "c", "forProvider: {value: adopted}", externalName, "old").AwaitReady()
	check.Equal(e, "the adopted value", e.out.Things("old")[0].Value, "adopted")
	check.Equal(e, "creates", len(e.out.Calls(outside.Create, "")), 2)
}

func TestImportIDDiffersFromStateID(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Grant", "a", "forProvider: {name: a, zone: east}").AwaitReady()
	for range 3 {
		check.Equal(e, "the external name", o.Annotation(externalName), "east/a")
		check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), e.thing(o).ID)
		e.poll(o, 2)
	}
	e.expectWrites(o, writes{Creates: 1})

	found := e.out.Add(outside.Thing{Name: "b", Zone: "west"})
	adopted := e.apply("Grant", "b", "forProvider: {name: b, zone: west}", externalName, "west/b").AwaitReady()
	check.Equal(e, "the adopted ID", adopted.Field("status.atProvider.id"), found.ID)
	check.Equal(e, "the external name", adopted.Annotation(externalName), "west/b")
}

func TestExternalNameOfALiveResourceCannotChange(t *testing.T) {
	e := shared(t, sdk)
	other := e.out.Add(outside.Thing{Name: "other", Value: "precious"})
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	id := e.thing(o).ID

	o.Annotate(externalName, other.ID)
	e.contains(o.Await("Accepted=False/InvalidConfiguration", "Synced=False").Message, externalName, id)
	e.expectSettled(o, writes{Creates: 1})

	e.Log("a removed annotation comes back")
	o.Annotate(externalName, "")
	o.AwaitReady().AwaitField("metadata.annotations["+externalName+"]", id)

	e.Log("deletion goes by the state")
	o.Annotate(externalName, other.ID)
	e.destroy(o)
	check.Equal(e, "the other thing", e.out.Things("other"), []outside.Thing{other})
}

func TestMoveToAnotherProviderConfig(t *testing.T) {
	e := shared(t, sdk)
	elsewhere, elsewhereURL := faults.Serve(e)
	e.config("elsewhere", fmt.Sprintf("config: {endpoint: %q}", elsewhereURL))
	e.config("same-place", fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: {name: credentials, key: token}}", e.endpoint))
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()

	o.Patch("spec: {providerConfigRef: {name: elsewhere}}")
	e.contains(o.Await("Accepted=False/NotPermitted", "Synced=False").Message, "elsewhere")
	e.expectSettled(o, writes{Creates: 1})

	o.Patch("spec: {providerConfigRef: {name: same-place}, forProvider: {value: moved}}")
	o.AwaitReady()
	check.Equal(e, "the value", e.thing(o).Value, "moved")
	e.object("ProviderConfig", "default").Delete()
	e.object("ProviderConfig", "default").AwaitGone()

	e.Log("a refused move does not leak the resource on deletion")
	o.Patch("spec: {providerConfigRef: {name: elsewhere}}")
	o.Await("Accepted=False/NotPermitted")
	e.destroy(o)
	check.Equal(e, "creates elsewhere", len(elsewhere.Calls(outside.Create, "")), 0)
}
