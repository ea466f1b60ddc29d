package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	refNotFound = "ResolvedRefs=False/RefNotFound"
	inUse       = "Applied=False/InUse"
)

// named applies a resource that has nothing but its name.
func (e *env) named(kind, name string) *testbed.Object {
	e.Helper()
	return e.apply(kind, name, "forProvider: {name: "+name+"}")
}

// member applies such a resource with a label, and returns its ID once it is ready.
func (e *env) member(kind, name string) (*testbed.Object, string) {
	e.Helper()
	o := e.named(kind, name).AwaitReady()
	o.Patch("metadata: {labels: {tier: web}}")
	return o, e.thing(o).ID
}

func (e *env) awaitMembers(o *testbed.Object, ids ...string) {
	e.Helper()
	want := map[string]string{}
	for _, id := range ids {
		want[id] = "member"
	}
	e.awaitThing(o, fmt.Sprint("the members ", ids), func(t outside.Thing) bool { return fmt.Sprint(t.Tags) == fmt.Sprint(want) })
}

func TestReferenceWaitsUntilItsTargetIsReady(t *testing.T) {
	e := shared(t, sdk)
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Name: "a", Hold: true})
	target := e.named("Thing", "a")
	o := e.apply("Link", "link", "forProvider: {name: link, targetIdRef: {name: a}}")
	e.contains(o.Await("ResolvedRefs=False/RefNotReady", "Synced=True", "Ready=False").Message, "spec.forProvider.targetIdRef", "Thing "+e.ns+"/a")
	e.expectWrites(o, writes{})
	hold.Lift()
	e.awaitValue(o, e.thing(target.AwaitReady()).ID)

	o.Patch("spec: {forProvider: {targetIdRef: {kind: Note}}}")
	e.contains(o.Await("Accepted=False/InvalidConfiguration").Message, "targetIdRef.kind", "Thing, Link, ThingLookup")
}

func TestReferencesAtAnyDepth(t *testing.T) {
	e := shared(t, fw)
	o := e.apply("Shape", "deep", `forProvider: {name: deep, wholeRef: {name: other}, itemMap: {x.y: {itemNameRef: {name: a}}},
		stage: [{label: first}, {itemList: [{itemName: plain}, {itemNameSelector: {matchLabels: {tier: web}}}]}]}`)
	other := e.named("Shape", "other").AwaitReady()
	a := e.thing(e.named("Thing", "a").AwaitReady()).ID
	_, b := e.member("Thing", "b")
	e.contains(string(e.thing(o.AwaitReady()).Document), `"whole":`+other.Field("status.atProvider.id"), `"`+a+`"`, `"`+b+`"`)
	check.Equal(e, "the deep value", o.Field("status.atProvider.stage[1].itemList[1].itemName"), b)
	check.Equal(e, "the value in the map", o.Field("status.atProvider.itemMap[x.y].itemName"), a)
	e.contains(o.Field("status.references"), `"path":"stage[1].itemList[1].itemName"`)
	check.Equal(e, "the generation", o.Get().GetGeneration(), 1)
}

