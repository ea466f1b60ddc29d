package reconcile

import (
	"cmp"
	"maps"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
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

// importID returns the ID by which the resource with an external name is imported.
func importID(r *descriptor.Resource, arguments tf.Object, externalName string) string {
	if _, whole := convert.NameIn(r, externalName); whole || r.NameField == "" || arguments == nil {
		return externalName
	}
	arguments = maps.Clone(arguments)
	arguments[r.NameField] = externalName
	return cmp.Or(convert.ImportID(r, arguments), externalName)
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
