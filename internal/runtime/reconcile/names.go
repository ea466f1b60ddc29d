package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A resource has an external name, in an annotation. Its kind may bind one
// argument to that name, and may declare how an import ID is made of arguments.
// Under Upjet's conventions the external name is spelled as [descriptor.Upjet] says.

// defaultName returns the value of the bound argument where the spec gives none.
// A requested external name is either a whole import ID or that value alone.
func defaultName(r *descriptor.Resource, requested, stored, objectName string) string {
	if r.Upjet != nil {
		return cmp.Or(convert.UpjetArgument(r, requested), stored, convert.UpjetArgument(r, objectName))
	}
	if requested == "" {
		return cmp.Or(stored, objectName)
	}
	name, _ := convert.NameIn(r, requested)
	return cmp.Or(name, requested)
}

// namesAgree reports whether the bound argument that a spec gives fits a requested external name.
func namesAgree(r *descriptor.Resource, given, requested string) bool {
	if r.Upjet != nil && (r.Upjet.NameExplicit || given == convert.UpjetArgument(r, requested)) {
		return true
	}
	inID, whole := convert.NameIn(r, requested)
	return given == requested || whole && (inID == "" || inID == given)
}

// namesNew reports whether an external name that leads to no resource may stand for the one that
// is to be created. Any other is the ID of a resource that was meant to be adopted.
func (o observer) namesNew(name string) bool {
	if o.resource.NameField != "" || o.resource.Upjet == nil {
		return o.resource.NameField != ""
	}
	// Upjet gives many objects their own name as the external name, until the resource has one.
	return name == o.object.Name || o.finder.ID("", o.want.Values) != "" ||
		slices.ContainsFunc(o.resource.Root.Fields, func(f *descriptor.Field) bool { return o.want.Values[f.Name] == name })
}

// nameInSpec returns the external name that follows from the arguments, or "".
func (o observer) nameInSpec() string {
	if o.resource.Upjet != nil {
		if name := cmp.Or(convert.UpjetName(o.resource, o.want.Values), o.finder.ID("", o.want.Values)); name != "" {
			return name
		}
	}
	if query := o.finder.For(o.want.Values); !query.Empty() {
		return cmp.Or(convert.ImportID(o.resource, o.want.Values), find.Label(query))
	}
	return ""
}

// checkNamed keeps a resource from being created under a name that the plugin would make up.
func checkNamed(r *descriptor.Resource, values tf.Object) *status.Outcome {
	if r.Upjet == nil || !r.Upjet.NameExplicit || r.NameField == "" || !convert.Blank(values[r.NameField]) {
		return nil
	}
	return status.Failure(apis.ReasonInvalidConfiguration,
		"%s: is required to create the external resource, because for this kind it does not follow from the object's name or the annotation %s",
		convert.APIPath(r.Root, "spec.forProvider", tf.Path{}.Member(r.NameField)), meta.AnnotationKeyExternalName)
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
	if t.resource.Upjet != nil {
		if n.External = cmp.Or(convert.UpjetName(t.resource, values), standInName(t.resource, values), t.key.Name); t.secretName(n.External, values) {
			n.External = ""
		}
		return n
	}
	n.External = convert.ImportID(t.resource, values)
	if id := t.resource.Root.Field("id"); n.External == "" && id != nil && !id.Sensitive {
		n.External, _ = convert.Text(values["id"])
	}
	if t.secrets.Withholds(n.External) {
		n.External = ""
	}
	return n
}

// standInName returns what tells a resource that has no id from others, or "".
func standInName(r *descriptor.Resource, values tf.Object) string {
	arn, _ := values["arn"].(string)
	name, _ := values["name"].(string)
	return cmp.Or(convert.ImportID(r, values), arn, name)
}

// importable reports whether an external name that we derived would lead an import to its resource.
// An importer may be careless with an ID that it does not expect, so each type's is tried once.
func (r *Reconciler) importable(ctx context.Context, f find.Finder, name string, values tf.Object) bool {
	if name == "" || f.Resource.Upjet != nil || name == convert.ImportID(f.Resource, values) {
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
	if t.resource.Upjet != nil {
		// Upjet shows every name, and cannot do without. Only valuesFrom, which it lacks, can make one secret.
		return len(t.secrets.Patterns()) > 0 && t.secrets.Withholds(name)
	}
	return name != "" && (t.secrets.Withholds(name) || name != values["id"] && slices.Contains(convert.Secrecy{}.Secrets(t.resource.Root, values), name) &&
		name != values[t.resource.NameField])
}
