//go:build !unit

package generator

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

type server struct {
	*testbed.Cluster
	root string
}

// A real API server accepts the CRDs of every fixture, and then objects as it should.
func TestAPIServer(t *testing.T) {
	t.Parallel()
	root, names := generateAll(t, "admission")
	s := server{testbed.StartCluster(t), root}
	var folders []string
	for _, name := range names {
		folders = append(folders, filepath.Join(root, name, "package", "crds"))
	}
	s.InstallCRDs(t, folders...)

	t.Run("examples", func(t *testing.T) { s.testExamples(t, names) })
	t.Run("required", s.testRequired)
	t.Run("values", s.testValues)
	t.Run("secrets", s.testSecrets)
	t.Run("free-form", s.testFreeForm)
	t.Run("largest object", s.testLargestObject)
}

// dryRun returns the object as the server would store it. An unknown field is an error.
func (s server) dryRun(t *testing.T, manifest string) (*unstructured.Unstructured, error) {
	t.Helper()
	text, err := yaml.YAMLToJSONStrict([]byte(manifest))
	check.Must(t, err)
	object := &unstructured.Unstructured{}
	check.Must(t, object.UnmarshalJSON(text))
	return object, s.Client.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict"))
}

// manifest takes a kind as Kind.group, without the .jetway.io.
func manifest(kind, spec string) string {
	kind, group, _ := strings.Cut(kind, ".")
	return fmt.Sprintf("{apiVersion: %s.jetway.io/v1alpha1, kind: %s, metadata: {name: a, namespace: default}, spec: {%s}}", group, kind, spec)
}

type trial struct {
	kind, spec string
	// refusal is part of the error, or empty if the object is to be accepted.
	refusal string
}

func (s server) try(t *testing.T, trials map[string]trial) {
	for name, tc := range trials {
		t.Run(name, func(t *testing.T) {
			switch _, err := s.dryRun(t, manifest(tc.kind, tc.spec)); {
			case tc.refusal == "" && err != nil:
				t.Errorf("refused: %v", err)
			case tc.refusal != "" && (err == nil || !strings.Contains(err.Error(), tc.refusal)):
				t.Errorf("got %v, want a refusal with %q", err, tc.refusal)
			}
		})
	}
}

// Every example is accepted, and kustomize, which drops kinds that end in List, keeps them all.
func (s server) testExamples(t *testing.T, names []string) {
	var paths []string
	objects := 0
	for _, name := range names {
		folder := filepath.Join(name, "examples", "generated")
		for path, example := range snapshot(t, filepath.Join(s.root, folder)) {
			paths = append(paths, filepath.Join(folder, path))
			for document := range strings.SplitSeq(example, "\n---\n") {
				objects++
				if _, err := s.dryRun(t, document); err != nil {
					t.Errorf("%s of %s: %v", path, name, err)
				}
			}
		}
	}
	text, err := json.Marshal(map[string][]string{"resources": paths})
	check.Must(t, err)
	writeFile(t, filepath.Join(s.root, "kustomization.yaml"), text)
	built := testbed.Run(t, s.root, testbed.Program(t, "kubectl"), "kustomize")
	if got := strings.Count(built, "\nkind: "); got != objects || !strings.Contains(built, "kind: PrefixListResource") {
		t.Errorf("kustomize kept %d of %d examples:\n%s", got, objects, built)
	}
}

