package passes

import (
	"strconv"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/naming"
)

// ShareStructs makes nested structs of the same shape one struct, within each group.
func ShareStructs(p *model.Provider) error {
	for _, g := range p.Groups {
		var parameters, observations structSet
		for _, r := range g.Resources {
			parameters.share(r.Parameters)
			if r.Observation != nil {
				observations.share(r.Observation)
			}
		}
	}
	return nil
}

type structSet struct {
	byKey   map[string]*model.Struct
	numbers map[*model.Struct]int
	key     []byte
}

// share replaces each struct below s with the first of its shape.
func (set *structSet) share(s *model.Struct) {
	for i := range s.Properties {
		if v := &s.Properties[i].Value; v.Struct != nil {
			set.share(v.Struct)
			v.Struct = set.first(v.Struct)
		}
	}
}

func (set *structSet) first(s *model.Struct) *model.Struct {
	set.key = set.key[:0]
	for _, p := range s.Properties {
		v := p.Value
		for _, part := range [...]string{
			p.JSON, p.Description, strconv.Itoa(p.MaxItems), strconv.FormatBool(p.Set),
			v.Collections, string(v.Scalar), string(v.External), strconv.Itoa(set.numbers[v.Struct]),
		} {
			set.key = append(append(set.key, part...), 0)
		}
	}
	if earlier, ok := set.byKey[string(set.key)]; ok {
		return earlier
	}
	if set.byKey == nil {
		set.byKey, set.numbers = map[string]*model.Struct{}, map[*model.Struct]int{}
	}
	set.byKey[string(set.key)] = s
	set.numbers[s] = len(set.byKey)
	return s
}

// NameGoTypes names every struct and its fields. Kinds come first in their
// package, and a shared struct is named after the first field that uses it.
func NameGoTypes(p *model.Provider) error {
	for _, scope := range p.Scopes() {
		for _, pkg := range p.Packages(scope) {
			nameKindStructs(pkg.Kinds)
		}
	}
	for _, g := range p.Groups {
		var types naming.Space
		for _, r := range g.Resources {
			r.Parameters.Name = types.Allocate(r.Kind + "Parameters")
			if r.Observation != nil {
				r.Observation.Name = types.Allocate(r.Kind + "Observation")
			}
		}
		for _, r := range g.Resources {
			nameNested(&types, r, r.Parameters, "", "Parameters")
			if r.Observation != nil {
				nameNested(&types, r, r.Observation, "", "Observation")
			}
			for _, scope := range []model.Scope{model.Cluster, model.Namespaced} {
				if s := r.SpecStructs[scope]; s != nil && s.Name == "" {
					s.Name = types.Allocate(r.Kind+"Fields", string(scope)+r.Kind+"Fields")
					nameNested(&types, r, s, "", "Fields")
				}
			}
		}
	}
	return nil
}

func nameKindStructs(kinds []*model.Kind) {
	var types naming.Space
	for _, k := range kinds {
		k.Object.Name = types.Allocate(k.Kind)
		types.Take(k.Kind + "List")
	}
	for _, k := range kinds {
		if nameGoFields(k.Object); k.Auxiliary() {
			continue
		}
		k.Spec.Name = types.Allocate(k.Kind+"Spec", k.Kind+"DesiredState")
		nameGoFields(k.Spec)
		if k.Status != nil {
			k.Status.Name = types.Allocate(k.Kind+"Status", k.Kind+"ObservedState")
			nameGoFields(k.Status)
		}
	}
}

// nameNested declares s, which has its name, with r, and names what is below it.
func nameNested(types *naming.Space, r *model.Resource, s *model.Struct, field, suffix string) {
	r.Structs = append(r.Structs, s)
	nameGoFields(s)
	var fresh []model.Property
	for _, p := range s.Properties {
		if inner := p.Value.Struct; inner != nil && inner.Name == "" {
			inner.Name = types.Allocate(r.Kind+p.Go+suffix, r.Kind+field+p.Go+suffix)
			fresh = append(fresh, p)
		}
	}
	for _, p := range fresh {
		nameNested(types, r, p.Value.Struct, p.Go, suffix)
	}
}

func nameGoFields(s *model.Struct) {
	var fields naming.Space
	fields.Take("DeepCopy")
	fields.Take("DeepCopyInto")
	for i := range s.Properties {
		name := naming.GoField(s.Properties[i].JSON)
		if !fields.Take(name) {
			name = fields.Allocate(name + "Field")
		}
		s.Properties[i].Go = name
	}
}
