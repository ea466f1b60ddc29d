package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// notes applies n resources, and does not wait.
func (e *env) notes(n int) (objects []*testbed.Object) {
	e.Helper()
	for i := range n {
		name := fmt.Sprint("note-", i)
		objects = append(objects, e.apply("Note", name, "forProvider: {name: "+name+"}"))
	}
	return objects
}

func TestMaxConcurrencyCapsTheCLIs(t *testing.T) {
	e := private(t, sdk, "--max-concurrency=2").env(t)
	var objects []*testbed.Object
	for i := range 5 {
		name := fmt.Sprint("thing-", i)
		objects = append(objects, e.apply("Thing", name, "lifecycle: {replace: Allow}, forProvider: {name: "+name+", zone: east}"))
	}
	for _, o := range objects {
		o.AwaitReady()
	}
	// In the first half of a replacement, a CLI stays unless its slot is needed.
	hold := e.out.Inject(outside.Fault{Op: outside.Delete, Hold: true})
	most, edited := 0, 0
	for start := time.Now(); hold.Hits() < len(objects); time.Sleep(50 * time.Millisecond) {
		if hold.Hits() == edited && edited < len(objects) { // One by one, so that they share no run.
			objects[edited].Patch("spec: {forProvider: {zone: west}}")
			edited++
		}
		// A process that two listings in a row show was alive between them.
		first, second := e.provider.CLIs(), e.provider.CLIs()
		most = max(most, len(slices.DeleteFunc(first, func(a testbed.Child) bool {
			return !slices.ContainsFunc(second, func(b testbed.Child) bool { return a.PID == b.PID })
		})))
		if time.Since(start) > testbed.Patience() {
			e.Fatalf("only %d of %d slow destroys were sent", hold.Hits(), len(objects))
		}
	}
	check.Equal(e, "the most CLIs at once", most, 2)
	hold.Lift()
	for _, o := range objects {
		e.expectWrites(o.AwaitReady(), writes{Creates: 2, Deletes: 1})
	}
}

func TestAChangeGoesOnWhenItsCLIGivesUpItsSlot(t *testing.T) {
	e := private(t, sdk, "--max-concurrency=1").env(t)
	quick := e.apply("Note", "quick", "forProvider: {name: quick}").AwaitReady()
	slow := e.apply("Thing", "slow", "lifecycle: {replace: Allow}, forProvider: {name: slow, zone: east}").AwaitReady()
	overtake := func(hold *outside.Injection, value string) {
		e.Helper()
		e.awaitHit(slow, hold)
		quick.Patch("spec: {forProvider: {value: %s}}", value)
		check.Equal(e, "the quick value", e.thing(quick.AwaitReady()).Value, value)
		hold.Lift()
	}

	e.Log("a replacement loses its CLI in the first half")
	hold := e.out.Inject(outside.Fault{Op: outside.Delete, Name: "slow", Hold: true})
	slow.Patch("spec: {forProvider: {zone: west}}")
	overtake(hold, "one")
	check.Equal(e, "the zone", e.thing(slow.AwaitReady()).Zone, "west")
	e.expectWrites(slow, writes{Creates: 2, Deletes: 1})

	e.Log("an update fails after it has lost its CLI")
	hold = e.out.Inject(outside.Fault{Op: outside.Update, Name: "slow", Hold: true, Error: "out of quota"})
	slow.Patch("spec: {forProvider: {value: two}}")
	overtake(hold, "two")
	e.awaitValue(slow, "two")
	// The second try may come before the failure is worth an event.
	e.contains(e.provider.Log(), "Cannot update the external resource: out of quota")
}

func TestAFullPoolStarvesNoOtherConfig(t *testing.T) {
	d := private(t, sdk, "--max-plugins=1", "--max-reconcile-rate=1")
	e, other := d.env(t), d.env(t)
	polled := e.apply("Note", "polled", "forProvider: {name: polled}").AwaitReady()
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	slow := e.apply("Note", "slow", "forProvider: {name: slow}")
	e.awaitHit(slow, hold)

	waiting := other.apply("Note", "waiting", "forProvider: {name: waiting}")
	e.contains(waiting.Await("Applied=False/InProgress", "Synced=True").Message, "--max-plugins")
	e.poll(polled, 2)
	check.Equal(e, "the number of plugins", len(e.provider.Plugins()), 1)

	hold.Lift()
	e.expectWrites(slow.AwaitReady(), writes{Creates: 1})
	other.expectWrites(waiting.AwaitReady(), writes{Creates: 1})
}

