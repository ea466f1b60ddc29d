package passes

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

var (
	configColumns = []model.Column{{Name: "USERS", Type: "integer", JSONPath: ".status.users"}, ageColumn}
	usageColumns  = []model.Column{
		ageColumn,
		{Name: "CONFIG-NAME", Type: "string", JSONPath: ".providerConfigRef.name"},
		{Name: "RESOURCE-KIND", Type: "string", JSONPath: ".resourceRef.kind"},
		{Name: "RESOURCE-NAME", Type: "string", JSONPath: ".resourceRef.name"},
	}
)

// configKinds wraps the provider block in the config kinds of a scope.
func configKinds(p *model.Provider, scope model.Scope) []*model.Kind {
	if scope == model.Cluster {
		return []*model.Kind{configKind(p, scope, "ProviderConfig", false, "cluster-scoped resources")}
	}
	return []*model.Kind{
		configKind(p, scope, "ProviderConfig", true, "the resources in its namespace"),
		configKind(p, scope, "ClusterProviderConfig", false, "resources in any namespace"),
	}
}

func configKind(p *model.Provider, scope model.Scope, kind string, namespaced bool, users string) *model.Kind {
	spec := &model.Struct{
		Embeds: []model.External{model.ClusterConfigSpec},
		Properties: []model.Property{{
			JSON: "config", Value: model.Value{Struct: p.Block.Parameters}, Direct: true,
			Description: "The arguments of the Terraform provider.",
		}},
	}
	if namespaced {
		spec.Embeds[0] = model.ConfigSpec
	}
	singular := strings.ToLower(kind)
	k := &model.Kind{
		Names:       model.Names{Kind: kind, Plural: singular + "s", Singular: singular},
		Scope:       scope,
		Resource:    p.Block,
		Namespaced:  namespaced,
		Description: kind + " configures the " + p.Config.Name + " provider for " + users + ".",
		Categories:  configCategories(p),
		Columns:     configColumns,
		Object:      objectStruct(spec, false, model.Value{External: model.ConfigStatus}, ""),
		Spec:        spec,
	}
	spec.Inline = p.Block.SpecStructs[k.ObjectScope()]
	return k
}

func configCategories(p *model.Provider) []string {
	all := categories("provider", p)
	var more []string
	if p.Config.Upjet() {
		// Upjet's providers use either word, and the name that their groups start with.
		name, _, _ := strings.Cut(p.Config.API.Group, ".")
		more = []string{"providerconfig", name}
	}
	for _, category := range slices.Concat(more, p.Config.Provider.Categories) {
		if !slices.Contains(all, category) {
			all = append(all, category)
		}
	}
	return all
}

// BuildConfigFields derives the types of the configs' own fields, for the configs of each scope.
func BuildConfigFields(p *model.Provider) error {
	if len(p.Block.Spec) == 0 {
		return nil
	}
	common := map[*model.SpecField]*model.Struct{}
	root := &model.SpecField{Members: p.Block.Spec}
	p.Block.SpecStructs = map[model.Scope]*model.Struct{
		model.Cluster: specStruct(root, model.Cluster, common), model.Namespaced: specStruct(root, model.Namespaced, common),
	}
	return nil
}

// specStruct keeps in common the structs that are the same in both scopes.
func specStruct(f *model.SpecField, scope model.Scope, common map[*model.SpecField]*model.Struct) *model.Struct {
	if s := common[f]; s != nil {
		return s
	}
	s, scoped := &model.Struct{Shared: true}, false
	f.Members.Walk(func(m *model.SpecField) { scoped = scoped || m.Scope != "" })
	for _, m := range f.Members {
		if !m.In(scope) {
			continue
		}
		property := model.Property{JSON: m.Name(), Description: m.FullDescription(), Enum: m.Enum, Default: m.Default}
		collections, leaf := mapping.SplitType(m.Type)
		for _, collection := range collections {
			property.Value.Collections += map[string]string{"list": string(model.ListOf), "map": string(model.MapOf)}[collection]
		}
		switch {
		case len(m.Members) > 0:
			property.Value.Struct = specStruct(m, scope, common)
		case leaf == mapping.Object:
			property.Value.External = model.AnyObject
		case leaf == mapping.Any:
			property.Value.External = model.AnyValue
		default:
			property.Value.Scalar, property.Value.Unsized = schema.Kind(leaf), true
		}
		s.Properties = append(s.Properties, property)
	}
	if !scoped {
		common[f] = s
	}
	return s
}

// AddUsageKinds keeps the ProviderConfigUsage of each scope, of which an Upjet provider
// leaves one for each resource, and which it needs again if it comes back.
func AddUsageKinds(p *model.Provider) error {
	if !p.Config.Upjet() {
		return nil
	}
	var usages []*model.Kind
	for _, scope := range p.Scopes() {
		fields := model.ConfigUsage
		if scope == model.Cluster {
			fields = model.ClusterConfigUsage
		}
		usages = append(usages, &model.Kind{
			Names:       model.Names{Kind: "ProviderConfigUsage", Plural: "providerconfigusages", Singular: "providerconfigusage"},
			Scope:       scope,
			Resource:    p.Block,
			Namespaced:  scope == model.Namespaced,
			Usage:       true,
			Description: "ProviderConfigUsage is an Upjet provider's note that a resource uses a config. This provider writes none.",
			Categories:  configCategories(p),
			Columns:     usageColumns,
			Object:      &model.Struct{Embeds: []model.External{model.TypeMeta, fields}},
		})
	}
	p.Block.Kinds = append(usages, p.Block.Kinds...)
	return nil
}
