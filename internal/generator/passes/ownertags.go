package passes

import (
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// FindOwnerTags takes from jetway.yaml the map that gets tags which name the owning
// object. A glob passes over the resources that have no such map.
func FindOwnerTags(p *model.Provider, r *model.Resource) {
	for _, rule := range r.Rules {
		if rule.OwnerTags == nil {
			continue
		}
		switch name, f := rule.OwnerTags.Text, r.Root.Find(rule.OwnerTags.Text); {
		case name == "", f != nil && f.Parent == nil && f.Input() && f.Type.Kind == schema.Map && f.Type.Elem.Kind == schema.String:
			r.OwnerTags = name
		case f != nil && !rule.Pattern.IsGlob():
			p.Mistakes.Addf(rule.OwnerTags.Pos, "%s of %s is not a top-level argument that holds a map of strings, so it cannot take tags", name, r.Type)
		}
	}
}
