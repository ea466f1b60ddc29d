package importer

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// logAPI has one type. As in AWS, it has an argument that is also called skip_destroy.
func logAPI(t *testing.T) *generator.API {
	t.Helper()
	cfg, err := config.Parse("jetway.yaml", []byte(
		"{apiVersion: jetway.io/v1alpha1, kind: Provider, name: acme, terraform: {source: acme/acme, version: 1.0.0}}"))
	check.Must(t, err)
	s, err := schema.Read(strings.NewReader(`{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/acme/acme": {
		"provider": {"block": {}},
		"resource_schemas": {"acme_log": {"block": {"attributes": {
			"id": {"type": "string", "computed": true}, "skip_destroy": {"type": "bool", "optional": true}}}}}}}}`), "acme/acme")
	check.Must(t, err)
	api, err := generator.LoadAPI(t.Context(), cfg, s)
	check.Must(t, err)
	return api
}

func TestLifecycleSettingsInTheState(t *testing.T) {
	const kept, overlapping = "skip_destroy", "create_before_destroy"
	api := logAPI(t)
	for name, c := range map[string]struct {
		instance string
		manage   bool
		policies string
		notes    []string
	}{
		"none":                        {`"status": ""`, true, "*", nil},
		"both false":                  {`"skip_destroy": false, "create_before_destroy": false`, true, "*", nil},
		"skip_destroy":                {`"skip_destroy": true`, true, "Observe Create Update", []string{kept}},
		"skip_destroy, only observed": {`"skip_destroy": true`, false, "Observe", []string{kept}},
		"skip_destroy, tainted":       {`"skip_destroy": true, "status": "tainted"`, true, "Observe", []string{"tainted", kept}},
		"create_before_destroy":       {`"create_before_destroy": true`, true, "*", []string{overlapping}},
		"that, only observed":         {`"create_before_destroy": true`, false, "Observe", []string{overlapping}},
		"both":                        {`"skip_destroy": true, "create_before_destroy": true`, true, "Observe Create Update", []string{kept, overlapping}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := Import(t.Context(), Options{API: api, Manage: c.manage, Namespace: "a", ProviderNamespace: "b"}, "state",
				strings.NewReader(fmt.Sprintf(`{"version": 4, "resources": [{"mode": "managed", "type": "acme_log", "name": "main",
					"provider": "provider.acme", "instances": [{%s, "attributes": {"id": "a", "skip_destroy": true}}]}]}`, c.instance)))
			check.Must(t, err)

			var object struct {
				Spec struct {
					ManagementPolicies []string
					Lifecycle          struct{ Replace string }
				}
			}
			documents := strings.Split(string(result.Manifests), "---\n")
			check.Must(t, yaml.Unmarshal([]byte(documents[len(documents)-1]), &object))
			check.Equal(t, "the policies", strings.Join(object.Spec.ManagementPolicies, " "), c.policies)
			check.Equal(t, "lifecycle.replace", object.Spec.Lifecycle.Replace, "")

			if len(result.Notes) != len(c.notes) {
				t.Fatalf("the notes are %q, want one for each of %q", result.Notes, c.notes)
			}
			for i, note := range result.Notes {
				if note.Address != "acme_log.main" || !strings.Contains(note.Message, c.notes[i]) {
					t.Errorf("the note is %q, want one on %s", note, c.notes[i])
				}
			}
		})
	}
}
