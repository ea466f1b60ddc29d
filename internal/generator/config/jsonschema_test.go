package config_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator/config"
)

const fileHeader = "apiVersion: jetway.io/v1alpha1\nkind: Provider\nterraform: {source: a/b, version: 1.0.0}\n"

func editorSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	s, err := jsonschema.NewCompiler().Compile("../../../jetway.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The loader lists the keys of a mapping when it meets one that it does not know.
func TestSchemaAndManualHaveTheLoadersKeys(t *testing.T) {
	manual, mappings := readText(t, "../../../docs/configuration.md"), 0
	var visit func(s *jsonschema.Schema, place string)
	visit = func(s *jsonschema.Schema, place string) {
		for _, next := range slices.Concat(s.AllOf, s.AnyOf, []*jsonschema.Schema{s.Ref}) {
			if next != nil {
				visit(next, place)
			}
		}
		if item, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
			visit(item, fmt.Sprintf(place, "{x: %s}"))
		}
		if len(s.Properties) == 0 {
			return
		}
		mappings++
		names := slices.Sorted(maps.Keys(s.Properties))
		_, err := config.Parse("jetway.yaml", fmt.Appendf(nil, place, "{zzzzzzzzzzzz: 1}"))
		if want := "the keys are " + strings.Join(names, ", ") + "\n"; !strings.Contains(fmt.Sprintln(err), want) {
			t.Errorf("in %s the schema says that %sand the loader says:\n%v", place, want, err)
		}
		for name, property := range s.Properties {
			if !strings.Contains(manual, "`"+name) && !strings.Contains(manual, "."+name+"`") {
				t.Errorf("docs/configuration.md lacks the key %s", name)
			}
			if property.Description == "" {
				t.Errorf("the schema does not describe %s", name)
			}
			visit(property, fmt.Sprintf(place, "{"+name+": %s}"))
		}
	}
	if visit(editorSchema(t), "%s"); mappings < 10 {
		t.Errorf("only %d mappings were compared", mappings)
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	valid := map[string]bool{
		"include: one_item":                     true,
		"resources: {x: null}":                  true,
		"connectionStores: [vault]":             true,
		"connectionStores: [safe]":              false,
		"name: Capital":                         false,
		"api: {scope: both}":                    false,
		"api: {group: nodot}":                   false,
		"api: {version: 1}":                     false,
		"resources: {x: {kind: PrefixList}}":    false,
		"provider: {fields: {a: {omit: [no]}}}": false,

		"resources: {x: {externalName: {importId: plain}}}":                           false,
		"resources: {x: {fields: {a: {references: {resource: r}}}}}":                  true,
		"resources: {x: {fields: {a: {companion: ''}}}}":                              true,
		"resources: {x: {fields: {a: {companion: b.c}}}}":                             false,
		"resources: {x: {fields: {a: {references: []}}}}":                             true,
		"resources: {x: {fields: {a: {references: [{resource: r, dataSource: d}]}}}}": false,
	}
	files := map[string]bool{}
	for text, want := range valid {
		files[fileHeader+text] = want
	}
	shipped, err := filepath.Glob("../../../config/*/jetway.yaml")
	if err != nil || len(shipped) == 0 {
		t.Fatalf("found no shipped providers: %v", err)
	}
	for _, name := range shipped {
		files[readText(t, name)] = true
	}
	s := editorSchema(t)
	for text, want := range files {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		_, loadErr := config.Parse("jetway.yaml", []byte(text))
		if schemaErr := s.Validate(document); (schemaErr == nil) != want || (loadErr == nil) != want {
			t.Errorf("%s\nwant valid=%v; the schema says %v, and the loader %v", text, want, schemaErr, loadErr)
		}
	}
}
