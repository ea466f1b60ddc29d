//go:build !unit

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/jetway-io/jetway"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A project must outlive both the checkout and the binary that made it.
func TestAProjectNeedsNothingButGo(t *testing.T) {
	checkout, bin, project := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "my provider")
	if err := os.CopyFS(checkout, jetway.Source()); err != nil {
		t.Fatal(err)
	}
	testbed.Run(t, checkout, "go", "build", "-ldflags=-w", "-o", bin, "./cmd/jetway")
	if err := os.RemoveAll(checkout); err != nil {
		t.Fatal(err)
	}
	testbed.Run(t, bin, filepath.Join(bin, "jetway"), "init", project, "--source=hashicorp/random", "--module=example.org/random",
		"--terraform-binary="+testbed.Program(t, "tofu"), "--plugin-dir="+testbed.PluginDir(t, "hashicorp/random"))
	if err := os.RemoveAll(bin); err != nil {
		t.Fatal(err)
	}
	hideFromPath(t, "jetway")

	// It builds as it is, and generates the same files as the installed binary did.
	testbed.Run(t, project, "go", "vet", "./...")
	testbed.Run(t, project, "go", "tool", "jetway", "generate", "--check")
	testbed.Run(t, project, testbed.Program(t, "actionlint"), filepath.Join(".github", "workflows", "jetway.yml"))

	config := filepath.Join(project, "jetway.yaml")
	text, err := os.ReadFile(config)
	if err := errors.Join(err, os.WriteFile(config, append(text, "resources: {random_pet: {kind: Mascot}}\n"...), 0o644)); err != nil {
		t.Fatal(err)
	}
	// Nothing is published yet, so the kind may be renamed.
	testbed.Run(t, project, "go", "mod", "tidy")
	testbed.Run(t, project, "go", "generate", "./...")
	testbed.Run(t, project, "go", "build", "./...")
	if crds, err := fs.Glob(os.DirFS(project), "package/crds/*mascots*"); len(crds) != 1 {
		t.Errorf("go generate wrote the CRDs %v (%v), want one for the new kind", crds, err)
	}

	ours := requirements(t, testbed.Root("go.mod"))
	for path, version := range requirements(t, filepath.Join(project, "go.mod")) {
		if path != "github.com/jetway-io/jetway" && ours[path] != version {
			t.Errorf("the project requires %s %s, but Jetway is tested with %q", path, version, ours[path])
		}
	}
	if linked := testbed.Run(t, project, "go", "list", "-deps", "./...", "tool"); strings.Contains(linked, "terraform-plugin-sdk") {
		t.Error("the provider or the command line links the Terraform plugin SDK")
	}
}

func hideFromPath(t *testing.T, program string) {
	t.Helper()
	goBinary, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	// The go command may share its folder with the program.
	dirs := []string{t.TempDir()}
	if err := os.Symlink(goBinary, filepath.Join(dirs[0], "go")); err != nil {
		t.Fatal(err)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if _, err := os.Stat(filepath.Join(dir, program)); err != nil {
			dirs = append(dirs, dir)
		}
	}
	t.Setenv("PATH", strings.Join(dirs, string(filepath.ListSeparator)))
}

func requirements(t *testing.T, path string) map[string]string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := modfile.Parse(path, content, nil)
	if err != nil {
		t.Fatal(err)
	}
	versions := map[string]string{}
	for _, r := range file.Require {
		versions[r.Mod.Path] = r.Mod.Version
	}
	return versions
}
