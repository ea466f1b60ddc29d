package example

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// translate puts a graph into the API's terms.
func translate(g *graph) *model.Example {
	e, objects := &model.Example{}, map[*node]*model.ExampleObject{}
	for _, n := range g.nodes {
		objects[n] = &model.ExampleObject{Resource: n.resource, Name: g.objectName(n), Refusal: n.source.block.Refusal}
		e.Objects, e.FromDocs = append(e.Objects, objects[n]), e.FromDocs || n.source.page != nil
	}
	for _, n := range g.nodes {
		o := objects[n]
		o.Arguments = translator{graph: g, objects: objects, of: n}.members(n.resource.Root, n.arguments, "")
		if o.Needs = slices.Compact(o.Needs); o.Refusal != "" && o.Needs == nil {
			o.Needs = []string{""}
		}
	}
	return e
}

type translator struct {
	*graph
	objects map[*node]*model.ExampleObject
	of      *node
	// secretRef is the path of the field whose Secret the value goes to, if any.
	secretRef string
}

func join(prefix, name string) string { return strings.TrimPrefix(prefix+"."+name, ".") }

func (t translator) members(object *model.Type, arguments sample.Arguments, path string) (members []model.ExampleMember) {
	for _, f := range object.Fields {
		v, set := arguments[f.Name]
		if !set {
			continue
		}
		m := model.ExampleMember{Name: f.JSON, Restricted: f.Restricted}
		var written bool
		if t.secretRef == "" && f.Sensitive() && f.SecretRef != "" {
			m.Name = f.SecretRef
			m.ExampleValue, written = t.secret(f, v, path)
		} else if m.ExampleValue, written = t.references(f, v); written {
			m.Name = f.Reference.Ref
		} else {
			m.ExampleValue, written = t.value(f.Type, v, join(path, f.JSON))
		}
		if written {
			members = append(members, m)
		}
	}
	return members
}

// value reports false if all of v has gone to valuesFrom.
func (t translator) value(shape *model.Type, v value, path string) (_ model.ExampleValue, written bool) {
	if o := t.objects[t.of]; v.Guess && t.secretRef != "" {
		o.Needs = append(o.Needs, t.secretRef)
	} else if v.Guess {
		o.Needs = append(o.Needs, path)
	}
	elem := shape.Elem
	if elem == nil {
		elem = &model.Type{Kind: schema.Dynamic}
	}
	switch {
	case v.Ref != nil:
		t.takeFrom(v.Ref, shape, path, "")
		return model.ExampleValue{}, false
	case v.Template != nil:
		return t.template(v.Template, shape, path)
	case v.Literal != nil:
		return model.ExampleValue{Literal: shown(shape, v)}, true
	case shape.Listed:
		return model.ExampleValue{Items: []model.ExampleValue{{Members: t.members(shape, v.Object, path+"[0]")}}}, true
	case shape.Kind == schema.Object:
		return model.ExampleValue{Members: t.members(shape, v.Object, path)}, true
	case shape.Single && len(v.List) > 0:
		return t.value(elem, v.List[0], path)
	case len(v.List) > 0:
		return t.list(elem, v.List, path)
	case shape.Sequence() || shape.Kind == schema.Tuple:
		return model.ExampleValue{Literal: []byte("[]")}, true
	}
	var entries []model.ExampleMember
	for _, key := range slices.Sorted(maps.Keys(v.Object)) {
		if entry, written := t.value(elem, v.Object[key], path+"["+key+"]"); written {
			entries = append(entries, model.ExampleMember{Name: key, ExampleValue: entry})
		}
	}
	return model.ExampleValue{Members: entries}, len(entries) > 0 || len(v.Object) == 0
}

// list puts the items that valuesFrom fills last, since a manifest cannot leave a gap for them.
func (t translator) list(elem *model.Type, items []value, path string) (list model.ExampleValue, written bool) {
	var now, later []value
	for _, item := range items {
		if item.Ref != nil || t.formatted(item.Template) != nil {
			later = append(later, item)
		} else {
			now = append(now, item)
		}
	}
	for i, item := range append(now, later...) {
		if item, written := t.value(elem, item, path+"["+strconv.Itoa(i)+"]"); written || i < len(now) {
			list.Items = append(list.Items, item)
		}
	}
	return list, len(list.Items) > 0
}

