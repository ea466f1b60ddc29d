package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	stateNamespace = "jetway.io/state-namespace"

	// probeTime is how long an install waits for an object's owner to show that it is running.
	probeTime = 15 * time.Second
	// restoreTime is how long a new object waits for its state before it may be imported.
	restoreTime = 30 * time.Second

	// connected is the spec of a Thing named a that publishes its token.
	connected = "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a}"
)

// pauseAsOfFirstRelease pauses an object, and leaves it and its state as the first
// release did: with no mark of the install that manages them.
func (e *env) pauseAsOfFirstRelease(o *testbed.Object) *testbed.Object {
	e.Helper()
	o.Annotate(paused, "true")
	o.Await("Synced=False/ReconcilePaused")
	o.Annotate(stateNamespace, "")
	e.state(o).Patch("metadata: {finalizers: null}")
	return o
}

// copyState copies an object's state Secret to another namespace.
func (e *env) copyState(o *testbed.Object, namespace string) {
	e.Helper()
	secret := backUp(e.state(o))
	secret.SetNamespace(namespace)
	e.restore(secret)
}

// stateNamespaces lists the namespaces that hold state of an object.
func (e *env) stateNamespaces(o *testbed.Object) (namespaces []string) {
	e.Helper()
	for _, secret := range e.states(o) {
		namespaces = append(namespaces, secret.Namespace)
	}
	return namespaces
}

// expectManaged expects an edit to reach the object's one thing, as its only write since the create.
func (e *env) expectManaged(o *testbed.Object) {
	e.Helper()
	o.Patch("spec: {forProvider: {value: edited}}")
	e.awaitValue(o, "edited")
	e.expectSettled(o.AwaitReady(), writes{Creates: 1, Updates: 1})
	check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), e.thing(o).ID)
}

// expectTokenKept expects the state to still hold what only the create returned.
func (e *env) expectTokenKept(o *testbed.Object) {
	e.Helper()
	if connection := e.cluster.Object(e, "v1", "Secret", e.ns, "connection"); connection.Exists() {
		connection.Delete()
	}
	e.reconcile(o)
	check.Equal(e, "the token", e.awaitSecret("connection", "attribute.token"), e.thing(o).Token)
}

// untilImportable returns how long it is until an install without the object's state could have imported it.
func untilImportable(o *testbed.Object) time.Duration {
	return time.Until(o.Get().GetCreationTimestamp().Add(restoreTime + quiet))
}

func TestSecondInstallLeavesObjectsToTheirOwner(t *testing.T) {
	d := private(t, sdk)
	options := d.provider.Options
	options.Namespace = d.cluster.Namespace(t, "second")

	// undisturbed outwaits all that could make the other install act.
	undisturbed := func(e *env, o *testbed.Object) {
		e.Helper()
		o.AwaitReady()
		testbed.Consistently(e, max(probeTime+quiet, untilImportable(o)), "the other install to leave the status alone", func() error {
			return differ(o.Condition("Synced").Status, metav1.ConditionTrue)
		})
		e.expectManaged(o)
		check.Equal(e, "the owner", o.Annotation(stateNamespace), testbed.ProviderNamespace)
	}
	scenarios := map[string]func(*env, outage){
		"each new object is created once": func(e *env, second outage) {
			second.happen()
			var objects []*testbed.Object
			for i := range 4 {
				name := fmt.Sprint("new-", i)
				objects = append(objects, e.apply("Thing", name, "forProvider: {name: "+name+"}"))
			}
			for _, o := range objects {
				e.awaitThing(o, "one thing", func(outside.Thing) bool { return true })
				e.expectManaged(o.AwaitReady())
				owner := o.Annotation(stateNamespace)
				check.Equal(e, "the namespaces with its state", e.stateNamespaces(o), []string{owner})
				e.contains(e.awaitEvent(o, "ManagedElsewhere"), owner)
			}
			for _, o := range objects {
				e.destroy(o)
				e.expectWrites(o, writes{Creates: 1, Updates: 1, Deletes: 1})
			}
		},
		"a copy of the state takes nothing from a running owner": func(e *env, second outage) {
			o := e.settled("Thing", "forProvider: {name: a}")
			e.copyState(o, options.Namespace)
			second.happen()
			e.contains(e.awaitEvent(o, "ManagedElsewhere"), testbed.ProviderNamespace)
			undisturbed(e, o)
		},
	}
	// Without its state, a Note could be imported, and a Thing could not.
	for _, kind := range []string{"Thing", "Note"} {
		stays := func(e *env, o *testbed.Object) {
			e.Helper()
			undisturbed(e, o)
			e.contains(e.awaitEvent(o, "ManagedElsewhere"), testbed.ProviderNamespace)
			check.Equal(e, "the namespaces with its state", e.stateNamespaces(o), []string{testbed.ProviderNamespace})
			e.destroy(o)
			e.expectWrites(o, writes{Creates: 1, Updates: 1, Deletes: 1})
		}
		scenarios["a "+kind] = func(e *env, second outage) {
			o := e.settled(kind, "forProvider: {name: a}")
			second.happen()
			stays(e, o)
		}
		scenarios["a "+kind+" of the first release"] = func(e *env, second outage) {
			o := e.pauseAsOfFirstRelease(e.settled(kind, "forProvider: {name: a}"))
			second.happen()
			o.Annotate(paused, "")
			stays(e, o)
		}
	}
	d.during(t, func() { d.cluster.StartProvider(t, options) }, func() {}, scenarios)
}

