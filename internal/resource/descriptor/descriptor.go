// Package descriptor is the contract between the generator and the runtime: all
// that the runtime is told about a resource, a data source or the provider
// block. The generator settles every name; the runtime only follows.
//
// A descriptor serves both scopes, and always describes the whole Terraform
// schema, including fields that the API omits or leaves free-form.
package descriptor

import "github.com/jetway-io/jetway/internal/tf"

// A Resource describes one Terraform type.
type Resource struct {
	// Type is the Terraform type, or the provider's name.
	Type string  `json:"type"`
	Mode tf.Mode `json:"mode"`

	// Root is an Object holding the top-level attributes and blocks.
	Root *Type `json:"-"`

	// NameField is the top-level string attribute, by its Terraform name, that
	// is bound to the external name.
	NameField string `json:"nameField,omitempty"`

	// ImportID is the declared import ID: literal text in which {{name}} stands
	// for the attribute with that dotted Terraform path. When it is empty and
	// NameField is set, that field is the import ID.
	ImportID string `json:"importId,omitempty"`

	// Volatile lists dotted Terraform paths, without indexes, of computed
	// values that change on every read.
	Volatile []string `json:"volatile,omitempty"`

	// ConnectionDetails maps further keys of the connection Secret to the dotted
	// Terraform paths, without indexes, of the scalars that they hold.
	ConnectionDetails map[string]string `json:"connectionDetails,omitempty"`

	// Identifiers is ConnectionDetails for the plain values that the Secret holds by
	// default. Its keys lack the prefix that all attributes have there.
	Identifiers map[string]string `json:"identifiers,omitempty"`

	// OwnerTags is the top-level map of strings, by its Terraform name, that
	// gets tags which name the object.
	OwnerTags string `json:"ownerTags,omitempty"`

	// Upjet is set if the kind follows Upjet's conventions.
	Upjet *Upjet `json:"upjet,omitempty"`

	// Spec is set for a provider block whose configs have fields of their own, or follow Upjet's conventions.
	Spec *Spec `json:"spec,omitempty"`

	// Variants are the served versions that differ from the stored one.
	Variants []Variant `json:"variants,omitempty"`
}

// A Kind is the shape of a value.
type Kind string

// Kinds. Dynamic and Tuple values are free-form JSON in the API.
const (
	String  Kind = "string"
	Number  Kind = "number"
	Bool    Kind = "bool"
	Dynamic Kind = "dynamic"
	List    Kind = "list"
	Set     Kind = "set"
	Map     Kind = "map"
	Tuple   Kind = "tuple"
	Object  Kind = "object"
)

// A Type is the type of a value. Types may be shared between fields, and are
// never changed once built.
//
// Blocks and nested attributes are an Object (single and group nesting) or a
// List, Set or Map of Object.
type Type struct {
	Kind Kind `json:"kind"`

	// Elem is the element of a List, Set or Map.
	Elem *Type `json:"-"`
	// Elems are the elements of a Tuple.
	Elems []*Type `json:"-"`
	// Fields are the members of an Object.
	Fields []*Field `json:"-"`

	// Single marks a List or Set that the API shows as its only element.
	Single bool `json:"single,omitempty"`

	// The rest keep a published API as it was after Terraform's side has changed.

	// Listed marks an Object that the API shows as a list of one.
	Listed bool `json:"listed,omitempty"`
	// ShownAs, if set, is the kind that the API has in place of a scalar's.
	ShownAs Kind `json:"shownAs,omitempty"`
	// Ignored lists the API names that a spec may hold in an Object, and that
	// Terraform no longer takes.
	Ignored []string `json:"ignored,omitempty"`
}

