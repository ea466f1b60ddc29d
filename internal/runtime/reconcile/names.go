package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/tf"
)

// A resource has an external name, in an annotation. Its kind may bind one
// argument to that name, and may declare how an import ID is made of arguments.

// defaultName returns the value of the bound argument where the spec gives none.
// A requested external name is either a whole import ID or that value alone.
func defaultName(r *descriptor.Resource, requested, stored, objectName string) string {
	if requested == "" {
		return cmp.Or(stored, objectName)
	}
	name, _ := convert.NameIn(r, requested)
	return cmp.Or(name, requested)
}

// named fills in the bound argument, unless the spec does.
func (want desired) named(r *descriptor.Resource, name string) desired {
	if r.NameField != "" && !want.nameGiven && name != "" && want.Values != nil {
		want.Values = maps.Clone(want.Values)
		want.Values[r.NameField] = name
	}
	return want
}

// names returns what a resource with the given values is known by.
func (t target) names(values tf.Object) (n state.Names) {
	n.Bound, _ = convert.Text(values[t.resource.NameField])
	n.External = convert.ImportID(t.resource, values)
	if id := t.resource.Root.Field("id"); n.External == "" && id != nil && !id.Sensitive {
		n.External, _ = convert.Text(values["id"])
	}
	if t.secrets.Withholds(n.External) {
		n.External = ""
	}
	return n
}

// importable reports whether an external name that we derived would lead an import to its resource.
// An importer may be careless with an ID that it does not expect, so each type's is tried once.
func (r *Reconciler) importable(ctx context.Context, f find.Finder, name string, values tf.Object) bool {
	if name == "" || name == convert.ImportID(f.Resource, values) {
		return true
	}
	rejected, known := r.rejectsOwnID.Load(f.Resource.Type)
	if !known {
		rejected = f.Rejects(ctx, name, values)
		r.rejectsOwnID.Store(f.Resource.Type, rejected)
	}
	return rejected == false
}

// secretName reports whether an external name gives a secret of the resource away.
func (t target) secretName(name string, values tf.Object) bool {
	return name != "" && (t.secrets.Withholds(name) || name != values["id"] && slices.Contains(convert.Secrecy{}.Secrets(t.resource.Root, values), name) &&
		name != values[t.resource.NameField])
}
