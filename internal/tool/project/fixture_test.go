package project_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// Attributes of toy_box, as a schema file has them.
const (
	label  = `"label": {"type": "string", "optional": true}`
	weight = `"weight": {"type": "number", "optional": true}`
	owner  = `"owner": {"type": "string", "required": true}`
)

// elsewhere is a go.mod with a Jetway of its author's choice, which spares a test the copy.
const elsewhere = "module example.org/toy\n\ngo 1.26.0\n\nrequire github.com/jetway-io/jetway v0.0.0\n\nreplace github.com/jetway-io/jetway => ../checkout\n"

type files = map[string]string

func schemaFile(t *testing.T, attributes ...string) string {
	path := filepath.Join(t.TempDir(), "schema.json")
	write(t, files{path: fmt.Sprintf(`{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/example/toy": {
		"provider": {"block": {}},
		"resource_schemas": {
			"toy_ball": {"block": {"attributes": {"id": {"type": "string", "computed": true}}}},
			"toy_box": {"block": {"attributes": {"id": {"type": "string", "computed": true}, %s}}}}}}}`, strings.Join(attributes, ", "))})
	return path
}

func initOptions(t *testing.T) project.InitOptions {
	return project.InitOptions{Dir: ".", Source: "example/toy", Version: "1.0.0", SchemaFile: schemaFile(t, label)}
}

// enter makes the working directory a new folder with the given files.
func enter(t *testing.T, content files) {
	t.Chdir(t.TempDir())
	write(t, content)
}

// enterProject is enter, and then Init.
func enterProject(t *testing.T, content files) *project.Report {
	t.Helper()
	enter(t, content)
	report, err := project.Init(t.Context(), initOptions(t))
	check.Must(t, err)
	return report
}

func write(t *testing.T, content files) {
	t.Helper()
	for name, text := range content {
		check.Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check.Must(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	check.Must(t, err)
	return string(content)
}

func replace(t *testing.T, name, before, after string) {
	t.Helper()
	expectIn(t, name, before)
	write(t, files{name: strings.Replace(read(t, name), before, after, 1)})
}

// tree returns every file below the working directory.
func tree(t *testing.T) files {
	t.Helper()
	all := files{}
	check.Must(t, filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name] = read(t, name)
		}
		return err
	}))
	return all
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func expectIn(t *testing.T, name string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := read(t, name); !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", name, part, text)
		}
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func open(t *testing.T) *project.Project {
	t.Helper()
	p, err := project.Open(t.Context(), ".")
	check.Must(t, err)
	return p
}

func generate(t *testing.T, opts project.Options) *project.Report {
	t.Helper()
	report, err := open(t).Generate(t.Context(), opts)
	check.Must(t, err)
	return report
}

func stale(t *testing.T) []string {
	t.Helper()
	report, err := open(t).Check(t.Context(), project.Options{})
	check.Must(t, err)
	return report.Changes.Stale()
}
