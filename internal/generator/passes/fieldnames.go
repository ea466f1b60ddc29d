package passes

import (
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/naming"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// NameFields gives each field its name in the API, and names the siblings that
// supply it from a Secret or another resource. In each object, names from
// jetway.yaml come first, then published ones, then Terraform's fields, and
// generated siblings last.
func NameFields(p *model.Provider, r *model.Resource) {
	fieldNamer{p, r}.object(r.Root, true)
}

type fieldNamer struct {
	p *model.Provider
	r *model.Resource
}

// object names the fields below t. Inside a sensitive value or a tuple nothing
// is typed, and so nothing has siblings.
func (n fieldNamer) object(t *model.Type, typed bool) {
	t = t.Innermost()
	for _, elem := range t.Elems {
		n.object(elem, false)
	}
	if len(t.Fields) == 0 {
		return
	}

	var names naming.Space
	for _, f := range t.Fields {
		if name := f.Rule.Name; name != "" && !f.Omitted() {
			if f.JSON = name; !names.Take(name) {
				n.p.Mistakes.Addf(f.Rule.Path.Pos, "%s of %s cannot be called %s, because another field is", f.Path(), n.r.Type, name)
			}
		}
	}
	for _, f := range t.Fields {
		n.declareSiblings(&names, f)
	}
	keepNames(&names, t, typed)
	var displaced []*model.Field
	for _, f := range t.Fields {
		if f.JSON == "" && !f.Omitted() {
			if f.JSON = naming.JSONField(f.Name); !names.Take(f.JSON) {
				displaced = append(displaced, f)
			}
		}
	}
	for _, f := range displaced {
		f.JSON = n.allocate(&names, f, f.JSON, f.JSON+"Value")
	}

	for _, f := range t.Fields {
		if typed && f.SecretRef == "" && !f.Omitted() && f.Input() && (f.Sensitive() || n.r.Mode == tf.Provider && fitsInSecret(f.Type)) {
			f.SecretRef = n.allocate(&names, f, f.JSON+"SecretRef", f.JSON+"ValueSecretRef")
		}
		n.object(f.Type, typed && f.Visible())
	}
	n.references(&names, t.Members())
}

// declareSiblings takes the names that jetway.yaml gives a field's reference and selector.
func (n fieldNamer) declareSiblings(names *naming.Space, f *model.Field) {
	if f.Reference == nil {
		return
	}
	f.Reference.Ref, f.Reference.Selector = f.Rule.Ref, f.Rule.Selector
	for _, name := range []string{f.Rule.Ref, f.Rule.Selector} {
		if name != "" && !names.Take(name) {
			n.p.Mistakes.Addf(f.Rule.Path.Pos, "%s of %s cannot have the field %s, because another field has that name", f.Path(), n.r.Type, name)
		}
	}
}

// keepNames gives the published fields of an object, and their siblings, the names
// that they have in the lock.
func keepNames(names *naming.Space, t *model.Type, typed bool) {
	for _, f := range t.Members() {
		old := f.Published
		if old == nil {
			continue
		}
		if (f.JSON == "" || f.Removed) && names.Take(old.JSON) {
			f.JSON = old.JSON
		}
		if f.Ignored {
			for _, name := range old.Siblings() {
				names.Take(name)
			}
			continue
		}
		if typed && f.Input() && old.SecretRef != "" && f.Sensitive() == old.Sensitive && names.Take(old.SecretRef) {
			f.SecretRef = old.SecretRef
		}
		if ref := f.Reference; ref != nil && old.Ref != "" {
			if ref.Ref == "" && names.Take(old.Ref) {
				ref.Ref = old.Ref
			}
			if ref.Selector == "" && names.Take(old.Selector) {
				ref.Selector = old.Selector
			}
		}
	}
}

// references serves scalars first: subnetIdSelector belongs to subnetId, if
// there is one, and otherwise to subnetIds.
func (n fieldNamer) references(names *naming.Space, fields []*model.Field) {
	name := func(f *model.Field, sibling *string, candidates ...string) {
		if *sibling == "" {
			*sibling = n.allocate(names, f, candidates...)
		}
	}
	for _, f := range fields {
		if f.Reference != nil && f.Type.Shown().Scalar() {
			name(f, &f.Reference.Ref, f.JSON+"Ref", f.JSON+"ResourceRef")
			name(f, &f.Reference.Selector, f.JSON+"Selector", f.JSON+"ResourceSelector")
		}
	}
	for _, f := range fields {
		if f.Reference != nil {
			one := naming.Singular(f.JSON)
			if n.p.Config.Upjet() {
				one = f.JSON
			}
			name(f, &f.Reference.Ref, one+"Refs", f.JSON+"Refs", f.JSON+"ResourceRefs")
			name(f, &f.Reference.Selector, one+"Selector", f.JSON+"Selector", f.JSON+"ResourceSelector")
		}
	}
}

func (n fieldNamer) allocate(names *naming.Space, f *model.Field, candidates ...string) string {
	name := names.Allocate(candidates...)
	if name != candidates[0] {
		n.r.Notef("%s has the field %s, because %s is taken.", f.Path(), name, candidates[0])
	}
	return name
}

// fitsInSecret reports whether a value is one key of a Secret, or a whole one.
func fitsInSecret(t *model.Type) bool {
	return t.Kind == schema.String || t.Kind == schema.Map && t.Elem.Kind == schema.String
}
