//go:build upgrade

package releases

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// A bump is a project at the older of two releases, with no configuration.
type bump struct {
	dir, version, oldSchema, newSchema string
}

func newBump(t *testing.T, name, from, to string) bump {
	b := bump{t.TempDir(), to, dump(t, olderPlugins(), name, from), dump(t, testbed.PluginDir(t, "hashicorp/"+name), name, to)}
	jetway(t, 0, "init", b.dir, "--source=hashicorp/"+name, "--version="+from, "--schema="+b.oldSchema)
	if _, err := project.Publish(b.dir); err != nil {
		t.Fatal(err)
	}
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
	check.Must(t, os.CopyFS(published, os.DirFS(filepath.Join(b.dir, "package", "crds"))))
	b.crossCheck(t, "helm", b.upgrade(t, 0))
	jetway(t, 0, "generate", b.dir, "--check")
	jetway(t, 0, "diff", published, b.dir)
}

// names returns the names in a CRD: its kind, plural and singular, and each
// property after those around it.
func names(crd []byte) map[string]bool {
	found := map[string]bool{}
	// keys and paths hold, by depth, the last key and the path of the last property.
	var keys, paths [1 << 8]string
	for line := range strings.Lines(string(crd)) {
		rest := strings.TrimLeft(line, " -")
		key, value, _ := strings.Cut(strings.TrimSpace(rest), ":")
		depth := (len(line) - len(rest)) / 2
		if keys[depth] = key; depth == 0 {
			continue
		}
		switch paths[depth] = paths[depth-1]; {
		case keys[depth-1] == "properties":
			paths[depth] += "." + key
			found[paths[depth]] = true
		case depth == 2 && keys[1] == "names":
			found[key+value] = true
		}
	}
	return found
}

func TestAWSMinorReleases(t *testing.T) {
	b := newBump(t, "aws", "6.42.0", "6.46.0")
	files, err := filepath.Glob(filepath.Join(b.dir, "package", "crds", "*.yaml"))
	check.Must(t, err)
	published := map[string][]byte{}
	for _, file := range files {
		published[file], err = os.ReadFile(file)
		check.Must(t, err)
	}
	b.crossCheck(t, "aws", b.upgrade(t, 0))

	count := 0
	for file, old := range published {
		now, err := os.ReadFile(file)
		check.Must(t, err)
		before := names(old)
		if count += len(before); bytes.Equal(old, now) {
			continue
		}
		after := names(now)
		if maps.DeleteFunc(before, func(name string, _ bool) bool { return after[name] }); len(before) > 0 {
			t.Errorf("%s has lost %.500q", filepath.Base(file), strings.Join(slices.Sorted(maps.Keys(before)), " "))
		}
	}
	if count < 100_000 {
		t.Errorf("found only %d published names", count)
	}
	t.Logf("Checked %d published names in %d CRDs.", count, len(files))
}