func TestRestartInAnotherNamespace(t *testing.T) {
	d := private(t, sdk)
	other := d.cluster.Namespace(t, "other")
	restartIn := func(namespace string) func() {
		return func() {
			check.Must(t, d.provider.Terminate())
			d.provider.Options.Namespace = namespace
			d.provider.Start()
		}
	}
	awaitAdvice := func(e *env, o *testbed.Object) {
		e.Helper()
		e.contains(o.Await("Applied=False/StateLost", "Synced=False").Message, testbed.ProviderNamespace)
	}

	scenarios := map[string]func(*env, outage){
		"a deletion waits for the right namespace": func(e *env, wrong outage) {
			o := e.settled("Thing", "forProvider: {name: a}")
			wrong.begin()
			o.Delete()
			awaitAdvice(e, o)
			e.expectWrites(o, writes{Creates: 1})
			wrong.end()
			o.AwaitGone()
			check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
		},
		"the state is copied after the message": func(e *env, wrong outage) {
			o := e.settled("Thing", connected)
			wrong.begin()
			awaitAdvice(e, o)
			e.copyState(o, other)
			e.expectManaged(o.AwaitReady())
			e.expectTokenKept(o)
			o.Delete()
			o.AwaitGone()
			check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
		},
	}
	for origin, prepare := range map[string]func(*env, *testbed.Object) *testbed.Object{
		"this release":      func(_ *env, o *testbed.Object) *testbed.Object { return o },
		"the first release": (*env).pauseAsOfFirstRelease,
	} {
		for _, kind := range []string{"Thing", "Note"} {
			scenarios["a "+kind+" of "+origin+" is told where its state is"] = func(e *env, wrong outage) {
				o := prepare(e, e.settled(kind, "forProvider: {name: a}"))
				wrong.begin()
				o.Annotate(paused, "")
				o.Patch("spec: {forProvider: {value: edited}}")
				awaitAdvice(e, o)
				time.Sleep(untilImportable(o))
				e.expectWrites(o, writes{Creates: 1})
				check.Equal(e, "the namespaces with its state", e.stateNamespaces(o), []string{testbed.ProviderNamespace})
				wrong.end()
				e.expectManaged(o)
				e.destroy(o)
			}
		}
		scenarios["a Thing of "+origin+" moves with a copy of its state"] = func(e *env, moved outage) {
			o := prepare(e, e.settled("Thing", connected))
			e.copyState(o, other)
			moved.begin()
			o.Annotate(paused, "")
			e.expectManaged(o)
			check.Equal(e, "the owner", o.Annotation(stateNamespace), other)
			e.expectTokenKept(o)
			o.Delete()
			o.AwaitGone()
			check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
		}
	}
	d.during(t, restartIn(other), restartIn(testbed.ProviderNamespace), scenarios)
}

