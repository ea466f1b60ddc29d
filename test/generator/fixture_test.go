package generator

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tf/schema/sdkv2"
)

// header starts every jetway.yaml. The settings after it start on line 5.
const header = "apiVersion: jetway.io/v1alpha1\nkind: Provider\nname: %s\nterraform: {source: example/x, version: 1.0.0}\n"

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	check.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check.Must(t, os.WriteFile(path, content, 0o644))
}

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check.Must(t, err)
	return content
}

func archives(t *testing.T) []string {
	paths, err := filepath.Glob("testdata/*.txtar")
	check.Must(t, err)
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(path), ".txtar")
	}
	return paths
}

// readSchema reads one provider's part of Terraform's JSON, written as YAML.
func readSchema(t *testing.T, text []byte) *schema.Provider {
	t.Helper()
	body, err := yaml.YAMLToJSON(text)
	check.Must(t, err)
	s, err := schema.Read(bytes.NewReader(fmt.Appendf(nil,
		`{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/example/x": %s}}`, body)), "")
	check.Must(t, err)
	return s
}

func parseConfig(t *testing.T, name, settings string) *config.Config {
	t.Helper()
	cfg, err := config.Parse(config.FileName, []byte(fmt.Sprintf(header, name)+settings))
	check.Must(t, err)
	return cfg
}

// input returns a fixture, as a provider with the given name.
func input(t *testing.T, fixture, name string) generator.Input {
	t.Helper()
	in := generator.Input{ImportPath: "example.org/x"}
	if build, ok := built[fixture]; ok {
		in.Config, in.Schema = parseConfig(t, name, "api: {grouping: Flat}"), build(t)
		return in
	}
	archive, err := txtar.ParseFile("testdata/" + fixture + ".txtar")
	check.Must(t, err)
	dir := t.TempDir()
	for _, f := range archive.Files {
		switch f.Name {
		case "schema.yaml":
			in.Schema = readSchema(t, f.Data)
		case config.FileName:
			writeFile(t, filepath.Join(dir, f.Name), append(fmt.Appendf(nil, header, name), f.Data...))
		default:
			writeFile(t, filepath.Join(dir, f.Name), f.Data)
		}
	}
	in.Config, err = config.Load(dir)
	check.Must(t, err)
	if _, err := os.Stat(filepath.Join(dir, "providerdocs")); err == nil {
		docs, err := registrydocs.Read(os.DirFS(filepath.Join(dir, "providerdocs")), in.Schema)
		check.Must(t, err)
		in.Config.ProviderDocs, err = providerdocs.Encode(docs)
		check.Must(t, err)
	}
	return in
}

func generate(t *testing.T, in generator.Input, dir string) *generator.Output {
	t.Helper()
	out, err := generator.Generate(t.Context(), in)
	check.Must(t, err)
	_, err = out.Write(t.Context(), dir)
	check.Must(t, err)
	return out
}

// generateAll writes every fixture, as a provider of its own name, to a folder
// of its own name in the module's scratch folder. It returns that and the names.
func generateAll(t *testing.T, folder string) (string, []string) {
	root := testbed.Root("_build", "generator", folder)
	check.Must(t, os.RemoveAll(root))
	names := append(archives(t), "deep", "wide", "sdk")
	for _, name := range names {
		in := input(t, name, name)
		in.Config.API.Group = name + ".jetway.io"
		in.ImportPath = "github.com/jetway-io/jetway/_build/generator/" + folder + "/" + name
		generate(t, in, filepath.Join(root, name))
	}
	return root, names
}

// built holds the fixtures that are too large to write out, or not JSON.
var built = map[string]func(*testing.T) *schema.Provider{
	"deep": func(*testing.T) *schema.Provider { return oneResource("x_tree", tree(9, true)) },
	"wide": func(*testing.T) *schema.Provider { return oneResource("x_form", form()) },
	"sdk":  sdkProvider,
}

func oneResource(name string, fields schema.Fields) *schema.Provider {
	return &schema.Provider{Config: &schema.Resource{}, Resources: map[string]*schema.Resource{name: {Fields: fields}}}
}

var text = &schema.Type{Kind: schema.String}

func blocks(name string, fields schema.Fields) *schema.Field {
	return &schema.Field{Name: name, Form: schema.Block, Optional: true, Type: &schema.Type{
		Kind: schema.List, Elem: &schema.Type{Kind: schema.Object, Fields: fields},
	}}
}

// tree has three lists of blocks at each level, as a WAF statement has. At the
// very end of its first branch is a secret.
func tree(levels int, secret bool) schema.Fields {
	leaf := &schema.Field{Name: "rule_name", Type: text, Required: true, Description: "The name of this statement."}
	if levels == 1 {
		if secret {
			return schema.Fields{leaf, {Name: "token", Type: text, Optional: true, Sensitive: true}}
		}
		return schema.Fields{leaf}
	}
	rest := tree(levels-1, false)
	first := rest
	if secret {
		first = tree(levels-1, true)
	}
	return schema.Fields{blocks("and_also", first), blocks("but_not", rest), blocks("or_else", rest), leaf}
}

// form has more required fields than CEL can afford, at the top and in lists.
func form() schema.Fields {
	required := func(n int) (fields schema.Fields) {
		for i := range n {
			fields = append(fields, &schema.Field{Name: fmt.Sprintf("question_with_a_long_name_%03d", i), Type: text, Required: true})
		}
		return fields
	}
	inner := append(schema.Fields{blocks("line", required(20))}, required(20)...)
	return append(schema.Fields{blocks("page", append(schema.Fields{blocks("part", inner)}, required(20)...))}, required(300)...)
}

func sdkProvider(t *testing.T) *schema.Provider {
	p, err := sdkv2.Convert("example/x", &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{"x_disk": {Schema: map[string]*sdk.Schema{
		"size_gb":     {Type: sdk.TypeInt, Optional: true, Default: 10},
		"ratio":       {Type: sdk.TypeFloat, Optional: true},
		"zone":        {Type: sdk.TypeString, Required: true, ForceNew: true},
		"name":        {Type: sdk.TypeString, Optional: true, ConflictsWith: []string{"name_prefix"}},
		"name_prefix": {Type: sdk.TypeString, Optional: true, ConflictsWith: []string{"name"}},
		"image":       {Type: sdk.TypeString, Optional: true, ExactlyOneOf: []string{"image", "snapshot"}},
		"snapshot":    {Type: sdk.TypeString, Optional: true, ExactlyOneOf: []string{"image", "snapshot"}},
		"ports":       {Type: sdk.TypeList, Optional: true, MaxItems: 2, Elem: &sdk.Schema{Type: sdk.TypeInt}},
	}}}})
	check.Must(t, err)
	return p
}
