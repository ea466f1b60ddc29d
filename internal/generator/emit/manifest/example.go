package manifest

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/jetway-io/jetway/internal/generator/emit/yamltext"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// maxExampleBytes keeps blocks that ask for a great many items from filling the
// disk. No API server would take a manifest that large.
const maxExampleBytes = 2 << 20

// Example returns the smallest manifest of a kind that its schema accepts. The
// values are placeholders.
func Example(k *model.Kind) []byte {
	e := example{kind: k}
	name, arguments := "example", "forProvider"
	if k.Resource.Mode == tf.Provider {
		name, arguments = "default", "config"
	}
	e.String(0, "apiVersion", k.Group()+"/"+k.Version())
	e.String(0, "kind", k.Kind)
	e.Key(0, "metadata")
	e.String(2, "name", name)
	if k.Namespaced {
		e.String(2, "namespace", "default")
	}
	e.Key(0, "spec")
	if len(e.exemplified(k.Resource.Spec)) > 0 {
		e.specFields(2, k.Resource.Spec)
	} else {
		e.entry(2, arguments, k.Resource.Root, 0, 1)
	}
	return e.Bytes()
}

type example struct {
	yamltext.Writer
	kind *model.Kind
}

// choices finds the first of the values that a description lists. The provider
// would refuse any other placeholder.
var choices = regexp.MustCompile("(?i)\\b(?:one of|(?:valid|possible|allowed|accepted|acceptable|permitted|supported) (?:values|options)(?: are| include)?)(?:: [`\"']?| [`\"'])([\\w./-]+)[`\"']?(?:,| or | and )")

// needed returns the fields of an object that the example sets.
func needed(t *model.Type) []*model.Field {
	var fields []*model.Field
	for _, f := range t.Fields {
		// A group block is always there, and so what it requires is always required.
		if !f.Omitted() && (f.Required && !f.Supplied || firstChoice(f) || f.Source.Form == schema.GroupBlock && len(needed(f.Type)) > 0) {
			fields = append(fields, f)
		}
	}
	return fields
}

// firstChoice reports whether f comes first among fields of which one must be set.
func firstChoice(f *model.Field) bool {
	facts := f.Source.Facts
	if facts == nil || !f.Input() {
		return false
	}
	choices := facts.ExactlyOneOf
	if len(choices) == 0 {
		choices = facts.AtLeastOneOf
	}
	return len(choices) > 0 && f.Path() <= slices.Min(choices)
}

// inline returns a value that fits on one line, or "". n tells the items of a
// list apart.
func inline(t *model.Type, n int) string {
	switch t.APIKind() {
	case schema.String:
		if n > 1 {
			return "example-" + strconv.Itoa(n)
		}
		return "example"
	case schema.Number, schema.Integer:
		return strconv.Itoa(n)
	case schema.Bool:
		return "false"
	case schema.Dynamic:
		return "{}"
	case schema.Object:
		if len(needed(t)) == 0 {
			return "{}"
		}
	case schema.Tuple:
		if len(t.Elems) == 0 {
			return "[]"
		}
	case schema.List, schema.Set, schema.Map:
	}
	return ""
}

func (e *example) entry(indent int, key string, t *model.Type, items, n int) {
	if text := inline(t, n); text != "" {
		e.Raw(indent, key, text)
		return
	}
	e.Key(indent, key)
	e.block(indent+2, t, items, n)
}

func (e *example) item(indent int, t *model.Type, n int) {
	e.Item()
	if text := inline(t, n); text != "" {
		e.Line(indent+2, text)
		return
	}
	e.block(indent+2, t, 0, n)
}

// block writes a value that takes lines of its own. A list gets at least one item.
func (e *example) block(indent int, t *model.Type, items, n int) {
	switch {
	case t.Sequence():
		for i := range max(items, 1) {
			if len(e.Bytes()) > maxExampleBytes && i > 0 {
				break
			}
			e.item(indent, t.Elem, n+i)
		}
	case t.Kind == schema.Map:
		e.entry(indent, "key", t.Elem, 0, n)
	case t.Kind == schema.Tuple:
		for _, elem := range t.Elems {
			e.item(indent, elem, n)
		}
	default:
		for _, f := range needed(t) {
			switch choice, shown := choices.FindStringSubmatch(f.Description), f.Type.Shown(); {
			case f.Sensitive() && f.SecretRef != "":
				e.secretRef(indent, f)
			case choice != nil && shown.APIKind() == schema.String:
				e.String(indent, f.JSON, choice[1])
			case choice != nil && shown.Sequence() && shown.Elem.APIKind() == schema.String && f.Source.MinItems <= 1:
				e.Strings(indent, f.JSON, choice[1:])
			default:
				e.entry(indent, f.JSON, shown, f.Source.MinItems, n)
			}
		}
	}
}

func (e *example) secretRef(indent int, f *model.Field) {
	e.Key(indent, f.SecretRef)
	if f.SecretList() {
		e.Item()
		indent += 2
	}
	e.String(indent+2, "name", "example")
	if !e.kind.Namespaced {
		e.String(indent+2, "namespace", "default")
	}
	if f.Type.Kind != schema.Map {
		e.String(indent+2, "key", f.JSON)
	}
}
