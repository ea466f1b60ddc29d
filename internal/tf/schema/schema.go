// Package schema holds a Terraform provider's schema as one neutral tree.
//
// Terraform has three ways to nest values: blocks, nested attributes and
// attributes of an object type. Here all three are a [Field] whose [Type] leads
// to an [Object] with more fields, so one walk covers them. A list of blocks,
// for example, is a field of the type List(Object). The field's [Form] records
// which of the three it was.
//
// [Read] builds the tree from the CLI's JSON, or from a snapshot that [Write] made.
// A tree is read-only once built, because equal types may share one *Type.
package schema

import (
	"slices"
	"strings"
)

// Provider is the schema of one release of a Terraform provider.
type Provider struct {
	// Address is HOST/NAMESPACE/TYPE, and Version is the release. Either is
	// empty when the input did not say.
	Address string
	Version string

	// Config is the provider block. It is never nil.
	Config *Resource

	// Resources and DataSources are keyed by Terraform type name.
	Resources   map[string]*Resource
	DataSources map[string]*Resource

	// Extras holds the sorted names of the provider's other types. It has no empty list.
	Extras map[Extra][]string
}

// An Extra is a sort of type of which only the names are kept.
type Extra string

// The extras.
const (
	Ephemeral  Extra = "ephemeral"
	Action     Extra = "action"
	Function   Extra = "function"
	StateStore Extra = "stateStore"
)

// Extras lists them all.
var Extras = []Extra{Ephemeral, Action, Function, StateStore}

// SetExtra records the names of one sort of type. It passes over those that no type can have.
func (p *Provider) SetExtra(extra Extra, names []string) {
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return !typeNamePattern.MatchString(name) })
	if len(names) == 0 {
		return
	}
	if p.Extras == nil {
		p.Extras = map[Extra][]string{}
	}
	p.Extras[extra] = names
}

// Resource is the schema of a resource, a data source or the provider block.
type Resource struct {
	Description string
	Deprecated  bool

	// Version is the version of the resource's state format.
	Version int64

	Fields Fields
}

// Fields is a list of fields, sorted by name.
type Fields []*Field

// Get returns the field with the given name, or nil.
func (fs Fields) Get(name string) *Field {
	i, found := slices.BinarySearchFunc(fs, name, func(f *Field, name string) int {
		return strings.Compare(f.Name, name)
	})
	if !found {
		return nil
	}
	return fs[i]
}

// Field is an attribute, a block or a member of an object type.
type Field struct {
	Name        string
	Description string
	Type        *Type
	Form        Form

	// A block is Required when it needs at least one item, and Optional
	// otherwise. A Member follows the attribute that holds it, so its flags are
	// false, except Optional where its object type lets it be left out, and
	// Sensitive where SDKv2 input says so.
	Required   bool
	Optional   bool
	Computed   bool
	Sensitive  bool
	WriteOnly  bool
	Deprecated bool

	// MinItems and MaxItems bound a collection. Zero means no bound.
	MinItems int
	MaxItems int

	// Facts is nil unless the input said more than Terraform's JSON does.
	Facts *Facts
}

// Facts are what an SDKv2 provider knows about a field and does not tell
// Terraform. Other fields are named by their dotted path from the resource,
// without indexes.
type Facts struct {
	// Default is the value of an unset field, as JSON, or empty.
	Default string `json:"default,omitempty"`

	// ForceNew says that changing the field replaces the resource.
	ForceNew bool `json:"force_new,omitempty"`

	ConflictsWith []string `json:"conflicts_with,omitempty"`
	ExactlyOneOf  []string `json:"exactly_one_of,omitempty"`
	AtLeastOneOf  []string `json:"at_least_one_of,omitempty"`
	RequiredWith  []string `json:"required_with,omitempty"`
}

// Form says how a field is written in Terraform configuration.
type Form uint8

// The forms of a field.
const (
	// Attribute is a plain attribute. Any objects in its type hold Members.
	Attribute Form = iota
	// NestedAttribute is an Object, or a List, Set or Map of them, whose fields
	// are attributes with flags of their own.
	NestedAttribute
	// Block is an Object (nesting mode single), or a List, Set or Map of them.
	Block
	// GroupBlock is an Object block that is never null (nesting mode group).
	GroupBlock
	// Member is a member of an object type.
	Member
)

// Kind is the outermost shape of a type, by Terraform's name for it.
type Kind string

// The kinds of a type.
const (
	String Kind = "string"
	Number Kind = "number"
	// Integer is a Number known to be whole. Only SDKv2 input tells.
	Integer Kind = "integer"
	Bool    Kind = "bool"
	// Dynamic accepts a value of any type.
	Dynamic Kind = "dynamic"
	List    Kind = "list"
	Set     Kind = "set"
	Map     Kind = "map"
	Object  Kind = "object"
	Tuple   Kind = "tuple"
)

// Type is the type of a field's value.
type Type struct {
	Kind Kind

	// Elem is the element type of a List, Set or Map.
	Elem *Type
	// Fields are the fields of an Object.
	Fields Fields
	// Elems are the element types of a Tuple.
	Elems []*Type
}

// Innermost returns the type under all of t's lists, sets and maps.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}
