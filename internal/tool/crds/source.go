// Package crds reads CustomResourceDefinitions from files, git and clusters, and
// installs them without harm to the objects that a cluster holds.
package crds

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/text/textfile"
)

// maxFileBytes leaves room for all the CRDs of the largest providers in one file.
const maxFileBytes = 1 << 30

// A Source is the CRDs of a project, a folder or a file, not yet parsed.
type Source struct {
	name      string
	documents []document
	// lock is the content of a project's jetway.lock, or nil.
	lock []byte
	// oneFile is set if the source may be only a part of a provider.
	oneFile bool
}

type document struct {
	// place names the file, and the document within it, from which an error counts its lines.
	place string
	text  []byte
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
	for _, name := range names {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
			if err := s.add(t, filepath.Join(path, name)); err != nil {
				return nil, err
			}
		}
	}
	return s, s.requireSome()
}

func (s *Source) requireSome() error {
	if len(s.documents) == 0 {
		return s.errEmpty()
	}
	return nil
}

func (s *Source) errEmpty() error { return fmt.Errorf("%s holds no %s", s.name, definitionKind) }

func (s *Source) add(t tree, file string) error {
	text, err := t.read(file)
	if err != nil {
		return err
	}
	if text, err = textfile.Read(bytes.NewReader(text), maxFileBytes); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for place, number := file, 2; ; place, number = fmt.Sprintf("%s, document %d", file, number), number+1 {
		part, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, object := range splitJSON(part) {
			if bytes.Contains(object, []byte(definitionKind)) {
				s.documents = append(s.documents, document{place, object})
			}
		}
	}
	if s.oneFile {
		return s.requireSome()
	}
	return nil
}

// splitJSON takes apart JSON objects that follow each other, of which a YAML parser
// would see only the first. Any other text is returned whole.
func splitJSON(text []byte) (objects [][]byte) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var object json.RawMessage
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil && len(objects) == 0 {
			return [][]byte{text}
		} else if err != nil {
			return append(objects, text[decoder.InputOffset():])
		}
		objects = append(objects, object)
	}
}
