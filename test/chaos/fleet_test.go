//go:build chaos

package chaos

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const externalName = "crossplane.io/external-name"

// A fleet is one provider, with its outside system and its resources.
type fleet struct {
	*testing.T
	name, ns, token string
	cluster         *testbed.Cluster
	provider        *testbed.Provider
	out             *outside.Server

	resources []*resource
	planted   []string
	// seen gathers the statuses and annotations of every round, to be searched for secrets.
	seen strings.Builder
	// last is how the fleet stood just before the last disruption.
	last moment
}

// A resource remembers what was last asked of an object.
type resource struct {
	*testbed.Object
	value, password string
	// cutOff is set if its provider or plugin was killed inside its create.
	cutOff bool
}

func startFleet(t *testing.T, cluster *testbed.Cluster, name string) *fleet {
	f := &fleet{T: t, name: name, cluster: cluster, ns: cluster.Namespace(t, name)}
	options := cluster.Install(t, faults.Generate(t, name))
	// With --debug the log includes the plugin's own, which prints every secret it sends.
	options.Args = []string{"--debug", "--poll=20s", "--max-concurrency=4"}
	f.provider = cluster.StartProvider(t, options)

	var endpoint string
	f.out, endpoint = faults.Serve(t)
	// Writes are slow on both sides of their effect, so that kills land on both.
	for _, op := range []outside.Op{outside.Create, outside.Update} {
		f.out.Inject(outside.Fault{Op: op, Delay: 250 * time.Millisecond})
		f.out.Inject(outside.Fault{Op: op, Delay: 250 * time.Millisecond, AfterEffect: true})
	}
	f.token = f.plant("credentials")
	f.out.RequireToken(f.token)
	cluster.Apply(t, f.ns, fmt.Sprintf(`{apiVersion: %s, kind: ProviderConfig, metadata: {name: default},
		spec: {config: {endpoint: %q, tokenSecretRef: {name: credentials, key: value}}}}`, f.apiVersion(), endpoint))
	return f
}

func (f *fleet) apiVersion() string { return f.name + ".m.jetway.io/v1alpha1" }

func (f *fleet) plant(secret string) string {
	value := "planted-" + rand.Text()
	f.planted = append(f.planted, value)
	f.cluster.Apply(f, f.ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {value: %s}}", secret, value))
	return value
}

// add applies a new resource. A Thing's ID is assigned, and an Account's is its name.
func (f *fleet) add(kind string) {
	name := fmt.Sprintf("%s-%d", strings.ToLower(kind), len(f.resources))
	r := &resource{value: "first", password: f.plant(name)}
	r.Object = f.cluster.Apply(f, f.ns, fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {
		providerConfigRef: {kind: ProviderConfig, name: default}, writeConnectionSecretToRef: {name: %[3]s-connection},
		forProvider: {name: %[3]s, value: first, passwordSecretRef: {name: %[3]s, key: value}}}}`, f.apiVersion(), kind, name))
	f.resources = append(f.resources, r)
}

// writes counts the creates and updates that have arrived.
func (f *fleet) writes() int {
	return len(f.out.Calls(outside.Create, "")) + len(f.out.Calls(outside.Update, ""))
}

// sharesARun reports whether a CLI is working on several resources. Each has a file in its folder.
func (f *fleet) sharesARun() bool {
	return slices.ContainsFunc(f.provider.CLIs(), func(cli testbed.Child) bool {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/cwd/r*.tf.json", cli.PID))
		return len(files) > 1
	})
}

// A moment says what a disruption has fallen into.
type moment struct {
	// shared is set during a shared run, and calling if the outside system is then busy with several changes.
	shared, calling bool
}

func (f *fleet) now() moment {
	shared := f.sharesARun()
	return moment{shared, shared && f.out.Writing() > 1}
}

// disrupt notes the moment, and at once does the harm.
func (f *fleet) disrupt(harm func()) bool {
	f.last = f.now()
	harm()
	return true
}

// killAll reports false if there is nobody to kill.
func (f *fleet) killAll(children []testbed.Child) bool {
	return len(children) > 0 && f.disrupt(func() {
		for _, child := range children {
			child.Kill()
		}
	})
}

// objects returns the fleet's objects by name, and adds them to what was seen.
func (f *fleet) objects() map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{}
	for _, kind := range []string{"ThingList", "AccountList"} {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": f.apiVersion(), "kind": kind}}
		check.Must(f, f.cluster.Client.List(context.Background(), list, client.InNamespace(f.ns)))
		for _, u := range list.Items {
			objects[u.GetName()] = &u
			fmt.Fprintln(&f.seen, u.GetName(), u.Object["status"], u.GetAnnotations())
		}
	}
	return objects
}

// cutOff calls kill, which reports whether it ended the provider or its plugin,
// and marks the creates that this cut off. A create lasts from the first storing
// of its state until the object has its external name.
func (f *fleet) cutOff(kill func() bool) bool {
	objects := f.objects() // Before the kill, since a recovery may name an object at once.
	if !kill() {
		return false
	}
	states := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	check.Must(f, f.cluster.Client.List(context.Background(), states, client.InNamespace(testbed.ProviderNamespace)))
	begun := map[string]bool{}
	for _, s := range states.Items {
		begun[s.Annotations["jetway.io/state-of"]] = true
	}
	for _, r := range f.resources {
		if begun[r.GVK.GroupKind().String()+"/"+f.ns+"/"+r.Name] && objects[r.Name].GetAnnotations()[externalName] == "" {
			r.cutOff = true
		}
	}
	return true
}
