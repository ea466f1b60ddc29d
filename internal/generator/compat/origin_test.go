package compat_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// generated returns the CRDs of a provider with one resource or data source.
func generated(t *testing.T, mode, terraformType, kind string) []*compat.CRD {
	t.Helper()
	section, rules := "resource_schemas", fmt.Sprintf("resources: {%s: {kind: %s}}", terraformType, kind)
	if mode == "data" {
		section, rules = "data_source_schemas", fmt.Sprintf("dataSources: {rules: {%s: {kind: %s}}}", terraformType, kind)
	}
	s, err := schema.Read(strings.NewReader(fmt.Sprintf(`{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/example/x": {%q: {%q:
		{"block": {"description": "Like x_other.", "attributes": {"id": {"type": "string", "computed": true}}}}}}}}`, section, terraformType)), "")
	check.Must(t, err)
	cfg, err := config.Parse("jetway.yaml", fmt.Appendf(nil,
		"{apiVersion: jetway.io/v1alpha1, kind: Provider, terraform: {source: example/x, version: 1.0.0}, %s}", rules))
	check.Must(t, err)
	api, err := generator.LoadAPI(t.Context(), cfg, s)
	check.Must(t, err)
	var all []*compat.CRD
	for _, k := range api.Kinds {
		text, err := k.CRD()
		check.Must(t, err)
		c := &compat.CRD{}
		check.Must(t, yaml.Unmarshal(text, c))
		all = append(all, c)
	}
	return all
}

// underCrossplane returns the CRDs as Crossplane makes them from a package: with no annotations.
func underCrossplane(crds []*compat.CRD) (installed []*compat.CRD) {
	for _, c := range crds {
		c = c.DeepCopy()
		c.Annotations = nil
		installed = append(installed, c)
	}
	return installed
}

func TestAKindsOriginIsKnownWithoutAnnotations(t *testing.T) {
	for purpose, c := range map[string]struct {
		mode, nowType, nowKind string
		want                   []string
	}{
		"the same type is no change":                 {"managed", "x_a", "A", nil},
		"another resource type breaks":               {"managed", "x_a_v2", "A", []string{"breaking TerraformTypeChanged managed x_a"}},
		"a data source has no state to break":        {"data", "x_a_v2", "A", nil},
		"a renamed kind is paired by its type":       {"managed", "x_a", "B", []string{"breaking NameChanged managed x_a"}},
		"a renamed Lookup is paired by its type too": {"data", "x_a", "B", []string{"breaking NameChanged data x_a"}},
	} {
		t.Run(purpose, func(t *testing.T) {
			old, now := generated(t, c.mode, "x_a", "A"), generated(t, c.mode, c.nowType, c.nowKind)
			for sides, changes := range map[string]compat.Changes{
				"between files":    compat.CRDs(old, now),
				"from the cluster": compat.CRDs(underCrossplane(old), now),
				"to the cluster":   compat.CRDs(old, underCrossplane(now)),
			} {
				var got []string
				for _, change := range changes {
					got = append(got, fmt.Sprint(change.Severity, " ", change.Category, " ", change.TerraformMode, " ", change.TerraformType))
				}
				check.Equal(t, "the changes "+sides, got, c.want)
			}
		})
	}
}
