package sample

import (
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A place is a value in a block, or a field that the block could set.
type place struct {
	path tf.Path
	// dotted is the path of the field, without indexes and keys.
	dotted string
	field  *schema.Field
	// t is the field's type, or that of an item.
	t     *schema.Type
	value value
	set   bool
}

func (p place) whole() bool { return p.t == p.field.Type }

// places lists the settable fields of every object in a block, and the items of its collections, outer ones first.
func (s Subject) places(arguments Arguments) (all []place) {
	members := func(outer place, fields schema.Fields, prefix string) {
		for _, f := range fields {
			if s.settable(f, prefix) {
				v, set := outer.value.Object[f.Name]
				all = append(all, place{outer.path.Member(f.Name), prefix + f.Name, f, f.Type, v, set})
			}
		}
	}
	members(place{value: value{Object: arguments}}, s.Schema.Fields, "")
	for i := 0; i < len(all); i++ {
		switch p := all[i]; {
		case !p.set:
		case p.t.Kind == schema.Object:
			members(p, p.t.Fields, p.dotted+".")
		case p.t.Elem != nil:
			for index, item := range p.value.List {
				all = append(all, place{p.path.Element(index), p.dotted, p.field, p.t.Elem, item, true})
			}
			for _, key := range slices.Sorted(maps.Keys(p.value.Object)) {
				all = append(all, place{p.path.Member(key), p.dotted, p.field, p.t.Elem, p.value.Object[key], true})
			}
		}
	}
	return all
}

// with returns a copy of v that has another value at a path. With nil, a member is removed.
func with(v value, path tf.Path, replacement *value) value {
	switch {
	case len(path) == 0:
		return *replacement
	case path[0].Element:
		v.List = slices.Clone(v.List)
		v.List[path[0].Index] = with(v.List[path[0].Index], path[1:], replacement)
		return v
	}
	members := Arguments{}
	maps.Copy(members, v.Object)
	if name := path[0].Name; len(path) == 1 && replacement == nil {
		delete(members, name)
	} else {
		members[name] = with(members[name], path[1:], replacement)
	}
	return value{Object: members}
}

// terraformValue returns v as the plugin takes it. What depends on another resource is unknown.
func terraformValue(t *schema.Type, v providerdocs.Value) any {
	switch {
	case v.Ref != nil, v.Template != nil:
		return protocol.Unknown{}
	case v.Literal != nil:
		literal, _ := tf.DecodeJSON(v.Literal) // It was decoded from JSON, or encoded as it.
		return literal
	case v.List != nil, t.Kind == schema.List, t.Kind == schema.Set, t.Kind == schema.Tuple:
		list := []any{}
		for _, item := range v.List {
			list = append(list, terraformValue(inner(t, ""), item))
		}
		return list
	}
	members := tf.Object{}
	for name, member := range v.Object {
		members[name] = terraformValue(inner(t, name), member)
	}
	return members
}

func inner(t *schema.Type, name string) *schema.Type {
	if f := t.Fields.Get(name); f != nil {
		return f.Type
	} else if t.Elem != nil {
		return t.Elem
	}
	return &schema.Type{Kind: schema.Dynamic}
}
