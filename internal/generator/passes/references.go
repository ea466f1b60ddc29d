package passes

import (
	"slices"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/infer"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf"
)

// DeclareReferences gives fields the targets that jetway.yaml lists for them. A
// field whose rule lists none, as opposed to saying nothing, ends up with none.
func DeclareReferences(p *model.Provider, r *model.Resource) {
	r.Root.Walk(func(f *model.Field) bool {
		if f.Rule.References == nil {
			return f.Visible()
		}
		f.Reference = nil
		if f.Sensitive() && len(f.Rule.References) > 0 {
			r.Notef("%s takes no reference, because it is sensitive.", f.Path())
		}
		if !f.Visible() {
			return false
		}
		var targets []model.Target
		for _, declared := range f.Rule.References {
			if target, ok := findTarget(p, declared); ok && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
		if len(targets) > 0 {
			f.Reference = &model.Reference{Targets: targets}
		}
		return true
	})
}

func findTarget(p *model.Provider, ref config.Reference) (model.Target, bool) {
	c, name := typeSets(p)[0], ref.Resource
	if ref.DataSource != "" {
		c, name = typeSets(p)[1], ref.DataSource
	}
	r := p.Resource(c.mode, name)
	if r == nil {
		if c.schemas[name] != nil {
			p.Mistakes.Addf(ref.Pos, "the %s %s cannot be referred to, because include and exclude leave it out", c.noun, name)
		} else {
			p.Mistakes.Addf(ref.Pos, "no %s matches %q%s", c.noun, name, suggest.Hint(name, c.names()))
		}
		return model.Target{}, false
	}

	target := model.Target{Resource: r, Attribute: ref.Attribute, Extract: ref.Extract, Reason: "declared in jetway.yaml"}
	switch f := r.Root.Find(ref.Attribute); {
	case ref.Attribute == descriptor.ExternalName && c.mode == tf.Managed:
		return target, true
	case f == nil:
		p.Mistakes.Addf(ref.Pos, "%s has no field %q%s", name, ref.Attribute, pathHint(ref.Attribute, r))
	case !f.Type.Scalar():
		p.Mistakes.Addf(ref.Pos, "%s of %s cannot be referred to, because it is not a string, a number or a bool", ref.Attribute, name)
	case !shown(f):
		p.Mistakes.Addf(ref.Pos, "%s of %s cannot be referred to, because it is sensitive or omitted", ref.Attribute, name)
	default:
		return target, true
	}
	return model.Target{}, false
}

// shown reports whether f and all the fields around it appear in the API.
func shown(f *model.Field) bool {
	return f == nil || f.Visible() && shown(f.Parent)
}

// InferReferences gives fields the targets that the schema and the docs suggest, among the
// kinds that are generated. The Lookup of the same name as a target is a target
// too, after all the resources.
func InferReferences(p *model.Provider) error {
	inferred := infer.References(p.Schema, p.Docs)
	for _, r := range p.Resources {
		references := inferred.Resources[r.Type]
		if r.Mode == tf.Data {
			references = inferred.DataSources[r.Type]
		}
		for _, mode := range [...]tf.Mode{tf.Managed, tf.Data} {
			for _, ref := range references {
				if target := p.Resource(mode, ref.Target); target != nil {
					addTarget(r, r.Root.Find(ref.Field), model.Target{Resource: target, Attribute: ref.Attribute, Reason: ref.Reason})
				}
			}
		}
		// What an Upjet provider published was chosen by its maintainers.
		if r.Published != nil && !p.Config.Upjet() {
			noteOutdatedReferences(p, r)
		}
	}
	return nil
}

// noteOutdatedReferences tells of the published references that inference no longer bears out.
// KeepReferences keeps them all the same: they may have worked, and another attribute would
// give a running resource another value, which can replace it.
func noteOutdatedReferences(p *model.Provider, r *model.Resource) {
	r.Root.Walk(func(f *model.Field) bool {
		if f.Published == nil || !f.Visible() {
			return false
		}
		published := publishedTargets(p, f)
		if len(published) == 0 || f.Rule.References != nil || !canRefer(r, f) {
			return true
		}
		kept := published[0]
		same := func(t model.Target) bool { return t.Resource == kept.Resource && t.Attribute == kept.Attribute }
		now := "no reference"
		if f.Reference != nil {
			if slices.ContainsFunc(f.Reference.Targets, same) {
				return true
			}
			now = f.Reference.Targets[0].Resource.Type + "." + f.Reference.Targets[0].Attribute
		}
		r.Notef("%s keeps its published reference to %s.%s, where a new project would get %s. To change it, set its references in jetway.yaml.",
			f.Path(), kept.Resource.Type, kept.Attribute, now)
		return true
	})
}

// addTarget does nothing if jetway.yaml or an earlier pass has hidden either end.
func addTarget(r *model.Resource, f *model.Field, target model.Target) {
	attribute := target.Resource.Root.Field(target.Attribute)
	if f.Named || !canRefer(r, f) || !shown(f) || attribute == nil || !attribute.Type.Scalar() || !attribute.Visible() {
		return
	}
	if f.Reference == nil {
		f.Reference = &model.Reference{}
	}
	f.Reference.Targets = append(f.Reference.Targets, target)
}
