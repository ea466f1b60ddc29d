package passes

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/pkg/apis"
)

var (
	previewNames   = model.Names{Kind: apis.PreviewKind, Plural: apis.PreviewPlural, Singular: strings.ToLower(apis.PreviewKind)}
	previewColumns = []model.Column{
		{Name: "QUESTION", Type: "string", JSONPath: ".spec.question"},
		{Name: "RESOURCE", Type: "string", JSONPath: ".spec.resource"},
		{Name: "PHASE", Type: "string", JSONPath: ".status.phase"},
		ageColumn,
	}
)

// AddPreviewKinds adds the kind through which commands ask the provider, to each scope. A resource
// that was published under one of its names, or that jetway.yaml gives one, keeps that name instead.
func AddPreviewKinds(p *model.Provider) error {
	for _, r := range p.Resources {
		names := []string{strings.ToLower(r.Kind), r.Plural, r.Singular}
		if r.Group.Service == "" && (slices.Contains(names, previewNames.Plural) || slices.Contains(names, previewNames.Singular)) {
			r.Notef("It has a name of the kind %s, so the provider lacks that kind, and cannot answer `jetway plan` or `jetway discover`. Give it another kind and plural.", apis.PreviewKind)
			return nil
		}
	}
	var previews []*model.Kind
	for _, scope := range p.Scopes() {
		previews = append(previews, &model.Kind{
			Names:       previewNames,
			Scope:       scope,
			Resource:    p.Block,
			Namespaced:  scope == model.Namespaced,
			Preview:     true,
			Description: "Preview is a short-lived question from the jetway command to the " + p.Config.Name + " provider. It changes nothing.",
			Categories:  []string{"jetway"},
			Columns:     previewColumns,
			Object: &model.Struct{Embeds: []model.External{model.TypeMeta}, Properties: []model.Property{
				{JSON: "spec", Value: model.Value{External: model.PreviewSpec}, Direct: true, Required: true, Description: "The question."},
				{JSON: "status", Value: model.Value{External: model.PreviewStatus}, Direct: true, Description: "The answer."},
			}},
		})
	}
	p.Block.Kinds = append(previews, p.Block.Kinds...)
	return nil
}
