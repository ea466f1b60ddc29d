package passes

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// FindCompanions pairs each write-only argument with its companion: the argument
// whose change makes the Terraform provider send the value. A schema does not say
// which that is, so jetway.yaml or else the names decide.
func FindCompanions(p *model.Provider, r *model.Resource) {
	if r.Mode != tf.Managed {
		return
	}
	r.Root.Walk(func(f *model.Field) bool {
		if !f.Source.WriteOnly {
			return true
		}
		var companion *model.Field
		if f.Rule.Companion == nil {
			companion = inferCompanion(r, f)
		} else {
			companion = declaredCompanion(p, r, f)
		}
		if companion != nil {
			f.VersionField = companion.Name
			companion.Supplied = companion.Supplied || f.Required && f.Parent == companion.Parent
		}
		return false // Its members are sent with it.
	})
}

var companionSuffixes = []string{"_version", "_revision"}

func inferCompanion(r *model.Resource, f *model.Field) *model.Field {
	if own := namedAfter(r, f); own != nil {
		return own
	}
	// client_credentials_wo_version serves both client_id_wo and client_secret_wo.
	object := objectOf(r, f)
	spare := slices.DeleteFunc(slices.Clone(object.Fields), func(other *model.Field) bool { return !spareCompanion(object, other) })
	if len(spare) == 1 {
		return spare[0]
	}
	// secure_version serves the block secure. Were there more in the block than
	// write-only values, the name could mean anything, as engine_version does.
	if f.Parent != nil && !slices.ContainsFunc(object.Fields, func(other *model.Field) bool { return !other.Source.WriteOnly }) {
		return namedAfter(r, f.Parent)
	}
	return nil
}

// namedAfter returns the companion that stands beside f and bears its name, or nil.
func namedAfter(r *model.Resource, f *model.Field) *model.Field {
	for _, suffix := range companionSuffixes {
		if other := objectOf(r, f).Field(f.Name + suffix); other != nil && canCount(other) {
			return other
		}
	}
	return nil
}

// spareCompanion reports whether f is named as a companion, but after no argument of its object.
func spareCompanion(object *model.Type, f *model.Field) bool {
	return canCount(f) && slices.ContainsFunc(companionSuffixes, func(suffix string) bool {
		stem, ok := strings.CutSuffix(f.Name, suffix)
		return ok && strings.HasSuffix(stem, "_wo") && object.Field(stem) == nil
	})
}

// declaredCompanion looks for the name that jetway.yaml gives as the runtime will:
// beside f, and then in each object around it.
func declaredCompanion(p *model.Provider, r *model.Resource, f *model.Field) *model.Field {
	declared := f.Rule.Companion
	if declared.Name == "" {
		return nil
	}
	var names []string
	for at := f; at != nil; at = at.Parent {
		for _, other := range objectOf(r, at).Fields {
			switch {
			case other.Name != declared.Name:
				names = append(names, other.Name)
			case canCount(other):
				return other
			default:
				p.Mistakes.Addf(declared.Pos, "%s of %s is not a string or number argument that Terraform stores, so it cannot be a companion", other.Path(), r.Type)
				return nil
			}
		}
	}
	p.Mistakes.Addf(declared.Pos, "%s has no field %q beside %s or around it%s", r.Type, declared.Name, f.Path(), suggest.Hint(declared.Name, names))
	return nil
}

// canCount reports whether the runtime can keep a rising number in f.
func canCount(f *model.Field) bool {
	return f.Input() && !f.Source.WriteOnly && f.Type.Scalar() && f.Type.Kind != schema.Bool
}

// objectOf returns the object that f is a member of.
func objectOf(r *model.Resource, f *model.Field) *model.Type {
	if f.Parent == nil {
		return r.Root
	}
	return f.Parent.Type.Innermost()
}
