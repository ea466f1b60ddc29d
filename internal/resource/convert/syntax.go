package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// metaArguments mean something to Terraform itself at the top of a resource or
// data block. An argument with such a name goes in a block named _.
var metaArguments = []string{"connection", "count", "depends_on", "for_each", "lifecycle", "locals", "provider", "provisioner"}

// Body returns Terraform values as the body of a resource or data block in
// Terraform's JSON syntax. Every string and map key arrives literally.
func Body(root *descriptor.Type, values tf.Object) tf.Object {
	body := blockBody(root, values)
	escaped := tf.Object{}
	for _, name := range metaArguments {
		if v, ok := body[name]; ok {
			escaped[name] = v
			delete(body, name)
		}
	}
	if len(escaped) > 0 {
		body["_"] = escaped
	}
	return body
}

func blockBody(t *descriptor.Type, v any) tf.Object {
	values, _ := v.(tf.Object)
	body := make(tf.Object, len(values))
	for _, f := range t.Fields {
		member := values[f.Name]
		switch {
		case member == nil:
		case !f.Block:
			body[f.Name] = expression(f.Type, member)
		case f.Type.Kind == descriptor.Object:
			body[f.Name] = blockBody(f.Type, member)
		default:
			var blocks []any
			for step, item := range children(member) {
				if step.Element {
					blocks = append(blocks, blockBody(f.Type.Elem, item))
				} else {
					// The key is a block label, which is never a template.
					blocks = append(blocks, tf.Object{step.Name: blockBody(f.Type.Elem, item)})
				}
			}
			if len(blocks) > 0 {
				body[f.Name] = blocks
			}
		}
	}
	return body
}

func expression(t *descriptor.Type, v any) any {
	switch c := v.(type) {
	case string:
		return literal(c)
	case []any:
		out := make([]any, len(c))
		for i, elem := range c {
			elemType, _ := child(t, tf.Step{Index: i, Element: true})
			out[i] = expression(elemType, elem)
		}
		return out
	case tf.Object:
		out := make(tf.Object, len(c))
		// An object-typed attribute needs every member, if only as null.
		for _, f := range t.Fields {
			out[literal(f.Name)] = nil
		}
		for name, member := range c {
			memberType, _ := child(t, tf.Step{Name: name})
			out[literal(name)] = expression(memberType, member)
		}
		return out
	}
	return v
}

// literal returns a template that evaluates to s. Doubling the $ of ${ is not
// enough, since the scanner mishandles it after a carriage return or another $,
// and drops a leading byte order mark. So such text becomes one quoted string
// with escapes in place of all that is special.
func literal(s string) string {
	if !strings.ContainsAny(s, "$%\r\uFEFF") {
		return s
	}
	return "${" + quote(s) + "}"
}

// quote returns s as a quoted string in Terraform's native syntax.
func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		if r < ' ' || strings.ContainsRune("\"\\$%\uFEFF", r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// Ignore arranges for Terraform to leave the given places alone once the
// resource exists, and returns the entries of ignore_changes.
//
// Terraform cannot address the elements of a set. For a set of one, Ignore
// copies the observed value into values instead. Any other set is an error,
// since nothing tells which of its elements is which.
func Ignore(root *descriptor.Type, paths []tf.Path, values, observed tf.Object) ([]string, error) {
	var entries []string
	for _, p := range paths {
		var entry strings.Builder
		t, inSet := root, false
		for i, s := range p {
			switch {
			case t.Kind == descriptor.Set && !t.Single:
				return nil, fieldErrorf(APIPath(root, "spec.forProvider", p),
					"is part of a set, so initProvider and ignoreChanges can only name all of %s", APIPath(root, "", p[:i]))
			case s.Element:
				inSet = inSet || t.Kind == descriptor.Set
				fmt.Fprintf(&entry, "[%d]", s.Index)
			case i == 0:
				entry.WriteString(s.Name)
			case t.Kind == descriptor.Object:
				entry.WriteString("." + s.Name)
			default:
				entry.WriteString("[" + quote(s.Name) + "]")
			}
			t, _ = child(t, s)
		}
		parent := p[:len(p)-1]
		switch {
		case !inSet:
			entries = append(entries, entry.String())
		case tf.Get(observed, parent) != nil && tf.Get(values, parent) != nil:
			tf.Set(values, p, inputsOnly(t, tf.Get(observed, p)))
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), nil
}

// inputsOnly copies an observed value without what a configuration cannot set.
func inputsOnly(t *descriptor.Type, v any) any {
	out := Clone(v)
	Walk(t, out, func(n Node) bool {
		if n.Field == nil || n.Field.Input() {
			return true
		}
		parent, _ := tf.Get(out, n.Path[:len(n.Path)-1]).(tf.Object)
		delete(parent, n.Field.Name)
		return false
	})
	return out
}
