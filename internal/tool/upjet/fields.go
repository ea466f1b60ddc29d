package upjet

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/iancoleman/strcase"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A field is one value of the published API, with the siblings that supply it.
type field struct {
	// name is Terraform's, or one made from json if Terraform has no such field.
	name, json  string
	shape       lock.Type
	description string

	// inSpec is set if a spec may give the value, and inPlain if the API has the value itself.
	inSpec, inPlain bool
	// required is set only at the top, where Upjet has rules for it.
	required, set bool

	secretRef  string
	secretList bool
	reference  goReference

	variants []lock.Variant
	// onlyEarlier marks a field that the reconciled version does not have.
	onlyEarlier bool
	aliasOf     string

	fields fields
}

type fields []*field

func (fs fields) find(matches func(*field) bool) *field {
	if i := slices.IndexFunc(fs, matches); i >= 0 {
		return fs[i]
	}
	return nil
}

func (fs fields) byJSON(name string) *field {
	return fs.find(func(f *field) bool { return f.json == name })
}
func (fs fields) byName(name string) *field {
	return fs.find(func(f *field) bool { return f.name == name })
}

type props = extv1.JSONSchemaProps

var requiredMessage = regexp.MustCompile(`^spec\.forProvider\.(\w+) is a required parameter$`)

// fieldsOf reads one version of a kind.
func fieldsOf(v servedVersion, terraform schema.Fields) fields {
	spec := v.schema.Properties["spec"]
	input := spec.Properties["forProvider"]
	all := readFields(input, v.schema.Properties["status"].Properties["atProvider"], v.members, terraform)
	required := slices.Clone(input.Required)
	for _, rule := range spec.XValidations {
		if match := requiredMessage.FindStringSubmatch(rule.Message); match != nil {
			required = append(required, match[1])
		}
	}
	for _, f := range all {
		f.required = slices.Contains(required, f.json) || slices.Contains(required, f.secretRef)
	}
	return all
}

// readFields reads an object as the spec and the status have it.
func readFields(input, output props, goMembers members, terraform schema.Fields) (all fields) {
	siblings := map[string]bool{}
	for name, m := range goMembers {
		// A secret takes no reference, so its siblings are fields that Terraform does not have.
		if m.terraformName != "" || !strings.HasSuffix(name, "SecretRef") {
			siblings[m.reference.ref], siblings[m.reference.selector] = true, true
		}
	}
	both := map[string]props{}
	maps.Copy(both, output.Properties)
	maps.Copy(both, input.Properties)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		property, m := both[name], cmp.Or(goMembers[name], &goMember{})
		stem, isSecret := strings.CutSuffix(name, "SecretRef")
		if isSecret = isSecret && m.terraformName == ""; !isSecret {
			stem = name
		}
		// Where an object has nothing to observe, Upjet repeats its siblings in the status.
		if shown, ok := output.Properties[name]; ok && (isSecret || siblings[name]) {
			all = append(all, &field{
				name: strcase.ToSnake(name), json: name, shape: shapeOf(shown), inPlain: true,
				fields: readFields(props{}, innermost(shown), nil, nil),
			})
		}
		if siblings[name] {
			continue
		}
		f := all.byJSON(stem)
		if f == nil {
			f = &field{name: cmp.Or(m.terraformName, terraformName(stem, terraform)), json: stem, shape: lock.Any}
			all = append(all, f)
		}
		_, inSpec := input.Properties[name]
		f.inSpec, f.description = f.inSpec || inSpec, cmp.Or(f.description, property.Description)
		if isSecret {
			f.secretRef, f.secretList = name, property.Type == "array"
			continue
		}
		f.inPlain, f.shape, f.reference = true, shapeOf(property), m.reference
		f.set = property.XListType != nil && *property.XListType == "set"
		if f.shape.Leaf() == lock.Object {
			f.fields = readFields(innermost(input.Properties[name]), innermost(output.Properties[name]), m.members, membersOf(terraform.Get(f.name)))
		}
	}
	return all
}

