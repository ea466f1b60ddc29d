package passes

import (
	"github.com/jetway-io/jetway/internal/generator/infer"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
)

// InferReferences gives fields the targets that the schema suggests, among the
// kinds that are generated. The Lookup of the same name as a target is a target
// too, after all the resources.
func InferReferences(p *model.Provider) error {
	inferred := infer.References(p.Schema)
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
	}
	return nil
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
