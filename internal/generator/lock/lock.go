// Package lock reads and writes jetway.lock, the record of a provider's published
// API. The generator follows it where it can, and package compat compares two of
// them.
//
// The file has one line for each kind and each field, so that a change shows in a
// diff as that line alone. A nested object that repeats within a kind is written
// once, and later fields point to it with like=.
package lock

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
)

// format is the version of the file. Projects commit their lock, so Parse keeps
// reading every version that a release has written.
const format = 1

// A Lock is a whole file.
type Lock struct {
	Header
	Checksums Checksums
	Resources []*Resource
	// Spec holds the own fields of the provider configs, parents first.
	Spec []SpecField
}

// A Header holds what jetway.yaml said about the API as a whole.
type Header struct {
	// Source and Version name the release of the Terraform provider.
	Source, Version string

	Group, Scope, Grouping string
	// NamespacedGroup and Conventions are empty where they have their defaults.
	NamespacedGroup, Conventions string
}

// A Resource is the kind, in every scope, of a resource, a data source or the
// provider block.
type Resource struct {
	Mode tf.Mode
	// Type is the Terraform type, or the provider's name.
	Type string

	// Service is the label before the root group, or empty.
	Service                string
	Kind, Plural, Singular string
	// Versions are those that are served. The first is the one that is stored.
	Versions []string
	// ClusterVersions are those of the cluster-scoped kind, where they are not the same.
	ClusterVersions []string

	NameField, ImportID string
	// NameForm sums up the rest of the rule for an external name under Upjet's conventions.
	NameForm string
	// ConnectionDetails maps the aliased keys of the connection Secret to Terraform paths.
	ConnectionDetails map[string]string
	// Identifiers does the same for the plain values that the Secret holds by default.
	Identifiers map[string]string

	Fields Fields
}

// A Use says what a spec may do with a field.
type Use string

// The uses of a field.
const (
	Required Use = "required"
	Optional Use = "optional"
	// Computed fields are not in the spec.
	Computed Use = "computed"
	// Ignored fields are in the spec, but the Terraform provider no longer takes them.
	Ignored Use = "ignored"
)

// A Field is one field of the API, with the siblings that supply it.
type Field struct {
	// Name is Terraform's name, and JSON the API's.
	Name, JSON string
	Type       Type
	Use        Use

	// Removed marks a field that the Terraform provider no longer has.
	Removed   bool
	Sensitive bool
	// Exposed marks a field that is named like a secret, but was published in plain.
	Exposed    bool
	Restricted bool
	// Indexed marks an object that is a list of one to Terraform, where Upstream does
	// not say so, and that has keys in the connection Secret. Those hold an index.
	Indexed bool
	// Plain marks a sensitive field that a spec may also hold under its own name.
	Plain bool
	// Unchecked marks a required field that the CRD does not ask for.
	Unchecked bool
	// Set marks a list whose items are unique, and are merged one by one.
	Set bool
	// SecretList marks a SecretRef that is a list, with a reference for each item.
	SecretList bool
	// Refused marks a removed field that the runtime refuses, since ignoring it would change what a spec means.
	Refused bool
	// AliasOf is the Terraform name of the sibling that a removed field gives its value to.
	AliasOf string
	// Variants say how other served versions have the field.
	Variants []Variant

	// Upstream is Terraform's type, where the runtime converts to and from it.
	Upstream Type
	// Min and Max bound a list. UpstreamMax is Terraform's bound, where that is
	// tighter than Max. Zero is no bound.
	Min, Max, UpstreamMax int

	SecretRef     string
	Ref, Selector string
	Targets       []Target
	// Conflicts holds the API names of the siblings that cannot be set with it.
	Conflicts []string

	// Fields are the members of the innermost object. Several fields may share them.
	Fields Fields
}

// A Variant is a field as one version of one scope has it.
type Variant struct {
	Scope, Version string
	Type           Type
	JSON           string
}

// InSpec reports whether a spec may hold the field.
func (f *Field) InSpec() bool { return f.Use != Computed }

// Collections returns the collections that Terraform has around the field's leaf.
// Each is a step in the keys of the connection Secret.
func (f *Field) Collections() Type {
	t := cmp.Or(f.Upstream, f.Type)
	if f.Indexed {
		t = ListOf(t)
	}
	return t.WithLeaf(Any)
}

// Siblings returns the API names of the fields that give f its value indirectly.
func (f *Field) Siblings() []string {
	return slices.DeleteFunc([]string{f.SecretRef, f.Ref, f.Selector}, func(name string) bool { return name == "" })
}

// Fields are the members of an object.
type Fields []*Field

// ByName returns the field with the given Terraform name, or nil.
func (fs Fields) ByName(name string) *Field {
	for _, f := range fs {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// ByJSON returns the field with the given API name, or nil.
func (fs Fields) ByJSON(name string) *Field {
	for _, f := range fs {
		if f.JSON == name {
			return f
		}
	}
	return nil
}

// A Target is an attribute that a field may refer to.
type Target struct {
	Data      bool
	Type      string
	Attribute string
	// Extract is as in the descriptor.
	Extract string
}

// String spells the target as Terraform would: aws_vpc.id or data.aws_vpc.id. Any
// expression to extract with follows a tilde.
func (t Target) String() string {
	text := t.Type + "." + t.Attribute
	if t.Data {
		text = "data." + text
	}
	if t.Extract != "" {
		text += "~" + t.Extract
	}
	return text
}

// A Type is a leaf inside any number of collections, such as list(map(string)).
// The API does not tell sets from lists.
type Type string

// The leaves.
const (
	String  Type = "string"
	Number  Type = "number"
	Integer Type = "integer"
	Bool    Type = "bool"
	Object  Type = "object"
	Any     Type = "any"
)

// ListOf returns the type of a list of t.
func ListOf(t Type) Type { return "list(" + t + ")" }

// MapOf returns the type of a map of t.
func MapOf(t Type) Type { return "map(" + t + ")" }

// IsList reports whether the outermost collection is a list.
func (t Type) IsList() bool { return strings.HasPrefix(string(t), "list(") }

// Elem returns the type of a collection's elements, or "" for a leaf.
func (t Type) Elem() Type {
	collection, rest, _ := strings.Cut(string(t), "(")
	if elem, closed := strings.CutSuffix(rest, ")"); closed && (collection == "list" || collection == "map") {
		return Type(elem)
	}
	return ""
}

// Leaf returns the type inside all the collections.
func (t Type) Leaf() Type {
	for t.Elem() != "" {
		t = t.Elem()
	}
	return t
}

// WithLeaf returns the same collections around another leaf.
func (t Type) WithLeaf(leaf Type) Type {
	start := strings.LastIndexByte(string(t), '(') + 1
	return t[:start] + leaf + t[start+len(t.Leaf()):]
}