// shown returns a literal as the kind that the API has for it.
func shown(shape *model.Type, v value) json.RawMessage {
	switch text, quoted := v.Text(); {
	case shape.ShownAs == "" || quoted == (shape.ShownAs == schema.String):
		return v.Literal
	case !quoted:
		return providerdocs.String(string(v.Literal)).Literal
	case shape.ShownAs == schema.Bool:
		return strconv.AppendBool(nil, text == "true")
	default:
		n, _ := strconv.Atoi(text) // Any number will do for text that is none.
		return strconv.AppendInt(nil, int64(n), 10)
	}
}

// references returns v as the field's own reference, or list of them, if that can lead to all that v does.
func (t translator) references(f *model.Field, v value) (model.ExampleValue, bool) {
	if f.Reference == nil || t.secretRef != "" {
		return model.ExampleValue{}, false
	}
	items := []value{v}
	if f.Type.Sequence() {
		items = v.List
	}
	var refs []model.ExampleValue
	for _, item := range items {
		if item.Ref == nil {
			return model.ExampleValue{}, false
		}
		n, targets := t.node(item.Ref), f.Reference.Targets
		i := slices.IndexFunc(targets, func(target model.Target) bool { return target.Resource == n.resource })
		if i < 0 || targets[i].Attribute != item.Ref.Attribute || targets[i].Extract != "" {
			return model.ExampleValue{}, false
		}
		namesake := func(other model.Target) bool {
			return other.Resource != n.resource && other.Resource.Kind == n.resource.Kind
		}
		refs = append(refs, model.ExampleValue{Target: &model.ExampleTarget{Object: t.objects[n], Kind: i > 0, Group: slices.ContainsFunc(targets, namesake)}})
	}
	if len(refs) > 0 && !f.Type.Shown().Sequence() {
		return refs[0], true
	}
	return model.ExampleValue{Items: refs}, len(refs) > 0
}

func (t translator) takeFrom(ref *providerdocs.Ref, shape *model.Type, path, format string) {
	n := t.node(ref)
	at, _ := locate(n.resource, ref.Attribute) // The resolver has found it.
	from, entry := t.objects[n], model.ExampleSource{ToFieldPath: path, Format: format}
	switch {
	case at.secret:
		from.ConnectionSecret = t.uniqueName(n) + "-connection"
		entry.Secret = &model.ExampleKey{Name: from.ConnectionSecret, Key: at.path}
	case at.list && shape.Scalar():
		entry.Object, entry.FieldPath = from, at.path+"[0]"
	default:
		entry.Object, entry.FieldPath = from, at.path
	}
	if !at.list && shape.Shown().Sequence() {
		entry.ToFieldPath += "[0]"
	}
	t.objects[t.of].ValuesFrom = append(t.objects[t.of].ValuesFrom, entry)
}

// formatted returns the reference in a template that only an apply gives a value, or else the first. It is nil if there is none.
func (t translator) formatted(parts []value) (ref *providerdocs.Ref) {
	for _, part := range parts {
		if part.Ref != nil && (ref == nil || t.node(part.Ref).arguments[part.Ref.Attribute].Literal == nil) {
			ref = part.Ref
		}
	}
	return ref
}

func (t translator) template(parts []value, shape *model.Type, path string) (model.ExampleValue, bool) {
	ref := t.formatted(parts)
	var text strings.Builder
	for _, part := range parts {
		if part.Ref != nil && *part.Ref == *ref {
			text.WriteString("%s")
			continue
		} else if part.Ref != nil {
			part = t.node(part.Ref).arguments[part.Ref.Attribute]
		}
		piece, quoted := part.Text()
		if !quoted {
			piece = string(part.Literal)
		} else if ref != nil {
			piece = strings.ReplaceAll(piece, "%", "%%")
		}
		text.WriteString(piece)
	}
	if ref == nil {
		return model.ExampleValue{Literal: providerdocs.String(text.String()).Literal}, true
	}
	t.takeFrom(ref, shape, path, text.String())
	return model.ExampleValue{}, false
}