// alone starts a provider in a new cluster, where no earlier test has left paused
// objects that would hold a CRD. It takes the turn of a lent cluster.
func alone(t *testing.T, name string, readsCRDs bool) *deployment {
	t.Parallel()
	turn := <-privateHosts
	t.Cleanup(func() { privateHosts <- turn })

	c := testbed.StartCluster(t)
	options := c.Install(t, project(name))
	if !readsCRDs {
		role := c.Object(t, "rbac.authorization.k8s.io/v1", "ClusterRole", "", "provider-"+name)
		role.Patch(`rules: [{apiGroups: [%[1]s.jetway.io, %[1]s.m.jetway.io], resources: ["*"], verbs: [get, list, watch, create, update, patch]},
			{apiGroups: ["", coordination.k8s.io], resources: [secrets, configmaps, events, leases], verbs: ["*"]}]`, name)
	}
	h := &host{c, func(string) testbed.ProviderOptions { return options }}
	return h.start(t, name, "tofu")
}

func TestDeletingACRDDestroysNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		plurals                          []string
		readsCRDs, stopped, stateDeleted bool
	}{
		"with the config's CRD":               {plurals: []string{"things", "providerconfigs"}, readsCRDs: true},
		"while the provider is stopped":       {plurals: []string{"things"}, readsCRDs: true, stopped: true},
		"after the state was deleted":         {plurals: []string{"things"}, readsCRDs: true, stateDeleted: true},
		"when the provider may not read CRDs": {plurals: []string{"things"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := alone(t, sdk, c.readsCRDs).env(t)
			check.Equal(e, "whether kinds are found by polling", strings.Contains(e.provider.Log(), "found by polling"), !c.readsCRDs)
			kept, unwanted := e.apply("Thing", "a", connected), e.apply("Thing", "b", "forProvider: {name: b}")
			kept.AwaitReady()
			unwanted.AwaitReady()
			if c.stateDeleted {
				e.state(kept).Delete()
			}

			e.Log("one object is deleted by name, and is still there when the CRD goes")
			refusal := e.out.Inject(outside.Fault{Op: outside.Delete, Name: "b", Error: "not yet"})
			unwanted.Delete()
			e.awaitHit(unwanted, refusal)
			time.Sleep(quiet)
			if c.stopped {
				check.Must(e, e.provider.Terminate())
			}
			var crds []*testbed.Object
			for _, plural := range c.plurals {
				crd := e.cluster.Object(e, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural+".sdk.m.jetway.io")
				crd.Delete()
				crds = append(crds, crd)
			}
			if c.stopped {
				kept.Eventually("its deletion to begin", func() error { return differ(kept.Get().GetDeletionTimestamp() != nil, true) })
				e.provider.Start()
			}
			kept.AwaitGone()
			e.expectWrites(kept, writes{Creates: 1})
			refusal.Lift()
			for _, crd := range crds {
				crd.AwaitGone()
			}
			check.Equal(e, "what is left of the thing that was deleted by name", len(e.out.Things("b")), 0)
			e.awaitNoState(unwanted)
			e.contains(e.stateJSON(kept), e.thing(kept).ID)

			e.Log("the same manifests take the resource up again")
			e.cluster.InstallCRDs(e, project(sdk).CRDs)
			e.config("default", fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: {name: credentials, key: token}}", e.endpoint))
			e.expectManaged(e.apply("Thing", "a", connected).AwaitReady())
			e.expectTokenKept(kept)
			e.destroy(kept)
		})
	}
}

// replace does what `kubectl replace` does. The object loses its annotations and
// its finalizers, and keeps its status.
func (e *env) replace(o *testbed.Object, spec string) {
	e.Helper()
	u := &unstructured.Unstructured{}
	check.Must(e, yaml.Unmarshal([]byte(e.manifest(o.GVK.Kind, o.Name, spec)), u))
	u.SetNamespace(o.Namespace)
	check.Must(e, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		u.SetResourceVersion(o.Get().GetResourceVersion())
		return e.cluster.Client.Update(e.Context(), u)
	}))
}

func TestDeletedStateStaysInUse(t *testing.T) {
	d := private(t, fw)
	deleteState := func(e *env, o *testbed.Object) {
		e.Helper()
		secrets := e.states(o)
		for _, secret := range secrets {
			secret.Delete()
		}
		check.Equal(e, "the state Secrets that are left", len(e.states(o)), len(secrets))
		e.reconcile(o)
		e.awaitEvent(o, "StateProtected")
	}
	d.during(t, d.provider.Kill, d.provider.Start, map[string]func(*env, outage){
		"by an object that is then replaced": func(e *env, restart outage) {
			o := e.settled("Thing", connected)
			deleteState(e, o)
			e.replace(o, connected)
			restart.happen()
			e.expectManaged(o)
			e.expectTokenKept(o)
			e.destroy(o)
		},
		"with all its parts": func(e *env, restart outage) {
			// The provider fails any read that does not bring back all of its private data.
			o := e.settled("Setting", "forProvider: {name: a, ballast: 1200000}")
			check.Equal(e, "whether the state has parts", len(e.states(o)) > 1, true)
			deleteState(e, o)
			restart.happen()
			o.Patch("spec: {forProvider: {text: two}}")
			e.expectSettled(o.AwaitReady(), writes{Creates: 1, Updates: 1})
			e.destroy(o)
		},
	})
}

