package model

import "encoding/json"

// An Example is an object of a kind, with all that it depends on. It serves both scopes.
type Example struct {
	// Objects starts with the kind's own.
	Objects []*ExampleObject
	// FromDocs is set if any of it comes from the Terraform provider's documentation.
	FromDocs bool
}

// NeedsValues reports whether a person has to fill something in before the example can work.
func (e *Example) NeedsValues() bool {
	for _, o := range e.Objects {
		if len(o.Needs) > 0 {
			return true
		}
	}
	return false
}

// An ExampleObject is a managed resource, a Lookup or a provider config.
type ExampleObject struct {
	Resource *Resource
	Name     string
	// Arguments are those of spec.forProvider or spec.config.
	Arguments  []ExampleMember
	ValuesFrom []ExampleSource
	Secrets    []*ExampleSecret
	// ConnectionSecret names the object's connection Secret, if another object reads it.
	ConnectionSecret string

	// Needs are the API paths, below the arguments, of the values that only a person can give.
	// It has an empty path if it is not known which they are.
	Needs []string
	// Refusal is what the plugin's validation says against the object, or empty.
	Refusal string
}

// An ExampleMember is a field of an object, or an entry of a map.
type ExampleMember struct {
	Name string
	ExampleValue
	// Restricted leaves the member out of a namespaced config.
	Restricted bool
}

// An ExampleValue has one of its fields set. With none, it is an empty object.
type ExampleValue struct {
	// Literal is JSON.
	Literal json.RawMessage
	Items   []ExampleValue
	Members []ExampleMember
	// Secret is a reference to a Secret, and Target one to another object.
	Secret *ExampleKey
	Target *ExampleTarget
}

// An ExampleKey names a key of a Secret, or the whole Secret.
type ExampleKey struct{ Name, Key string }

// An ExampleTarget is what a reference names.
type ExampleTarget struct {
	Object *ExampleObject
	// Kind is set if the object's is not the field's first target, and Group if its kind's name is not enough.
	Kind, Group bool
}

// An ExampleSource is an entry of spec.valuesFrom. It has either a Secret, or an Object and a path in it.
type ExampleSource struct {
	ToFieldPath, Format string
	Secret              *ExampleKey
	Object              *ExampleObject
	FieldPath           string
}

// An ExampleSecret is a Secret that an example brings with it.
type ExampleSecret struct {
	Name string
	Data map[string]string
}
