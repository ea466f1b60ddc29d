package convert

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// A Node is one value that [Walk] visits.
type Node struct {
	Path  tf.Path
	Type  *descriptor.Type
	Value any
	// Field is set when the value is a member of an object in the schema.
	Field *descriptor.Field
}

// Walk visits every value beneath a Terraform value that is not null, parents
// first and in a stable order. It descends where visit returns true.
func Walk(t *descriptor.Type, v any, visit func(Node) bool) {
	walk(Node{Type: t, Value: v}, visit)
}

func walk(n Node, visit func(Node) bool) {
	for step, v := range children(n.Value) {
		if v == nil {
			continue
		}
		if next := n.child(step, v); visit(next) {
			walk(next, visit)
		}
	}
}

// child returns the node that a step leads to, which holds v.
func (n Node) child(step tf.Step, v any) Node {
	t, f := child(n.Type, step)
	return Node{Path: append(slices.Clip(n.Path), step), Type: t, Field: f, Value: v}
}

func children(v any) iter.Seq2[tf.Step, any] {
	return func(yield func(tf.Step, any) bool) {
		switch c := v.(type) {
		case tf.Object:
			for _, name := range slices.Sorted(maps.Keys(c)) {
				if !yield(tf.Step{Name: name}, c[name]) {
					return
				}
			}
		case []any:
			for i, elem := range c {
				if !yield(tf.Step{Index: i, Element: true}, elem) {
					return
				}
			}
		}
	}
}

// Leaves visits, as text, each scalar in the node's value.
func (n Node) Leaves(visit func(tf.Path, string)) {
	leaf := func(n Node) bool {
		text, scalar := Text(n.Value)
		if scalar {
			visit(n.Path, text)
		}
		return !scalar
	}
	if leaf(n) {
		walk(n, leaf)
	}
}

// Text returns a scalar as text, and reports whether v is a scalar.
func Text(v any) (string, bool) {
	switch s := v.(type) {
	case string:
		return s, true
	case json.Number:
		return s.String(), true
	case bool:
		return strconv.FormatBool(s), true
	}
	return "", false
}

// HasType reports whether v has the outermost shape of t.
func HasType(t *descriptor.Type, v any) bool {
	if t.Kind == descriptor.Dynamic {
		return true
	}
	switch v.(type) {
	case string:
		return t.Kind == descriptor.String
	case json.Number:
		return t.Kind == descriptor.Number
	case bool:
		return t.Kind == descriptor.Bool
	case []any:
		return t.Sequence() || t.Kind == descriptor.Tuple
	}
	return t.Kind == descriptor.Object || t.Kind == descriptor.Map
}

// Blank reports whether v is null, or what SDKv2 stores for a value that is not set.
func Blank(v any) bool {
	return v == nil || slices.Contains([]string{"", "false", "0", "[]", "{}"}, Display(v))
}

// Display returns a scalar as text and anything else as JSON.
func Display(v any) string {
	if text, ok := Text(v); ok {
		return text
	}
	data, _ := json.Marshal(v) // Decoded JSON always encodes.
	return string(data)
}

// Clone returns a deep copy of a value, without the places that match the
// patterns (see [tf.Path.Pattern]).
func Clone(v any, without ...string) any { return clone(v, "", without) }

func clone(v any, pattern string, without []string) any {
	switch c := v.(type) {
	case tf.Object:
		out := make(tf.Object, len(c))
		for name, member := range c {
			if at := joinMember(pattern, name); !slices.Contains(without, at) {
				out[name] = clone(member, at, without)
			}
		}
		return out
	case []any:
		out := make([]any, len(c))
		for i, elem := range c {
			out[i] = clone(elem, pattern, without)
		}
		return out
	}
	return v
}
