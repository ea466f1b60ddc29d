package providerconfig

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// setupFolder is where an Upjet provider turns a config into the provider block.
const setupFolder = "internal/clients"

// A setup is what that code shows of where each argument comes from.
type setup struct {
	// keysRead are the keys that are looked up in the credentials, and keys has the arguments of those that it shows.
	keysRead []string
	keys     map[string]string
	// fields has the argument of each dotted path of Go fields below the spec.
	fields map[string]string
	// whole is the argument that takes all of the credentials, if any.
	whole string
	// computed are the arguments that are set from something else.
	computed []string
	// environment is set if the code sets variables.
	environment bool
}

// argumentFor returns the argument that the field at a dotted path of the spec goes to, or "".
func (s setup) argumentFor(dotted string) string {
	for _, goPath := range slices.Sorted(maps.Keys(s.fields)) {
		if mapping.SameName(goPath, dotted) {
			return s.fields[goPath]
		}
	}
	return ""
}

func readSetup(checkout fs.FS, block *schema.Resource) (setup, error) {
	s := setup{keys: map[string]string{}, fields: map[string]string{}}
	entries, err := fs.ReadDir(checkout, setupFolder)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, fmt.Errorf("cannot read the checkout: %w", err)
	}
	var files []*ast.File
	for _, entry := range entries {
		name := path.Join(setupFolder, entry.Name())
		if !entry.Type().IsRegular() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := fs.ReadFile(checkout, name)
		if err != nil {
			return s, fmt.Errorf("cannot read the checkout: %w", err)
		}
		// Of a file with a fault, what does parse is still worth reading.
		if file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
		}
	}
	t := newTracer(files)
	for _, file := range files {
		t.trace(file, func(name string, from origin) {
			if block.Fields.Get(name) != nil {
				s.record(name, from)
			}
		})
	}
	// An argument with a fallback in the code has a source all the same.
	s.computed = slices.DeleteFunc(s.computed, func(name string) bool {
		return name == s.whole || slices.Contains(t.keysRead, name) || slices.Contains(slices.Concat(slices.Collect(maps.Values(s.keys)), slices.Collect(maps.Values(s.fields))), name)
	})
	s.keysRead, s.environment = slices.Compact(slices.Sorted(slices.Values(t.keysRead))), t.environment
	return s, nil
}

func (s *setup) record(argument string, from origin) {
	switch from.kind {
	case fromKey:
		s.keys[from.name] = argument
	case fromSpec:
		s.fields[from.name] = argument
	case fromCredentials:
		s.whole = argument
	default:
		if !slices.Contains(s.computed, argument) {
			s.computed = append(s.computed, argument)
		}
	}
}
