package convert

import (
	"slices"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// An Estate is all that is left of a resource's state where Upjet has managed it. Each part may be empty.
type Estate struct {
	// Shown is what the status shows, on the Terraform side.
	Shown tf.Object
	// Details is the content of the connection Secret.
	Details map[string][]byte
	// Arguments are those of the spec, with its Secrets.
	Arguments tf.Object
	// Earlier is what a state of ours held of the same resource. Only what no status shows is taken from it.
	Earlier tf.Object
}

// Values returns the resource's values. Each comes from the first part that has it, except that
// the connection Secret has the last word on a secret.
func (e Estate) Values(r *descriptor.Resource) tf.Object {
	values, _ := e.fromDetails(r.Root, false, Clone(e.Shown), nil).(tf.Object)
	complete(r.Root, values, AsState(r.Root, e.Arguments, nil), func(*descriptor.Field) bool { return true })
	complete(r.Root, values, e.Earlier, func(f *descriptor.Field) bool { return f.Sensitive && f.Computed || f.JSON == "" })
	for key, pattern := range r.ConnectionDetails {
		path := PatternPath(r.Root, pattern)
		if len(e.Details[key]) > 0 && TypeAt(r.Root, path).Kind == descriptor.String && tf.Get(values, path) == nil && tf.Get(values, path[:len(path)-1]) != nil {
			tf.Set(values, path, string(e.Details[key]))
		}
	}
	return AsState(r.Root, values, nil)
}

// complete gives the objects in a value the wanted members that they lack. It adds to no collection.
func complete(t *descriptor.Type, into, from any, wanted func(*descriptor.Field) bool) {
	members, _ := into.(tf.Object)
	for _, f := range t.Fields {
		switch other := tf.Get(from, tf.Path{}.Member(f.Name)); {
		case members == nil || other == nil:
		case members[f.Name] != nil && (members[f.Name] != "" || !f.Sensitive):
			complete(f.Type, members[f.Name], other, wanted)
		case wanted(f):
			members[f.Name] = Clone(other)
		}
	}
	if t.Elem != nil && !t.Elem.Scalar() {
		for step, item := range children(into) {
			complete(t.Elem, item, counterpart(t, step, item, from), wanted)
		}
	}
}

// counterpart returns the element of another collection that stands for the one at a step, or nil.
// In a set, that is the first whose scalars do not contradict it.
func counterpart(t *descriptor.Type, step tf.Step, item, other any) any {
	if t.Kind != descriptor.Set || t.Single {
		return tf.Get(other, tf.Path{step})
	}
	for _, candidate := range children(other) {
		if !slices.ContainsFunc(t.Elem.Fields, func(f *descriptor.Field) bool {
			a, b := textOf(tf.Get(item, tf.Path{}.Member(f.Name))), textOf(tf.Get(candidate, tf.Path{}.Member(f.Name)))
			return a != "" && b != "" && a != b
		}) {
			return candidate
		}
	}
	return nil
}

// FromStatus converts status.atProvider to Terraform values. Another release of the Terraform
// provider may have given them, so it leaves out whatever does not fit.
func FromStatus(root *descriptor.Type, atProvider tf.Object) tf.Object {
	values, _ := fromStatus(root, atProvider).(tf.Object)
	return values
}

func fromStatus(t *descriptor.Type, v any) any {
	list, isList := v.([]any)
	object, isObject := v.(tf.Object)
	switch text, scalar := Text(v); {
	case v == nil || t.Kind == descriptor.Dynamic || t.Kind == descriptor.Tuple && len(list) == len(t.Elems):
		return v
	case t.Scalar():
		if parsed := parseScalar(t.Kind, text); scalar && HasType(t, parsed) {
			return parsed
		}
	case t.Single && !isList:
		return fromStatus(t, []any{v})
	case t.Kind == descriptor.Object && len(list) == 1:
		return fromStatus(t, list[0])
	case t.Kind == descriptor.Object && isObject:
		out := tf.Object{}
		for _, f := range t.Fields {
			if member := fromStatus(f.Type, object[f.JSON]); member != nil && f.JSON != "" {
				out[f.Name] = member
			}
		}
		return out
	case t.Kind == descriptor.Map && isObject:
		out := tf.Object{}
		for key, entry := range object {
			if entry = fromStatus(t.Elem, entry); entry != nil {
				out[key] = entry
			}
		}
		return out
	case t.Sequence() && isList:
		out := []any{}
		for _, item := range list {
			if item = fromStatus(t.Elem, item); item != nil {
				out = append(out, item)
			}
		}
		return out
	}
	return nil
}

// Standing returns arguments as they would be if they asked for no change: each has the value
// that the resource has, and those that it lacks are left out.
func Standing(root *descriptor.Type, arguments, current tf.Object) tf.Object {
	values, _ := standing(root, arguments, current).(tf.Object)
	return values
}

func standing(t *descriptor.Type, v, current any) any {
	switch {
	case v == nil, Blank(current) && Blank(v):
		return v
	case current == nil:
		return nil
	case t.Kind == descriptor.Object:
		out := tf.Object{}
		for _, f := range t.Fields {
			at := tf.Path{}.Member(f.Name)
			member := tf.Get(v, at)
			if !f.WriteOnly {
				member = standing(f.Type, member, tf.Get(current, at))
			}
			if member != nil {
				out[f.Name] = member
			}
		}
		return out
	case t.Sequence() && t.Elem.Kind == descriptor.Object:
		out := []any{}
		for step, item := range children(v) {
			other := counterpart(t, step, item, current)
			if other == nil {
				other = tf.Get(current, tf.Path{step})
			}
			if other != nil {
				out = append(out, standing(t.Elem, item, other))
			}
		}
		return out
	case Blank(current):
		return nil
	}
	return current
}