func TestDeletedStateIsLetGo(t *testing.T) {
	t.Parallel()
	t.Run("when its object goes", func(t *testing.T) {
		e := shared(t, sdk)
		o := e.settled("Thing", "forProvider: {name: a}")
		e.state(o).Delete()
		e.state(o)
		e.vanish(o)
		e.awaitNoState(o)
		e.expectWrites(o, writes{Creates: 1})
	})
	t.Run("when its object has gone", func(t *testing.T) {
		e := shared(t, sdk)
		o := e.settled("Thing", "forProvider: {name: a}")
		e.vanish(o)
		e.state(o).Delete()
		e.awaitNoState(o)
		e.expectWrites(o, writes{Creates: 1})
	})
	t.Run("when a stranger has its object's name", func(t *testing.T) {
		e := shared(t, sdk)
		o := e.settled("Thing", "forProvider: {name: a, value: precious}")
		e.vanish(o)
		stranger := e.apply("Thing", "a", "forProvider: {name: b}")
		stranger.Await("Applied=False/StateConflict")
		e.state(o).Delete()
		stranger.AwaitReady()
		check.Equal(e, "the stranger's things", len(e.out.Things("b")), 1)
		e.expectWrites(o, writes{Creates: 1})
	})
}

// With its state and its annotations gone, only an object's status says that it has a resource.
func TestReplacedObjectWithoutStateIsNotCreatedAgain(t *testing.T) {
	t.Parallel()
	const spec = "forProvider: {name: a}"
	strip := func(e *env, kind string) *testbed.Object {
		e.Helper()
		o := e.settled(kind, spec)
		o.Annotate(paused, "true") // Or it might be imported before it is replaced.
		o.Await("Synced=False/ReconcilePaused")
		e.state(o).ForceDelete()
		e.replace(o, spec)
		return o
	}
	// awaitOffer returns the ID with which the message offers a new create.
	awaitOffer := func(e *env, o *testbed.Object) string {
		e.Helper()
		var offer []string
		o.Eventually("an offer to create it again", func() error {
			e.expectWrites(o, writes{Creates: 1})
			offer = regexp.MustCompile(retryCreate + `=([\w-]+)`).FindStringSubmatch(o.Condition("Applied").Message)
			return differ(offer != nil, true)
		})
		e.contains(o.Await("Applied=False/StateLost", "Synced=False").Message, externalName)
		e.expectSettled(o, writes{Creates: 1})
		return offer[1]
	}

	for _, kind := range []string{"Note", "Account"} {
		t.Run("a "+kind+" is imported", func(t *testing.T) {
			e := shared(t, sdk)
			o := strip(e, kind)
			e.expectManaged(o)
			e.destroy(o)
		})
	}
	t.Run("a Thing waits to be named", func(t *testing.T) {
		e := shared(t, sdk)
		o := e.settled("Thing", spec)
		e.state(o).ForceDelete()
		e.reconcile(o)
		o.Await("Applied=False/StateLost")
		e.replace(o, spec)
		awaitOffer(e, o)
		o.Annotate(externalName, e.thing(o).ID)
		e.expectManaged(o)
		e.destroy(o)
	})
	t.Run("or to be declared gone", func(t *testing.T) {
		e := shared(t, fw)
		o := strip(e, "Thing")
		id := awaitOffer(e, o)
		e.out.Remove("a")
		o.Annotate(retryCreate, "true")
		e.expectSettled(o, writes{Creates: 1})
		o.Annotate(retryCreate, id)
		check.Equal(e, "the observed ID", o.AwaitReady().Field("status.atProvider.id"), e.thing(o).ID)
		e.expectWrites(o, writes{Creates: 2})
	})
}
