package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestReferenceFollowsItsTarget(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Link", "link", "forProvider: {name: link, targetIdRef: {kind: Thing, name: a}}")
	o.Await("ResolvedRefs=False/RefNotFound")
	target := e.apply("Thing", "a", "lifecycle: {replace: Allow}, forProvider: {name: a}").AwaitReady()
	e.awaitValue(o, e.thing(target).ID)
	o.AwaitField("status.references[0].value", e.thing(target).ID)

	target.Patch("spec: {forProvider: {zone: west}}")
	e.awaitValue(o, e.thing(target.AwaitReady()).ID)
	check.Equal(e, "the generation", o.AwaitReady().Get().GetGeneration(), 1)

	e.Log("the target is deleted only after its user")
	target.Delete()
	e.contains(target.Await("Applied=False/InUse").Message, "link")
	e.thing(target)
	e.destroy(o)
	target.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
}

func TestReferenceToALookup(t *testing.T) {
	e := shared(t, sdk)
	id := e.out.Add(outside.Thing{Name: "found"}).ID
	o := e.apply("Link", "link", "forProvider: {name: link, targetIdRef: {kind: ThingLookup, name: found}}")
	e.apply("ThingLookup", "found", "forProvider: {name: found}")
	e.awaitValue(o, id)
}

func TestListOfReferences(t *testing.T) {
	e := shared(t, sdk)
	members := map[string]string{}
	for _, name := range []string{"z", "a", "m"} {
		members[e.thing(e.apply("Note", name, "forProvider: {name: "+name+"}").AwaitReady()).ID] = "member"
	}
	o := e.apply("Link", "link", "forProvider: {name: link, memberIdRefs: [{name: z}, {name: a}, {name: m}]}").AwaitReady()
	check.Equal(e, "the members", e.thing(o).Tags, members)
	observed := o.Field("status.atProvider")
	e.poll(o, 4)
	check.Equal(e, "the observation of a set that is read in any order", o.Field("status.atProvider"), observed)
	check.Equal(e, "the generation", o.Get().GetGeneration(), 1)

	o.Patch("spec: {forProvider: {memberIdRefs: [{name: a}, {name: m}, {name: z}]}}")
	e.expectWrites(o.AwaitReady(), writes{Creates: 1})
}

func TestSelectorsChoiceIsSticky(t *testing.T) {
	e := shared(t, sdk)
	labelled := func(name string) *testbed.Object {
		o := e.apply("Thing", name, "forProvider: {name: "+name+"}").AwaitReady()
		o.Patch("metadata: {labels: {tier: web}}")
		return o
	}
	o := e.apply("Link", "link", "forProvider: {name: link, targetIdSelector: {kind: Thing, matchLabels: {tier: web}}}")
	o.Await("ResolvedRefs=False/RefNotFound")
	e.awaitValue(o, e.thing(labelled("m")).ID)
	o.AwaitReady()
	labelled("a")
	labelled("z")
	e.expectSettled(o, writes{Creates: 1})
	check.Equal(e, "the choice", o.Field("status.references[0].name"), "m")

	e.Log("it survives a restore, which brings no status")
	backup := backUp(o)
	e.vanish(o)
	e.restore(backup)
	e.expectSettled(o.AwaitReady(), writes{Creates: 1})
	check.Equal(e, "the choice", o.Field("status.references[0].name"), "m")
}

func TestReferenceCycle(t *testing.T) {
	e := shared(t, sdk)
	a := e.apply("Link", "a", "forProvider: {name: a, targetIdRef: {kind: Link, name: b}}")
	b := e.apply("Link", "b", "forProvider: {name: b, targetIdRef: {kind: Link, name: a}}")
	a.Await("ResolvedRefs=False/RefCycle")
	b.Await("ResolvedRefs=False/RefCycle")

	e.Log("a cycle among live resources does not block their deletion")
	b.Patch("spec: {forProvider: {targetIdRef: null}}")
	a.AwaitReady()
	b.Patch("spec: {forProvider: {targetIdRef: {kind: Link, name: a}}}")
	time.Sleep(quiet)
	a.Delete()
	e.destroy(b)
	a.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
}

func TestValuesFromAConfigMap(t *testing.T) {
	e := shared(t, fw)
	settings := e.cluster.Apply(e, e.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {team: red, size: '3'}}")
	o := e.apply("Thing", "a", `forProvider: {name: a}, valuesFrom: [
		{toFieldPath: 'tags[team]', configMapKeyRef: {name: settings, key: team}, format: '100%% %s'},
		{toFieldPath: scaling.replicas, configMapKeyRef: {name: settings, key: size}}]`).AwaitReady()
	check.Equal(e, "the tags", e.thing(o).Tags, map[string]string{"team": "100% red"})
	check.Equal(e, "the scaling", e.thing(o).Scaling, &outside.Scaling{Replicas: 3})

	settings.Patch("data: {size: '4'}")
	e.awaitThing(o, "the new size", func(t outside.Thing) bool { return t.Scaling.Replicas == 4 })
	settings.Patch("data: {size: many}")
	e.contains(o.Await("Synced=False").Message, "spec.valuesFrom[1]", "number")
}

func TestMissingRBACNamesTheRule(t *testing.T) {
	e := shared(t, sdk)
	e.cluster.Apply(e, e.ns, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}")
	o := e.apply("Thing", "a", `forProvider: {name: a}, valuesFrom: [{toFieldPath: value,
		resourceRef: {apiVersion: v1, kind: ServiceAccount, name: robot, fieldPath: metadata.name}}]`)
	e.contains(o.Await(refNotPermitted).Message, "serviceaccounts")

	e.cluster.Apply(e, "", fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[1]s},
 rules: [{apiGroups: [""], resources: [serviceaccounts], verbs: [get, list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s},
 subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: provider-sdk}]}`, e.ns))
	e.awaitValue(o, "robot")
}
