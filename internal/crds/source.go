// Package crds reads CustomResourceDefinitions from files, git and clusters, and
// installs them without harm to the objects that a cluster holds.
package crds

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/compat"
	"github.com/jetway-io/jetway/internal/config"
	"github.com/jetway-io/jetway/internal/textfile"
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
	file string
	text []byte
}

// A tree is the files on disk, or those of a git revision.
type tree interface {
	// list returns the names in a folder, and nothing for any other path.
	list(dir string) []string
	read(path string) ([]byte, error)
}

type disk struct{}

func (disk) list(dir string) []string {
	entries, _ := os.ReadDir(dir) // Whatever is wrong shows when the path is read as a file.
	var names []string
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
	if len(names) == 0 {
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
		if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			if err := s.add(t, filepath.Join(path, name)); err != nil {
				return nil, err
			}
		}
	}
	return s, s.requireSome()
}

func (s *Source) requireSome() error {
	if len(s.documents) == 0 {
		return fmt.Errorf("%s holds no CustomResourceDefinition", s.name)
	}
	return nil
}

func (s *Source) add(t tree, file string) error {
	text, err := t.read(file)
	if err != nil {
		return err
	}
	if text, err = textfile.Read(bytes.NewReader(text), maxFileBytes); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))); ; {
		part, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if bytes.Contains(part, []byte("apiextensions.k8s.io")) {
			s.documents = append(s.documents, document{file, part})
		}
	}
	if s.oneFile {
		return s.requireSome()
	}
	return nil
}

// CRDs parses the source. It passes over objects of other kinds.
func (s *Source) CRDs(ctx context.Context) ([]*compat.CRD, error) {
	all, err := parse(ctx, s.documents)
	if err == nil && len(all) == 0 {
		err = (&Source{name: s.name}).requireSome()
	}
	return all, err
}

func parse(ctx context.Context, documents []document) ([]*compat.CRD, error) {
	parsed := make([][]*compat.CRD, len(documents))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range documents {
		g.Go(func() (err error) {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if parsed[i], err = d.parse(); err != nil {
				return fmt.Errorf("%s: %w", d.file, err)
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	all := slices.Concat(parsed...)
	slices.SortFunc(all, func(a, b *compat.CRD) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(all); i++ {
		if all[i].Name == all[i-1].Name {
			return nil, fmt.Errorf("the CRD %s is defined twice", all[i].Name)
		}
	}
	return all, nil
}

// parse takes one CRD, or a list such as kubectl get prints.
func (d document) parse() ([]*compat.CRD, error) {
	var object struct {
		compat.CRD `json:",inline"`
		Items      []*compat.CRD `json:"items"`
	}
	if err := yaml.Unmarshal(d.text, &object); err != nil {
		return nil, err
	}
	var found []*compat.CRD
	for _, crd := range append(object.Items, &object.CRD) {
		switch {
		case crd == nil || crd.Kind != "CustomResourceDefinition":
		case crd.APIVersion != "apiextensions.k8s.io/v1":
			return nil, fmt.Errorf("the CRD %s is written in %s, and only apiextensions.k8s.io/v1 is read", crd.Name, crd.APIVersion)
		case crd.Name == "" || crd.Spec.Group == "" || crd.Spec.Names.Kind == "" || len(crd.Spec.Versions) == 0:
			return nil, errors.New("a CRD lacks its name, its group, its kind or its versions")
		default:
			found = append(found, crd)
		}
	}
	return found, nil
}
