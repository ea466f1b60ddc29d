package released

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// jetwayCopy is where a project keeps its copy of Jetway.
const jetwayCopy = "third_party/jetway"

// renewed matches the files of the Preview kind, of the column REASON, and of the chart's rights and monitoring.
var renewed = regexp.MustCompile(`^apis/(namespaced|cluster)/v1alpha1/zz_(\w+_types|groupversion|generated\.deepcopy)\.go$` +
	`|^charts/provider-sdk/(values\.yaml|values\.schema\.json|monitoring-(alerts\.yaml|dashboard\.json)|templates/(rbac|servicemonitor|alerts|dashboard)\.yaml)$`)

// A project is a provider project with a Go module of its own. It is made anew in
// each run, but always in the same place, so that Go's build cache serves it.
type project struct {
	*testing.T
	// dir holds the release's source, the project and the binaries.
	dir string
	// mirror holds the Terraform provider.
	mirror string
}

func (p project) path(elem ...string) string {
	return filepath.Join(p.dir, "project", filepath.Join(elem...))
}

// initWith makes the project with a release's jetway, and builds its provider.
func (p project) initWith(commit string) testbed.Project {
	jetway, provider := filepath.Join(p.dir, "jetway"), filepath.Join(p.dir, "provider-released")
	testbed.Compile(p, testbed.Checkout(p, commit), jetway, "./cmd/jetway")

	check.Must(p, os.RemoveAll(p.path()))
	testbed.Copy(p, filepath.Join("testdata", "jetway.yaml"), p.path("jetway.yaml"))
	testbed.Run(p, p.path(), jetway, "init", ".", "--module=example.org/provider-sdk",
		"--plugin-dir="+p.mirror, "--terraform-binary="+testbed.Program(p, "tofu"))
	testbed.Copy(p, filepath.Join("testdata", "main.go"), p.path("cmd", "provider", "main.go"))
	testbed.Run(p, p.path(), jetway, "generate")
	testbed.Compile(p, p.path(), provider, "./cmd/provider")

	crds := p.TempDir()
	check.Must(p, os.CopyFS(crds, os.DirFS(p.path("package", "crds"))))
	return testbed.Project{Name: "sdk", Binary: provider, CRDs: crds, PluginDir: p.mirror}
}

// regenerate runs the working tree's jetway on the project, which must change only the copy of Jetway and
// what a newer one generates otherwise, and only add to the API. It returns the provider that the project then builds.
func (p project) regenerate(released testbed.Project) string {
	ownFiles := func() map[string]string {
		files := p.files(p.path())
		maps.DeleteFunc(files, func(name, _ string) bool {
			return strings.HasPrefix(name, jetwayCopy+"/") || strings.HasPrefix(name, "package/crds/") || renewed.MatchString(name)
		})
		for name, content := range files {
			files[name] = withoutNewExample(name, content)
		}
		return files
	}
	p.expectPublished()
	want, types := ownFiles(), p.goTypes()
	for name, content := range want {
		want[name] = withAdditions(name, content)
	}
	report := testbed.Run(p, p.path(), testbed.Build(p, "./cmd/jetway"), "generate")
	check.Equal(p, "the project's files", ownFiles(), want)
	p.expectPublished()
	now := p.goTypes()
	for name, lines := range types {
		if lost := slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(now[name], line) }); len(lost) > 0 {
			p.Errorf("%s has lost the lines %q", name, lost)
		}
	}
	testbed.Run(p, p.path(), testbed.Build(p, "./cmd/jetway"), "diff", released.CRDs, p.path("package", "crds")) // It fails on a break.

	copied := p.files(p.path(jetwayCopy))
	delete(copied, "FILES.txt")
	for name, content := range copied {
		if original, err := os.ReadFile(testbed.Root(name)); err != nil || content != string(original) {
			p.Errorf("the copy of Jetway has a stale %s", name)
		}
	}

	if strings.Contains(report, "Run `go mod tidy`") {
		testbed.Run(p, p.path(), "go", "mod", "tidy")
	}
	testbed.Run(p, p.path(), "go", "build", "./apis/...")
	testbed.Run(p, p.path(), "go", "tool", "jetway", "generate", "--check")
	provider := filepath.Join(p.dir, "provider-current"+testbed.RaceFlag)
	testbed.Compile(p, p.path(), provider, testbed.RaceFlag, "./cmd/provider")
	return provider
}

// expectPublished has the working tree's jetway refuse to drop a kind. No commit has the
// project's lock, which would make a new project's API a draft.
func (p project) expectPublished() {
	before := p.files(p.path())
	check.Must(p, os.WriteFile(p.path("jetway.yaml"), []byte(before["jetway.yaml"]+"exclude: [sdk_volume]\n"), 0o644))
	out, err := exec.Command(testbed.Build(p, "./cmd/jetway"), "generate", p.path()).CombinedOutput()
	if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != 1 {
		p.Fatalf("a break of the release's API gave %v, want exit status 1\n%s", err, out)
	}
	check.Must(p, os.WriteFile(p.path("jetway.yaml"), []byte(before["jetway.yaml"]), 0o644))
	check.Equal(p, "the files after a refusal", p.files(p.path()), before)
}

// goTypes returns the lines of each Go file among those. Clients import them, so they may only gain lines.
func (p project) goTypes() map[string][]string {
	files := map[string][]string{}
	for name, content := range p.files(p.path()) {
		if renewed.MatchString(name) && strings.HasSuffix(name, ".go") {
			files[name] = strings.Split(content, "\n")
		}
	}
	return files
}

// files returns the content of each file under dir. It lists empty folders too.
func (p project) files(dir string) map[string]string {
	files, tree := map[string]string{}, os.DirFS(dir)
	check.Must(p, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			entries, err := fs.ReadDir(tree, name)
			if len(entries) == 0 {
				files[name] = "an empty folder"
			}
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	}))
	return files
}
