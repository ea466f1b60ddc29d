package providerdocs

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/tf"
)

// An Example is one piece of HCL on a page, evaluated as far as it can be without
// an apply. Variables and locals are filled in, and of a block with count or
// for_each, one instance is kept.
//
// Examples are as their authors wrote them. One may name a type, an argument or an
// attribute that the schema lacks, or refer to a block that it does not declare.
type Example struct {
	// Title is the heading above the example.
	Title  string  `json:"title,omitempty"`
	Blocks []Block `json:"blocks"`
}

// An Address names a block within an example.
type Address struct {
	Mode tf.Mode `json:"mode"`
	// Type is the Terraform type, or the name of a provider.
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
}

// A Block is a resource, data or provider block, of any provider.
type Block struct {
	Address
	// Arguments holds nested blocks too, each kind as a List of Objects. Meta-arguments are left out.
	Arguments map[string]Value `json:"arguments,omitempty"`
	DependsOn []Address        `json:"dependsOn,omitempty"`
	// Refusal is what the plugin's validation says against the block, if nothing was found that satisfies it.
	Refusal string `json:"refusal,omitempty"`
}

// A Value is the value of an expression. Guess aside, at most one field is set.
// With none, it is null or an empty collection.
type Value struct {
	// Literal is a string, a number or a bool, as JSON.
	Literal json.RawMessage `json:"is,omitempty"`
	// Guess marks a Literal that Jetway made up: it has the right form, and may name nothing real.
	Guess bool `json:"guess,omitempty"`
	// Ref is an attribute of another block.
	Ref *Ref `json:"ref,omitempty"`
	// Template is a string made of Literal strings, Refs and Unknowns, as "${a.b.arn}/*"
	// or a jsonencode of a document with references gives.
	Template []Value `json:"template,omitempty"`

	// List is a list, a set or a tuple, and Object is an object or a map.
	List   []Value          `json:"list,omitempty"`
	Object map[string]Value `json:"object,omitempty"`

	// Unknown is the source of an expression that only a person can give a value,
	// such as file("key.pem"), or a variable with no default.
	Unknown string `json:"unknown,omitempty"`
}

// String returns a Literal string.
func String(text string) Value {
	literal, _ := json.Marshal(text) // Any string can be encoded.
	return Value{Literal: literal}
}

// Text returns the string that v is, if it is a Literal one.
func (v Value) Text() (text string, ok bool) {
	if len(v.Literal) < 2 || v.Literal[0] != '"' {
		return "", false
	} else if !slices.Contains(v.Literal, '\\') {
		return string(v.Literal[1 : len(v.Literal)-1]), true
	}
	err := json.Unmarshal(v.Literal, &text)
	return text, err == nil
}

// Empty reports whether v is null or an empty collection.
func (v Value) Empty() bool {
	return v.Literal == nil && v.Ref == nil && len(v.Template)+len(v.List)+len(v.Object)+len(v.Unknown) == 0
}

// Any reports whether test holds for v, or for a value inside it.
func (v Value) Any(test func(Value) bool) bool {
	inside := func(inner Value) bool { return inner.Any(test) }
	for _, member := range v.Object {
		if inside(member) {
			return true
		}
	}
	return test(v) || slices.ContainsFunc(v.Template, inside) || slices.ContainsFunc(v.List, inside)
}

// A Ref is an attribute of a block.
type Ref struct {
	Address
	// Attribute is a dotted Terraform path, without indexes.
	Attribute string `json:"attribute"`
}

// A Link says that an argument takes its value from an attribute of another block.
type Link struct {
	// Field is a dotted Terraform path, without indexes. Below a map, it ends in the key.
	Field string
	To    Ref
	// Partial says that the attribute is only a part of a longer string.
	Partial bool
}

// Links returns the block's references, in order of field. A list has one for each item that refers.
func (b *Block) Links() []Link {
	var links []Link
	var visit func(field string, v Value, partial bool)
	visit = func(field string, v Value, partial bool) {
		if v.Ref != nil {
			links = append(links, Link{Field: field, To: *v.Ref, Partial: partial})
		}
		for _, part := range v.Template {
			visit(field, part, true)
		}
		for _, item := range v.List {
			visit(field, item, partial)
		}
		for _, name := range slices.Sorted(maps.Keys(v.Object)) {
			visit(field+"."+name, v.Object[name], partial)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
		visit(name, b.Arguments[name], false)
	}
	return links
}
