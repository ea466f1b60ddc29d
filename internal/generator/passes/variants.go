package passes

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// KeepVariants copies the fields for each served version that was published with
// other names, shapes or types than the stored one has, and lists the differences.
func KeepVariants(p *model.Provider, r *model.Resource) {
	if r.Published == nil {
		return
	}
	for _, scope := range p.Scopes() {
		for _, version := range r.VersionsIn(scope)[1:] {
			v := &model.Variant{Scope: scope, Version: version, Resource: new(*r)}
			v.Resource.Variants = nil
			if v.Resource.Root = vary(v, r.Root, nil); len(v.Differences) > 0 {
				r.Variants = append(r.Variants, v)
			}
		}
	}
}

// refuseVariantAsStored finds a rule that would store a version with other fields than the
// newest. The stored version has Terraform's, so it would lose its own.
func refuseVariantAsStored(p *model.Provider, r *model.Resource) {
	var varies func(fields lock.Fields, scope model.Scope) bool
	varies = func(fields lock.Fields, scope model.Scope) bool {
		return slices.ContainsFunc(fields, func(f *lock.Field) bool {
			return varies(f.Fields, scope) || slices.ContainsFunc(f.Variants, func(v lock.Variant) bool {
				return v.Scope == string(scope) && v.Version == r.VersionsIn(scope)[0]
			})
		})
	}
	for _, rule := range r.Rules {
		if rule.Version == r.Group.Version && rule.Version != r.Published.Versions[0] &&
			slices.ContainsFunc(p.Scopes(), func(scope model.Scope) bool { return varies(r.Published.Fields, scope) }) {
			p.Mistakes.Addf(rule.Pattern.Pos, "%s cannot have the version %s, which was published with other fields than %s; it is still served",
				r.Type, rule.Version, r.Published.Versions[0])
		}
	}
}

// vary returns a copy of t as the variant has it.
func vary(v *model.Variant, t *model.Type, parent *model.Field) *model.Type {
	out := new(*t)
	if t.Elem != nil {
		out.Elem = vary(v, t.Elem, parent)
	}
	copies := map[*model.Field]*model.Field{}
	for _, members := range []*[]*model.Field{&out.Fields, &out.Removed} {
		*members = slices.Clone(*members)
		for i, f := range *members {
			copies[f] = varyField(v, t, f, parent)
			(*members)[i] = copies[f]
		}
	}
	for _, f := range out.Fields {
		f.Aliases = slices.Clone(f.Aliases)
		for i, alias := range f.Aliases {
			f.Aliases[i] = copies[alias]
		}
	}
	return out
}

func varyField(v *model.Variant, object *model.Type, stored, parent *model.Field) *model.Field {
	f := new(*stored)
	f.Parent = parent
	// The field's own differences go before those of its members.
	at := len(v.Differences)
	f.Type = vary(v, stored.Type, f)
	if f.Published == nil || f.Omitted() || !shown(stored.Parent) {
		return f
	}
	for _, published := range f.Published.Variants {
		if published.Scope != string(v.Scope) || published.Version != v.Version {
			continue
		}
		d := reshape(f, published.Type)
		// A field that has since been given that name is in every version.
		if !slices.ContainsFunc(object.Members(), func(other *model.Field) bool { return other.JSON == published.JSON }) {
			d.Name = published.JSON
		}
		if d != (descriptor.Difference{}) {
			d.Path = stored.APIPath()
			v.Differences = slices.Insert(v.Differences, at, append([]descriptor.Difference{d}, rename(f, stored, d.Name)...)...)
		}
	}
	return f
}

// reshape gives f the published type, if a conversion can get there, and says how it differs.
func reshape(f *model.Field, published lock.Type) (d descriptor.Difference) {
	t, stored := f.Type, f.Type.Shown().LockType()
	switch {
	case !f.Visible() && !f.Plain:
	case stored == lock.Object && published == lock.ListOf(lock.Object):
		d.Listed, f.MaxItems = true, 0
		t.Single, t.Listed = false, t.Kind == schema.Object
	case stored == lock.ListOf(lock.Object) && published == lock.Object:
		d.Single = true
		t.Single, t.Listed = t.Sequence(), false
	case isScalar(stored) && isScalar(published) && scalarKind(stored) != scalarKind(published):
		d.Kind, d.Stored = scalarKind(published), scalarKind(stored)
		t.Shown().ShownAs = schema.Kind(published)
	}
	return d
}

func scalarKind(t lock.Type) descriptor.Kind {
	if t == lock.Integer {
		return descriptor.Number
	}
	return descriptor.Kind(t)
}

// rename renames f and the siblings that are named after it, and returns the differences of those.
func rename(f, stored *model.Field, name string) (differences []descriptor.Difference) {
	if name == "" {
		return nil
	}
	siblings := []*string{&f.SecretRef}
	if f.Reference != nil {
		f.Reference = new(*f.Reference)
		siblings = append(siblings, &f.Reference.Ref, &f.Reference.Selector)
	}
	for _, sibling := range siblings {
		if suffix, ok := strings.CutPrefix(*sibling, f.JSON); ok {
			*sibling = name + suffix
			differences = append(differences, descriptor.Difference{Path: stored.APIPath() + suffix, Name: *sibling})
		}
	}
	f.JSON = name
	return differences
}
