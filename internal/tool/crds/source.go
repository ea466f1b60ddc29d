// Package crds reads CustomResourceDefinitions from files, git and clusters, and
// installs them without breaking the objects that a cluster holds.
package crds

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/tool/manifest"
)

// maxFileBytes leaves room for all the CRDs of the largest providers in one file.
const maxFileBytes = 1 << 30

// A Source is the CRDs of a project, a folder or a file, not yet parsed.
type Source struct {
	name      string
	documents []manifest.Document
	// lock is the content of a project's jetway.lock, or nil.
	lock []byte
	// oneFile is set if the source may be only a part of a provider.
	oneFile bool
}

// A tree is the files on disk, or those of a git revision.
type tree interface {
	// list returns the names in a folder, and nil for any other path.
	list(dir string) []string
	read(path string) ([]byte, error)
}

type disk struct{}

func (disk) list(dir string) []string {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil // Whatever is wrong shows when the path is read as a file.
	}
	names := []string{}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (disk) read(path string) ([]byte, error) { return os.ReadFile(path) }

// Open reads a project, a folder of CRDs or a file of them.
func Open(path string) (*Source, error) { return open(disk{}, path, path) }

// OpenAll is [Open] for several paths. A file that two of them lead to is read once.
func OpenAll(paths ...string) (*Source, error) {
	all, seen := &Source{name: strings.Join(paths, " with ")}, map[string]bool{}
	for _, path := range paths {
		s, err := Open(path)
		if err != nil {
			return nil, err
		}
		var files []string
		for _, d := range s.documents {
			file, err := filepath.Abs(d.File)
			if err != nil {
				return nil, err
			}
			if files = append(files, file); !seen[file] {
				all.documents = append(all.documents, d)
			}
		}
		for _, file := range files {
			seen[file] = true
		}
		all.oneFile = all.oneFile || s.oneFile
	}
	if len(paths) > 2 {
		all.name = "the input"
	}
	return all, nil
}

// OpenFiles reads some files of CRDs, which errors call by one name.
func OpenFiles(name string, files []string) (*Source, error) {
	s := &Source{name: name}
	return s, s.add(disk{}, files...)
}

func open(t tree, path, name string) (*Source, error) {
	s := &Source{name: name}
	names := t.list(path)
	if names == nil {
		s.oneFile = true
		return s, s.add(t, path)
	}
	if slices.Contains(names, config.FileName) {
		file := filepath.Join(path, config.FileName)
		text, err := t.read(file)
		if err != nil {
			return nil, err
		}
		// Only the output folder matters here, so other mistakes can wait.
		cfg, err := config.Parse(file, text)
		if cfg == nil {
			return nil, err
		}
		if s.lock, err = t.read(filepath.Join(path, config.LockName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		path = cfg.Output
	}
	for _, dir := range []string{filepath.Join(path, "package", "crds"), filepath.Join(path, "crds"), path} {
		if names, path = t.list(dir), dir; len(names) > 0 {
			break
		}
	}
	var files []string
	for _, name := range names {
		if manifest.HasExtension(name) {
			files = append(files, filepath.Join(path, name))
		}
	}
	return s, s.add(t, files...)
}

func (s *Source) errEmpty() error { return fmt.Errorf("%s holds no %s", s.name, definitionKind) }

// add reads files, of which one at least must mention a CRD.
func (s *Source) add(t tree, files ...string) error {
	for _, file := range files {
		text, err := t.read(file)
		if err != nil {
			return err
		}
		documents, err := manifest.Read(file, bytes.NewReader(text), maxFileBytes)
		if err != nil {
			return err
		}
		s.documents = append(s.documents, slices.DeleteFunc(documents, func(d manifest.Document) bool {
			return !bytes.Contains(d.Text, []byte(definitionKind))
		})...)
	}
	if len(s.documents) == 0 {
		return s.errEmpty()
	}
	return nil
}
