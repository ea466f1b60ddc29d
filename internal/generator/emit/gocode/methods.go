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

// A methodCache prints methods that differ from one kind to the next only in the
// name of the kind. Formatting is most of what Go costs to print, so it formats
// them once for each variant of kind, with a placeholder, and fills that in.
type methodCache struct {
	// file returns a file that holds the methods of one kind.
	file      func(*model.Kind) *jen.File
	templates sync.Map // variant to methodTemplate
}

type variant struct {
	mode       tf.Mode
	scope      model.Scope
	namespaced bool
	usage      bool
	preview    bool
	version    string
}

// A methodTemplate is a formatted file, split after its imports.
type methodTemplate struct{ head, body string }

const kindPlaceholder = "KIND_"

// job prints one file with the methods of all the kinds of a package.
func (c *methodCache) job(path string, kinds []*model.Kind) files.Job {
	return files.Job{Path: path, Print: func() ([]byte, error) {
		var head string
		var bodies []byte
		for _, k := range kinds {
			t, err := c.template(k)
			if err != nil {
				return nil, err
			}
			body := strings.ReplaceAll(t.body, kindPlaceholder, k.Kind)
			// The last kind's imports serve all: configs come first, and need none of their own.
			head, bodies = t.head, append(bodies, body...)
		}
		return append([]byte(head), bodies...), nil
	}}
}

func (c *methodCache) template(k *model.Kind) (methodTemplate, error) {
	key := variant{k.Resource.Mode, k.Scope, k.Namespaced, k.Usage, k.Preview, k.Version()}
	if t, ok := c.templates.Load(key); ok {
		return t.(methodTemplate), nil // Nothing else is stored.
	}
	blank := *k
	blank.Kind = kindPlaceholder
	text, err := render(c.file(&blank))
	if err != nil {
		return methodTemplate{}, err
	}
	// A blank line ends the imports, whether there is one or a block of them.
	_, imports, _ := bytes.Cut(text, []byte("\nimport "))
	_, body, found := bytes.Cut(imports, []byte("\n\n"))
	if !found {
		return methodTemplate{}, fmt.Errorf("the methods of %s have no imports to split at", k.Kind)
	}
	split := len(text) - len(body) - 1
	t := methodTemplate{head: string(text[:split]), body: string(text[split:])}
	c.templates.Store(key, t)
	return t, nil
}
