package manifest

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/jetway-io/jetway/internal/generator/emit/yamltext"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf"
)

// AnnotationNeedsValues lists, with commas, the fields of an example that only a person can fill in.
const AnnotationNeedsValues = "conformance.jetway.io/needs-values"

// ExampleFile returns a kind's example, after the comments that say where it comes from and what it lacks.
func ExampleFile(p *model.Provider, k *model.Kind) []byte {
	text := "# " + model.Notice + "\n"
	if k.Resource.Example.FromDocs {
		text += "# Adapted from the documentation of " + p.Config.Terraform.Source + ", which belongs to its authors.\n"
	}
	if NeedsValues(k) {
		text += "# This will not work as it is. In a copy, fill in what the annotation needs-values lists, and remove that.\n"
	}
	return append([]byte(text), Example(k)...)
}

// NeedsValues reports whether a kind's example has the annotation [AnnotationNeedsValues].
func NeedsValues(k *model.Kind) bool {
	return k.Resource.Example.NeedsValues() && len((&example{kind: k}).exemplified(k.Resource.Spec)) == 0
}

// Example returns the manifests of a kind's example. The kind's own comes first.
func Example(k *model.Kind) []byte {
	e := example{kind: k}
	if len(e.exemplified(k.Resource.Spec)) > 0 {
		e.head(k.Group()+"/"+k.Version(), k.Kind, "default", k.Namespaced)
		e.Key(0, "spec")
		e.specFields(2, k.Resource.Spec)
		return e.Bytes()
	}
	for _, o := range k.Resource.Example.Objects {
		e.object(o)
	}
	for _, o := range k.Resource.Example.Objects {
		for _, s := range o.Secrets {
			e.head("v1", "Secret", e.secretName(s.Name), true)
			e.Key(0, "stringData")
			for _, key := range slices.Sorted(maps.Keys(s.Data)) {
				e.text(2, key, s.Data[key])
			}
		}
	}
	return e.Bytes()
}

type example struct {
	yamltext.Writer
	kind *model.Kind
}

// kindOf returns an object's kind in the example's scope.
func (e *example) kindOf(o *model.ExampleObject) *model.Kind {
	if o.Resource == e.kind.Resource {
		return e.kind
	}
	return o.Resource.Kinds[slices.IndexFunc(o.Resource.Kinds, func(k *model.Kind) bool { return k.Scope == e.kind.Scope })]
}

// secretName keeps apart the Secrets of kinds that share an example, since all are in one namespace.
func (e *example) secretName(name string) string {
	switch {
	case e.kind.Namespaced:
		return name
	case e.kind.Scope == model.Cluster:
		return "cluster-" + name
	}
	return "shared-" + name
}

func (e *example) head(apiVersion, kind, name string, namespaced bool) {
	if len(e.Bytes()) > 0 {
		e.Line(0, "---")
	}
	e.String(0, "apiVersion", apiVersion)
	e.String(0, "kind", kind)
	e.Key(0, "metadata")
	e.String(2, "name", name)
	if namespaced {
		e.String(2, "namespace", "default")
	}
}

func (e *example) object(o *model.ExampleObject) {
	k, arguments := e.kindOf(o), "forProvider"
	if o.Resource.Mode == tf.Provider {
		arguments = "config"
	}
	e.head(k.Group()+"/"+k.Version(), k.Kind, o.Name, k.Namespaced)
	if len(o.Needs) > 0 {
		var paths []string
		for _, path := range o.Needs {
			paths = append(paths, strings.TrimSuffix("spec."+arguments+"."+path, "."))
		}
		e.Key(2, "annotations")
		e.String(4, AnnotationNeedsValues, strings.Join(paths, ", "))
	}
	e.Key(0, "spec")
	if o.Refusal != "" {
		e.Line(2, "# The Terraform provider says: "+comment(o.Refusal))
	}
	e.entry(2, arguments, model.ExampleValue{Members: o.Arguments})
	if len(o.ValuesFrom) > 0 {
		e.Key(2, "valuesFrom")
	}
	for _, source := range o.ValuesFrom {
		e.source(source)
	}
	if o.ConnectionSecret != "" {
		e.entry(2, "writeConnectionSecretToRef", model.ExampleValue{Secret: &model.ExampleKey{Name: o.ConnectionSecret}})
	}
}

