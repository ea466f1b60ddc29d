//go:build corpus

package corpus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/oracle"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// sources go from small to large. hack/tools.sh pins their versions.
var sources = []string{
	"hashicorp/null", "hashicorp/local", "hashicorp/time", "hashicorp/random", "hashicorp/tls", "mastercard/restapi",
	"hashicorp/helm", "cyrilgdn/postgresql", "kreuzwerker/docker", "hashicorp/azuread", "integrations/github",
	"gitlabhq/gitlab", "keycloak/keycloak", "grafana/grafana", "hashicorp/vault", "hashicorp/kubernetes",
	"hashicorp/azurerm", "hashicorp/google", "hashicorp/aws",
}

func TestCorpus(t *testing.T) {
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			p := generate(t, source)
			t.Run("complete", p.testComplete)
			t.Run("companions", p.testCompanions)
			t.Run("start", p.testStart)
			t.Run("go", p.testGo)
			t.Run("controller-gen", func(t *testing.T) { oracle.CompareCRDs(t, p.dir) })
			t.Run("kustomize", p.testKustomize)
			t.Run("cli", p.testCLI)
			t.Run("apiserver", p.testAPIServer)
		})
	}
}

type provider struct {
	name, dir, executable string
	// raw is the schema as terraform-json reads it, with no help from Jetway.
	raw      *tfjson.ProviderSchema
	output   *generator.Output
	examples []*unstructured.Unstructured
	// exampleFiles are relative to examples/generated.
	exampleFiles []string
}

func generate(t *testing.T, source string) *provider {
	address, err := install.ParseAddress(source)
	check.Must(t, err)
	cli := testbed.Program(t, "tofu")
	plugin, err := install.ResolvePlugin(t.Context(), cli, address, "", testbed.PluginDir(t, source), t.TempDir())
	check.Must(t, err)
	dump, err := install.FetchSchema(t.Context(), cli, plugin)
	check.Must(t, err)

	p := &provider{name: address.Type, executable: plugin.Executable, dir: testbed.Root("_build", "corpus", address.Type)}
	var all tfjson.ProviderSchemas
	check.Must(t, json.Unmarshal(dump, &all))
	for _, p.raw = range all.Schemas {
		break
	}

	// This is the jetway.yaml that jetway init writes.
	grouping := config.GroupingFlat
	if len(p.raw.ResourceSchemas) > 100 {
		grouping = config.GroupingService
	}
	cfg, err := config.Parse(config.FileName, fmt.Appendf(nil,
		"{apiVersion: jetway.io/v1alpha1, kind: Provider, name: %q, terraform: {source: %q, version: %q}, api: {grouping: %s}}",
		p.name, source, plugin.Version, grouping))
	check.Must(t, err)
	tree, err := schema.Read(bytes.NewReader(dump), source)
	check.Must(t, err)
	p.output, err = generator.Generate(t.Context(), generator.Input{
		Config: cfg, Schema: tree, ImportPath: "github.com/jetway-io/jetway/_build/corpus/" + p.name,
	})
	check.Must(t, err)
	_, err = p.output.Write(t.Context(), p.dir)
	check.Must(t, err)
	t.Logf("%s %s: %+v", source, plugin.Version, p.output.Summary)

	examples := os.DirFS(filepath.Join(p.dir, "examples", "generated"))
	check.Must(t, fs.WalkDir(examples, "namespaced", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(examples, path)
		check.Must(t, err)
		example := &unstructured.Unstructured{}
		p.examples, p.exampleFiles = append(p.examples, example), append(p.exampleFiles, path)
		return yaml.UnmarshalStrict(text, example)
	}))
	return p
}

func (p *provider) crdFiles(t *testing.T) []string {
	files, err := filepath.Glob(filepath.Join(p.dir, "package", "crds", "*.yaml"))
	check.Must(t, err)
	return files
}

// Every resource and data source has a kind, a CRD of at most 1 MiB and an example.
func (p *provider) testComplete(t *testing.T) {
	generated := map[string]bool{}
	for _, r := range p.output.Description.Resources {
		generated[r.Mode+" "+r.TerraformType] = true
		if strings.HasSuffix(r.Kind, "List") {
			t.Errorf("the kind of %s is %s", r.TerraformType, r.Kind)
		}
		for _, secret := range r.Sensitive {
			if slices.ContainsFunc(r.FreeForm, func(path string) bool { return strings.HasPrefix(secret.Field, path+".") }) {
				t.Errorf("%s of %s is sensitive, and free-form", secret.Field, r.TerraformType)
			}
		}
	}
	for mode, schemas := range map[string]map[string]*tfjson.Schema{"managed": p.raw.ResourceSchemas, "data": p.raw.DataSourceSchemas} {
		for name := range schemas {
			if !generated[mode+" "+name] {
				t.Errorf("%s %s has no kind", mode, name)
			}
		}
	}

	const configKinds = 2
	files, want := p.crdFiles(t), len(p.raw.ResourceSchemas)+len(p.raw.DataSourceSchemas)+configKinds
	if len(files) != want+1 || len(p.examples) != want {
		t.Errorf("got %d CRDs and %d examples, want %d of each and the CRD of Previews", len(files), len(p.examples), want)
	}
	for _, file := range files {
		info, err := os.Stat(file)
		check.Must(t, err)
		if info.Size() > 1<<20 {
			t.Errorf("%s has %d bytes", file, info.Size())
		}
	}
}

func (p *provider) testGo(t *testing.T) {
	start := time.Now()
	testbed.Run(t, p.dir, "go", "build", "./...")
	t.Logf("go build took %s", time.Since(start).Round(time.Second))
	testbed.Run(t, p.dir, "go", "vet", "./...")
}

// Kustomize silently drops an object whose kind ends in List.
func (p *provider) testKustomize(t *testing.T) {
	// Its time grows with the square of the objects, so it gets those that could be at risk.
	var files []string
	objects, dir := 0, filepath.Join(p.dir, "examples", "generated")
	for i, file := range p.exampleFiles {
		if i == 0 || strings.Contains(p.examples[i].GetKind(), "List") {
			text, err := os.ReadFile(filepath.Join(dir, file))
			check.Must(t, err)
			files, objects = append(files, file), objects+bytes.Count(text, []byte("\nkind: "))
		}
	}
	text, err := json.Marshal(map[string][]string{"resources": files})
	check.Must(t, err)
	check.Must(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), text, 0o600))
	built := testbed.Run(t, dir, testbed.Program(t, "kustomize"), "build")
	if got := strings.Count(built, "\nkind: "); got != objects {
		t.Errorf("kustomize kept %d of the %d objects in %v", got, objects, files)
	}
}
