//go:build !unit

package validate_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tool/manifest"
	"github.com/jetway-io/jetway/internal/tool/project"
	"github.com/jetway-io/jetway/internal/tool/validate"
)

// options loads a shipped provider, without its plugin.
func options(t *testing.T, name string) validate.Options {
	t.Helper()
	p, err := project.Open(t.Context(), testbed.Root("config", name))
	if err != nil {
		t.Fatal(err)
	}
	api, err := p.API(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return validate.Options{API: api}
}

func withPlugin(t *testing.T, o validate.Options) validate.Options {
	t.Helper()
	release := o.API.Config.Terraform
	p, err := plugin.OpenOffline(t.Context(), release.Source, release.Version, testbed.PluginDir(t, release.Source))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	o.Plugin = p
	return o
}

func run(t *testing.T, o validate.Options, paths ...string) *validate.Report {
	t.Helper()
	report, err := validate.Paths(context.Background(), o, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

var wantPattern = regexp.MustCompile(`# want (.*)`)

// In testdata/PROVIDER.yaml, each line that has a finding ends in a comment with
// the finding's stage, its field and the start of its message.
func TestFindingsHaveTheirLineAndField(t *testing.T) {
	for name, o := range map[string]validate.Options{
		"postgresql":  withPlugin(t, options(t, "postgresql")),
		"composition": withPlugin(t, options(t, "postgresql")),
		"random":      withPlugin(t, options(t, "random")),
		"aws":         options(t, "aws"),
	} {
		file := filepath.Join("testdata", name+".yaml")
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		for i, line := range strings.Split(string(text), "\n") {
			if match := wantPattern.FindStringSubmatch(line); match != nil {
				want = append(want, fmt.Sprintf("%d %s", i+1, match[1]))
			}
		}
		for _, f := range run(t, o, file).Findings {
			got := fmt.Sprintf("%d %s %s: %s", f.Line, f.Stage, f.Field, f.Message)
			if i := slices.IndexFunc(want, func(w string) bool { return strings.HasPrefix(got, w) }); i >= 0 {
				want = slices.Delete(want, i, i+1)
			} else {
				t.Errorf("%s: unexpected: %s", file, got)
			}
		}
		for _, missed := range want {
			t.Errorf("%s: missed: %s", file, missed)
		}
	}
}

func TestEveryFormOfFileIsRead(t *testing.T) {
	const (
		pet     = `{"apiVersion": "random.m.jetway.io/v1alpha1", "kind": "Pet", "metadata": {"name": "a"},` + "\n\t" + `"spec": {"forProvider": {"prefix": "\/\ud83d\ude00\\", "lengths": 2}}}`
		petYAML = "apiVersion: random.m.jetway.io/v1alpha1\nkind: Pet\nmetadata: {name: a}\nspec:\n  forProvider: {lengths: 2}\n"
		foreign = `{"apiVersion": "v1", "kind": "ConfigMap"}`
	)
	o := options(t, "random")
	for name, c := range map[string]struct {
		text string
		line int
	}{
		"JSON":                {pet, 2},
		"a stream of JSON":    {foreign + "\n\n" + pet, 4},
		"a JSON array":        {"[" + foreign + ",\n" + pet + "]", 3},
		"a List":              {`{"apiVersion": "v1", "kind": "List", "items": [` + "\n" + pet + "]}", 3},
		"a typed list":        {"apiVersion: random.m.jetway.io/v1alpha1\nkind: PetList\nitems:\n- metadata: {name: a}\n  spec: {forProvider: {lengths: 2}}", 5},
		"JSON between dashes": {foreign + "\n---\n" + foreign + "\n---\n" + petYAML, 9},
		"empty documents":     {"# nothing\n---\n--- # nor here\n" + petYAML + "...\n---\n", 8},
		"a directive":         {"%YAML 1.1\n---\n" + petYAML, 7},
		"CRLF and a mark":     {"\uFEFF" + strings.ReplaceAll("---\n"+petYAML, "\n", "\r\n"), 6},
	} {
		o.Stdin = strings.NewReader(c.text)
		found := run(t, o, "-").Findings
		if len(found) != 1 || found[0].Line != c.line || found[0].File != "<stdin>" || found[0].Message != `unknown field; did you mean "length"?` {
			t.Errorf("%s: got %v, want one unknown field on line %d", name, found, c.line)
		}
	}
}

func TestSyntaxFaultsHaveTheirLine(t *testing.T) {
	o := options(t, "random")
	for text, line := range map[string]int{
		"a:\n    b: 1\n  c: 2\nd: 3\n":          3,
		"a:\n  - b\n  c: 2\nd: 3\n":             3,
		"a: 1\nb: [1,, 2]\nc: 3\n":              2,
		"a: 1\nb: {c: 1]\nd: 3\n":               2,
		"a: 1\nb: c: d\ne: 3\n":                 2,
		"a: 1\nb:\n\tc: 1\nd: 3\n":              3,
		"a: 1\nb: [1\n\n---\nc: 3\n":            2,
		"a: 1\n---\nb:\n    c: 1\n  d: 2\ne: 3": 5,
		"a: ]\nb: 2\n":                          1,
	} {
		o.Stdin = strings.NewReader(text)
		if found := run(t, o, "-").Findings; len(found) != 1 || found[0].Stage != validate.StageSyntax || found[0].Line != line {
			t.Errorf("%q: got %v, want one fault on line %d", text, found, line)
		}
	}
}

var ofProvider = regexp.MustCompile(`(?m)^apiVersion: .*\.jetway\.io/`)

func TestShippedExamplesAreValid(t *testing.T) {
	for _, name := range []string{"postgresql", "random"} {
		o := withPlugin(t, options(t, name))
		for _, dir := range []string{"examples/" + name, "examples/platform", "generated/" + name + "/examples"} {
			if report := run(t, o, testbed.Root(dir)); len(report.Findings) > 0 || report.Checked == 0 {
				t.Errorf("%s as %s: checked %d objects, and found %v", dir, name, report.Checked, report.Findings)
			}
		}
	}
	// The AWS plugin is too large to ask here. Each kind has a file, which also holds the objects that its example needs.
	o, dir := options(t, "aws"), testbed.Root("generated", "aws", "examples")
	files, err := manifest.Find(dir)
	check.Must(t, err)
	check.Equal(t, "aws: files", len(files), len(o.API.Kinds))
	objects := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		check.Must(t, err)
		objects += len(ofProvider.FindAll(text, -1))
	}
	if report := run(t, o, dir); len(report.Findings) > 0 || report.Checked != objects {
		t.Errorf("aws: checked %d objects of %d, and found %v", report.Checked, objects, report.Findings)
	}
}
