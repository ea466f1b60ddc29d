package project

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetway-io/jetway"
	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
)

const (
	// sourceDir is where a module keeps its copy of Jetway.
	sourceDir = "third_party/jetway"

	// manifestName lists the files of the copy, so that a later Jetway removes
	// those that it no longer has, and no others.
	manifestName   = "FILES.txt"
	manifestHeader = "# This folder is a copy of Jetway, which `jetway generate` keeps in step with itself.\n" +
		"# Changes to these files are lost.\n"
)

// sourceUpdate makes a module's copy of Jetway equal to the running one, so that
// generated code always meets the runtime that it was generated for. The copy
// embeds itself, so under `go generate` there is nothing to do.
type sourceUpdate struct {
	dir string
	// The paths in files and changes start with dir.
	files   map[string][]byte
	changes generator.Changes
}

func planSource(mod *module) (*sourceUpdate, error) {
	u := &sourceUpdate{dir: filepath.Join(mod.dir, sourceDir)}
	if path.Clean(mod.replacement()) != sourceDir {
		return u, nil
	}
	manifest, err := os.ReadFile(filepath.Join(u.dir, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		if entries, _ := os.ReadDir(u.dir); len(entries) > 0 {
			return u, nil // The author's own checkout.
		}
	} else if err != nil {
		return nil, err
	}
	if u.files, err = sourceFiles(u.dir); err != nil {
		return nil, err
	}

	for _, file := range slices.Sorted(maps.Keys(u.files)) {
		if _, err := compare(&u.changes, file, u.files[file]); err != nil {
			return nil, err
		}
	}
	for line := range strings.Lines(string(manifest)) {
		name := strings.TrimSpace(line)
		file := filepath.Join(u.dir, name)
		if _, wanted := u.files[file]; wanted || !filepath.IsLocal(name) {
			continue
		}
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
			u.changes.Removed = append(u.changes.Removed, file)
		}
	}
	return u, nil
}

// sourceFiles returns Jetway without its tests, and with the manifest, by their paths in dir.
func sourceFiles(dir string) (map[string][]byte, error) {
	files, manifest := map[string][]byte{}, manifestHeader
	err := fs.WalkDir(jetway.Source(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name == "internal/testing"):
			return fs.SkipDir
		case entry.IsDir(), strings.HasSuffix(name, "_test.go"):
			return nil
		}
		manifest += name + "\n"
		files[filepath.Join(dir, name)], err = fs.ReadFile(jetway.Source(), name)
		return err
	})
	files[filepath.Join(dir, manifestName)] = []byte(manifest)
	return files, err
}

// apply can be interrupted and run again: old files go while the manifest still
// lists them, and the manifest, which sorts first, marks a new folder as ours.
func (u *sourceUpdate) apply() error {
	for _, file := range u.changes.Removed {
		if err := os.Remove(file); err != nil {
			return err
		}
		for dir := filepath.Dir(file); dir != u.dir && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
	for _, file := range slices.Concat(u.changes.Added, u.changes.Changed) {
		if err := atomicfile.Write(file, u.files[file]); err != nil {
			return err
		}
	}
	return nil
}
