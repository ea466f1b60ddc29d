package e2e

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

func TestNewResourcesAreNamedAsUpjetNamesThem(t *testing.T) {
	e := shared(t, peer)
	byDefault := e.apply("Alias", "a", "forProvider: {zone: east}")
	chosen := e.apply("Alias", "b", "forProvider: {zone: east}", externalName, "Team/B")
	account := e.apply("Account", "owner", "forProvider: {}", externalName, "The_Owner")
	key := e.apply("Key", "k", "forProvider: {name: k, accountRef: {name: owner}}, writeConnectionSecretToRef: {name: out}")

	check.Equal(e, "the default ID", byDefault.AwaitReady().Field("status.atProvider.id"), "east:alias/a")
	check.Equal(e, "the default external name", byDefault.Annotation(externalName), "a")
	check.Equal(e, "the chosen ID", chosen.AwaitReady().Field("status.atProvider.id"), "east:alias/Team/B")
	check.Equal(e, "the chosen external name", chosen.Annotation(externalName), "Team/B")
	check.Equal(e, "the things of the chosen name", len(e.out.Things("alias/Team/B")), 1)

	made := e.thing(key.AwaitReady())
	check.Equal(e, "an ID that cannot be imported", key.Annotation(externalName), made.ID)
	check.Equal(e, "the account that a reference gives", made.Zone, account.Annotation(externalName))
	check.Equal(e, "the connection Secret", e.cluster.Secret(e, e.ns, "out"), map[string]string{
		"attribute.token": made.Token, "attribute.codes.0": made.Token + "-0", "attribute.codes.1": made.Token + "-1", "attribute.header.auth": made.Token + "-auth",
	})
}

func TestAnExplicitNameIsNeverMadeUp(t *testing.T) {
	e := shared(t, peer)
	existing := e.out.Add(outside.Thing{Name: "old"})
	nameless := e.apply("Queue", "a", "forProvider: {}")
	adopted := e.apply("Queue", "b", "forProvider: {}", externalName, existing.ID).AwaitReady()
	e.contains(nameless.Await("Accepted=False/InvalidConfiguration").Message, "spec.forProvider.name: is required")
	e.expectNoWrites(nameless, adopted)

	nameless.Patch("spec: {forProvider: {name: a}}")
	check.Equal(e, "the external name", nameless.AwaitReady().Annotation(externalName), e.thing(nameless).ID)
	adopted.Patch("spec: {forProvider: {value: changed}}")
	adopted.AwaitReady()
	check.Equal(e, "the value under the name that it had", e.out.Things("old")[0].Value, "changed")
}

func TestAdoptionByUpjetsSpelling(t *testing.T) {
	e := shared(t, peer)
	for _, name := range []string{"one", "two", "taken"} {
		e.out.Add(outside.Thing{ID: "east:alias/" + name, Name: "alias/" + name, Zone: "east"})
	}
	short := e.apply("Alias", "a", "forProvider: {zone: east}", externalName, "one")
	prefixed := e.apply("Alias", "b", "forProvider: {zone: east}", externalName, "alias/two")
	observer := e.apply("Alias", "one", "managementPolicies: [Observe], forProvider: {zone: east}")
	namesake := e.apply("Alias", "taken", "forProvider: {zone: east}")
	missing := e.apply("Key", "k", "forProvider: {}", externalName, "404")

	check.Equal(e, "the adopted ID", short.AwaitReady().Field("status.atProvider.id"), "east:alias/one")
	check.Equal(e, "the observed ID", observer.AwaitReady().Field("status.atProvider.id"), "east:alias/one")
	check.Equal(e, "a user's spelling", prefixed.AwaitReady().Annotation(externalName), "alias/two")
	e.contains(namesake.Await("Synced=False").Message, "already exists", `"taken"`)
	missing.Await("Applied=False/ImportFailed")

	e.Log("another spelling is no request to rename")
	short.Annotate(externalName, "east:alias/one")
	e.expectNoWrites(short, prefixed, missing)
	check.Equal(e, "the new spelling", short.AwaitReady().Annotation(externalName), "east:alias/one")
}

func TestOwnerTags(t *testing.T) {
	e := shared(t, peer)
	o := e.apply("Account", "a", "forProvider: {tags: {team: red}}").AwaitReady()
	check.Equal(e, "the tags", e.thing(o).Tags, map[string]string{
		"team": "red", "crossplane-kind": "account.peer.m.jetway.io", "crossplane-name": "a", "crossplane-providerconfig": "default",
	})
	check.Equal(e, "the spec's tags", o.Field("spec.forProvider.tags"), `{"team":"red"}`)
	e.expectWrites(o, writes{Creates: 1})

	e.out.Edit("a", func(t *outside.Thing) { t.Tags = nil })
	e.reconcile(o)
	e.awaitThing(o, "the tags to be repaired", func(t outside.Thing) bool { return len(t.Tags) == 4 })
}

func TestARunningCreateIsMarkedForUpjet(t *testing.T) {
	e := shared(t, peer)
	held := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	o := e.apply("Key", "a", "forProvider: {name: a}")
	e.awaitHit(o, held)
	check.Equal(e, "whether Upjet would wait", o.Annotation(createPending) != "", true)
	held.Lift()
	o.AwaitReady().AwaitField("metadata.annotations["+createPending+"]", "")
	e.expectSettled(o, writes{Creates: 1})
	for _, event := range o.Events() {
		check.Equal(e, "whether our own mark was taken for Upjet's", event.Reason == "TookOverExternalResource", false)
	}
}

func TestAnUnknownCreateIsMarkedForUpjet(t *testing.T) {
	e := shared(t, peer)
	e.out.Inject(outside.Fault{Op: outside.Create, Times: 1, AfterEffect: true, Error: "boom", Panic: true})
	// Upjet gives many new objects their own name, which says nothing of what a create has made.
	o := e.apply("Key", "a", "forProvider: {name: a}", externalName, "a")
	o.Await("Applied=False/CreateOutcomeUnknown")
	if o.Annotation(createPending) == "" {
		e.Errorf("Upjet would create it again:\n%s", o.Describe())
	}
	e.expectSettled(o, writes{Creates: 1})

	o.Annotate(externalName, e.thing(o).ID)
	check.Equal(e, "the mark", o.AwaitReady().Annotation(createPending), "")
	e.expectWrites(o, writes{Creates: 1})
}
