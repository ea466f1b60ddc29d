//go:build upgrade

package releases

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/compat"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A bump is a project at the older of two releases, with no configuration.
type bump struct {
	dir, version, oldSchema, newSchema string
}

func newBump(t *testing.T, name, from, to string) bump {
	b := bump{t.TempDir(), to, dump(t, olderPlugins(), name, from), dump(t, testbed.PluginDir(t, "hashicorp/"+name), name, to)}
	jetway(t, 0, "init", b.dir, "--source=hashicorp/"+name, "--version="+from, "--schema="+b.oldSchema)
	return b
}

func (b bump) upgrade(t *testing.T, status int, flags ...string) report {
	t.Helper()
	return jetway(t, status, append([]string{"upgrade", b.dir, "--version=" + b.version, "--schema=" + b.newSchema}, flags...)...)
}

var lostTarget = regexp.MustCompile(`^can no longer refer to (data\.)?(\w+)\.(\w+)$`)

// crossCheck demands that the report and the raw schemas name the same breaks,
// and the same dropped fields.
func (b bump) crossCheck(t *testing.T, name string, r report) {
	before, after := readRaw(t, b.oldSchema, name), readRaw(t, b.newSchema, name)
	got := verdicts{}
	for _, c := range slices.Backward(r.Changes) {
		place := c.TerraformMode + " " + c.TerraformType + " " + c.TerraformPath
		switch target := lostTarget.FindStringSubmatch(c.Message); {
		case target != nil:
			// References are Jetway's own, so the raw schemas show only that the target has gone.
			key := map[string]string{"": "managed ", "data.": "data "}[target[1]] + target[2]
			if now := after[key]; now != nil && now.members[target[3]] != nil {
				t.Errorf("%s %s, but that still exists", place, c.Message)
			}
		case c.Severity == compat.Breaking:
			got[place] = "breaking"
		case c.Category == compat.FieldDeprecated:
			got[place] = "removed"
		}
	}
	want := judge(before, after)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-raw schemas +report):\n%s", diff)
	}
	t.Logf("%s The raw schemas give %d places that break or are dropped.", r.Changes.Summary(), len(want))
}

func TestAWSMajorRelease(t *testing.T) {
	b := newBump(t, "aws", "5.100.0", "6.46.0")
	b.crossCheck(t, "aws", b.upgrade(t, 0, "--accept-breaking"))
	jetway(t, 0, "generate", b.dir, "--check")
}

// Helm 3 made attributes of its blocks.
func TestHelmMajorRelease(t *testing.T) {
	b, published := newBump(t, "helm", "2.17.0", "3.1.2"), t.TempDir()
	must(t, os.CopyFS(published, os.DirFS(filepath.Join(b.dir, "package", "crds"))))
	b.crossCheck(t, "helm", b.upgrade(t, 0))
	jetway(t, 0, "generate", b.dir, "--check")
	jetway(t, 0, "diff", published, b.dir)
}

// names returns the lines that make up the names of a folder's CRDs: for each
// file, its kind, plural and singular, and each key after the keys around it.
func names(t *testing.T, dir string) map[string]bool {
	files, err := filepath.Glob(filepath.Join(dir, "package", "crds", "*.yaml"))
	must(t, err)
	found := map[string]bool{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		var keys []string
		for line := range strings.Lines(string(text)) {
			rest := strings.TrimLeft(line, " -")
			key, value, _ := strings.Cut(strings.TrimSpace(rest), ":")
			depth := (len(line) - len(rest)) / 2
			keys = append(keys, make([]string, depth)...)
			keys = append(keys[:depth], key)
			switch {
			case depth > 0 && keys[depth-1] == "properties":
				found[filepath.Base(file)+strings.ReplaceAll(strings.Join(keys, "."), ".properties", "")] = true
			case depth == 2 && keys[1] == "names":
				found[filepath.Base(file)+key+value] = true
			}
		}
	}
	return found
}

func TestAWSMinorReleases(t *testing.T) {
	b := newBump(t, "aws", "6.42.0", "6.46.0")
	before := names(t, b.dir)
	b.crossCheck(t, "aws", b.upgrade(t, 0))
	after, count := names(t, b.dir), len(before)
	maps.DeleteFunc(before, func(name string, _ bool) bool { return after[name] })
	if len(before) > 0 || count < 100_000 {
		t.Errorf("of %d published names, these are gone: %.2000q", count, strings.Join(slices.Sorted(maps.Keys(before)), " "))
	}
	t.Logf("All %d published names are in place.", count)
}
