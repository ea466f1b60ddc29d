package resolve_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/connection"
	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/fakeapi"
	"github.com/jetway-io/jetway/internal/tf"
)

const group = "example.org"

var (
	text    = &descriptor.Type{Kind: descriptor.String}
	textMap = &descriptor.Type{Kind: descriptor.Map, Elem: text}
	thingID = []descriptor.Target{{Type: "x_thing", Mode: tf.Managed, Attribute: "id"}}

	// thingRoot is the schema of both Thing and ThingLookup.
	thingRoot = &descriptor.Type{Kind: descriptor.Object, Ignored: []string{"retired"}, Fields: []*descriptor.Field{
		{Name: "id", JSON: "id", Type: text, Computed: true},
		{Name: "name", JSON: "name", Type: text, Required: true},
		{Name: "zone", JSON: "zone", Type: text, Optional: true},
		{Name: "disk_size", JSON: "diskSize", Type: &descriptor.Type{Kind: descriptor.Number}, Optional: true},
		{Name: "tags", JSON: "tags", Type: textMap, Optional: true},
		{Name: "password", JSON: "password", Type: text, Optional: true, Sensitive: true, SecretRef: "passwordSecretRef"},
		{Name: "keys", JSON: "keys", Type: textMap, Optional: true, Sensitive: true, SecretRef: "keysSecretRef"},
		{Name: "parent", JSON: "parent", Type: text, Optional: true, Reference: &descriptor.Reference{Ref: "parentRef", Selector: "parentSelector", Targets: thingID}},
		{
			Name: "peers", JSON: "peers", Type: &descriptor.Type{Kind: descriptor.List, Elem: text}, Optional: true,
			Reference: &descriptor.Reference{Ref: "peersRefs", Selector: "peersSelector", Targets: thingID},
		},
	}}
	providerRoot = &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
		{Name: "region", JSON: "region", Type: text, Optional: true},
		{Name: "token", JSON: "token", Type: text, Optional: true, Sensitive: true, SecretRef: "tokenSecretRef"},
		{Name: "command", JSON: "command", Type: text, Optional: true, Restricted: true},
	}}

	// Every test's cluster holds these. The object under test is in the namespace a, or in none.
	commonObjects = []string{
		crd("Thing"), crd(cluster.ProviderConfig), crd(cluster.ClusterProviderConfig),
		`{apiVersion: v1, kind: Secret, metadata: {namespace: a, name: own}, data: {k: b3Vycw==}}`,     // ours
		`{apiVersion: v1, kind: Secret, metadata: {namespace: b, name: foreign}, data: {k: dGhlaXJz}}`, // theirs
		`{apiVersion: v1, kind: Secret, metadata: {namespace: a, name: labelled, labels: {jetway.io/state: x}}, data: {k: dGhlaXJz}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: own}, data: {size: "20", zone: north}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: b, name: foreign}, data: {k: theirs}}`,
		`{apiVersion: v1, kind: Service, metadata: {namespace: a, name: own}, spec: {ports: [{port: 80}]}}`,
		`{apiVersion: v1, kind: Service, metadata: {namespace: b, name: foreign}}`,
		`{apiVersion: v1, kind: Node, metadata: {name: node}}`,
	}
)

