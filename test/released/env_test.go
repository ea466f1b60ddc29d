package released

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// The names are spelled out here, not imported, because they are a contract.
const (
	externalName   = "crossplane.io/external-name"
	paused         = "crossplane.io/paused"
	requestedAt    = "crossplane.io/reconcile-requested-at"
	approve        = "jetway.io/approve"
	stateOf        = "jetway.io/state-of"
	stateNamespace = "jetway.io/state-namespace"
	needsApproval  = "Applied=False/ApprovalRequired"
	outcomeUnknown = "Applied=False/CreateOutcomeUnknown"
)

// An env is a cluster with a running provider, and the outside system that it manages.
// Each resource has the name of its outside thing.
type env struct {
	*testing.T
	cluster  *testbed.Cluster
	provider *testbed.Provider
	out      *outside.Server
	ns       string
	// released is the release's binary.
	released string
}

func newEnv(t *testing.T, p testbed.Project) *env {
	out, endpoint := faults.Serve(t)
	e := &env{T: t, cluster: testbed.StartCluster(t), out: out, released: p.Binary}
	e.ns = e.cluster.Namespace(t, "released")
	token := e.newSecret("token")
	out.RequireToken(token)

	options := e.cluster.Install(t, p)
	options.Args, options.Env = []string{"--poll=1s"}, []string{"OUTSIDE_TOKEN=" + token}
	e.provider = e.cluster.StartProvider(t, options)
	// The cluster-scoped config gets its token from a hook.
	e.cluster.Apply(t, e.ns, fmt.Sprintf(`
{apiVersion: sdk.m.jetway.io/v1alpha1, kind: ProviderConfig, metadata: {name: default},
  spec: {config: {endpoint: %[1]q, tokenSecretRef: {name: token, key: value}}}}
---
{apiVersion: sdk.jetway.io/v1alpha1, kind: ProviderConfig, metadata: {name: default}, spec: {config: {endpoint: %[1]q}}}`, endpoint))
	return e
}

// manifest spells out a namespaced resource. Its annotations and its spec are each
// the inside of a YAML flow mapping.
func (e *env) manifest(kind, name, annotations, spec string) string {
	return fmt.Sprintf(`{apiVersion: sdk.m.jetway.io/v1alpha1, kind: %s, metadata: {name: %s, annotations: {%s}},
		spec: {providerConfigRef: {kind: ProviderConfig, name: default}, %s}}`, kind, name, annotations, spec)
}

func (e *env) apply(kind, name, spec string) *testbed.Object {
	e.Helper()
	return e.cluster.Apply(e, e.ns, e.manifest(kind, name, "", spec))
}

// newSecret puts a new random text under the key value of a Secret, and returns it.
func (e *env) newSecret(name string) string {
	e.Helper()
	value := rand.Text()
	e.cluster.Apply(e, e.ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {value: %q}}", name, value))
	return value
}

func (e *env) thing(o *testbed.Object) outside.Thing {
	e.Helper()
	things := e.out.Things(o.Name)
	if len(things) != 1 {
		e.Fatalf("the outside system has %d things named %s, want 1\n%s", len(things), o.Name, o.Describe())
	}
	return things[0]
}

func (e *env) awaitThing(o *testbed.Object, what string, ok func(outside.Thing) bool) {
	e.Helper()
	o.Eventually(what, func() error {
		if thing := e.thing(o); !ok(thing) {
			return fmt.Errorf("the outside system has %+v", thing)
		}
		return nil
	})
}

func (e *env) awaitValue(o *testbed.Object, value string) {
	e.Helper()
	e.awaitThing(o, "the outside value to be "+value, func(t outside.Thing) bool { return t.Value == value })
}

// writes counts the creates, updates and deletes that arrived for a thing.
type writes struct{ Creates, Updates, Deletes int }

func (e *env) writes(o *testbed.Object) writes {
	count := func(op outside.Op) int { return len(e.out.Calls(op, o.Name)) }
	return writes{count(outside.Create), count(outside.Update), count(outside.Delete)}
}

func (e *env) expectWrites(o *testbed.Object, want writes) {
	e.Helper()
	check.Equal(e, "the writes to "+o.Name, e.writes(o), want)
}

// reconcile asks for a new plan, and waits until the request is acknowledged.
func (e *env) reconcile(o *testbed.Object) {
	e.Helper()
	token := rand.Text()
	o.Annotate(requestedAt, token)
	o.AwaitField("status.lastHandledReconcileAt", token)
}

// propose changes a value under manual approval, and returns the ID of the plan.
func (e *env) propose(o *testbed.Object, value string) string {
	e.Helper()
	o.AwaitReady().Patch("spec: {lifecycle: {approval: Manual}, forProvider: {value: %s}}", value)
	o.Await(needsApproval)
	return o.Field("status.plan.id")
}

// approve expects the running provider to make the plan that another proposed, and
// to apply it only once it is approved.
func (e *env) approve(o *testbed.Object, id, value string) {
	e.Helper()
	e.reconcile(o)
	o.Await(needsApproval)
	if got := o.Field("status.plan.id"); got != id || e.thing(o).Value == value {
		e.Fatalf("the plan %q did not wait for its approval\n%s", id, o.Describe())
	}
	o.Annotate(approve, id)
	e.awaitValue(o, value)
}