func TestADeletedConfigsPluginStops(t *testing.T) {
	e := private(t, sdk, "--plugin-idle-timeout=1h").env(t)
	e.destroy(e.apply("Note", "a", "forProvider: {name: a}").AwaitReady())
	check.Equal(e, "the number of plugins", len(e.provider.Plugins()), 1)
	e.object("ProviderConfig", "default").Delete()
	e.awaitNoChildren()
}

func TestEachShardHasALease(t *testing.T) {
	e := private(t, sdk, "--leader-election", "--shard=0/2").env(t)
	start := func(shard string) *testbed.Provider {
		options := e.provider.Options
		options.Args = append(slices.Clone(options.Args), "--shard="+shard)
		return e.cluster.StartProvider(e, options)
	}
	holder := func(name string) (identity string) {
		testbed.Eventually(e, "a holder of "+name, func() error {
			var lease coordinationv1.Lease
			if err := e.cluster.Client.Get(context.Background(), client.ObjectKey{Namespace: testbed.ProviderNamespace, Name: name}, &lease); err != nil {
				return err
			}
			identity = *lease.Spec.HolderIdentity
			return differ(identity != "", true)
		})
		return identity
	}
	second := start("1/2")
	for _, p := range []*testbed.Provider{e.provider, second} {
		testbed.Eventually(e, "the shard to lead", func() error { return differ(p.Metric("leader_election_master_status"), 1) })
	}
	zero, one := holder("jetway-sdk-0-of-2"), holder("jetway-sdk-1-of-2")
	standby := start("1/2")

	check.Must(e, second.Terminate())
	testbed.Eventually(e, "the standby to lead", func() error { return differ(standby.Metric("leader_election_master_status"), 1) })
	check.Equal(e, "the holder of shard 0", holder("jetway-sdk-0-of-2"), zero)
	check.Equal(e, "whether shard 1 has a new holder", holder("jetway-sdk-1-of-2") != one, true)
	// The next test of this cluster need not wait for the leases to run out.
	check.Must(e, standby.Terminate())
	check.Must(e, e.provider.Terminate())
}

func TestTheNumberOfShardsChangesDuringCreates(t *testing.T) {
	e := private(t, sdk).env(t)
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	objects := e.notes(4)
	testbed.Eventually(e, "all creates to be sent", func() error { return differ(hold.Hits(), len(objects)) })

	for _, shard := range []string{"0/2", "1/2"} {
		options := e.provider.Options
		options.Args = append(slices.Clone(options.Args), "--shard="+shard)
		e.cluster.StartProvider(e, options)
	}
	for _, o := range objects {
		o.Eventually("its new shard to wait", func() error {
			return differ(strings.Contains(o.Condition("Applied").Message, "another process"), true)
		})
	}
	e.provider.Signal(syscall.SIGTERM)
	hold.Lift()
	check.Must(e, e.provider.Wait())
	for _, o := range objects {
		o.AwaitReady().Patch("spec: {forProvider: {value: two}}")
	}
	for _, o := range objects {
		e.expectWrites(o.AwaitReady(), writes{Creates: 1, Updates: 1})
	}
}

// Crossplane lets a provider without the safe-start capability read no CRDs.
func TestAKindComesAndGoes(t *testing.T) {
	t.Parallel()
	for name, crdVerbs := range map[string]string{"watched": "list, watch", "discovered": "get"} {
		t.Run(name, func(t *testing.T) {
			h := lend(t)
			options, user := h.install(postgresql), "provider-"+name
			h.cluster.Apply(t, "", fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules:
  - {apiGroups: ["", postgresql.m.jetway.io, postgresql.jetway.io], resources: ["*"], verbs: ["*"]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [%[2]s]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: %[1]s}]`, user, crdVerbs))
			options.Kubeconfig = h.cluster.KubeconfigFor(user)
			e := (&deployment{name: postgresql, cluster: h.cluster, provider: h.cluster.StartProvider(t, options)}).env(t)
			awaitWatch := func(want bool) {
				e.Helper()
				testbed.Eventually(e, "the watch to follow the CRD", func() error { return differ(strings.Contains(e.provider.Metrics(), `Kind=Database"`), want) })
			}
			awaitWatch(true)
			check.Equal(e, "whether kinds are found by polling", strings.Contains(e.provider.Log(), "found by polling"), name == "discovered")

			for _, group := range []string{"postgresql.m.jetway.io", "postgresql.jetway.io"} {
				if crd := h.cluster.Object(e, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "databases."+group); crd.Exists() {
					crd.Delete()
					crd.AwaitGone()
				}
			}
			awaitWatch(false)

			h.cluster.InstallCRDs(t, filepath.Join(project(postgresql).CRDs, "postgresql.m.jetway.io_databases.yaml"))
			database := e.sqlName("late")
			o := e.apply("Database", "late", "forProvider: {name: "+database+"}").AwaitReady()
			check.Equal(e, "the owner", postgres().SQL(e, databaseOwner, database), postgres().User)
			o.Delete()
			o.AwaitGone()
		})
	}
}

