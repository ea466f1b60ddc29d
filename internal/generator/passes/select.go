// Package passes turns a schema and jetway.yaml into a finished model. Each
// exported function is one pass; package generator lists them in order.
//
// A pass returns an error only when it cannot go on. It records a mistake in
// jetway.yaml in the model, and carries on as if the setting were absent.
package passes

import (
	"errors"
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// SelectResources copies the provider block, and the resources and data sources
// that jetway.yaml selects, from the schema into the model.
func SelectResources(p *model.Provider) error {
	p.Block = newResource(p.Config.Name, tf.Provider, p.Schema.Config)
	p.Block.Rules = []config.Rule{{Fields: p.Config.Provider.Fields}}

	// What an Upjet provider had is a long list that follows no pattern, so the lock stands in for include.
	published := map[typeKey]bool{}
	if p.Lock != nil && p.Config.Upjet() {
		for _, r := range p.Lock.Resources {
			published[typeKey{r.Mode, r.Type}] = true
		}
	}
	for _, c := range typeSets(p) {
		for _, name := range c.names() {
			if c.selection.Selects(name) || published[typeKey{c.mode, name}] && !c.selection.Excludes(name) {
				r := newResource(name, c.mode, c.schemas[name])
				r.Rules = matchingRules(c.selection, name)
				p.Resources = append(p.Resources, r)
			}
		}
	}
	if len(p.Resources) == 0 && len(p.Mistakes) == 0 {
		if len(p.Schema.Resources)+len(p.Schema.DataSources) == 0 {
			return errors.New("the provider's schema has no resource and no data source")
		}
		p.Mistakes.Addf(config.Position{}, "include and exclude leave no resource and no data source to generate")
	}
	return nil
}

// A typeSet is the resources or the data sources of a schema.
type typeSet struct {
	mode      tf.Mode
	noun      string
	schemas   map[string]*schema.Resource
	selection *config.Selection
}

func typeSets(p *model.Provider) [2]typeSet {
	return [2]typeSet{
		{tf.Managed, "resource", p.Schema.Resources, &p.Config.Resources},
		{tf.Data, "data source", p.Schema.DataSources, &p.Config.DataSources},
	}
}

func (c typeSet) names() []string { return slices.Sorted(maps.Keys(c.schemas)) }

func matchingRules(s *config.Selection, terraformType string) []config.Rule {
	var rules []config.Rule
	for _, rule := range s.Rules {
		if rule.Pattern.Matches(terraformType) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func newResource(name string, mode tf.Mode, s *schema.Resource) *model.Resource {
	r := &model.Resource{
		Type:        name,
		Mode:        mode,
		Description: cleanDescription(s.Description),
		Source:      s,
		Root:        newType(&schema.Type{Kind: schema.Object, Fields: s.Fields}, nil),
	}
	// SDKv2 adds an optional id, with no description, to every resource, and then
	// refuses a configuration that sets it.
	if id := r.Root.Field("id"); mode == tf.Managed && id != nil && id.Computed && id.Description == "" && id.Type.Kind == schema.String {
		id.Optional = false
	}
	return r
}

var noRule = &config.FieldRule{}

func newType(s *schema.Type, owner *model.Field) *model.Type {
	t := &model.Type{Kind: s.Kind}
	if s.Elem != nil {
		t.Elem = newType(s.Elem, owner)
	}
	for _, elem := range s.Elems {
		t.Elems = append(t.Elems, newType(elem, owner))
	}
	for _, source := range s.Fields {
		t.Fields = append(t.Fields, newField(source, owner))
	}
	return t
}

func newField(s *schema.Field, parent *model.Field) *model.Field {
	f := &model.Field{
		Name:        s.Name,
		Source:      s,
		Parent:      parent,
		Description: cleanDescription(s.Description),
		Required:    s.Required,
		Optional:    s.Optional,
		Computed:    s.Computed,
		MaxItems:    s.MaxItems,
		Rule:        noRule,
	}
	switch {
	case parent != nil && !parent.Input():
		f.Required, f.Optional, f.Computed = false, false, true
	case s.Form == schema.Member:
		f.Optional = true
	}
	f.Type = newType(s.Type, f)
	f.Type.Single = s.Form == schema.Block && s.MaxItems == 1 && f.Type.Sequence()
	return f
}