func TestReferenceBetweenClusterScopedKinds(t *testing.T) {
	e := shared(t, sdk)
	apply := func(kind, name, spec string) *testbed.Object {
		return e.applyYAML("{apiVersion: sdk.jetway.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, e.ns+name, spec)
	}
	apply("ProviderConfig", "", fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: {namespace: %s, name: credentials, key: token}}", e.endpoint, e.ns))
	config := "providerConfigRef: {name: " + e.ns + "}, "
	o := apply("Link", "-link", config+"forProvider: {name: "+e.ns+"-link, targetIdRef: {name: "+e.ns+"-a}}")
	e.named("Thing", e.ns+"-a").AwaitReady().Patch("spec: {forProvider: {name: namespaced}}")
	o.Await(refNotFound)
	e.object("Thing", e.ns+"-a").AwaitReady()

	target := apply("Thing", "-a", config+"forProvider: {name: "+e.ns+"-a}").AwaitReady()
	e.awaitValue(o, e.thing(target).ID)
	target.Delete()
	target.Await(inUse)
	o.Delete()
	target.AwaitGone()
}

func TestResolutionPolicies(t *testing.T) {
	e := shared(t, sdk)
	optional := e.apply("Link", "optional", "forProvider: {name: optional, targetIdRef: {name: a, policy: {resolution: Optional}}}").AwaitReady()
	check.Equal(e, "the value without a target", e.thing(optional).Value, "")
	literal := e.apply("Link", "literal", "forProvider: {name: literal, targetId: written, targetIdRef: {name: a}}").AwaitReady()

	id := e.thing(e.named("Thing", "a").AwaitReady()).ID
	e.awaitValue(optional, id)
	e.expectSettled(literal, writes{Creates: 1})
	check.Equal(e, "a value that is written out", e.thing(literal).Value, "written")
	literal.Patch("spec: {forProvider: {targetIdRef: {policy: {resolve: Always}}}}")
	e.awaitValue(literal, id)
}

func TestSelectorOfAList(t *testing.T) {
	e := shared(t, sdk)
	_, a := e.member("Note", "a")
	second, b := e.member("Note", "b")
	e.named("Note", "unlabelled").AwaitReady()
	sticky := e.apply("Link", "sticky", "forProvider: {name: sticky, memberIdSelector: {matchLabels: {tier: web}}}").AwaitReady()
	always := e.apply("Link", "always", "forProvider: {name: always, memberIdSelector: {matchLabels: {tier: web}, policy: {resolve: Always}}}")
	e.awaitMembers(sticky, a, b)

	_, c := e.member("Note", "c")
	e.awaitMembers(always, a, b, c)
	e.expectSettled(sticky, writes{Creates: 1})

	e.Log("a choice that no longer matches is made anew")
	second.Patch("metadata: {labels: {tier: null}}")
	e.awaitMembers(sticky, a, c)
	e.destroy(second)
}

func TestSelectorByController(t *testing.T) {
	e := shared(t, sdk)
	owned := func(o *testbed.Object, owner string) *testbed.Object {
		uid := e.cluster.Apply(e, e.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+owner+"}}").Get().GetUID()
		o.Patch("metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s, controller: true}]}", owner, uid)
		return o
	}
	owned(e.named("Thing", "a"), "theirs").AwaitReady()
	sibling := e.named("Thing", "b").AwaitReady()
	o := owned(e.apply("Link", "link", "forProvider: {name: link, targetIdSelector: {matchControllerRef: true}}"), "ours")
	o.Await(refNotFound)
	owned(sibling, "ours")
	e.awaitValue(o, e.thing(sibling).ID)
}

func TestSelectorStaysInItsNamespace(t *testing.T) {
	e := shared(t, sdk)
	e.env(t).member("Thing", "a")
	for name, field := range map[string]string{"selector": "targetIdSelector: {matchLabels: {tier: web}}", "reference": "targetIdRef: {name: a}"} {
		e.apply("Link", name, "forProvider: {name: link, "+field+"}").Await(refNotFound)
	}
}

func TestMissingTargetBlanksNothing(t *testing.T) {
	e := shared(t, sdk)
	target, id := e.member("Thing", "a")
	links := map[string]*testbed.Object{}
	for name, field := range map[string]string{
		"required":          "targetIdRef: {name: a}",
		"optional":          "targetIdRef: {name: a, policy: {resolution: Optional}}",
		"selector":          "targetIdSelector: {matchLabels: {tier: web}}",
		"optional-selector": "targetIdSelector: {matchLabels: {tier: web}, policy: {resolution: Optional}}",
	} {
		links[name] = e.apply("Link", name, "forProvider: {name: "+name+", "+field+"}")
	}
	for _, o := range links {
		o.AwaitReady()
	}

	e.Log("someone takes the target away by force")
	target.Delete()
	target.Await(inUse)
	target.Patch("metadata: {finalizers: null}")
	target.AwaitGone()
	links["required"].Await(refNotFound, "Synced=False")
	links["selector"].Await(refNotFound, "Synced=False")
	for _, o := range links {
		e.reconcile(o)
	}
	time.Sleep(quiet)
	for _, o := range links {
		check.Equal(e, "the value of "+o.Name, e.thing(o).Value, id)
		e.expectWrites(o, writes{Creates: 1})
		e.destroy(o)
	}
}

func TestUsageEndsWithTheReference(t *testing.T) {
	e := shared(t, sdk)
	target := e.named("Thing", "a").AwaitReady()
	byReference := e.apply("Link", "by-reference", "forProvider: {name: by-reference, targetIdRef: {name: a}}").AwaitReady()
	byValue := e.apply("Note", "by-value", `forProvider: {name: by-value}, valuesFrom: [{toFieldPath: value,
		resourceRef: {apiVersion: `+e.apiVersion()+`, kind: Thing, name: a, fieldPath: status.atProvider.id}}]`).AwaitReady()
	target.Delete()
	e.contains(target.Await(inUse).Message, "Link "+e.ns+"/by-reference", "Note "+e.ns+"/by-value")

	e.Log("its users go on working, and it takes no new one")
	byValue.Patch("spec: {forProvider: {name: renamed}}")
	byValue.AwaitReady()
	e.contains(e.apply("Link", "late", "forProvider: {name: late, targetIdRef: {name: a}}").Await(refNotFound).Message, "is being deleted")

	byValue.Patch("spec: {valuesFrom: null}")
	byValue.AwaitReady()
	e.thing(target)
	byReference.Patch("spec: {forProvider: {targetIdRef: null}}")
	target.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
}

func TestUsageOutlastsARestart(t *testing.T) {
	e := private(t, sdk).env(t)
	var chain []*testbed.Object
	for i, field := range []string{"", "targetIdRef: {kind: Link, name: link-0}", "targetIdRef: {kind: Link, name: link-1}"} {
		name := fmt.Sprint("link-", i)
		chain = append(chain, e.apply("Link", name, "forProvider: {name: "+name+", "+field+"}"))
	}
	chain[2].AwaitReady()

	e.provider.Kill()
	chain[0].Delete()
	chain[1].Delete()
	e.provider.Start()
	e.contains(chain[0].Await(inUse).Message, "link-1")
	e.contains(chain[1].Await(inUse).Message, "link-2")

	e.provider.Kill()
	chain[2].Delete()
	e.provider.Start()
	chain[0].AwaitGone()
	var order []string
	for _, call := range e.out.Calls(outside.Delete, "") {
		order = append(order, call.Thing.Name)
	}
	check.Equal(e, "the order of deletion", order, []string{"link-2", "link-1", "link-0"})
}

func TestReferenceToItself(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Link", "a", "forProvider: {name: a, targetIdRef: {kind: Link, name: a}}")
	o.Await("ResolvedRefs=False/RefCycle")
	e.destroy(o)
}

// Neither reference here is declared in jetway.yaml.
func TestPostgreSQLReferences(t *testing.T) {
	e := shared(t, postgresql)
	name := e.sqlName("app")
	schema := e.apply("Schema", "app", "forProvider: {name: app, databaseRef: {name: app}}")
	database := e.apply("Database", "app", "forProvider: {name: "+name+", ownerRef: {name: app}}")
	o := e.apply("Role", "app", "forProvider: {name: "+name+", roleRefs: [{name: z}, {name: a}]}")
	all := []*testbed.Object{
		e.apply("Role", "z", "forProvider: {name: "+e.sqlName("z")+"}"), e.apply("Role", "a", "forProvider: {name: "+e.sqlName("a")+"}"),
		o, database, schema,
	}
	schema.AwaitReady()
	const memberships = "SELECT string_agg(roleid::regrole::text || ':' || xmin, ' ' ORDER BY roleid::regrole::text) FROM pg_auth_members WHERE member = $1::regrole"
	granted := postgres().SQL(e, memberships, name)
	e.contains(granted, e.sqlName("a")+":", e.sqlName("z")+":")
	check.Equal(e, "the owner", postgres().SQL(e, databaseOwner, name), name)

	spec := o.Field("spec")
	for range 5 {
		e.reconcile(o)
	}
	check.Equal(e, "the spec", o.Field("spec"), spec)
	check.Equal(e, "the generation", o.Get().GetGeneration(), 1)
	o.Patch("spec: {forProvider: {roleRefs: [{name: a}, {name: z}]}}")
	o.AwaitReady()
	check.Equal(e, "the rows of the memberships", postgres().SQL(e, memberships, name), granted)

	for _, o := range all {
		o.Delete()
	}
	for _, o := range all {
		o.AwaitGone()
	}
	check.Equal(e, "what is left", postgres().SQL(e, roleLimit, name)+postgres().SQL(e, databaseOwner, name), "")
}
