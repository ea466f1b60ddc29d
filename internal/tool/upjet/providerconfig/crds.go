package providerconfig

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/resource/mapping"
)

// A field is one of the spec, as all the configs have it between them.
type field struct {
	mapping.Field
	// scopes are those of the configs that have it.
	scopes map[string]bool
}

func (r *reader) field(path string) *field {
	if i := slices.IndexFunc(r.fields, func(f *field) bool { return f.Path == path }); i >= 0 {
		return r.fields[i]
	}
	return nil
}

func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }

// readCRDs fills in the fields, and returns the categories that Jetway would not give.
func (r *reader) readCRDs(crds []*extv1.CustomResourceDefinition) (categories []string) {
	scopes := map[string]bool{}
	for _, crd := range crds {
		name, _, _ := strings.Cut(crd.Spec.Group, ".")
		for _, category := range crd.Spec.Names.Categories {
			if !slices.Contains(append([]string{"crossplane", "provider", "providerconfig", name}, categories...), category) {
				categories = append(categories, category)
			}
		}
		for _, short := range crd.Spec.Names.ShortNames {
			r.losef("%s no longer has the short name %s.", crd.Spec.Names.Kind, short)
		}
		for _, v := range crd.Spec.Versions {
			if strings.HasSuffix(crd.Spec.Names.Kind, "ProviderConfig") && v.Served && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
				scopes[string(crd.Spec.Scope)] = true
				r.readMembers("", new(v.Schema.OpenAPIV3Schema.Properties["spec"]), string(crd.Spec.Scope))
			}
		}
	}
	// What has two types takes any value, and so has no members.
	r.fields = slices.DeleteFunc(slices.Clone(r.fields), func(f *field) bool {
		return slices.ContainsFunc(r.fields, func(outer *field) bool { return outer.Type == mapping.Any && strings.HasPrefix(f.Path, outer.Path+".") })
	})
	for _, f := range r.fields {
		around := scopes
		if parent := r.field(parentOf(f.Path)); parent != nil {
			around = parent.scopes
		}
		if len(f.scopes) < len(around) {
			f.Scope = slices.Collect(maps.Keys(f.scopes))[0]
		}
	}
	return categories
}

func (r *reader) readMembers(prefix string, object *extv1.JSONSchemaProps, scope string) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		path, s := prefix+name, object.Properties[name]
		if slices.Contains(mapping.Reserved, path) {
			r.losef("The provider configs' field spec.%s has a name that Jetway gives a meaning of its own. Configs that set it must be rewritten.", path)
			continue
		}
		if !config.SpecName.MatchString(name) {
			r.losef("The provider configs' field spec.%s has a name that jetway.yaml cannot spell, so it is gone.", path)
			continue
		}
		seen := mapping.Field{Path: path, Description: firstSentence(s.Description), Enum: enumOf(&s)}
		var members *extv1.JSONSchemaProps
		if seen.Type, members = typeOf(&s); seen.Type != mapping.String {
			seen.Enum = nil
		}
		if s.Default != nil {
			seen.Default = string(s.Default.Raw)
		}
		r.add(seen).scopes[scope] = true
		if members != nil {
			r.readMembers(path+".", members, scope)
		}
	}
}

// add widens a field to take what one more CRD takes.
func (r *reader) add(seen mapping.Field) *field {
	f := r.field(seen.Path)
	if f == nil {
		f = &field{Field: seen, scopes: map[string]bool{}}
		r.fields = append(r.fields, f)
		return f
	}
	if f.Type != seen.Type {
		f.Type, f.Enum = mapping.Any, nil
	}
	if f.Default != seen.Default {
		r.losef("The provider configs differ in the default of spec.%s, and now share one.", f.Path)
	}
	if f.Default == "" {
		f.Default = seen.Default
	}
	f.Enum = widen(f.Enum, seen.Enum)
	return f
}

// widen returns the values that either enum allows, or nil for any.
func widen(enum, other []string) []string {
	if len(enum) == 0 || len(other) == 0 {
		return nil
	}
	return slices.Concat(enum, slices.DeleteFunc(slices.Clone(other), func(value string) bool { return slices.Contains(enum, value) }))
}

// typeOf also returns the object inside all collections, if that has members to declare.
func typeOf(s *extv1.JSONSchemaProps) (_ string, members *extv1.JSONSchemaProps) {
	switch {
	case s.Type == "array" && s.Items != nil && s.Items.Schema != nil:
		elem, members := typeOf(s.Items.Schema)
		return "list(" + strings.Replace(elem, mapping.SecretRef, mapping.Object, 1) + ")", members
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		elem, members := typeOf(s.AdditionalProperties.Schema)
		return "map(" + strings.Replace(elem, mapping.SecretRef, mapping.Object, 1) + ")", members
	case s.Type == "object" && s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields:
		return mapping.Object, nil
	case s.Type == "object" && s.Properties["name"].Type == "string" && s.Properties["key"].Type == "string" && len(s.Properties) <= 4:
		return mapping.SecretRef, s
	case s.Type == "object":
		return mapping.Object, s
	case s.Type == "boolean":
		return mapping.Bool, nil
	case s.Type == mapping.String, s.Type == mapping.Integer, s.Type == mapping.Number:
		return s.Type, nil
	}
	return mapping.Any, nil
}

func enumOf(s *extv1.JSONSchemaProps) []string {
	values := make([]string, len(s.Enum))
	for i, v := range s.Enum {
		if json.Unmarshal(v.Raw, &values[i]) != nil {
			return nil
		}
	}
	return values
}

func firstSentence(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if end := strings.Index(text, ". "); end >= 0 {
		return text[:end+1]
	}
	return text
}
