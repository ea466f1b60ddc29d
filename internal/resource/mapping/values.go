package mapping

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// valuesAt returns the values at a dotted path, one for each item of the lists on the way.
func valuesAt(v any, path string) []any {
	if v == nil {
		return nil
	}
	if path == "" {
		return []any{v}
	}
	if items, isList := v.([]any); isList {
		var all []any
		for _, item := range items {
			all = append(all, valuesAt(item, path)...)
		}
		return all
	}
	name, rest, _ := strings.Cut(path, ".")
	members, _ := v.(tf.Object)
	return valuesAt(members[name], rest)
}

// valueAt returns the first of those, or the zero value if there is none of that type.
func valueAt[T any](v any, path string) (value T) {
	if all := valuesAt(v, path); len(all) > 0 {
		value, _ = all[0].(T)
	}
	return value
}

// text returns a string of the spec, or "".
func (r *run) text(path string) string { return valueAt[string](r.Spec, path) }

// argument finds the input at a dotted Terraform path, in the first item of each list on the way.
func argument(root *descriptor.Type, path string) (tf.Path, *descriptor.Type) {
	var p tf.Path
	t := root
	for name := range strings.SplitSeq(path, ".") {
		if t.Sequence() {
			p, t = p.Element(0), t.Elem
		}
		f := t.Field(name)
		if f == nil || !f.Input() {
			return nil, nil
		}
		p, t = p.Member(name), f.Type
	}
	return p, t
}

// takes reports whether the provider block has an argument.
func (r *run) takes(path string) bool {
	_, t := argument(r.Provider.Root, path)
	return t != nil
}

// set gives an argument the value that stands at a place in the spec. Empty text sets nothing.
func (r *run) set(block tf.Object, path string, v any, at string) {
	if v == nil || v == "" {
		return
	}
	p, t := argument(r.Provider.Root, path)
	if t == nil {
		r.failf(at, "needs the argument %s, which this Terraform provider lacks", path)
		return
	}
	if fitted, err := fit(t, v, at); r.ok(err) {
		tf.Set(block, p, fitted)
	}
}

// fit converts a value to a Terraform type. Text may spell any value, one item stands for a
// list of it, and a member may be named in any case, with or without underscores.
func fit(t *descriptor.Type, v any, at string) (any, error) {
	if v == nil || t.Kind == descriptor.Dynamic || t.Kind == descriptor.Tuple {
		return v, nil
	}
	if t.Scalar() {
		return convert.FromValue(&descriptor.Type{Kind: t.Kind}, v, at)
	}
	if text, ok := v.(string); ok {
		parsed, _ := tf.DecodeJSON([]byte(text))
		if _, scalar := convert.Text(parsed); parsed != nil && !scalar {
			v = parsed
		}
	}
	items, isList := v.([]any)
	if t.Sequence() {
		if !isList {
			items = []any{v}
		}
		out, errs := make([]any, len(items)), make([]error, len(items))
		for i, item := range items {
			out[i], errs[i] = fit(t.Elem, item, at)
		}
		return out, errors.Join(errs...)
	}
	if isList && len(items) == 1 {
		v = items[0]
	}
	members, ok := v.(tf.Object)
	if !ok {
		return nil, &convert.FieldError{Path: at, Problem: "needs an object"}
	}
	return fitMembers(t, members, at)
}

func fitMembers(t *descriptor.Type, members tf.Object, at string) (tf.Object, error) {
	out := tf.Object{}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(members)) {
		key, elem := name, t.Elem
		if t.Kind == descriptor.Object {
			i := slices.IndexFunc(t.Fields, func(f *descriptor.Field) bool { return SameName(f.Name, name) })
			if i < 0 {
				errs = append(errs, &convert.FieldError{Path: at + "." + name, Problem: "is not an argument of the Terraform provider"})
				continue
			}
			key, elem = t.Fields[i].Name, t.Fields[i].Type
		}
		v, err := fit(elem, members[name], at+"."+name)
		out[key], errs = v, append(errs, err)
	}
	return out, errors.Join(errs...)
}

var separators = strings.NewReplacer("_", "", "-", "")

// SameName reports whether two names differ in nothing but case and separators.
func SameName(a, b string) bool {
	return strings.EqualFold(separators.Replace(a), separators.Replace(b))
}
