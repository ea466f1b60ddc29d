package gocode

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/dave/jennifer/jen"

	"github.com/jetway-io/jetway/internal/generator/emit/files"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
)

// A stencil prints methods that differ from one kind to the next only in the
// names of types. Formatting is most of what Go costs to print, so it
// formats them once for each sort of kind, with placeholders, and fills those in.
type stencil struct {
	// file returns a file that holds the methods of one kind.
	file func(*model.Kind) *jen.File

	mu   sync.Mutex
	cuts map[sortOfKind]cut
}

type sortOfKind struct {
	mode       tf.Mode
	scope      model.Scope
	namespaced bool
	version    string
}

// A cut is a formatted file, split after its imports.
type cut struct{ head, body string }

const (
	kindPlaceholder   = "KIND_"
	specPlaceholder   = "SPEC_"
	statusPlaceholder = "STATUS_"
)

// job prints one file with the methods of all the kinds of a package.
func (s *stencil) job(path string, kinds []*model.Kind) files.Job {
	return files.Job{Path: path, Print: func() ([]byte, error) {
		// Configs come first, and need no import that other kinds do not.
		last, err := s.cut(kinds[len(kinds)-1])
		if err != nil {
			return nil, err
		}
		out := bytes.NewBufferString(last.head)
		for _, k := range kinds {
			c, err := s.cut(k)
			if err != nil {
				return nil, err
			}
			body := strings.ReplaceAll(strings.ReplaceAll(c.body, kindPlaceholder, k.Kind), specPlaceholder, k.Spec.Name)
			if k.Status != nil {
				body = strings.ReplaceAll(body, statusPlaceholder, k.Status.Name)
			}
			out.WriteString(body)
		}
		return out.Bytes(), nil
	}}
}

func (s *stencil) cut(k *model.Kind) (cut, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sort := sortOfKind{k.Resource.Mode, k.Scope, k.Namespaced, k.Version()}
	if c, ok := s.cuts[sort]; ok {
		return c, nil
	}

	blank := *k
	blank.Kind = kindPlaceholder
	blank.Object, blank.Spec, blank.Status = renamed(k.Object, kindPlaceholder), renamed(k.Spec, specPlaceholder), renamed(k.Status, statusPlaceholder)
	text, err := render(s.file(&blank))
	if err != nil {
		return cut{}, err
	}
	// A blank line ends the imports, whether there is one or a block of them.
	_, imports, _ := bytes.Cut(text, []byte("\nimport "))
	_, body, found := bytes.Cut(imports, []byte("\n\n"))
	if !found {
		return cut{}, fmt.Errorf("the methods of %s have no imports to split at", k.Kind)
	}
	split := len(text) - len(body) - 1
	if s.cuts == nil {
		s.cuts = map[sortOfKind]cut{}
	}
	s.cuts[sort] = cut{head: string(text[:split]), body: string(text[split:])}
	return s.cuts[sort], nil
}

func renamed(s *model.Struct, name string) *model.Struct {
	if s == nil {
		return nil
	}
	c := *s
	c.Name = name
	return &c
}
