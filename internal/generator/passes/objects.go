package passes

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// maxValuesFrom bounds spec.valuesFrom, and with it the cost of CEL rules.
const maxValuesFrom = 64

// initialStatus is the status of a resource that the provider has not seen. With none
// at all, kstatus would take it to be up to date.
const initialStatus = `{"observedGeneration":-1}`

var (
	ageColumn      = model.Column{Name: "AGE", Type: "date", JSONPath: ".metadata.creationTimestamp"}
	managedColumns = []model.Column{
		{Name: "READY", Type: "string", JSONPath: ".status.conditions[?(@.type=='Ready')].status"},
		{Name: "SYNCED", Type: "string", JSONPath: ".status.conditions[?(@.type=='Synced')].status"},
		{Name: "EXTERNAL-NAME", Type: "string", JSONPath: `.metadata.annotations.crossplane\.io/external-name`},
		ageColumn,
		{Name: "REASON", Type: "string", JSONPath: ".status.reason"},
	}
)

// newKinds wraps a resource's Parameters and Observation in the kinds of a scope.
func newKinds(p *model.Provider, r *model.Resource, scope model.Scope) []*model.Kind {
	if r.Mode == tf.Provider {
		return configKinds(p, scope)
	}
	k := managedKind(p, r, scope)
	k.Variants = map[string]*model.Kind{}
	for _, v := range r.Variants {
		if v.Scope == scope {
			k.Variants[v.Version] = managedKind(p, v.Resource, scope)
		}
	}
	return []*model.Kind{k}
}

func managedKind(p *model.Provider, r *model.Resource, scope model.Scope) *model.Kind {
	parameters := model.Value{Struct: r.Parameters}
	spec := &model.Struct{Embeds: []model.External{model.ManagedSpec}}
	if scope == model.Cluster {
		spec.Embeds[0] = model.ClusterManagedSpec
	}
	spec.Properties = []model.Property{
		{JSON: "forProvider", Value: parameters, Direct: true, Description: "The arguments of " + plainName(r) + "."},
		{
			JSON: "valuesFrom", Value: model.Value{Collections: string(model.ListOf), External: model.ValueFrom}, MaxItems: maxValuesFrom,
			Description: "Fills fields of forProvider from Secrets, ConfigMaps and other objects.",
		},
	}
	description := r.Kind + " reads the Terraform data source " + plainName(r) + "."
	if r.Mode == tf.Managed {
		description = r.Kind + " manages the Terraform resource " + plainName(r) + "."
		spec.Properties = append(spec.Properties,
			model.Property{JSON: "initProvider", Value: parameters, Direct: true, Description: "Arguments that are set at creation, and then left alone."},
			model.Property{JSON: "lifecycle", Value: model.Value{External: model.Lifecycle}, Description: "Controls how changes reach the external resource."},
		)
	}
	if r.Source.Deprecated {
		description += " The Terraform provider has deprecated it."
	}
	status := &model.Struct{
		Embeds: []model.External{model.ResourceStatus},
		Properties: []model.Property{{
			JSON: "atProvider", Value: model.Value{Struct: r.Observation}, Direct: true, Atomic: true,
			Description: "What the provider last reported, without sensitive values.",
		}},
	}
	columns := slices.Clone(managedColumns)
	if p.Config.Upjet() {
		columns[0], columns[1] = columns[1], columns[0] // Scripts count on Upjet's order.
	}
	return &model.Kind{
		Names:       r.Names,
		Scope:       scope,
		Resource:    r,
		Namespaced:  scope == model.Namespaced,
		Description: model.Sentences(description, declarationQuotes.Replace(r.Description)),
		Categories:  categories("managed", p),
		Annotations: [][2]string{{apis.AnnotationTerraformMode, string(r.Mode)}, {apis.AnnotationTerraformType, r.Type}},
		Columns:     columns,
		Object:      objectStruct(spec, true, model.Value{Struct: status}, initialStatus),
		Spec:        spec,
		Status:      status,
	}
}

// declarationQuotes replaces what gofmt would rewrite in the comment of a declaration.
var declarationQuotes = strings.NewReplacer("```", "`", "``", `"`, "''", `"`)

func plainName(r *model.Resource) string {
	return declarationQuotes.Replace(cleanDescription(r.Type))
}

func categories(role string, p *model.Provider) []string {
	if p.Config.Name == "crossplane" || p.Config.Name == role {
		return []string{"crossplane", role}
	}
	return []string{"crossplane", role, p.Config.Name}
}

func objectStruct(spec *model.Struct, specRequired bool, status model.Value, defaultStatus string) *model.Struct {
	return &model.Struct{
		Embeds: []model.External{model.TypeMeta},
		Properties: []model.Property{
			{JSON: "spec", Value: model.Value{Struct: spec}, Direct: true, Required: specRequired, Description: "The desired state."},
			{JSON: "status", Value: status, Direct: true, Default: defaultStatus, Description: "The observed state."},
		},
	}
}
