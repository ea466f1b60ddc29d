//go:build chaos

package chaos

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	estateAPI = "sdk.m.jetway.io/v1alpha1"
	stateOf   = "jetway.io/state-of"
)

// A Thing has an assigned ID and a secret, a Note has no secret, and an Account's ID is its name.
var estateKinds = []string{"Thing", "Note", "Account"}

// An estate is one provider config with its resources, and all that can go wrong around them.
type estate struct {
	*testing.T
	random   *rand.Rand
	cluster  *testbed.Cluster
	ns       string
	config   *testbed.Object
	provider *testbed.Provider
	// second is another install, once it has been started. It keeps its state in secondNS.
	second   *testbed.Provider
	secondNS string
	// retired is set once the second install has stopped for good.
	retired bool
	// home is where the resources belong. Nothing should ever be created in empty.
	home, empty *gateway

	members []*member
	// strangers are the things of other people, and unclaimed counts those that no object has asked for.
	strangers []outside.Thing
	unclaimed int
	// happened counts the mishaps, and helped what the operator had to do.
	happened, helped map[string]int
}

// A member remembers what was last asked of an object. Its thing has its name.
type member struct {
	*testbed.Object
	value   string
	deleted bool
	// intruder is set if a stranger's thing has its name.
	intruder bool
	// backup is its state Secret, if that was deleted by force.
	backup *unstructured.Unstructured
}

func startEstate(t *testing.T, strangers int) *estate {
	cluster := testbed.StartCluster(t)
	e := &estate{
		T: t, random: rand.New(rand.NewPCG(*seed, 1)), cluster: cluster,
		ns: cluster.Namespace(t, "estate"), secondNS: cluster.Namespace(t, "second"),
		home: startGateway(t), empty: startGateway(t), unclaimed: strangers,
		happened: map[string]int{}, helped: map[string]int{},
	}
	// A create is slow on both sides of its effect, so that kills land on both.
	e.home.out.Inject(outside.Fault{Op: outside.Create, Delay: 250 * time.Millisecond})
	e.home.out.Inject(outside.Fault{Op: outside.Create, Delay: 250 * time.Millisecond, AfterEffect: true})
	for i := range strangers {
		name := fmt.Sprint("taken-", i)
		e.strangers = append(e.strangers, e.home.out.Add(outside.Thing{ID: name, Name: name, Value: "precious"}))
	}

	options := cluster.Install(t, faults.Generate(t, "sdk"))
	options.Args = []string{"--poll=5s", "--max-concurrency=4"}
	e.provider = cluster.StartProvider(t, options)
	e.rotate()()
	e.config = cluster.Apply(t, e.ns, fmt.Sprintf(`{apiVersion: %s, kind: ProviderConfig, metadata: {name: default},
		spec: {config: {endpoint: %q, tokenSecretRef: {name: credentials, key: value}}}}`, estateAPI, e.home.url))
	return e
}

// rotate makes both servers require a new credential, and returns the function that hands it to the provider.
func (e *estate) rotate() (handOver func()) {
	token := fmt.Sprint("credential-", e.random.Uint64())
	for _, g := range []*gateway{e.home, e.empty} {
		g.with(func() { g.token = token })
	}
	return func() {
		e.cluster.Apply(e, e.ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: credentials}, stringData: {value: %s}}", token))
	}
}

func (e *estate) apply(kind, name string) *member {
	m := &member{value: "first"}
	m.Object = e.cluster.Apply(e, e.ns, fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {
		providerConfigRef: {kind: ProviderConfig, name: default}, forProvider: {name: %[3]s, value: first}}}`, estateAPI, kind, name))
	e.members = append(e.members, m)
	return m
}

func (e *estate) add() *member {
	kind := estateKinds[e.random.IntN(len(estateKinds))]
	return e.apply(kind, fmt.Sprintf("%s-%d", strings.ToLower(kind), len(e.members)))
}

// pick returns a member that has not been deleted, and that ok accepts. It returns nil if there is none.
func (e *estate) pick(ok func(*member) bool) *member {
	start := e.random.IntN(len(e.members))
	for i := range e.members {
		if m := e.members[(start+i)%len(e.members)]; !m.deleted && ok(m) {
			return m
		}
	}
	return nil
}

// established reports whether a member has been seen with a thing, which is its only one.
func (e *estate) established(m *member) bool {
	things := e.home.out.Things(m.Name)
	return !m.intruder && len(things) == 1 && m.Field("status.atProvider.id") == things[0].ID
}

// objects returns the objects that exist, by name.
func (e *estate) objects() map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{}
	for _, kind := range estateKinds {
		for _, u := range e.list(estateAPI, kind, e.ns) {
			objects[u.GetName()] = &u
		}
	}
	return objects
}

func (e *estate) list(apiVersion, kind, namespace string) []unstructured.Unstructured {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
	check.Must(e, e.cluster.Client.List(e.Context(), list, client.InNamespace(namespace)))
	return list.Items
}

// state returns a member's state Secret in a namespace, or nil.
func (e *estate) state(m *member, namespace string) *testbed.Object {
	for _, u := range e.list("v1", "Secret", namespace) {
		if u.GetAnnotations()[stateOf] == m.GVK.GroupKind().String()+"/"+e.ns+"/"+m.Name {
			return e.cluster.Object(e, "v1", "Secret", namespace, u.GetName())
		}
	}
	return nil
}
