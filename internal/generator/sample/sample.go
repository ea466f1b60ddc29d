// Package sample makes arguments that a Terraform provider accepts.
//
// [Subject.Conform] needs only the schema. [Check] also asks the plugin, and corrects
// what that refuses. Its results are kept in the project, so that generating needs no plugin.
package sample

import (
	"encoding/json"
	"encoding/pem"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

type value = providerdocs.Value

// Arguments are those of one block, by Terraform name.
type Arguments = map[string]providerdocs.Value

// maxItems keeps blocks that ask for a great many items from filling the disk. No
// API server would take a manifest that large.
const maxItems = 20_000

// A Subject is a type for which arguments are made.
type Subject struct {
	Mode   tf.Mode
	Type   string
	Schema *schema.Resource
	// Page is never nil.
	Page *providerdocs.Page
}

// subjectOf returns a type of the provider, if it has it. docs may be nil.
func subjectOf(s *schema.Provider, docs *providerdocs.Docs, mode tf.Mode, terraformType string) (Subject, bool) {
	r := s.Config
	switch mode {
	case tf.Managed:
		r = s.Resources[terraformType]
	case tf.Data:
		r = s.DataSources[terraformType]
	case tf.Provider:
	}
	return Subject{Mode: mode, Type: terraformType, Schema: r, Page: docs.Page(mode, terraformType)}, r != nil
}

// Conform returns a copy of the arguments that fits the schema. It leaves out what the schema
// does not take and optional values that are unknown, and makes up what is required.
// The result has no Unknown. See adapt.go for what else it changes.
func (s Subject) Conform(given Arguments) Arguments {
	c := conformer{Subject: s, items: maxItems}
	block := c.object(s.Schema.Fields, "", given, 1)
	if s.Mode == tf.Managed {
		s.spellOutDefaults(block)
	}
	return block
}

// Invent returns the smallest value of the field at a dotted path.
func (s Subject) Invent(f *schema.Field, path string) providerdocs.Value {
	c := conformer{Subject: s, items: maxItems}
	return c.invent(f, f.Type, path, 1)
}

// StandIn returns a value for a scalar field, or for the nth item of a collection, from zero.
func (s Subject) StandIn(f *schema.Field, path string, nth int) providerdocs.Value {
	c := conformer{Subject: s, items: maxItems}
	return c.invent(f, f.Type.Innermost(), path, nth+1)
}

type conformer struct {
	Subject
	// items is how many more items of lists may be made up.
	items int
}

// settable reports whether a configuration may set a field. The id that SDKv2 adds to a resource only looks so.
func (s Subject) settable(f *schema.Field, prefix string) bool {
	return (f.Required || f.Optional || f.Form == schema.Member) && (s.Mode == tf.Data || prefix != "" || f.Name != "id" || f.Required || !f.Computed)
}

// object conforms the members of an object. n tells the items of a list apart.
func (c *conformer) object(fields schema.Fields, prefix string, given Arguments, n int) Arguments {
	conformed := Arguments{}
	for _, f := range fields {
		v, set := written(given, f, fields)
		if (!set || c.costsExtra(f, prefix+f.Name)) && !c.needs(f, prefix) || !c.settable(f, prefix) {
			continue
		}
		if v, ok := c.value(f, f.Type, prefix+f.Name, v, n); ok {
			conformed[f.Name] = v
		} else if c.needs(f, prefix) || !given[f.Name].Empty() && (isPassword(f.Name) || c.Mode == tf.Data) {
			// A data source with an argument less would look for something else.
			conformed[f.Name] = c.invent(f, f.Type, prefix+f.Name, n)
		}
	}
	if c.Mode == tf.Managed {
		skipConnectionTest(fields, conformed)
	}
	return conformed
}

func (c *conformer) needs(f *schema.Field, prefix string) bool {
	switch {
	case f.Required:
		return true
	case f.Form == schema.GroupBlock:
		// A group block is always there, and so what it requires is always required.
		return slices.ContainsFunc(f.Type.Fields, func(inner *schema.Field) bool { return c.needs(inner, prefix+f.Name+".") })
	case f.Facts == nil:
		return false
	}
	choices := f.Facts.ExactlyOneOf
	if len(choices) == 0 {
		choices = f.Facts.AtLeastOneOf
	}
	return len(choices) > 0 && prefix+f.Name <= slices.Min(choices)
}

var (
	// placeholder finds what a page writes where its reader has to think of something.
	placeholder = regexp.MustCompile(`^<[^<>/]*>$|^%[sv]$|^\[?(\.\.\.+|…)\]?$|\n\s*\.\.\.\s*\n|^[{\[] *\.\.\.|\w\[\.\.\.\]\w`)
	// sketchedURL finds an address that shows only its form.
	sketchedURL = regexp.MustCompile(`^\S+://\S*(\.\.\.|:port\b|<\w+>)`)
)

// conformText reports false for a placeholder that says nothing. One that shows a form is kept, as a guess.
func conformText(text string, v value) (value, bool) {
	switch {
	case strings.HasPrefix(text, "-----BEGIN "):
		// The smallest real key is longer than any "example".
		if block, _ := pem.Decode([]byte(text)); block != nil && len(block.Bytes) >= 32 {
			return v, true
		}
		return guessed(certificate), strings.HasPrefix(text, "-----BEGIN CERTIFICATE-")
	case strings.Contains(text, "://") && sketchedURL.MatchString(text):
		return guessed(text), true
	}
	return v, !strings.ContainsAny(text, "<.…%") || !placeholder.MatchString(text)
}

// value conforms v to a type, and reports whether anything is left of it.
func (c *conformer) value(f *schema.Field, t *schema.Type, path string, v value, n int) (value, bool) {
	switch {
	case v.Ref != nil:
		// Blocks cannot be assigned, and a copied object would not have the same shape.
		return v, t.Innermost().Kind != schema.Object
	case v.Unknown != "":
		return v, false
	case t.Kind == schema.Dynamic, t.Kind == schema.Tuple:
		return v, !v.Empty() && !v.Any(func(v value) bool { return v.Unknown != "" })
	case t.Kind == schema.List, t.Kind == schema.Set:
		return c.sequence(f, t, path, v, n)
	case t.Kind == schema.Map, t.Kind == schema.Object:
		if len(v.List) == 1 { // It was written as a block.
			v = v.List[0]
		}
		if t.Kind == schema.Object {
			return value{Object: c.object(t.Fields, path+".", v.Object, n)}, v.Literal == nil
		}
		entries := Arguments{}
		for key, entry := range v.Object {
			if entry, ok := c.value(f, t.Elem, path, entry, n); ok {
				entries[key] = entry
			}
		}
		return value{Object: entries}, len(entries) > 0
	case v.Template != nil:
		return v, t.Kind == schema.String && !v.Any(func(v value) bool { return v.Unknown != "" })
	}
	return scalar(t.Kind, v)
}

func (c *conformer) sequence(f *schema.Field, t *schema.Type, path string, v value, n int) (value, bool) {
	items := v.List
	if items == nil && !v.Empty() {
		items = []value{v}
	}
	var list []value
	for _, item := range items {
		if item, ok := c.value(f, t.Elem, path, item, n); ok {
			list = append(list, item)
		}
	}
	if t == f.Type && len(list) > 0 {
		for len(list) < f.MinItems && c.items > 0 {
			c.items--
			list = append(list, c.invent(f, t.Elem, path, n+len(list)))
		}
		if f.MaxItems > 0 {
			list = list[:min(len(list), f.MaxItems)]
		}
	}
	return value{List: list}, len(list) > 0
}

// scalar converts a literal as Terraform would.
func scalar(kind schema.Kind, v value) (value, bool) {
	text, quoted := v.Text()
	if !quoted {
		text = string(v.Literal)
	}
	switch {
	case v.Literal == nil:
		return v, false
	case kind == schema.String && quoted:
		return conformText(text, v)
	case kind == schema.String:
		return providerdocs.String(text), true
	case kind == schema.Bool:
		return value{Literal: []byte(text)}, text == "true" || text == "false"
	}
	_, err := strconv.ParseFloat(text, 64)
	return value{Literal: []byte(text)}, err == nil && json.Valid([]byte(text))
}

// invent makes up the smallest value of a type.
func (c *conformer) invent(f *schema.Field, t *schema.Type, path string, n int) value {
	switch t.Kind {
	case schema.Object:
		return value{Object: c.object(t.Fields, path+".", nil, n)}
	case schema.List, schema.Set:
		list := []value{c.invent(f, t.Elem, path, n)}
		for t == f.Type && len(list) < f.MinItems && c.items > 0 {
			c.items--
			list = append(list, c.invent(f, t.Elem, path, n+len(list)))
		}
		return value{List: list}
	case schema.Map:
		return value{Object: Arguments{"key": c.invent(f, t.Elem, path, n)}}
	case schema.Tuple:
		var list []value
		for _, elem := range t.Elems {
			list = append(list, c.invent(f, elem, path, n))
		}
		return value{List: list}
	case schema.String:
		return c.guess(f, path, n)
	case schema.Number, schema.Integer:
		return value{Literal: strconv.AppendInt(nil, int64(n), 10)}
	case schema.Bool:
		return value{Literal: []byte("false")}
	case schema.Dynamic:
	}
	return value{}
}
