package crds_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/crds"
)

const size = "size: {type: integer}"

// version returns a served version whose spec has the given properties.
func version(name string, storage bool, properties string) string {
	return fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}`,
		name, storage, properties)
}

// definition spells out the defaults, as a CRD from a cluster does.
func definition(kind string, versions ...string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: %[1]s, listKind: %[1]sList, plural: %[2]ss, singular: %[2]s}
  conversion: {strategy: None}
  versions: [%[3]s]
`, kind, strings.ToLower(kind), strings.Join(versions, ", "))
}

func things(properties string) string { return definition("Thing", version("v1", true, properties)) }

var others = definition("Other", version("v1", true, size))

type files = map[string]string

func folder(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		check.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// kindsIn returns the kinds that a folder defines, in order of their CRDs' names.
func kindsIn(t *testing.T, content files) (string, error) {
	source, err := crds.Open(folder(t, content))
	if err != nil {
		return "", err
	}
	all, err := source.CRDs(t.Context())
	var kinds []string
	for _, crd := range all {
		kinds = append(kinds, crd.Spec.Names.Kind)
	}
	return strings.Join(kinds, " "), err
}

func TestEveryFormOfSourceGivesTheSameCRDs(t *testing.T) {
	asJSON := func(text string) string {
		data, err := yaml.YAMLToJSON([]byte(text))
		check.Must(t, err)
		return string(data)
	}
	both, thingsJSON, othersJSON := things(size)+"---\n"+others, asJSON(things(size)), asJSON(others)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	check.Must(t, err)
	const config = "{apiVersion: jetway.io/v1alpha1, kind: Provider, name: x, terraform: {source: example/x, version: 1.0.0}, api: {group: example.org}, output: out}"
	for purpose, content := range map[string]files{
		"a file for each, beside other files":   {"a.yaml": things(size), "b.YML": others, "notes.txt": things(size)},
		"documents, among those of other kinds": {"a.yaml": "# CustomResourceDefinitions\n---\n{apiVersion: v1, kind: Namespace}\n---\n" + both},
		"a byte order mark and CRLF":            {"a.yaml": "\uFEFF" + strings.ReplaceAll(both, "\n", "\r\n")},
		"UTF-16, as PowerShell writes":          {"a.yaml": utf16},
		"a List, as kubectl prints":             {"a.json": `{"kind": "List", "items": [` + thingsJSON + "," + othersJSON + "]}"},
		"a JSON array":                          {"a.json": "[" + thingsJSON + "," + othersJSON + "]"},
		"JSON objects, as jq prints":            {"a.json": thingsJSON + "\n" + othersJSON},
		"a chart":                               {"Chart.yaml": "name: x", "crds/a.yaml": both},
		"a project with an output folder":       {"jetway.yaml": config, "out/package/crds/a.yaml": both},
	} {
		t.Run(purpose, func(t *testing.T) {
			kinds, err := kindsIn(t, content)
			check.Must(t, err)
			check.Equal(t, "kinds", kinds, "Other Thing")
		})
	}
}

func TestAFaultySourceIsRefused(t *testing.T) {
	for purpose, c := range map[string]struct{ text, want string }{
		"no CRD":                       {"{apiVersion: v1, kind: Namespace}", "holds no CustomResourceDefinition"},
		"one CRD twice":                {others + "---\n" + others, "defines the CRD others.example.org twice"},
		"an old apiVersion":            {strings.Replace(others, "k8s.io/v1", "k8s.io/v1beta1", 1), "only apiextensions.k8s.io/v1 is read"},
		"no versions":                  {definition("Thing"), "lacks its name, its group, its kind or its versions"},
		"a misspelt key in list items": {things("list: {type: array, items: {type: string, maxLenght: 1}}"), "properties.list.items.maxLenght"},
		"bad YAML, named by its place": {others + "---\n" + things(size) + "  : [", "a.yaml:20:1: invalid YAML"},
		"a key that is written twice":  {others + "  scope: Cluster\n", "scope"},
	} {
		t.Run(purpose, func(t *testing.T) {
			if _, err := kindsIn(t, files{"a.yaml": c.text}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want %q", err, c.want)
			}
		})
	}
}