// comment makes others' text one line of moderate length.
func comment(text string) string {
	line := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	return string(line[:min(len(line), 300)])
}

func (e *example) source(s model.ExampleSource) {
	e.Item()
	e.String(6, "toFieldPath", s.ToFieldPath)
	if s.Secret != nil {
		e.entry(6, "secretKeyRef", model.ExampleValue{Secret: s.Secret})
	} else {
		k := e.kindOf(s.Object)
		e.Key(6, "resourceRef")
		e.String(8, "apiVersion", k.Group()+"/"+k.Version())
		e.String(8, "kind", k.Kind)
		e.String(8, "name", s.Object.Name)
		e.String(8, "fieldPath", s.FieldPath)
	}
	if s.Format != "" {
		e.text(6, "format", s.Format)
	}
}

// members returns those that the example's kind may set.
func (e *example) members(v model.ExampleValue) []model.ExampleMember {
	if e.kind.Resource.Mode != tf.Provider || !e.kind.Namespaced {
		return v.Members
	}
	return slices.DeleteFunc(slices.Clone(v.Members), func(m model.ExampleMember) bool { return m.Restricted })
}

// inline returns a value that is no string and fits on one line, or "".
func (e *example) inline(v model.ExampleValue) string {
	if v.Literal == nil && v.Items == nil && v.Secret == nil && v.Target == nil && len(e.members(v)) == 0 {
		return "{}"
	}
	return string(v.Literal)
}

func (e *example) entry(indent int, key string, v model.ExampleValue) {
	if text, ok := (providerdocs.Value{Literal: v.Literal}).Text(); ok {
		e.text(indent, key, text)
	} else if text := e.inline(v); text != "" {
		e.Raw(indent, key, text)
	} else {
		e.Key(indent, key)
		e.block(indent+2, v)
	}
}

// block writes a value that takes lines of its own.
func (e *example) block(indent int, v model.ExampleValue) {
	for _, item := range v.Items {
		e.Item()
		if text, ok := (providerdocs.Value{Literal: item.Literal}).Text(); ok {
			e.Scalar(indent+2, text)
		} else if text := e.inline(item); text != "" {
			e.Line(indent+2, text)
		} else {
			e.block(indent+2, item)
		}
	}
	for _, m := range e.members(v) {
		e.entry(indent, m.Name, m.ExampleValue)
	}
	if s := v.Secret; s != nil {
		e.String(indent, "name", e.secretName(s.Name))
		if !e.kind.Namespaced {
			e.String(indent, "namespace", "default")
		}
		if s.Key != "" {
			e.String(indent, "key", s.Key)
		}
	}
	if t := v.Target; t != nil {
		if k := e.kindOf(t.Object); t.Kind && t.Group {
			e.String(indent, "kind", k.Kind+"."+k.Group())
		} else if t.Kind {
			e.String(indent, "kind", k.Kind)
		}
		e.String(indent, "name", t.Object.Name)
	}
}

// text writes a string, as a block of lines where YAML reads that back unchanged. Those are
// indented by four or more, so none can end the code fence of a reference page.
func (e *example) text(indent int, key, text string) {
	body, endsLine := strings.CutSuffix(text, "\n")
	unfit := func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }
	if !strings.Contains(body, "\n") || body != strings.TrimSpace(body) || strings.Contains(body, " \n") || strings.ContainsFunc(body, unfit) {
		e.String(indent, key, text)
		return
	}
	indicator := "|-"
	if endsLine {
		indicator = "|"
	}
	e.Raw(indent, key, indicator)
	e.Lines(indent+2, strings.Split(body, "\n"))
}
