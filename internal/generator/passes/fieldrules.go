package passes

import (
	"cmp"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// ApplyFieldRules sums up, for each field, the rules of jetway.yaml that match
// it, and gives it the shape that they ask for.
//
// A setting that cannot apply to its field is a mistake when the rule names that
// very field. A glob just passes over the field.
func ApplyFieldRules(p *model.Provider, r *model.Resource) {
	for _, rule := range r.Rules {
		for _, fieldRule := range rule.Fields {
			exact := !rule.Pattern.IsGlob() && !fieldRule.Path.IsGlob()
			for _, f := range matchingFields(r, fieldRule.Path) {
				for _, fault := range mergeRule(r, f, fieldRule) {
					if exact {
						p.Mistakes.Addf(fieldRule.Path.Pos, "%s of %s %s", f.Path(), r.Type, fault)
					}
				}
			}
		}
	}
}

func matchingFields(r *model.Resource, path config.Pattern) []*model.Field {
	if !path.IsGlob() {
		if f := r.Root.Find(path.Text); f != nil {
			return []*model.Field{f}
		}
		return nil
	}
	var fields []*model.Field
	r.Root.Walk(func(f *model.Field) bool {
		if path.Matches(f.Path()) {
			fields = append(fields, f)
		}
		return true
	})
	return fields
}

// mergeRule adds to f.Rule the settings that can apply, and says what is wrong
// with the others.
func mergeRule(r *model.Resource, f *model.Field, rule config.FieldRule) (faults []string) {
	merged := *f.Rule
	f.Rule = &merged
	allowed := func(ok bool, fault string) bool {
		if !ok {
			faults = append(faults, fault)
		}
		return ok
	}

	if rule.Name != "" {
		merged.Name, merged.Path = rule.Name, rule.Path
	}
	if rule.Ref != "" || rule.Selector != "" {
		merged.Ref, merged.Selector, merged.Path = cmp.Or(rule.Ref, merged.Ref), cmp.Or(rule.Selector, merged.Selector), rule.Path
	}
	if rule.Required != nil && allowed(f.Input() && (*rule.Required || !f.Source.Required), "is not an optional argument, so Terraform decides whether it is required") {
		f.Required, f.Optional = *rule.Required, !*rule.Required
	}
	if rule.Plain != nil && allowed(f.Input(), "cannot be set, so a spec cannot hold it in plain") {
		merged.Plain = rule.Plain
	}
	// The environment may supply what a provider block requires.
	if rule.Omit != nil && allowed(!*rule.Omit || !f.RequiredInSpec() || r.Mode == tf.Provider, "is required, so it cannot be omitted") {
		merged.Omit = rule.Omit
	}
	if rule.Sensitive != nil && allowed(*rule.Sensitive || !f.Source.WriteOnly, "is write-only, so it is always sensitive") {
		merged.Sensitive = rule.Sensitive
	}
	if rule.Shape != "" && allowed(f.Type.Sequence() && f.Type.Elem.Kind == schema.Object, "is not a list or set of objects, so it has no shape to choose") {
		single := rule.Shape == config.ShapeObject
		if allowed(!single || f.Source.MinItems <= 1, "needs several items, so it cannot be an object") {
			merged.Shape, f.Type.Single = rule.Shape, single
		}
	}
	if rule.References != nil && allowed(len(rule.References) == 0 || canRefer(r, f), "cannot take a reference: only a resource's inputs that hold a scalar, or a list or set of them, can") {
		merged.References = rule.References
	}
	if rule.Companion != nil && allowed(f.Source.WriteOnly && (f.Parent == nil || !f.Parent.Source.WriteOnly), "is not a write-only argument, so it has no companion") {
		merged.Companion = rule.Companion
	}
	if rule.Restricted != nil {
		merged.Restricted = rule.Restricted
	}
	return faults
}

func canRefer(r *model.Resource, f *model.Field) bool {
	return r.Mode != tf.Provider && f.Input() && (f.Type.Scalar() || f.Type.Sequence() && f.Type.Elem.Scalar())
}
