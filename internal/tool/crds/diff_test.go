package crds_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/crds"
)

func diff(t *testing.T, before, after string, access crds.Access) (lines []string) {
	t.Helper()
	changes, err := crds.Diff(t.Context(), before, after, access)
	check.Must(t, err)
	for _, c := range changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(c.Severity, c.Category, c.Kind, c.Field)))
	}
	return lines
}

func TestDiffOfFolders(t *testing.T) {
	for purpose, c := range map[string]struct {
		after files
		want  []string
	}{
		"equal files have no changes":    {files{"a.yaml": things(size), "b.yaml": others}, nil},
		"layout and comments are none":   {files{"all.yaml": "# all\n" + others + "---\n" + things(size+" ")}, nil},
		"a new field is compatible":      {files{"a.yaml": things(size + ", zone: {type: string}"), "b.yaml": others}, []string{"compatible FieldAdded Thing spec.zone"}},
		"a field of another type breaks": {files{"a.yaml": things("size: {type: string}"), "b.yaml": others}, []string{"breaking TypeChanged Thing spec.size"}},
		"a kind that has gone breaks":    {files{"a.yaml": things(size)}, []string{"breaking KindRemoved Other"}},
	} {
		t.Run(purpose, func(t *testing.T) {
			check.Equal(t, "changes", diff(t, folder(t, files{"a.yaml": things(size), "b.yaml": others}), folder(t, c.after), crds.Access{}), c.want)
		})
	}
}

func TestDiffWithACluster(t *testing.T) {
	_, access := startCluster(t, things(size), others, strings.ReplaceAll(others, "example.org", "unrelated.org"))
	dir := folder(t, files{"a.yaml": things(size)})
	for purpose, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"a folder is all of its groups, and no others": {"cluster", dir, []string{"breaking KindRemoved Other"}},
		"the cluster can be the later side":            {dir, "cluster", []string{"compatible KindAdded Other"}},
		"one file may be a part of a provider":         {"cluster", filepath.Join(dir, "a.yaml"), nil},
	} {
		t.Run(purpose, func(t *testing.T) { check.Equal(t, "changes", diff(t, c.before, c.after, access), c.want) })
	}
}

func TestDiffWithAGitRevision(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Chdir(folder(t, files{"api/a.yaml": things(size), "api/b.yaml": others}))
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.org commit -m first"} {
		if out, err := exec.CommandContext(t.Context(), "git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	check.Must(t, os.Remove("api/b.yaml"))
	for purpose, before := range map[string]string{"a revision takes the other side's path": "HEAD", "it can name its own": "HEAD:api"} {
		t.Run(purpose, func(t *testing.T) {
			check.Equal(t, "changes", diff(t, before, "api", crds.Access{}), []string{"breaking KindRemoved Other"})
		})
	}
}
