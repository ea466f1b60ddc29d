package dev

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	emitted "github.com/jetway-io/jetway/internal/generator/emit/manifest"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tool/manifest"
)

const maxExampleBytes = 16 << 20

// An Example is an object in a manifest.
type Example struct {
	*unstructured.Unstructured
	File string
}

// hasPlaceholders reports whether a generated example needs values that only a person can give.
func (e Example) hasPlaceholders() bool {
	return e.GetAnnotations()[emitted.AnnotationNeedsValues] != ""
}

// hasArguments reports whether a provider config sets any argument.
func (e Example) hasArguments() bool {
	config, _, _ := unstructured.NestedMap(e.Object, "spec", "config")
	return len(config) > 0
}

// GeneratedExamples returns the folder of the examples that Jetway generates.
func (a *API) GeneratedExamples() string { return filepath.Join(a.output, "examples", "generated") }

// WrittenExamples reads the author's own: those in examples, beside jetway.yaml.
func (a *API) WrittenExamples() ([]Example, error) {
	dir := filepath.Join(a.dir, "examples")
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	files, err := manifest.Find(dir)
	if err != nil {
		return nil, err
	}
	return readFiles(slices.DeleteFunc(files, a.IsGenerated)...)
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
	found, err := readFiles(slices.DeleteFunc(files, func(file string) bool {
		_, err := os.Stat(file)
		return errors.Is(err, fs.ErrNotExist)
	})...)
	return slices.DeleteFunc(found, func(e Example) bool { return e.GetKind() == "Secret" }), err
}

// firstExample returns the generated example of a resource that asks least of a
// newcomer, which is taken to be the shortest that needs no values. It is zero if there is none.
func (a *API) firstExample() (Example, error) {
	dir := filepath.Join(a.GeneratedExamples(), "namespaced")
	if _, err := os.Stat(dir); err != nil {
		dir = a.GeneratedExamples()
	}
	files, err := manifest.Find(dir)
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
	var unfinished Example
	for _, file := range files {
		examples, err := readFiles(file)
		if err != nil {
			return Example{}, err
		}
		switch {
		case len(examples) == 0 || a.Kinds[examples[0].GroupVersionKind().GroupKind()].Mode != tf.Managed:
		case !slices.ContainsFunc(examples, Example.hasPlaceholders):
			return examples[0], nil
		case unfinished.Unstructured == nil:
			unfinished = examples[0]
		}
	}
	return unfinished, nil
}

// ReadExamples reads files, and the YAML and JSON files anywhere in folders.
func ReadExamples(paths ...string) ([]Example, error) {
	var files []string
	for _, path := range paths {
		found, err := manifest.Find(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return readFiles(files...)
}

func readFiles(files ...string) (examples []Example, _ error) {
	for _, file := range files {
		documents, readErr := manifest.ReadFile(file, maxExampleBytes)
		objects, err := manifest.Objects(documents)
		if err := cmp.Or(readErr, err); err != nil {
			return nil, err
		}
		for _, object := range objects {
			examples = append(examples, Example{object, file})
		}
	}
	return examples, nil
}