func (s server) testRequired(t *testing.T) {
	const (
		top, nested = "Top.required.m", "Nested.required.m"
		noOwner     = "spec.forProvider.owner is a required parameter"
		noTarget    = "spec.forProvider.rule[*].action[*].target is a required parameter"
	)
	from := func(path string) string {
		return fmt.Sprintf("valuesFrom: [{toFieldPath: %q, secretKeyRef: {name: s, key: k}}]", path)
	}
	s.try(t, map[string]trial{
		"missing":                         {top, "forProvider: {}", noOwner},
		"missing without forProvider":     {top, "", noOwner},
		"missing when cluster-scoped":     {"Top.required", "deletionPolicy: Orphan", noOwner},
		"set, the name being external":    {top, "forProvider: {owner: a}", ""},
		"set to empty text":               {top, "forProvider: {owner: ''}", ""},
		"by reference":                    {top, "forProvider: {ownerRef: {name: a}}", ""},
		"by selector":                     {top, "forProvider: {ownerSelector: {}}", ""},
		"by initProvider":                 {top, "initProvider: {owner: a}", ""},
		"by a reference in initProvider":  {top, "initProvider: {ownerRef: {name: a}}", ""},
		"by valuesFrom":                   {top, from("owner"), ""},
		"valuesFrom fills a longer name":  {top, from("ownerNote"), noOwner},
		"valuesFrom fills one entry":      {"Tagged.required.m", from("tags[example.org/team]"), ""},
		"observing needs nothing":         {top, "managementPolicies: [Observe]", ""},
		"deleting needs nothing":          {top, "managementPolicies: [Observe, Delete, LateInitialize]", ""},
		"pausing needs nothing":           {top, "managementPolicies: []", ""},
		"creating needs it":               {top, "managementPolicies: [Observe, Delete, LateInitialize, Create]", noOwner},
		"updating needs it":               {top, "managementPolicies: [Observe, Update]", noOwner},
		"a lookup always needs it":        {"TopLookup.required.m", "managementPolicies: [Observe]", "forProvider.name is a required"},
		"a lookup has no initProvider":    {"TopLookup.required.m", "initProvider: {name: a}", `unknown field "spec.initProvider"`},
		"a config may be empty":           {"ClusterProviderConfig.required.m", "", ""},
		"a secret is missing":             {"Secret.required.m", "", "forProvider.passwordSecretRef is a required"},
		"a secret is given":               {"Secret.required.m", "forProvider: {passwordSecretRef: {name: s, key: k}}", ""},
		"no block, so nothing in it":      {nested, "", ""},
		"missing in an object":            {nested, "forProvider: {network: {note: a}}", "network.cidr is a required"},
		"missing in initProvider's":       {nested, "initProvider: {network: {}}", "network.cidr is a required"},
		"an object in two halves":         {nested, "forProvider: {network: {note: a}}, initProvider: {network: {cidr: a}}", ""},
		"valuesFrom fills a member":       {nested, "forProvider: {network: {}}, " + from("network.cidr"), ""},
		"valuesFrom uses brackets":        {nested, "forProvider: {network: {}}, " + from("network['cidr']"), ""},
		"valuesFrom fills the object":     {nested, "forProvider: {network: {}}, " + from("network"), ""},
		"valuesFrom fills another member": {nested, "forProvider: {network: {}}, " + from("network.note"), "network.cidr is a required"},
		"missing in a later item":         {nested, "forProvider: {rule: [{name: a}, {}]}", "rule[*].name is a required"},
		"an item in two halves":           {nested, "forProvider: {rule: [{name: a}, {}]}, initProvider: {rule: [{}, {name: b}]}", ""},
		"missing in a list in a list":     {nested, "forProvider: {rule: [{name: a}, {name: b, action: [{target: a}, {}]}]}", noTarget},
		"a reference there":               {nested, "forProvider: {rule: [{name: a, action: [{targetRef: {name: a}}]}]}", ""},
		"valuesFrom there":                {nested, "forProvider: {rule: [{name: a, action: [{}]}]}, " + from("rule[0].action[0].target"), ""},
		"observing needs nothing there":   {nested, "forProvider: {rule: [{action: [{}]}]}, managementPolicies: [Observe]", ""},
		"missing four lists down":         {nested, "forProvider: {a: [{b: [{c: [{d: [{}]}]}]}]}", "a[*].b[*].c[*].d[*].e is a required"},
		"keyword namespace":               {"Type.type.names.m", "forProvider: {in: a, 2faMode: a}", "forProvider.namespace is a required"},
		"keyword in":                      {"Range.ipv6.names.m", "forProvider: {namespace: a, 2faMode: a}", "forProvider.in is a required"},
		"a value of any type":             {"Zoo.types.m", "forProvider: {few: [{name: a}]}", "forProvider.pair is a required"},
		"leading digit":                   {"Thing.internal.names.m", "forProvider: {namespace: a, in: a}", "forProvider.2faMode is a required"},
		"conflict known to SDKv2":         {"Disk.sdk.m", "forProvider: {zone: a, name: a, namePrefix: a}", "name conflicts with spec.forProvider.namePrefix"},
		"integer known to SDKv2":          {"Disk.sdk.m", "forProvider: {zone: a, sizeGb: 1.5}", "must be of type integer"},
	})
}

// What a spec says is what is stored: empty is not absent, and large integers are exact.
func (s server) testValues(t *testing.T) {
	const arguments = `{"anything":{"apiVersion":"v1","data":{"a_b":[1,"c"]},"kind":"ConfigMap"},"byKey":{"a_b":{"size":0}},` +
		`"count":9007199254740993,"few":[],"forEach":false,"index":{"k":[{"j":{"aB":"c"}}]},"labels":{},"many":{"a":1,"b":"c"},"matrix":[[0.5],[]],` +
		`"nestedList":[{}],"nestedMap":{"k":{}},"nestedSet":[],"on":[],"one":{"size":1},"pair":["a",{"innerName":1}],"single":{"inner":{}},"text":""}`
	for _, kind := range []string{"Zoo.types.m", "Zoo.types"} {
		object, err := s.dryRun(t, manifest(kind, "forProvider: "+arguments))
		check.Must(t, err)
		stored, _, err := unstructured.NestedMap(object.Object, "spec", "forProvider")
		check.Must(t, err)
		if got, err := json.Marshal(stored); err != nil || string(got) != arguments {
			t.Errorf("%s stored %s (%v)\nwant %s", kind, got, err, arguments)
		}
	}

	for kind, id := range map[string]any{"NumericID": int64(9007199254740993), "Zoo": "text"} {
		object := s.Apply(t, "default", manifest(kind+".types.m", "managementPolicies: [Observe]"))
		u := object.Get()
		check.Must(t, unstructured.SetNestedField(u.Object, id, "status", "atProvider", "id"))
		check.Must(t, s.Client.Status().Update(t.Context(), u))
		if got := object.Field("status.atProvider.id"); got != fmt.Sprint(id) {
			t.Errorf("the id of a %s is %s, want %v", kind, got, id)
		}
	}

	const observe = "managementPolicies: [Observe], "
	s.try(t, map[string]trial{
		"a block of one is no list": {"Zoo.types.m", observe + "forProvider: {one: [{}]}", "must be of type object"},
		"too many blocks":           {"Zoo.types.m", observe + "forProvider: {few: [{}, {}, {}, {}]}", "at most 3 items"},
		"an output is no input":     {"Zoo.types.m", observe + "forProvider: {report: []}", "unknown field"},
		"cluster scope":             {"Zoo.types", observe + "deletionPolicy: Orphan, writeConnectionSecretToRef: {namespace: a, name: b}", ""},
		"namespaced scope":          {"Zoo.types.m", observe + "deletionPolicy: Orphan", "unknown field"},
	})
}

