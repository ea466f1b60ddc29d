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
	return &descriptor.Resource{
		Type:      r.Type,
		Mode:      r.Mode,
		Root:      describeType(r.Root),
		NameField: r.NameField,
		ImportID:  r.ImportID,
		Volatile:  r.Volatile,

		ConnectionDetails: r.ConnectionDetails,
	}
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
		if f.Ignored {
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
	}
	if ref := f.Reference; ref != nil {
		d.Reference = &descriptor.Reference{Ref: ref.Ref, Selector: ref.Selector}
		for _, target := range ref.Targets {
			d.Reference.Targets = append(d.Reference.Targets, descriptor.Target{
				Type: target.Resource.Type, Mode: target.Resource.Mode, Attribute: target.Attribute,
			})
		}
	}
	return d
}
