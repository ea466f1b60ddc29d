package model

import (
	"cmp"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Versions returns the API versions that are served, starting with the stored one.
func (r *Resource) Versions() []string {
	return append([]string{r.Group.Version}, r.AlsoServed...)
}

// VersionsIn returns the versions that are served in one scope, starting with the stored one.
func (r *Resource) VersionsIn(scope Scope) []string {
	if scope == Cluster && r.ClusterVersions != nil {
		return r.ClusterVersions
	}
	return r.Versions()
}

// A Variant is a served version whose fields differ from those of the stored version.
type Variant struct {
	Scope   Scope
	Version string
	// Resource is a copy that has the fields of this version.
	Resource    *Resource
	Differences []descriptor.Difference
}

// Unchecked reports whether the field was published without a rule that requires it.
func (f *Field) Unchecked() bool { return f.Published != nil && f.Published.Unchecked }

// IsSet reports whether the field was published as a list of unique scalars, and still is one.
func (f *Field) IsSet() bool {
	shown := f.Type.Shown()
	return f.Published != nil && f.Published.Set && shown.Sequence() && shown.Elem.Scalar()
}

// SecretList reports whether the field's SecretRef is a list, with a reference for each item.
func (f *Field) SecretList() bool {
	return f.Published != nil && f.Published.SecretList && f.Type.Sequence()
}

// Members returns an object's fields, followed by those that only the API still has.
func (t *Type) Members() []*Field {
	if len(t.Removed) == 0 {
		return t.Fields
	}
	return slices.Concat(t.Fields, t.Removed)
}

// APIKind returns the kind that the API shows for t.
func (t *Type) APIKind() schema.Kind { return cmp.Or(t.ShownAs, t.Kind) }

// LockType spells t with the leaf that the API shows.
func (t *Type) LockType() lock.Type { return t.spell(t.Innermost().APIKind()) }

// UpstreamType spells t as Terraform has it.
func (t *Type) UpstreamType() lock.Type { return t.spell(t.Innermost().Kind) }

func (t *Type) spell(leaf schema.Kind) lock.Type {
	switch {
	case t.Sequence():
		return lock.ListOf(t.Elem.spell(leaf))
	case t.Kind == schema.Map:
		return lock.MapOf(t.Elem.spell(leaf))
	case leaf == schema.Dynamic, leaf == schema.Tuple:
		return lock.Any
	}
	return lock.Type(leaf)
}

// UpstreamMaxItems returns how many items Terraform takes for a field that the
// API shows as a list, or zero for any number.
func (f *Field) UpstreamMaxItems() int {
	if f.Type.Listed {
		return 1
	}
	return f.Source.MaxItems
}

// IgnoredNames returns the names under which a spec may still give an Ignored field.
func (f *Field) IgnoredNames() []string {
	return append([]string{f.JSON}, f.Published.Siblings()...)
}
