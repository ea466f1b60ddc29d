//go:build !unit

package validate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/validate"
)

// Between them these have defaults, enums, bounds, list types, CEL rules, both
// scopes, a Lookup and a config.
var originals = map[string][]string{
	"postgresql": {
		`{apiVersion: postgresql.m.jetway.io/v1alpha1, kind: Function,
		  metadata: {name: a, namespace: default, labels: {a: b}, annotations: {a: b}, finalizers: [example.org/a]},
		  spec: {
		    forProvider: {name: a, databaseRef: {name: a, policy: {resolve: Always}}, arg: [{type: text}]}, initProvider: {strict: true},
		    valuesFrom: [{toFieldPath: body, secretKeyRef: {name: a, key: b}}],
		    lifecycle: {replace: Allow}, managementPolicies: [Observe, Create], providerConfigRef: {kind: ProviderConfig, name: a}},
		  status: {atProvider: {id: a}}}`,
		`{apiVersion: postgresql.m.jetway.io/v1alpha1, kind: SchemasLookup, metadata: {generateName: a-, namespace: default}, spec: {forProvider: {database: a}}}`,
		`{apiVersion: postgresql.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: a},
		  spec: {config: {port: 1}, env: [{name: A}], defaults: [{forProvider: {a: b}}]}}`,
	},
	"random": {
		`{apiVersion: random.jetway.io/v1alpha1, kind: Password, metadata: {name: a}, spec: {deletionPolicy: Orphan, forProvider: {length: 8, keepers: {a: b}}}}`,
	},
}

// mutations returns copies of a JSON value that differ from it in one place.
func mutations(v any) []any {
	all := []any{nil, "", "Not/a=name", int64(7), 1.5, true, map[string]any{}, []any{}}
	switch c := v.(type) {
	case map[string]any:
		with := func(edit func(map[string]any)) {
			changed := maps.Clone(c)
			edit(changed)
			all = append(all, changed)
		}
		with(func(m map[string]any) { m["stray"] = "a" })
		for _, key := range slices.Sorted(maps.Keys(c)) {
			// These choose the URL, and so are for the client to check.
			if key == "apiVersion" || key == "namespace" || key == "kind" && c["apiVersion"] != nil {
				continue
			}
			with(func(m map[string]any) { delete(m, key) })
			for _, member := range mutations(c[key]) {
				with(func(m map[string]any) { m[key] = member })
			}
		}
	case []any:
		all = append(all, slices.Repeat(c, 2), slices.Repeat(c, 65))
		for _, item := range mutations(c[0]) {
			all = append(all, append([]any{item}, c[1:]...))
		}
	}
	return all
}

func TestVerdictsAreTheAPIServers(t *testing.T) {
	cluster := testbed.StartCluster(t)
	for name, texts := range originals {
		cluster.InstallCRDs(t, testbed.Root("generated", name, "package", "crds"))
		var lines []string
		var verdicts []error
		for _, text := range texts {
			var original unstructured.Unstructured
			if err := yaml.Unmarshal([]byte(text), &original); err != nil {
				t.Fatal(err)
			}
			for _, mutated := range append(mutations(original.Object), original.Object) {
				object, _ := runtime.DeepCopyJSONValue(mutated).(map[string]any)
				u := &unstructured.Unstructured{Object: object}
				if u.GetKind() == "" || u.GetNamespace() != original.GetNamespace() {
					continue
				}
				line, err := json.Marshal(object)
				if err != nil {
					t.Fatal(err)
				}
				lines = append(lines, string(line))
				verdicts = append(verdicts, cluster.Client.Create(t.Context(), u, client.DryRunAll, client.FieldValidation("Strict")))
			}
			if last := verdicts[len(verdicts)-1]; last != nil {
				t.Fatalf("the original is refused: %v", last)
			}
		}

		o := options(t, name)
		o.Stdin = strings.NewReader(strings.Join(lines, "\n"))
		found := map[int][]validate.Finding{}
		for _, f := range run(t, o, "-").Findings {
			if f.Stage == validate.StageSchema {
				found[f.Line-1] = append(found[f.Line-1], f)
			}
		}
		for i, verdict := range verdicts {
			if err := agree(verdict, found[i]); err != nil {
				t.Errorf("%v\nobject: %.700s\nserver: %.700v\nfound: %.700s", err, lines[i], verdict, fmt.Sprint(found[i]))
			}
		}
		t.Logf("%s: %d objects, of which %d are refused", name, len(lines), len(found))
	}
}

// agree wants the same verdict, and a finding at or beneath each field that the server names.
func agree(verdict error, found []validate.Finding) error {
	if (verdict == nil) != (len(found) == 0) {
		return errors.New("the verdicts differ")
	}
	status, ok := errors.AsType[*apierrors.StatusError](verdict)
	if !ok {
		return verdict
	}
	if status.ErrStatus.Details == nil {
		return nil
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		// The one without a field says that the CEL rules were not run.
		if cause.Field != "<nil>" && cause.Field != "" && !slices.ContainsFunc(found, func(f validate.Finding) bool { return strings.HasPrefix(f.Field, cause.Field) }) {
			return fmt.Errorf("nothing is found at %s", cause.Field)
		}
	}
	return nil
}
