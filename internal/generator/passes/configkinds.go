package passes

import (
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
)

var configColumns = []model.Column{{Name: "USERS", Type: "integer", JSONPath: ".status.users"}, ageColumn}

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
	return &model.Kind{
		Names:       model.Names{Kind: kind, Plural: singular + "s", Singular: singular},
		Scope:       scope,
		Resource:    p.Block,
		Namespaced:  namespaced,
		Description: kind + " configures the " + p.Config.Name + " provider for " + users + ".",
		Categories:  categories("provider", p),
		Columns:     configColumns,
		Object:      objectStruct(spec, false, model.Value{External: model.ConfigStatus}, ""),
		Spec:        spec,
	}
}