func (s server) testSecrets(t *testing.T) {
	const vault, config, observe = "Vault.secrets.m", "ProviderConfig.secrets.m", "managementPolicies: [Observe], "
	s.try(t, map[string]trial{
		"a Secret for each item": {vault, observe + "forProvider: {mount: [{confSecretRef: {name: a}}, {confSecretRef: {name: b}}]}", ""},
		"sensitive in clear":     {vault, observe + "forProvider: {password: a}", `unknown field "spec.forProvider.password"`},
		"nested in clear":        {vault, observe + "initProvider: {mount: [{conf: {}}]}", `unknown field "spec.initProvider.mount[0].conf"`},
		"write-only in clear":    {vault, observe + "forProvider: {valueWo: a}", `unknown field "spec.forProvider.valueWo"`},
		"credential in clear":    {config, "config: {secretKey: a}", `unknown field "spec.config.secretKey"`},
		"any string by Secret":   {config, "config: {regionSecretRef: {name: a, key: b}, secretKeySecretRef: {name: a, key: b}}", ""},
		"env when namespaced":    {config, "env: []", `unknown field "spec.env"`},
	})
}

// The deepest levels of a large schema take anything, apart from the way to a secret.
func (s server) testFreeForm(t *testing.T) {
	in := input(t, "deep", "deep")
	description, err := generator.Describe(t.Context(), in.Config, in.Schema)
	check.Must(t, err)
	freeForm := description.Resources[0].FreeForm
	if len(freeForm) == 0 || slices.ContainsFunc(freeForm, func(path string) bool { return strings.Trim(strings.ReplaceAll(path, "and_also", ""), ".") == "" }) {
		t.Fatalf("free-form: %v; want some paths, and none on the way to the secret", freeForm)
	}
	info, err := os.Stat(filepath.Join(s.root, "deep", "package", "crds", "deep.m.jetway.io_trees.yaml"))
	check.Must(t, err)
	if info.Size() > 1<<20 || info.Size() < 1<<18 {
		t.Errorf("the CRD has %d bytes; want at most 1 MiB, and not so few that another level would have fitted", info.Size())
	}

	nest := func(field string, levels int, leaf string) string {
		return "managementPolicies: [Observe], forProvider: " + strings.Repeat("{"+field+": [", levels) + leaf + strings.Repeat("]}", levels)
	}
	s.try(t, map[string]trial{
		"typed near the top":      {"Tree.deep.m", nest("orElse", 2, "{other: 1}"), "unknown field"},
		"free at the bottom":      {"Tree.deep.m", nest("orElse", 8, "{ruleName: a, other: 1}"), ""},
		"a secret stays a secret": {"Tree.deep.m", nest("andAlso", 8, "{token: a}"), "unknown field"},
		"and can be given":        {"Tree.deep.m", nest("andAlso", 8, "{tokenSecretRef: {name: a, key: b}}"), ""},
	})
}

// An object that fills every list that the rules look at, and makes them search
// the longest valuesFrom, stays within the cost that the server allows.
func (s server) testLargestObject(t *testing.T) {
	repeat := func(item string, n int) string { return "[" + strings.Repeat(item+", ", n) + "]" }
	lists := "a: " + repeat("{b: "+repeat("{c: "+repeat("{d: [{e: x}]}", 4)+"}", 8)+"}", 32) +
		", rule: " + repeat("{action: "+repeat("{targetSelector: {}}", 8)+"}", 32)
	long := fmt.Sprintf("{toFieldPath: %s, secretKeyRef: {name: s, key: k}}", strings.Repeat("x", 512))
	valuesFrom := "valuesFrom: " + repeat(long, 64)
	s.try(t, map[string]trial{
		"lists": {"Nested.required.m", "managementPolicies: [Observe], initProvider: {" + lists + "}, " + valuesFrom, ""},
		"rules": {"Form.wide.m", "managementPolicies: [Observe], " + valuesFrom, ""},
	})
}
