package adopt

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// SetValues takes the resource's attributes, and returns the places in them that its kind lacks.
func (r *Resource) SetValues(values tf.Object) (dropped []string) {
	r.Values, _ = fit(r.Descriptor.Root, values, nil, func(p tf.Path) { dropped = append(dropped, p.String()) }).(tf.Object)
	slices.Sort(dropped)
	return dropped
}

// fit returns a stored value without its nulls, and without what another
// release's schema had and this one lacks. It reports those places unless they are empty.
func fit(t *descriptor.Type, v any, p tf.Path, drop func(tf.Path)) any {
	members, isObject := v.(tf.Object)
	items, isList := v.([]any)
	switch {
	case v == nil:
		return nil
	case t.Kind == descriptor.Dynamic:
		// A state file gives such a value together with its type.
		if value, wrapped := members["value"]; wrapped && len(members) == 2 && members["type"] != nil {
			return value
		}
		return v
	case t.Kind == descriptor.Tuple && isList:
		return v
	case t.Scalar() && !isObject && !isList:
		if converted, err := convert.FromValue(t, v, ""); err == nil {
			return converted
		}
	case t.Sequence() && isList:
		out := make([]any, 0, len(items))
		for i, item := range items {
			// SDKv2 stores a block that has nothing in it as null.
			if item == nil && t.Elem.Kind == descriptor.Object {
				item = tf.Object{}
			}
			if item = fit(t.Elem, item, p.Element(i), drop); item != nil {
				out = append(out, item)
			}
		}
		return out
	case isObject && (t.Kind == descriptor.Map || t.Kind == descriptor.Object):
		out := tf.Object{}
		for name, member := range members {
			inner := t.Elem
			if f := t.Field(name); f != nil {
				inner = f.Type
			}
			if inner == nil && !isZero(member) {
				drop(p.Member(name))
			} else if inner != nil {
				if member = fit(inner, member, p.Member(name), drop); member != nil {
					out[name] = member
				}
			}
		}
		return out
	}
	if !isZero(v) {
		drop(p)
	}
	return nil
}

// isZero reports whether v is what SDKv2 stores for an argument that is not set.
func isZero(v any) bool {
	switch c := v.(type) {
	case []any:
		return len(c) == 0
	case tf.Object:
		return len(c) == 0
	case json.Number:
		n, err := c.Float64()
		return err == nil && n == 0
	}
	return v == nil || v == "" || v == false
}

// holdsObjects reports whether the type has fields of its own at some depth.
func holdsObjects(t *descriptor.Type) bool {
	for t.Elem != nil {
		t = t.Elem
	}
	return t.Kind == descriptor.Object
}

const (
	// minSecretLength is the length from which text that contains a secret is no coincidence.
	minSecretLength = 8
	// maxMarks is half of the entries that valuesFrom takes. Beyond it, whole arguments are secret.
	maxMarks = 32
)

// MarkSecrets finds the secret places in fields that are not sensitive: where
// Terraform saw a sensitive value go, and where the provider repeats one.
func (r *Resource) MarkSecrets(sensitive []tf.Path) {
	root := r.Descriptor.Root
	for _, path := range sensitive {
		r.mark(path)
	}
	// As in the runtime, the entries of a sensitive map do not count: one may be a region.
	var secrets []string
	secrecy := convert.Secrecy{Patterns: r.SecretPatterns()}
	convert.Walk(root, r.Values, func(n convert.Node) bool {
		if text, _ := n.Value.(string); secrecy.Covers(n) && len(text) >= minSecretLength {
			secrets = append(secrets, text)
		}
		return !secrecy.Covers(n)
	})
	convert.Walk(root, r.Values, func(n convert.Node) bool {
		// A password that is also the user's name gives away nothing that is not known.
		text, _ := n.Value.(string)
		if n.Path.String() != r.Descriptor.NameField && slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }) {
			r.mark(n.Path)
		}
		return true
	})
	if len(r.marked) > maxMarks {
		for _, path := range slices.Clone(r.marked) {
			r.mark(path[:1])
		}
	}
}

// mark notes the longest part of a path that valuesFrom can name.
func (r *Resource) mark(path tf.Path) {
	root := r.Descriptor.Root
	for i := range path {
		parent := convert.TypeAt(root, path[:i])
		f := parent.Field(path[i].Name)
		if f != nil && f.Sensitive {
			return
		}
		parsed, _, err := convert.ParsePath(root, r.Field(path[:i+1]), "")
		nameable := parent.Single || f != nil && !f.Input() || err == nil && slices.Equal(parsed, path[:i+1])
		if !nameable || parent.Kind == descriptor.Set || !holdsObjects(parent) && parent.Kind != descriptor.Map {
			path = path[:i]
			break
		}
	}
	for len(path) > 0 && path[len(path)-1].Element {
		path = path[:len(path)-1]
	}
	if len(path) > 0 && !isZero(tf.Get(r.Values, path)) && !slices.ContainsFunc(r.marked, path.HasPrefix) {
		r.marked = append(slices.DeleteFunc(r.marked, func(p tf.Path) bool { return p.HasPrefix(path) }), path)
	}
}

func (r *Resource) isMarked(path tf.Path) bool {
	return slices.ContainsFunc(r.marked, func(p tf.Path) bool { return slices.Equal(p, path) })
}

// SecretPatterns are the places that the runtime is to keep out of the status.
func (r *Resource) SecretPatterns() []string {
	var patterns []string
	for _, path := range r.marked {
		patterns = append(patterns, path.Pattern())
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// Public returns the text at a dotted Terraform path, or "" if it is secret.
func (r *Resource) Public(pattern string) string {
	if pattern == descriptor.ExternalName {
		return r.ExternalName
	}
	path := convert.PatternPath(r.Descriptor.Root, pattern)
	for i, step := range path {
		if f := convert.TypeAt(r.Descriptor.Root, path[:i]).Field(step.Name); f != nil && f.Sensitive || r.isMarked(path[:i+1]) {
			return ""
		}
	}
	text, _ := convert.Text(tf.Get(r.Values, path))
	return text
}
