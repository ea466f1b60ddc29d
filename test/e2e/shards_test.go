package e2e

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/queue"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const shards = 4

// nameIn returns a name that puts an object of the kind in a shard.
func (e *env) nameIn(shard uint64, kind, prefix string) string {
	for i := 0; ; i++ {
		key := cluster.Key{Group: e.name + ".m.jetway.io", Kind: kind, Namespace: e.ns, Name: fmt.Sprint(prefix, "-", i)}
		if (&queue.Shard{Index: shard, Count: shards}).Owns(key) {
			return key.Name
		}
	}
}

// applyIn applies a resource in a shard. fields are those of forProvider, besides the name.
func (e *env) applyIn(shard uint64, kind, prefix, fields string) *testbed.Object {
	e.Helper()
	name := e.nameIn(shard, kind, prefix)
	return e.apply(kind, name, "lifecycle: {replace: Allow}, forProvider: {name: "+name+", "+fields+"}")
}

// A shard keeps only an outline of the others' resources. In each case here, no two resources share a shard.
func TestShardsSeeEachOthersResources(t *testing.T) {
	d := private(t, sdk, fmt.Sprint("--shard=0/", shards))
	providers := []*testbed.Provider{d.provider}
	for i := 1; i < shards; i++ {
		options := d.provider.Options
		options.Args = append(slices.Clone(options.Args), fmt.Sprintf("--shard=%d/%d", i, shards))
		providers = append(providers, d.cluster.StartProvider(t, options))
	}

	t.Run("references", func(t *testing.T) {
		e := d.env(t)
		named := e.applyIn(1, "Link", "named", "targetIdRef: {kind: Thing, name: "+e.nameIn(3, "Thing", "target")+"}")
		selecting := e.applyIn(2, "Link", "selecting", "targetIdSelector: {kind: Thing, matchLabels: {tier: web}}")
		named.Await("ResolvedRefs=False/RefNotFound")
		target := e.applyIn(3, "Thing", "target", "").AwaitReady()
		selecting.Await("ResolvedRefs=False/RefNotFound")
		target.Patch("metadata: {labels: {tier: web}}")
		follow := func() {
			for _, o := range []*testbed.Object{named, selecting} {
				e.awaitValue(o.AwaitReady(), e.thing(target).ID)
			}
		}
		follow()
		for i, want := range []float64{0, 1, 1, 1} {
			check.Equal(e, fmt.Sprint("the creates of shard ", i), providers[i].Metric("jetway_operations_total", `operation="create"`), want)
			for _, kind := range []string{"Link", "Thing"} {
				// Earlier tests of this cluster have left objects too.
				all := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": e.apiVersion(), "kind": kind + "List"}}
				check.Must(e, e.cluster.Client.List(e.Context(), all))
				testbed.Eventually(e, fmt.Sprintf("shard %d to count every %s", i, kind), func() error {
					return differ(providers[i].Metric("crossplane_managed_resource_exists", fmt.Sprintf(`gvk="%s, Kind=%s"`, e.apiVersion(), kind)), float64(len(all.Items)))
				})
			}
		}

		e.Log("a shard that starts again reads its resources' targets again")
		providers[1].Kill()
		providers[1].Start()
		e.expectSettled(named, writes{Creates: 1})
		target.Patch("spec: {forProvider: {zone: west}}")
		target.AwaitReady()
		follow()

		e.Log("the target and the config wait for their users")
		config := e.object("ProviderConfig", "default")
		config.AwaitField("status.users", "3")
		config.Delete()
		target.Delete()
		e.contains(target.Await("Applied=False/InUse").Message, named.Name, selecting.Name)
		e.destroy(named)
		e.thing(target)
		e.destroy(selecting)
		target.AwaitGone()
		check.Equal(e, "things left outside", len(e.out.Things(target.Name)), 0)
		config.AwaitGone()
	})

	t.Run("a cycle", func(t *testing.T) {
		e := d.env(t)
		a := e.applyIn(1, "Link", "a", "targetIdRef: {kind: Link, name: "+e.nameIn(2, "Link", "b")+"}")
		e.applyIn(2, "Link", "b", "targetIdRef: {kind: Link, name: "+a.Name+"}").Await("ResolvedRefs=False/RefCycle")
		a.Await("ResolvedRefs=False/RefCycle")
	})

	t.Run("rivals", func(t *testing.T) {
		e := d.env(t)
		owner := e.apply("Thing", e.nameIn(1, "Thing", "owner"), "forProvider: {name: a, value: one}").AwaitReady()
		id := e.out.Things("a")[0].ID
		later := e.apply("Thing", e.nameIn(2, "Thing", "later"), "forProvider: {name: a, value: two}", externalName, id)
		e.contains(later.Await(alreadyManaged).Message, owner.Name)
		e.expectRefused(later, owner, alreadyManaged)
	})

	t.Run("witnesses and holds", func(t *testing.T) {
		e := d.env(t)
		var objects []*testbed.Object
		for i := range uint64(shards) {
			thing := e.out.Add(outside.Thing{ID: fmt.Sprint("id-", i), Name: e.nameIn(i, "Thing", "found")})
			objects = append(objects, e.apply("Thing", thing.Name, "forProvider: {name: "+thing.Name+"}", externalName, thing.ID).AwaitReady())
		}
		e.removeAll(objects)
		id := e.awaitHeld(objects, "MassAbsence")
		e.expectSettled(objects[1], writes{})
		config := e.object("ProviderConfig", "default")
		config.Annotate(approve, id)
		for _, o := range objects {
			e.expectWrites(o.AwaitReady(), writes{Creates: 1})
		}
		e.awaitNoCondition(config, "Held")
	})

	t.Run("plans", func(t *testing.T) {
		e := d.env(t)
		// Whichever shard answers, three of these are another's.
		var files []string
		want := map[string]string{}
		for i := range uint64(shards) {
			o := e.applyIn(i, "Thing", "planned", "value: one").AwaitReady()
			files, want[o.Name] = append(files, e.manifest("Thing", o.Name, "forProvider: {name: "+o.Name+", value: two}")), "Update value=one>two"
		}
		e.expectForecast(e.admin().plan(1, "", files...), want)
	})
}
