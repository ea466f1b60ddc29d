package project_test

import (
	"os"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func TestInitWritesAWholeProject(t *testing.T) {
	enter(t, nil)
	opts := initOptions(t)
	opts.Module, opts.APIGroup, opts.Include = "example.org/toy", "toy.example.org", []string{"toy_bo*"}
	_, err := project.Init(t.Context(), opts)
	check.Must(t, err)
	for name, parts := range map[string][]string{
		"jetway.yaml":                  {"source: example/toy", "version: 1.0.0", "group: toy.example.org", `- "toy_bo*"`},
		"jetway.lock":                  {"toy_box"},
		"go.mod":                       {"module example.org/toy", "=> ./third_party/jetway", "tool github.com/jetway-io/jetway/cmd/jetway", "k8s.io/client-go"},
		"go.sum":                       {"k8s.io/client-go"},
		"cmd/provider/main.go":         {`"example.org/toy/internal/controller"`},
		"generate.go":                  {"go:generate"},
		".github/workflows/jetway.yml": {"jobs:"},
	} {
		expectIn(t, name, parts...)
	}
	check.Equal(t, "stale files", stale(t), nil)
}

func TestInitKeepsTheAuthorsFiles(t *testing.T) {
	report := enterProject(t, files{
		"README.md": "mine", "go.sum": "example.org/own v1.0.0 h1:x",
		"go.mod": "module example.org/own\n\ngo 1.20\n\nrequire (\n\tsigs.k8s.io/yaml v1.999.0\n\tk8s.io/client-go v0.0.1\n)\n\nreplace github.com/jetway-io/jetway => ../checkout\n",
	})
	check.Equal(t, "README.md", read(t, "README.md"), "mine")
	expectIn(t, "go.mod", "module example.org/own", "go 1.26", "sigs.k8s.io/yaml v1.999.0", "k8s.io/client-go v0.3", "=> ../checkout")
	expectIn(t, "go.sum", "example.org/own v1.0.0 h1:x\n", "k8s.io/client-go")
	check.Equal(t, "notes", otherNotes(t, report), []string{"Added Jetway and its requirements to go.mod.", "Kept your README.md."})
}

func TestInitCompletesAProjectFromItsConfig(t *testing.T) {
	enterProject(t, files{"go.mod": elsewhere})
	whole := tree(t)
	check.Must(t, os.Remove("Makefile"))
	check.Must(t, os.Remove("schema.json.gz"))
	_, err := project.Init(t.Context(), project.InitOptions{Dir: ".", SchemaFile: schemaFile(t, label)})
	check.Must(t, err)
	check.Equal(t, "files", tree(t), whole)
}

func TestAnInitThatFailsWritesNothing(t *testing.T) {
	type options = project.InitOptions
	config := files{"jetway.yaml": "{apiVersion: jetway.io/v1alpha1, kind: Provider, name: toy, terraform: {source: example/toy, version: 1.0.0}, api: {group: toy.example.org}}"}
	for purpose, c := range map[string]struct {
		present files
		edit    func(*options)
		want    string
	}{
		"a new project needs a source":           {nil, func(o *options) { o.Source = "" }, "--source is required"},
		"a module needs a valid path":            {nil, func(o *options) { o.Module = "a b" }, "--module"},
		"an include must match a type":           {nil, func(o *options) { o.Include = []string{"toy_car"} }, "toy_car"},
		"--module must agree with go.mod":        {files{"go.mod": elsewhere}, func(o *options) { o.Module = "example.org/other" }, "differs from --module"},
		"--version must agree with the config":   {config, func(o *options) { o.Version = "2.0.0" }, "terraform.version differs from --version"},
		"--api-group must agree with it too":     {config, func(o *options) { o.APIGroup = "other.example.org" }, "api.group differs from --api-group"},
		"a file at a generated path is not lost": {files{"apis/zz_scheme.go": "package apis"}, func(*options) {}, "move them away:\n  apis/zz_scheme.go"},
		"nor is one at the snapshot's path":      {files{"schema.json.gz": "mine"}, func(*options) {}, "move them away:\n  schema.json.gz"},
	} {
		t.Run(purpose, func(t *testing.T) {
			enter(t, c.present)
			before, opts := tree(t), initOptions(t)
			c.edit(&opts)
			_, err := project.Init(t.Context(), opts)
			expectError(t, err, c.want)
			check.Equal(t, "files", tree(t), before)
		})
	}
}
