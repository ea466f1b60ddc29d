package passes

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A structBuilder derives the types of the spec, or of the status, from fields.
type structBuilder struct {
	// inputs is true for the spec.
	inputs bool
	// described is the number of levels that keep their descriptions.
	described int
}

func (b structBuilder) object(t *model.Type, level int) *model.Struct {
	s := &model.Struct{Shared: true, Properties: make([]model.Property, 0, len(t.Fields))}
	for _, f := range t.Members() {
		if f.Omitted() || b.inputs && !f.Input() && !f.Ignored {
			continue
		}
		first := len(s.Properties)
		if f.Visible() || f.Plain {
			s.Properties = append(s.Properties, b.property(f, level))
		}
		if b.inputs {
			s.Properties = append(s.Properties, siblings(f)...)
		}
		if level >= b.described {
			for i := first; i < len(s.Properties); i++ {
				s.Properties[i].Description = ""
			}
		}
	}
	return s
}

func (b structBuilder) property(f *model.Field, level int) model.Property {
	p := model.Property{JSON: f.JSON, Description: f.Description, Value: b.value(f.Type.Shown(), f.FreeForm, level)}
	if b.inputs {
		p.Description = inputDescription(f)
		if f.Type.Shown().Sequence() {
			p.MaxItems, p.Set = f.MaxItems, f.IsSet()
		}
	}
	return p
}

const ignoredDescription = "Deprecated: the Terraform provider no longer takes this field, so it is ignored."

// inputDescription says if a field is required, since the schema of a CRD does not.
func inputDescription(f *model.Field) string {
	if f.Ignored && f.Published.Refused {
		return "Deprecated: the provider refuses this field. Use the one that the newest API version has in its place."
	} else if f.Ignored && !f.ChoosesRegion {
		return ignoredDescription
	}
	if f.RequiredInSpec() {
		return model.Sentences(f.Description, "Required.", f.Remarks)
	}
	return model.Sentences(f.Description, f.Remarks)
}

func (b structBuilder) value(t *model.Type, freeForm bool, level int) model.Value {
	switch t.APIKind() {
	case schema.List, schema.Set, schema.Map:
		v := b.value(t.Elem, freeForm, level)
		if t.Kind == schema.Map {
			v.Collections = string(model.MapOf) + v.Collections
		} else {
			v.Collections = string(model.ListOf) + v.Collections
		}
		return v
	case schema.Object:
		if freeForm {
			return model.Value{External: model.AnyObject}
		}
		return model.Value{Struct: b.object(t, level+1)}
	case schema.String, schema.Number, schema.Integer, schema.Bool:
		return model.Value{Scalar: t.APIKind()}
	default:
		return model.Value{External: model.AnyValue}
	}
}

// siblings returns the properties that supply f from a Secret or a resource.
func siblings(f *model.Field) []model.Property {
	if f.Ignored {
		return ignoredSiblings(f.Published)
	}
	var all []model.Property
	if f.SecretRef != "" {
		description := "Takes " + f.JSON + " from a Secret."
		if f.Sensitive() {
			description = model.Sentences(description, inputDescription(f))
		}
		all = append(all, model.Property{JSON: f.SecretRef, Description: description, Value: secretRef(f.SecretList())})
	}
	if ref := f.Reference; ref != nil {
		var kinds []string
		for _, target := range ref.Targets {
			kinds = append(kinds, target.Resource.Kind)
		}
		lead := "Takes " + f.JSON + " from " + strings.Join(slices.Compact(kinds), " or ") + " objects, chosen by "
		if len(kinds) == 0 {
			lead = "Deprecated: set " + f.JSON + " itself. This provider cannot take it from objects chosen by "
		}
		byName := model.Value{External: model.ResourceReference}
		if f.Type.Shown().Sequence() {
			byName.Collections = string(model.ListOf)
		}
		all = append(all,
			model.Property{JSON: ref.Ref, Description: lead + "name.", Value: byName},
			model.Property{JSON: ref.Selector, Description: lead + "label.", Value: model.Value{External: model.ResourceSelector}},
		)
	}
	return all
}

func secretRef(list bool) model.Value {
	if list {
		return model.Value{Collections: string(model.ListOf), External: model.SecretReference}
	}
	return model.Value{External: model.SecretReference}
}

// ignoredSiblings returns the siblings as they were published.
func ignoredSiblings(old *lock.Field) []model.Property {
	byName := model.Value{External: model.ResourceReference}
	if old.Type.IsList() {
		byName.Collections = string(model.ListOf)
	}
	return slices.DeleteFunc([]model.Property{
		{JSON: old.SecretRef, Description: ignoredDescription, Value: secretRef(old.SecretList)},
		{JSON: old.Ref, Description: ignoredDescription, Value: byName},
		{JSON: old.Selector, Description: ignoredDescription, Value: model.Value{External: model.ResourceSelector}},
	}, func(p model.Property) bool { return p.JSON == "" })
}