func membersOf(f *schema.Field) schema.Fields {
	if f == nil {
		return nil
	}
	return f.Type.Innermost().Fields
}

// terraformName finds a field by its name in the API or in Go.
func terraformName(name string, terraform schema.Fields) string {
	for _, f := range terraform {
		if strings.EqualFold(strings.ReplaceAll(f.Name, "_", ""), strings.ReplaceAll(name, "_", "")) {
			return f.Name
		}
	}
	return strcase.ToSnake(name)
}

func element(p props) *props {
	switch {
	case p.Items != nil:
		return p.Items.Schema
	case p.AdditionalProperties != nil:
		return p.AdditionalProperties.Schema
	}
	return nil
}

func innermost(p props) props {
	for element(p) != nil {
		p = *element(p)
	}
	return p
}

func shapeOf(p props) lock.Type {
	switch elem := element(p); {
	case elem != nil && p.Type == "array":
		return lock.ListOf(shapeOf(*elem))
	case elem != nil:
		return lock.MapOf(shapeOf(*elem))
	case p.Type == "boolean":
		return lock.Bool
	case p.Type == "string", p.Type == "number", p.Type == "integer", p.Type == "object" && p.XPreserveUnknownFields == nil:
		return lock.Type(p.Type)
	}
	return lock.Any
}

// A merger adds what another version has to the fields of the first.
type merger struct {
	version servedVersion
	// renames pairs API paths that are one field in two versions.
	renames [][2]string
}

// counterpart returns the field of the first version that stands for f under another name, or nil.
func (m merger) counterpart(f *field, first fields, prefix string) *field {
	return first.find(func(other *field) bool {
		return !other.onlyEarlier && slices.Contains(m.renames, [2]string{prefix + f.json, prefix + other.json})
	})
}

func (m merger) merge(first, others fields, terraform schema.Fields, prefix string) fields {
	paired := map[*field]bool{}
	for _, other := range others {
		f := cmp.Or(first.byJSON(other.json), first.byName(other.name))
		if renamed := m.counterpart(other, first, prefix); f == nil && renamed != nil && others.byJSON(renamed.json) == nil {
			if f = renamed; terraform.Get(f.name) == nil && terraform.Get(other.name) != nil {
				f.name = other.name // Terraform has renamed it, and the first version keeps the old name.
			}
		} else if f == nil {
			// A version that has both names can only be converted if every version has them.
			if other.onlyEarlier, other.required = true, false; renamed != nil {
				other.aliasOf = renamed.name
			}
			first, f = append(first, other), other
		}
		if paired[f] = true; f != other {
			m.mergeField(f, other, terraform.Get(f.name), prefix)
		}
	}
	for _, f := range first {
		f.required = f.required && paired[f]
	}
	return first
}

func (m merger) mergeField(f, other *field, terraform *schema.Field, prefix string) {
	if other.json != f.json || other.shape != f.shape && f.inPlain && other.inPlain {
		f.variants = append(f.variants, lock.Variant{Scope: string(m.version.scope), Version: m.version.name, JSON: other.json, Type: other.shape})
	}
	if !f.inPlain {
		f.shape = other.shape
	}
	if f.secretRef == "" && other.json == f.json {
		f.secretRef, f.secretList = other.secretRef, other.secretList
	}
	if other.json == f.json && f.reference.target == "" {
		f.reference = cmp.Or(other.reference, f.reference)
	}
	f.set = f.set && (other.set || !other.inSpec)
	f.inSpec, f.inPlain, f.required = f.inSpec || other.inSpec, f.inPlain || other.inPlain, f.required && other.required
	if f.shape.Leaf() == lock.Object {
		f.fields = m.merge(f.fields, other.fields, membersOf(terraform), prefix+f.json+".")
	}
}
