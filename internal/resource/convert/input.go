package convert

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// An Indirect is a field whose value is given by one of its siblings.
type Indirect struct {
	Field *descriptor.Field
	// Path is the field's place on the Terraform side.
	Path tf.Path
	// Parent is the API path of the object that holds the field.
	Parent string
	// Siblings is that object, as the user wrote it.
	Siblings tf.Object
}

// A Resolver supplies the values that a spec gives indirectly, in Terraform's
// shape. A nil value leaves the field unset.
type Resolver interface {
	// Secret is called where the field's SecretRef sibling is set.
	Secret(Indirect) (any, error)
	// Reference is called where one of the field's reference siblings is set.
	// literal is the field's own value, if it has one too.
	Reference(s Indirect, literal any) (any, error)
}

// An IgnoreRecorder is a Resolver that is told the API path of each field which a
// spec sets, and which Terraform no longer takes.
type IgnoreRecorder interface {
	Ignoring(at string)
}

// FromAPI converts parameters as they stand in a spec at the path at. It checks
// names and types, since the API server does not check free-form parts, and
// reports all faults together.
func FromAPI(root *descriptor.Type, spec any, at string, r Resolver) (tf.Object, error) {
	if spec == nil {
		return tf.Object{}, nil
	}
	d := decoder{resolver: r}
	out, _ := d.value(root, spec, nil, at).(tf.Object)
	return out, errors.Join(d.errs...)
}

// FromValue converts a value that was read from another object and is meant
// for a place of type t. Scalars are converted to the type that is needed, text
// is read as JSON where a collection is needed, and sensitive members stand
// under their own names.
func FromValue(t *descriptor.Type, v any, at string) (any, error) {
	if text, ok := v.(string); ok && !t.Scalar() && (!t.Single || !t.Elem.Scalar()) {
		parsed, err := tf.DecodeJSON([]byte(text))
		switch {
		case t.Kind == descriptor.Dynamic:
			// A dynamic place takes text too, so only a collection is decoded.
			if _, scalar := Text(parsed); err == nil && parsed != nil && !scalar {
				v = parsed
			}
		case err != nil || parsed == nil:
			return nil, fieldErrorf(at, "needs a %s written as JSON", apiKind(t))
		default:
			v = parsed
		}
	}
	d := decoder{foreign: true}
	out := d.value(t, v, nil, at)
	return out, errors.Join(d.errs...)
}

type decoder struct {
	resolver Resolver
	// foreign is set for a value that does not stand in a spec.
	foreign bool
	errs    []error
}

func (d *decoder) fail(at, format string, args ...any) any {
	d.errs = append(d.errs, fieldErrorf(at, format, args...))
	return nil
}

func apiKind(t *descriptor.Type) string {
	switch {
	case t.Single:
		return apiKind(t.Elem)
	case t.Listed, t.Kind == descriptor.Set, t.Kind == descriptor.Tuple:
		return "list"
	case t.Kind == descriptor.Object:
		return "map of fields"
	}
	return string(t.Kind)
}

func (d *decoder) value(t *descriptor.Type, v any, p tf.Path, at string) any {
	if v == nil || t.Kind == descriptor.Dynamic {
		return v
	}
	if t.Single {
		return []any{d.value(t.Elem, v, p.Element(0), at)}
	}
	if t.Scalar() {
		return d.scalar(t, v, at)
	}
	if list, isList := v.([]any); t.Listed && isList {
		if len(list) > 1 {
			return d.fail(at, "takes one item, since the Terraform provider no longer takes more")
		}
		return d.value(unlisted(t), tf.Get(list, tf.Path{}.Element(0)), p, joinIndex(at, 0))
	}
	switch c := v.(type) {
	case tf.Object:
		if t.Kind == descriptor.Object {
			return d.object(t, c, p, at)
		}
		if t.Kind == descriptor.Map {
			out := make(tf.Object, len(c))
			for _, key := range slices.Sorted(maps.Keys(c)) {
				out[key] = d.value(t.Elem, c[key], p.Member(key), joinKey(at, key))
			}
			return out
		}
	case []any:
		if t.Kind == descriptor.Tuple && len(c) != len(t.Elems) {
			return d.fail(at, "needs exactly %d elements", len(t.Elems))
		}
		if t.Kind == descriptor.Tuple || t.Sequence() {
			out := make([]any, len(c))
			for i, elem := range c {
				elemType, _ := child(t, tf.Step{Index: i, Element: true})
				out[i] = d.value(elemType, elem, p.Element(i), joinIndex(at, i))
			}
			return out
		}
	}
	return d.fail(at, "needs a %s", apiKind(t))
}

// unlisted returns the type of the one item of a Listed object.
func unlisted(t *descriptor.Type) *descriptor.Type {
	item := *t
	item.Listed = false
	return &item
}

func (d *decoder) scalar(t *descriptor.Type, v any, at string) any {
	if text, ok := Text(v); ok && (d.foreign || t.ShownAs != "") {
		v = parseScalar(t.Kind, text)
	}
	if s, ok := v.(string); ok && !utf8.ValidString(s) {
		return d.fail(at, "needs UTF-8 text; Terraform cannot carry binary data, so encode it")
	}
	if !HasType(t, v) {
		return d.fail(at, "needs a %s", t.Kind)
	}
	return v
}

