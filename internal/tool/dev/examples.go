package dev

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/tf"
)

const maxExampleBytes = 16 << 20

// An Example is an object in a manifest.
type Example struct {
	*unstructured.Unstructured
	File string
}

// hasPlaceholders reports whether a generated example had to make up a value.
func (e Example) hasPlaceholders() bool {
	config, _, _ := unstructured.NestedMap(e.Object, "spec", "config")
	arguments, _, _ := unstructured.NestedMap(e.Object, "spec", "forProvider")
	return len(config)+len(arguments) > 0
}

// GeneratedExamples returns the folder of the examples that Jetway generates.
func (a *API) GeneratedExamples() string { return filepath.Join(a.output, "examples", "generated") }

// WrittenExamples reads the author's own: those in examples, beside jetway.yaml.
func (a *API) WrittenExamples() ([]Example, error) {
	dir := filepath.Join(a.dir, "examples")
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	files, err := manifestsIn(dir)
	if err != nil {
		return nil, err
	}
	return readFiles(slices.DeleteFunc(files, a.IsGenerated))
}

// IsGenerated reports whether a file is among the generated examples.
func (a *API) IsGenerated(file string) bool {
	dir, dirErr := filepath.Abs(a.GeneratedExamples())
	file, err := filepath.Abs(file)
	return dirErr == nil && err == nil && strings.HasPrefix(file, dir+string(filepath.Separator))
}

// defaultConfigs returns the generated example of the config that each scope uses by default.
func (a *API) defaultConfigs() ([]Example, error) {
	files := []string{
		filepath.Join(a.GeneratedExamples(), "namespaced", "clusterproviderconfig.yaml"),
		filepath.Join(a.GeneratedExamples(), "cluster", "providerconfig.yaml"),
	}
	return readFiles(slices.DeleteFunc(files, func(file string) bool {
		_, err := os.Stat(file)
		return errors.Is(err, fs.ErrNotExist)
	}))
}

// firstExample returns the generated example of a resource that asks least of a
// newcomer, which is taken to be the shortest. It is zero if there is none.
func (a *API) firstExample() (Example, error) {
	dir := filepath.Join(a.GeneratedExamples(), "namespaced")
	if _, err := os.Stat(dir); err != nil {
		dir = a.GeneratedExamples()
	}
	files, err := manifestsIn(dir)
	if err != nil {
		return Example{}, err
	}
	sizes := map[string]int64{}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			sizes[file] = info.Size()
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	for _, file := range files {
		examples, err := readFile(file)
		if err != nil {
			return Example{}, err
		}
		if len(examples) > 0 && a.Kinds[examples[0].GroupVersionKind().GroupKind()].Mode == tf.Managed {
			return examples[0], nil
		}
	}
	return Example{}, nil
}

// ReadExamples reads files, and the YAML and JSON files anywhere in folders.
func ReadExamples(paths ...string) ([]Example, error) {
	var files []string
	for _, path := range paths {
		found, err := manifestsIn(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return readFiles(files)
}

func manifestsIn(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	// The separator makes the walk follow a link to a folder.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && file != root && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))):
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

func readFiles(files []string) (all []Example, _ error) {
	for _, file := range files {
		examples, err := readFile(file)
		if err != nil {
			return nil, err
		}
		all = append(all, examples...)
	}
	return all, nil
}

func readFile(name string) (examples []Example, _ error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := textfile.Read(file, maxExampleBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// YAML lets a line end in CR alone. The reader would then miss the separators, and all documents but the first.
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))))
	for n := 1; ; n++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return examples, nil
		}
		u := &unstructured.Unstructured{}
		if err == nil {
			err = utilyaml.UnmarshalStrict(document, &u.Object)
		}
		add := func(object runtime.Object) error {
			e := Example{object.(*unstructured.Unstructured), name}
			if e.GetAPIVersion() == "" || e.GetKind() == "" {
				return errors.New("it has no apiVersion or no kind")
			}
			examples = append(examples, e)
			return nil
		}
		switch {
		case err != nil, len(u.Object) == 0:
		case u.IsList():
			err = u.EachListItem(add)
		default:
			err = add(u)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, document %d: %w", name, n, err)
		}
	}
}