// settle waits until the objects are ready, and then until each has been polled twice.
func (e *env) settle(objects []*testbed.Object) {
	e.Helper()
	for _, o := range objects {
		o.AwaitReady()
	}
	reads := func(o *testbed.Object) int { return len(e.out.Calls(outside.Read, o.Name)) }
	want := map[*testbed.Object]int{}
	for _, o := range objects {
		want[o] = reads(o) + 3 // The third read shows that the second poll has ended.
	}
	for _, o := range objects {
		o.Eventually("more polls", func() error { return atLeast(reads(o), want[o]) })
	}
}

// A snapshot is all that a provider could change about a resource that is in sync.
type snapshot struct {
	Writes writes
	Status string
	// Annotations are the object's.
	Annotations map[string]string
	// StateVersions are the resource versions of its state Secrets.
	StateVersions map[string]string
	// Connection is its connection Secret, if it has one.
	Connection *corev1.Secret
	// Record is the part of its state that every release knows.
	Record struct {
		ID, UID, Salt, ExternalName, BoundName, CreatedAt string
		Serial                                            int
		Config, Instance, Settled, WriteOnly              map[string]any
	}
}

func (e *env) snapshot(o *testbed.Object) snapshot {
	e.Helper()
	s := snapshot{Writes: e.writes(o), Status: o.Field("status"), Annotations: o.Get().GetAnnotations(), StateVersions: map[string]string{}}
	for _, secret := range e.secrets(o) {
		if secret.Namespace != testbed.ProviderNamespace {
			secret.ManagedFields = nil // They repeat the keys, with the time of the last write.
			s.Connection = &secret
			continue
		}
		s.StateVersions[secret.Name] = secret.ResourceVersion
		record, err := gzip.NewReader(bytes.NewReader(secret.Data["state"]))
		check.Must(e, err)
		check.Must(e, json.NewDecoder(record).Decode(&s.Record))
	}
	if s.Record.Instance == nil {
		e.Fatalf("%s has no state of a resource", o)
	}
	return s
}

// secrets lists an object's state Secrets, and its connection Secret, which has its name.
func (e *env) secrets(o *testbed.Object) []corev1.Secret {
	e.Helper()
	var list corev1.SecretList
	check.Must(e, e.cluster.Client.List(e.Context(), &list))
	return slices.DeleteFunc(list.Items, func(s corev1.Secret) bool {
		isState := s.Annotations[stateOf] == o.GVK.GroupKind().String()+"/"+o.Namespace+"/"+o.Name
		isConnection := s.Namespace == o.Namespace && s.Name == o.Name
		return !isState && !isConnection
	})
}

// takeOver starts another binary in place of the stopped provider. It must poll the
// resources that are in sync without running the CLI or changing anything. The
// others are paused meanwhile, since CLI runs are not counted by resource.
func (e *env) takeOver(binary string, inSync []*testbed.Object, others ...*testbed.Object) {
	e.Helper()
	for _, o := range others {
		o.Annotate(paused, "true")
	}
	before := map[*testbed.Object]snapshot{}
	for _, o := range inSync {
		before[o] = e.snapshot(o)
	}

	e.provider.Options.Binary = binary
	e.provider.Start()
	e.settle(inSync)
	check.Equal(e, "CLI runs", e.provider.Metric("jetway_cli_runs_total"), 0)
	if err := atLeast(int(e.provider.Metric("jetway_steady_state_hits_total")), len(inSync)); err != nil {
		e.Errorf("polls that needed no plan: %v", err)
	}
	marked := map[*testbed.Object]snapshot{}
	for _, o := range inSync {
		// An upgrade marks the object and its state as this install's, and adds the identifiers
		// to its connection Secret, which the release takes out again. All else stays.
		after := e.snapshot(o)
		check.Equal(e, o.String()+"'s install", after.Annotations[stateNamespace], testbed.ProviderNamespace)
		want := before[o]
		want.Annotations[stateNamespace], want.StateVersions = testbed.ProviderNamespace, after.StateVersions
		if secret := want.Connection; secret != nil && after.Connection != nil {
			secret.ResourceVersion = after.Connection.ResourceVersion
			for key, value := range map[string]string{"attribute.id": e.thing(o).ID, "attribute.name": o.Name} {
				if secret.Data[key] = []byte(value); binary == e.released {
					delete(secret.Data, key)
				}
			}
		}
		check.Equal(e, o.String(), after, want)
		marked[o] = after
	}
	e.settle(inSync)
	for _, o := range inSync {
		check.Equal(e, o.String()+" after more polls", e.snapshot(o), marked[o])
	}

	for _, o := range others {
		o.Annotate(paused, "")
	}
}

// destroy deletes the objects, and expects their things and their state to go with them.
func (e *env) destroy(objects []*testbed.Object) {
	e.Helper()
	for _, o := range objects {
		o.Delete()
	}
	for _, o := range objects {
		o.AwaitGone()
		check.Equal(e, "things left outside of "+o.Name, len(e.out.Things(o.Name)), 0)
		o.Eventually("its state to be removed", func() error {
			if slices.ContainsFunc(e.secrets(o), func(s corev1.Secret) bool { return s.Namespace == testbed.ProviderNamespace }) {
				return errors.New("it still exists")
			}
			return nil
		})
	}
}

func atLeast(got, want int) error {
	if got < want {
		return fmt.Errorf("got %d, want at least %d", got, want)
	}
	return nil
}