func crd(kind string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %ss.%s}, spec: {names: {kind: %s}}}`,
		strings.ToLower(kind), group, kind)
}

func kindOf(name string, namespaced bool) cluster.Kind {
	return cluster.Kind{GroupVersionKind: schema.GroupVersionKind{Group: group, Version: "v1", Kind: name}, Plural: strings.ToLower(name) + "s", Namespaced: namespaced}
}

// A fixture is a Resolver on a started cluster, and the reader of one reconcile.
type fixture struct {
	*resolve.Resolver
	t      *testing.T
	api    *fakeapi.Server
	reader *cluster.Reader
}

var self = cluster.Key{Group: group, Kind: "Thing", Namespace: "a", Name: "self"}

type noListener struct{}

func (noListener) ManagedChanged(_ *cluster.ManagedKind, _, _ *cluster.Managed, _ bool)       {}
func (noListener) ConfigChanged(_ *cluster.Collection[*cluster.Config], _, _ *cluster.Config) {}
func (noListener) ObjectChanged(cluster.Key, *metav1.PartialObjectMetadata)                   {}

// uncalledStore panics if it is called, which resolving must not do.
type uncalledStore struct{ connection.Store }

func withResolver(t *testing.T, manifests []string, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		api := fakeapi.New(t, commonObjects...)
		api.Put(manifests...)
		mapper := meta.NewDefaultRESTMapper(nil)
		for kind, scope := range map[string]meta.RESTScope{"Secret": meta.RESTScopeNamespace, "Service": meta.RESTScopeNamespace, "Node": meta.RESTScopeRoot} {
			mapper.Add(schema.GroupVersionKind{Version: "v1", Kind: kind}, scope)
		}
		mapper.Add(kindOf("Thing", true).GroupVersionKind, meta.RESTScopeNamespace)
		define := func(kind string, mode tf.Mode) cluster.Definition {
			encoded, err := descriptor.Encode(&descriptor.Resource{Type: "x_thing", Mode: mode, Root: thingRoot})
			check.Must(t, err)
			return cluster.Definition{Kind: kindOf(kind, true), Type: "x_thing", Mode: mode, Encoded: string(encoded), ConfigGroup: group}
		}
		c, err := cluster.New(cluster.Options{
			Config: &rest.Config{Host: "http://127.0.0.1", QPS: -1}, HTTPClient: &http.Client{Transport: api}, Mapper: mapper, Log: logr.Discard(),
			Managed: []cluster.Definition{define("Thing", tf.Managed), define("ThingLookup", tf.Data)},
			Configs: []cluster.Kind{kindOf(cluster.ProviderConfig, true), kindOf(cluster.ClusterProviderConfig, false)},
		})
		check.Must(t, err)
		check.Must(t, c.Start(t.Context(), noListener{}))
		synctest.Wait()
		api.Requests()
		test(t, &fixture{t: t, api: api, reader: c.Dependencies.Begin(self), Resolver: &resolve.Resolver{
			Cluster: c, Provider: &descriptor.Resource{Root: providerRoot}, NamespacedConfigs: true,
			Stores: map[string]connection.Store{"vault": uncalledStore{}}, Hooks: &hook.Set{},
		}})
	})
}

// A resource is the object under test, in parts of YAML.
type resource struct {
	kind, metadata, spec, status string
	// defaults are those of its config.
	defaults string
}

func (f *fixture) inputs(r resource) (resolve.Inputs, error) {
	f.t.Helper()
	var m cluster.Managed
	var config cluster.ConfigSpec
	check.Must(f.t, yaml.Unmarshal(fmt.Appendf(nil, "{metadata: {namespace: a, name: self, %s}, spec: {%s}, status: {%s}}", r.metadata, r.spec, r.status), &m))
	check.Must(f.t, yaml.Unmarshal(fmt.Appendf(nil, "defaults: [%s]", r.defaults), &config))
	return f.Inputs(f.t.Context(), f.reader, f.Cluster.ManagedKind(cluster.Key{Group: group, Kind: cmp.Or(r.kind, "Thing")}), &m, config.Defaults)
}

// expect compares an outcome with want: the values as JSON, or "Reason: a part of the message".
func expect(t *testing.T, values tf.Object, err error, want string) {
	t.Helper()
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		reason, part, _ := strings.Cut(want, ": ")
		if string(p.Reason) != reason || !strings.Contains(p.Message, part) {
			t.Errorf("got %s: %s\nwant %s", p.Reason, p.Message, want)
		}
		return
	}
	check.Must(t, err)
	got, err := json.Marshal(values)
	check.Must(t, err)
	check.Equal(t, "values", string(got), want)
}

// An inputsCase is a resource, further objects in the cluster, and an outcome for expect.
type inputsCase struct {
	resource
	objects []string
	want    string
}

func runInputs(t *testing.T, cases map[string]inputsCase) {
	for purpose, c := range cases {
		t.Run(purpose, func(t *testing.T) {
			withResolver(t, c.objects, func(t *testing.T, f *fixture) {
				in, err := f.inputs(c.resource)
				expect(t, in.Values, err, c.want)
			})
		})
	}
}

func spec(yaml, want string, objects ...string) inputsCase {
	return inputsCase{resource{spec: yaml}, objects, want}
}