func TestOnlySecretsInUseAreKept(t *testing.T) {
	const secrets, size = 24, 1_000_000
	address := testbed.FreeAddress(t)
	e := private(t, sdk, "--pprof-bind-address="+address).env(t)
	heap := func() float64 {
		for range 2 { // The second collection empties the pools.
			response, err := http.Get("http://" + address + "/debug/pprof/heap?gc=1")
			check.Must(e, err)
			_, err = io.Copy(io.Discard, response.Body)
			check.Must(e, errors.Join(err, response.Body.Close(), differ(response.StatusCode, http.StatusOK)))
		}
		return e.provider.Metric("go_memstats_heap_alloc_bytes")
	}
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	before := heap()
	for i := range secrets {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: e.ns, Name: fmt.Sprint("unused-", i)}, Data: map[string][]byte{"key": make([]byte, size)}}
		check.Must(e, e.cluster.Client.Create(context.Background(), secret))
	}
	// The watch has passed those Secrets once it has delivered a later one.
	o.Patch("spec: {forProvider: {passwordSecretRef: {name: login, key: password}}}")
	o.Await("ResolvedRefs=False")
	e.plant("login", "password")
	o.AwaitReady()
	if growth := heap() - before; growth > secrets*size/4 {
		e.Errorf("the heap grew by %.0f bytes for %d in unused Secrets", growth, secrets*size)
	}
}

func TestMetricsFollowAResourcesLife(t *testing.T) {
	e := private(t, fw).env(t)
	await := func(want float64, name string, labels ...string) {
		e.Helper()
		testbed.Eventually(e, fmt.Sprint(name, labels), func() error { return differ(e.provider.Metric(name, labels...), want) })
	}
	const prefix, gvk = "crossplane_managed_resource_", `gvk="fw.m.jetway.io/v1alpha1, Kind=Thing"`
	// Earlier tests of this cluster have left paused objects, so the API server is asked for the count.
	awaitCensus := func() {
		e.Helper()
		testbed.Eventually(e, "the gauges to match the objects", func() error {
			things := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": e.apiVersion(), "kind": "ThingList"}}
			check.Must(e, e.cluster.Client.List(context.Background(), things))
			errs := []error{differ(e.provider.Metric(prefix+"exists", gvk), float64(len(things.Items)))}
			for _, condition := range []string{"Ready", "Synced"} {
				matching := slices.DeleteFunc(slices.Clone(things.Items), func(u unstructured.Unstructured) bool {
					var status xpv2.ConditionedStatus
					_ = fieldpath.Pave(u.Object).GetValueInto("status", &status) // It may have none.
					return status.GetCondition(xpv2.ConditionType(condition)).Status != corev1.ConditionTrue
				})
				errs = append(errs, differ(e.provider.Metric(prefix+strings.ToLower(condition), gvk), float64(len(matching))))
			}
			return errors.Join(errs...)
		})
	}

	o := e.apply("Thing", "a", "forProvider: {name: a, value: one}").AwaitReady()
	awaitCensus()
	await(1, prefix+"first_time_to_reconcile_seconds_count", gvk)
	await(1, prefix+"first_time_to_readiness_seconds_count", gvk)
	await(1, "jetway_cli_runs_total", `command="apply"`)
	await(1, "jetway_queue_wait_seconds_count")

	e.out.Edit("a", func(t *outside.Thing) { t.Value = "drifted" })
	e.poll(o, 1)
	await(1, prefix+"drift_seconds_count", gvk)
	await(1, "jetway_operations_total", `operation="update"`, `result="success"`)

	e.destroy(o)
	await(1, prefix+"deletion_seconds_count", gvk)
	awaitCensus()
}