// A Field is an attribute, a block, or a member of an object.
type Field struct {
	// Name is Terraform's name.
	Name string `json:"name"`
	// JSON is the API's name, in the spec and in the status. It is set for
	// sensitive fields too, to name them in plans and valuesFrom. It is empty
	// for a field that the API omits.
	JSON string `json:"json,omitempty"`

	Type *Type `json:"-"`

	// Block marks a nested block, as opposed to an attribute.
	Block bool `json:"block,omitempty"`

	// Required, Optional and Computed are Terraform's flags. A block is
	// Required (at least one item) or Optional. The members of an object-typed
	// attribute, which have no flags, are Optional if the attribute is an input
	// and Computed otherwise.
	Required bool `json:"required,omitempty"`
	Optional bool `json:"optional,omitempty"`
	Computed bool `json:"computed,omitempty"`

	// Sensitive means that the whole value is kept out of the spec and the
	// status: it is given through SecretRef, and published as connection
	// details. It is the final verdict of the schema, the name and jetway.yaml.
	Sensitive bool `json:"sensitive,omitempty"`
	// WriteOnly is an input that Terraform never stores. It is Sensitive too.
	WriteOnly bool `json:"writeOnly,omitempty"`
	// VersionField is the Terraform name of the companion, such as x_wo_version,
	// whose change makes the provider send a WriteOnly value. It is a sibling, or
	// else a member of the nearest object around that has the name. Several
	// fields may share one.
	VersionField string `json:"versionField,omitempty"`

	// SecretRef is the API name of the sibling, an apis.SecretReference, that
	// supplies the value. Every Sensitive input has one; so does every string
	// of the provider block. For a list or set, it may be a list of references.
	SecretRef string `json:"secretRef,omitempty"`

	// Plain marks a Sensitive input that a spec may also hold under its own name.
	Plain bool `json:"plain,omitempty"`

	// Restricted marks an argument of the provider block that a namespaced
	// config may not set, because it runs programs or reads the pod's files.
	Restricted bool `json:"restricted,omitempty"`

	// Reference is set when the value can come from another resource.
	Reference *Reference `json:"reference,omitempty"`

	// Aliases are siblings in the API that give the value too. Scalars
	// have to agree, and lists and sets add up.
	Aliases []Alias `json:"aliases,omitempty"`
}

// An Alias is another API name for a field, with references of its own.
type Alias struct {
	JSON      string     `json:"json"`
	Reference *Reference `json:"reference,omitempty"`
}

// A Reference describes the siblings that fill a scalar, or a list or set of
// scalars, from other resources of the same provider and scope.
type Reference struct {
	// Ref is the API name of the apis.Reference, or of the list of them.
	Ref string `json:"ref"`
	// Selector is the API name of the apis.Selector.
	Selector string `json:"selector"`
	// Targets lists what may be referred to. The first is the default. With none,
	// the siblings are only kept for the specs that have a value beside them.
	Targets []Target `json:"targets"`
}

// A Target is an attribute of a generated kind.
type Target struct {
	Type string  `json:"type"`
	Mode tf.Mode `json:"mode"`
	// Attribute is a dotted Terraform path, without indexes, or [ExternalName].
	Attribute string `json:"attribute"`
	// Extract is a regular expression with one group, or empty. Where it matches
	// the value, that group is taken instead.
	Extract string `json:"extract,omitempty"`
}

// ExternalName is the attribute of a target that stands for its external name.
const ExternalName = "@external-name"

// Input reports whether a configuration may set the field.
func (f *Field) Input() bool { return f.Required || f.Optional }

// Field returns the member with the given Terraform name, or nil.
func (t *Type) Field(name string) *Field {
	for _, f := range t.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// APIField returns the member with the given API name, or nil.
func (t *Type) APIField(name string) *Field {
	for _, f := range t.Fields {
		if f.JSON == name && name != "" {
			return f
		}
	}
	return nil
}

// Scalar reports whether the type is a string, a number or a bool.
func (t *Type) Scalar() bool { return t.Kind == String || t.Kind == Number || t.Kind == Bool }

// Sequence reports whether the type is a list or a set.
func (t *Type) Sequence() bool { return t.Kind == List || t.Kind == Set }

// SecretArguments returns the Terraform names of the top-level sensitive inputs,
// and of the companions of those that are write-only.
func (r *Resource) SecretArguments() []string {
	var names []string
	for _, f := range r.Root.Fields {
		if f.Sensitive && f.Input() {
			if names = append(names, f.Name); f.VersionField != "" {
				names = append(names, f.VersionField)
			}
		}
	}
	return names
}
