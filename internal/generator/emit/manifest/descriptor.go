// Package manifest prints the data files of a provider, apart from its CRDs:
// descriptors, examples and the package's metadata.
package manifest

import (
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Descriptor returns what the runtime is told about a resource.
func Descriptor(r *model.Resource) *descriptor.Resource {
	d := &descriptor.Resource{
		Type:      r.Type,
		Mode:      r.Mode,
		Root:      describeType(r.Root),
		NameField: r.NameField,
		ImportID:  r.ImportID,
		Volatile:  r.Volatile,

		ConnectionDetails: r.ConnectionDetails,
		Identifiers:       r.Identifiers,
		OwnerTags:         r.OwnerTags,
		Upjet:             r.Upjet,
		Spec:              r.Mapping,
	}
	for _, v := range r.Variants {
		d.Variants = append(d.Variants, descriptor.Variant{Version: v.Version, Namespaced: v.Scope == model.Namespaced, Differences: v.Differences})
	}
	return d
}

// leaves are shared, which saves encoding each of them over and over.
var leaves = map[schema.Kind]*descriptor.Type{
	schema.String:  {Kind: descriptor.String},
	schema.Number:  {Kind: descriptor.Number},
	schema.Integer: {Kind: descriptor.Number},
	schema.Bool:    {Kind: descriptor.Bool},
	schema.Dynamic: {Kind: descriptor.Dynamic},
}

func describeType(t *model.Type) *descriptor.Type {
	if leaf, ok := leaves[t.Kind]; ok {
		if shown := leaves[t.APIKind()]; shown.Kind != leaf.Kind {
			return &descriptor.Type{Kind: leaf.Kind, ShownAs: shown.Kind}
		}
		return leaf
	}
	d := &descriptor.Type{Kind: descriptor.Kind(t.Kind), Single: t.Single, Listed: t.Listed}
	if t.Elem != nil {
		d.Elem = describeType(t.Elem)
	}
	for _, elem := range t.Elems {
		d.Elems = append(d.Elems, describeType(elem))
	}
	for _, f := range t.Fields {
		d.Fields = append(d.Fields, describeField(f))
	}
	for _, f := range t.Members() {
		if f.Ignored && !f.Published.Refused {
			d.Ignored = append(d.Ignored, f.IgnoredNames()...)
		}
	}
	return d
}

func describeField(f *model.Field) *descriptor.Field {
	d := &descriptor.Field{
		Name:         f.Name,
		JSON:         f.JSON,
		Type:         describeType(f.Type),
		Block:        f.Source.Form == schema.Block || f.Source.Form == schema.GroupBlock,
		Required:     f.Required,
		Optional:     f.Optional,
		Computed:     f.Computed,
		Sensitive:    f.Sensitive(),
		WriteOnly:    f.Source.WriteOnly,
		VersionField: f.VersionField,
		SecretRef:    f.SecretRef,
		Restricted:   f.Restricted,
		Plain:        f.Plain,
		Reference:    describeReference(f.Reference),
	}
	for _, alias := range f.Aliases {
		d.Aliases = append(d.Aliases, descriptor.Alias{JSON: alias.JSON, Reference: describeReference(alias.Reference)})
	}
	return d
}

func describeReference(ref *model.Reference) *descriptor.Reference {
	if ref == nil {
		return nil
	}
	d := &descriptor.Reference{Ref: ref.Ref, Selector: ref.Selector}
	for _, t := range ref.Targets {
		d.Targets = append(d.Targets, descriptor.Target{Type: t.Resource.Type, Mode: t.Resource.Mode, Attribute: t.Attribute, Extract: t.Extract})
	}
	return d
}
