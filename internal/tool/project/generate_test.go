package project_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func TestCheckReportsWhatGenerateRepairs(t *testing.T) {
	const scheme = "apis/zz_scheme.go"
	for purpose, c := range map[string]struct {
		damage func(*testing.T)
		want   []string
	}{
		"nothing, in a project that is up to date": {func(*testing.T) {}, nil},
		"a generated file that was edited":         {func(t *testing.T) { write(t, files{scheme: "package apis"}) }, []string{scheme}},
		"a generated file that was removed":        {func(t *testing.T) { check.Must(t, os.Remove(scheme)) }, []string{scheme}},
		"a lock that was removed":                  {func(t *testing.T) { check.Must(t, os.Remove("jetway.lock")) }, []string{"jetway.lock"}},
	} {
		t.Run(purpose, func(t *testing.T) {
			enterProject(t, files{"go.mod": elsewhere, "apis/own.go": "package apis"})
			whole := tree(t)
			c.damage(t)
			damaged := tree(t)
			check.Equal(t, "stale files", stale(t), c.want)
			check.Equal(t, "files after Check", tree(t), damaged)
			check.Equal(t, "repaired files", generate(t, project.Options{}).Changes.Stale(), c.want)
			check.Equal(t, "files after Generate", tree(t), whole)
		})
	}
}

func TestGenerateBreaksTheAPIOnlyWhenTold(t *testing.T) {
	enterProject(t, files{"go.mod": elsewhere})
	publish(t)
	replace(t, "jetway.yaml", "\nterraform:", "\ninclude: [toy_box]\nterraform:")
	before := tree(t)
	check.Equal(t, "refused", generate(t, project.Options{}).Refused, true)
	check.Equal(t, "files", tree(t), before)

	check.Equal(t, "refused with AcceptBreaking", generate(t, project.Options{AcceptBreaking: true}).Refused, false)
	for name := range tree(t) {
		if strings.Contains(name, "ball") {
			t.Errorf("%s is left of the kind that has gone", name)
		}
	}
}

func TestOpenSaysHowToMendTheSnapshot(t *testing.T) {
	for purpose, c := range map[string]struct {
		damage func(*testing.T)
		want   string
	}{
		"one that is missing":    {func(t *testing.T) { check.Must(t, os.Remove("schema.json.gz")) }, "Run `jetway init .`"},
		"one of another release": {func(t *testing.T) { replace(t, "jetway.yaml", "1.0.0", "1.1.0") }, "Run `jetway upgrade . --version 1.1.0`"},
	} {
		t.Run(purpose, func(t *testing.T) {
			enterProject(t, files{"go.mod": elsewhere})
			c.damage(t)
			_, err := project.Open(t.Context(), ".")
			expectError(t, err, c.want)
		})
	}
}

func TestPinnedChecksumsLastAsLongAsTheRelease(t *testing.T) {
	enterProject(t, files{"go.mod": elsewhere})
	pinned, outdated := lock.Checksums{"linux_amd64": "sha256:" + strings.Repeat("a", 64)}, open(t)
	check.Must(t, open(t).Pin(pinned))
	expectError(t, outdated.Pin(nil), "changed while this command ran")
	generate(t, project.Options{})
	check.Equal(t, "checksums after Generate", open(t).Checksums(), pinned)

	_, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", Version: "1.1.0", SchemaFile: schemaFile(t, label)})
	check.Must(t, err)
	check.Equal(t, "the lock has a checksum after Upgrade", strings.Contains(read(t, "jetway.lock"), pinned["linux_amd64"]), false)
}