// parseScalar returns nil for text that does not spell the kind.
func parseScalar(kind descriptor.Kind, text string) any {
	if kind == descriptor.String {
		return text
	}
	text = strings.TrimSpace(text)
	if kind == descriptor.Bool {
		if b, err := strconv.ParseBool(text); err == nil {
			return b
		}
		return nil
	}
	n, _ := tf.DecodeJSON([]byte(text))
	return n
}

func (d *decoder) object(t *descriptor.Type, in tf.Object, p tf.Path, at string) tf.Object {
	out := make(tf.Object, len(in))
	known := make(map[string]bool, len(in))
	present := func(name string) bool {
		v, ok := in[name]
		if ok && name != "" {
			known[name] = true
		}
		return v != nil && name != ""
	}
	for _, f := range t.Fields {
		if !f.Input() {
			continue
		}
		v := d.field(f, in, present, p.Member(f.Name), at)
		for _, alias := range f.Aliases {
			as := descriptor.Field{Name: f.Name, JSON: alias.JSON, Type: f.Type, Reference: alias.Reference}
			var agree bool
			if v, agree = combine(v, d.field(&as, in, present, p.Member(f.Name), at)); !agree {
				d.fail(joinMember(at, alias.JSON), "is another way to give %s, which has another value already; set only one", f.JSON)
			}
		}
		if v != nil {
			out[f.Name] = v
		}
	}
	for _, name := range t.Ignored {
		if recorder, ok := d.resolver.(IgnoreRecorder); present(name) && ok {
			recorder.Ignoring(joinMember(at, name))
		}
	}
	if len(known) < len(in) {
		for _, name := range slices.Sorted(maps.Keys(in)) {
			if f := t.APIField(name); known[name] {
				continue
			} else if f != nil && f.SecretRef != "" {
				d.fail(joinMember(at, name), "is sensitive: use %s", f.SecretRef)
			} else {
				d.fail(joinMember(at, name), "is not a field that can be set")
			}
		}
	}
	return out
}

// field returns the value that an object gives for f, by itself or through a sibling.
func (d *decoder) field(f *descriptor.Field, in tf.Object, present func(string) bool, p tf.Path, at string) (v any) {
	if (d.foreign || !f.Sensitive || f.Plain) && present(f.JSON) {
		v = d.value(f.Type, in[f.JSON], p, joinMember(at, f.JSON))
	}
	if d.foreign {
		return v
	}
	var err error
	indirect := Indirect{Field: f, Path: p, Parent: at, Siblings: in}
	if ref := f.Reference; ref != nil {
		if byName, bySelector := present(ref.Ref), present(ref.Selector); byName || bySelector {
			v, err = d.resolver.Reference(indirect, v)
			d.errs = append(d.errs, err)
		}
	}
	if present(f.SecretRef) {
		if v != nil {
			d.fail(joinMember(at, f.SecretRef), "cannot be set together with %s", f.JSON)
		}
		v, err = d.resolver.Secret(indirect)
		d.errs = append(d.errs, err)
	}
	return v
}

// combine joins a field's own value with that of an alias. Two scalars have to agree.
func combine(own, alias any) (_ any, agree bool) {
	all, isList := own.([]any)
	more, _ := alias.([]any)
	switch {
	case alias == nil, alias == "":
		return own, true
	case !isList:
		return alias, own == nil || own == "" || Display(own) == Display(alias)
	}
	for _, item := range more {
		if !slices.ContainsFunc(all, func(have any) bool { return Display(have) == Display(item) }) {
			all = append(all, item)
		}
	}
	return all, true
}

// Missing lists the required inputs that a Terraform value lacks, and the gaps
// in its lists of blocks.
func Missing(root *descriptor.Type, values tf.Object) []tf.Path {
	var missing []tf.Path
	check := func(n Node) bool {
		switch c := n.Value.(type) {
		case tf.Object:
			for _, f := range n.Type.Fields {
				list, isList := c[f.Name].([]any)
				if f.Required && (c[f.Name] == nil || f.Block && isList && len(list) == 0) {
					missing = append(missing, n.Path.Member(f.Name))
				}
			}
		case []any:
			if i := slices.Index(c, nil); i >= 0 && n.Field != nil && n.Field.Block {
				missing = append(missing, n.Path.Element(i))
			}
		}
		return true
	}
	check(Node{Type: root, Value: values})
	Walk(root, values, check)
	return missing
}

// Merge fills the gaps in values from fallback, and returns the places that it
// filled. Objects and maps merge by name, and sequences of objects by position;
// of other values the one in values stands.
func Merge(root *descriptor.Type, values, fallback tf.Object) []tf.Path {
	var filled []tf.Path
	var merge func(t *descriptor.Type, into, from any, p tf.Path)
	merge = func(t *descriptor.Type, into, from any, p tf.Path) {
		for step, v := range children(from) {
			at := append(slices.Clip(p), step)
			next, _ := child(t, step)
			switch c := into.(type) {
			case tf.Object:
				switch {
				case v == nil || step.Element:
				case c[step.Name] == nil:
					c[step.Name] = Clone(v)
					filled = append(filled, at)
				default:
					merge(next, c[step.Name], v, at)
				}
			case []any:
				if next.Kind == descriptor.Object && step.Index < len(c) {
					merge(next, c[step.Index], v, at)
				}
			}
		}
	}
	merge(root, values, fallback, nil)
	return filled
}
