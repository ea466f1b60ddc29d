package project_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func git(t *testing.T, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func commit(t *testing.T, paths ...string) {
	t.Helper()
	git(t, "init", "--quiet")
	git(t, append([]string{"add", "--"}, paths...)...)
	git(t, "commit", "--quiet", "--message", "Start")
}

func publish(t *testing.T) {
	t.Helper()
	wasDraft, err := project.Publish(".")
	check.Must(t, err)
	check.Equal(t, "it was a draft", wasDraft, true)
}

func TestWhatCountsAsPublished(t *testing.T) {
	for purpose, c := range map[string]struct {
		then      func(*testing.T)
		published bool
	}{
		"a new project":                  {func(*testing.T) {}, false},
		"one in a new repository":        {func(t *testing.T) { git(t, "init", "--quiet"); git(t, "add", ".") }, false},
		"one with other files committed": {func(t *testing.T) { commit(t, "jetway.yaml") }, false},
		"one whose lock was made anew":   {func(t *testing.T) { check.Must(t, os.Remove("jetway.lock")); generate(t, project.Options{}) }, false},

		"one that was released": {publish, true},
		"one of whose CRDs was installed": {func(t *testing.T) {
			crds, err := filepath.Glob(filepath.Join("package", "crds", "*"))
			check.Must(t, err)
			_, err = project.Publish(crds[0])
			check.Must(t, err)
		}, true},
		"one that was released, and lost its lock": {func(t *testing.T) {
			publish(t)
			check.Must(t, os.Remove("jetway.lock"))
			generate(t, project.Options{})
		}, true},
		"one that was released, and is made again from jetway.yaml and the snapshot": {func(t *testing.T) {
			all := tree(t)
			enter(t, files{"go.mod": all["go.mod"], "jetway.yaml": all["jetway.yaml"], "schema.json.gz": all["schema.json.gz"]})
			generate(t, project.Options{})
		}, true},
		"one that was released, and is given to init again": {func(t *testing.T) {
			publish(t)
			_, err := project.Init(t.Context(), initOptions(t))
			check.Must(t, err)
		}, true},
		"one with a committed lock": {func(t *testing.T) { commit(t, ".") }, true},
		"one that another branch has committed": {func(t *testing.T) {
			commit(t, ".")
			git(t, "checkout", "--quiet", "--orphan", "other")
		}, true},
		"one committed in the repository around it": {func(t *testing.T) {
			dir, err := os.Getwd()
			check.Must(t, err)
			t.Chdir("..")
			commit(t, dir)
			t.Chdir(dir)
			t.Setenv("GIT_DIR", filepath.Join(filepath.Dir(dir), ".git")) // As in a hook.
		}, true},
		"one whose repository has gone since": {func(t *testing.T) {
			commit(t, ".")
			generate(t, project.Options{})
			check.Must(t, os.RemoveAll(".git"))
		}, true},
		"a shallow clone": {func(t *testing.T) {
			commit(t, ".")
			git(t, "commit", "--quiet", "--allow-empty", "--message", "Go on")
			origin, err := os.Getwd()
			check.Must(t, err)
			t.Chdir(t.TempDir())
			git(t, "clone", "--quiet", "--depth=1", "file://"+origin, ".")
		}, true},
		"a copy of every file, with no git":     {func(t *testing.T) { enter(t, tree(t)) }, true},
		"one with another's lock":               {func(t *testing.T) { replace(t, "jetway.lock", "plural=balls", "plural=spheres") }, true},
		"a repository with no git to ask":       {func(t *testing.T) { git(t, "init", "--quiet"); t.Setenv("PATH", t.TempDir()) }, true},
		"a checkout of another version control": {func(t *testing.T) { check.Must(t, os.Mkdir(".hg", 0o755)) }, true},
	} {
		t.Run(purpose, func(t *testing.T) {
			enterProject(t, files{"go.mod": elsewhere})
			c.then(t)
			replace(t, "jetway.yaml", "\nterraform:", "\ninclude: [toy_box]\nterraform:")
			report := generate(t, project.Options{})
			check.Equal(t, "the break is reported", report.API.Break(), true)
			check.Equal(t, "refused", report.Refused, c.published)
			check.Equal(t, "the kind is kept", strings.Contains(read(t, "jetway.lock"), "toy_ball"), c.published)
			check.Equal(t, "the author is told why it was allowed", strings.Contains(strings.Join(report.Notes, ""), "Nothing is published yet"), !c.published)
		})
	}
}

func TestADraftKeepsNothingOfItsPast(t *testing.T) {
	enterProject(t, files{"go.mod": elsewhere})
	config, fresh := read(t, "jetway.yaml"), tree(t)
	write(t, files{"jetway.yaml": config + "resources: {toy_box: {kind: Crate, version: v1}}\n"})
	generate(t, project.Options{})
	expectIn(t, "jetway.lock", "kind=Crate plural=crates singular=crate versions=v1 ")

	write(t, files{"jetway.yaml": config})
	described, err := open(t).Describe(t.Context())
	check.Must(t, err)
	check.Equal(t, "the kind that is described", described.Resources[1].Kind, "Box")
	generate(t, project.Options{})
	check.Equal(t, "files once the rule is gone", tree(t), fresh)

	report, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", Version: "2.0.0", SchemaFile: schemaFile(t, owner)})
	check.Must(t, err)
	if text := report.API.Text(); !strings.Contains(text, "label is gone") || strings.Contains(text, "Override") {
		t.Errorf("want the loss of label, with no advice on a rule that is not there:\n%s", text)
	}
	expectIn(t, "jetway.lock", "owner owner string required")
	check.Equal(t, "the removed field is kept", strings.Contains(read(t, "jetway.lock"), "label label"), false)

	commit(t, ".")
	check.Equal(t, "stale files after the commit", stale(t), nil)
}
