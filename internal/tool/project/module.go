package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/jetway-io/jetway"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
)

const jetwayModule = "github.com/jetway-io/jetway"

// module is the Go module that holds the generated code.
type module struct {
	// dir is relative if the path that led to it was.
	dir  string
	file *modfile.File
}

func requireModule(dir string) (*module, error) {
	mod, err := findModule(dir)
	if err == nil && mod == nil {
		return nil, fmt.Errorf("%s is not in a Go module, so generated code would have no import path; `jetway init` writes a go.mod", dir)
	}
	return mod, err
}

// findModule returns the module that dir is in, or would be in, or nil.
func findModule(dir string) (*module, error) {
	for {
		if mod, err := readModule(dir); !errors.Is(err, fs.ErrNotExist) {
			return mod, err
		}
		absolute, err := filepath.Abs(dir)
		if err != nil || absolute == filepath.Dir(absolute) {
			return nil, err
		}
		dir = filepath.Join(dir, "..")
	}
}

func readModule(dir string) (*module, error) {
	name := filepath.Join(dir, "go.mod")
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(name, content, nil)
	if err != nil {
		return nil, err
	}
	if file.Module == nil {
		return nil, fmt.Errorf("%s has no module line", name)
	}
	return &module{dir: dir, file: file}, nil
}

func newModule(dir, modulePath string) (*module, error) {
	if err := gomodule.CheckImportPath(modulePath); err != nil {
		return nil, fmt.Errorf("--module: %w", err)
	}
	if modulePath == jetwayModule {
		return nil, errors.New("--module names Jetway itself; give the provider a path of its own")
	}
	file := &modfile.File{}
	return &module{dir: dir, file: file}, file.AddModuleStmt(modulePath)
}

func (m *module) path() string {
	return m.file.Module.Mod.Path
}

func (m *module) importPath(dir string) (string, error) {
	root, err := filepath.Abs(m.dir)
	if err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("the output folder %s is outside the Go module in %s", dir, m.dir)
	}
	importPath := path.Join(m.path(), filepath.ToSlash(relative))
	if err := gomodule.CheckImportPath(importPath); err != nil {
		return "", fmt.Errorf("the output folder %s cannot hold Go packages: %w", dir, err)
	}
	return importPath, nil
}

// hasJetway reports whether the module can import Jetway.
func (m *module) hasJetway() bool {
	return m.path() == jetwayModule ||
		slices.ContainsFunc(m.file.Require, func(r *modfile.Require) bool { return r.Mod.Path == jetwayModule })
}

// replacement returns the folder that go.mod puts in Jetway's place, or "".
func (m *module) replacement() string {
	for _, r := range m.file.Replace {
		if r.Old.Path == jetwayModule {
			return r.New.Path
		}
	}
	return ""
}

// addJetway makes the module use a copy of Jetway. It adds Jetway's own
// requirements too, so that the module builds before any `go mod tidy`, and with
// the versions that Jetway was tested with. It removes and lowers nothing.
func (m *module) addJetway() error {
	content, err := fs.ReadFile(jetway.Source(), "go.mod")
	if err != nil {
		return err
	}
	ours, err := modfile.Parse("go.mod", content, nil)
	if err != nil {
		return err
	}
	var errs []error
	if m.file.Go == nil || semver.Compare("v"+m.file.Go.Version, "v"+ours.Go.Version) < 0 {
		errs = append(errs, m.file.AddGoStmt(ours.Go.Version))
	}

	required := []*modfile.Require{{Mod: gomodule.Version{Path: jetwayModule, Version: "v0.0.0"}}}
	for _, r := range m.file.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: r.Indirect})
	}
	for _, r := range ours.Require {
		i := slices.IndexFunc(required, func(have *modfile.Require) bool { return have.Mod.Path == r.Mod.Path })
		if i < 0 {
			required = append(required, &modfile.Require{Mod: r.Mod, Indirect: true})
		} else if semver.Compare(required[i].Mod.Version, r.Mod.Version) < 0 {
			required[i].Mod = r.Mod
		}
	}
	m.file.SetRequireSeparateIndirect(required)

	if m.replacement() == "" {
		errs = append(errs, m.file.AddReplace(jetwayModule, "", "./"+sourceDir, ""))
	}
	return errors.Join(append(errs, m.file.AddTool(jetwayModule+"/cmd/jetway"))...)
}

// save writes go.mod, and adds Jetway's checksums to go.sum.
func (m *module) save() error {
	m.file.Cleanup()
	goMod, err := m.file.Format()
	if err != nil {
		return err
	}
	ours, err := fs.ReadFile(jetway.Source(), "go.sum")
	if err != nil {
		return err
	}
	goSum, err := os.ReadFile(filepath.Join(m.dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(goSum) > 0 && !bytes.HasSuffix(goSum, []byte("\n")) {
		goSum = append(goSum, '\n')
	}
	theirs := string(goSum)
	for line := range strings.Lines(string(ours)) {
		if !strings.Contains(theirs, line) {
			goSum = append(goSum, line...)
		}
	}
	return errors.Join(atomicfile.Write(filepath.Join(m.dir, "go.sum"), goSum), atomicfile.Write(filepath.Join(m.dir, "go.mod"), goMod))
}

// Checksums returns what the lock pins for the release that jetway.yaml names.
func (p *Project) Checksums() lock.Checksums {
	return lock.Pinned(p.config.Lock, p.config.Terraform.Source, p.config.Terraform.Version)
}

// Pin replaces the checksums in the lock, which must be as it was when the project
// was opened: that can be minutes ago.
func (p *Project) Pin(checksums lock.Checksums) error {
	path := filepath.Join(p.dir, config.LockName)
	if now, err := os.ReadFile(path); err != nil {
		return err
	} else if !bytes.Equal(now, p.config.Lock) {
		return fmt.Errorf("%s changed while this command ran; run it again", path)
	}
	p.config.Lock = lock.WithChecksums(p.config.Lock, checksums)
	return atomicfile.Write(path, p.config.Lock)
}

// carryChecksums gives the new lock the checksums of the old, unless the release
// has changed, and that of a plugin just fetched. It never replaces one: a daily
// upgrade that finds no new release would otherwise accept any build.
func (p *Project) carryChecksums(planned *plan) {
	checksums := p.Checksums()
	for platform, checksum := range p.fetched {
		if pinned, ok := checksums[platform]; !ok {
			checksums[platform] = checksum
		} else if pinned != checksum {
			planned.Notes = append(planned.Notes, fmt.Sprintf(
				"The plugin for %s is not the build that %s pins, so `jetway package` will refuse it. If you trust it, run `jetway package --repin`.",
				platform, config.LockName))
		}
	}
	if len(checksums) > 0 {
		planned.out.Lock = lock.WithChecksums(planned.out.Lock, checksums)
	}
}
