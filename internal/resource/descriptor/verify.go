package descriptor

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// Verify checks that a plugin has the schema that the encoded descriptors were
// generated from, and returns the first difference. The protocol has no way to ask
// a plugin for its version, and this tells apart any two releases that differ in
// one of those types.
func Verify(schema *protocol.SchemaResponse, descriptors []string) error {
	seen := map[string]bool{} // Both scopes of a kind have one descriptor.
	for _, encoded := range descriptors {
		if seen[encoded] {
			continue
		}
		seen[encoded] = true
		r, err := Decode(encoded)
		if err != nil {
			return err
		}
		if err := verify(schema, r); err != nil {
			return err
		}
	}
	return nil
}

func verify(all *protocol.SchemaResponse, r *Resource) error {
	schema, subject := all.GetProvider(), "provider block"
	if r.Mode != tf.Provider {
		types := all.GetResourceSchemas()
		if subject = "resource " + r.Type; r.Mode == tf.Data {
			types, subject = all.GetDataSourceSchemas(), "data source "+r.Type
		}
		encoded, ok := types[r.Type]
		if !ok {
			return fmt.Errorf("it has no %s", subject)
		}
		schema = &protocol.Schema{}
		if err := proto.Unmarshal(encoded, schema); err != nil {
			return fmt.Errorf("cannot decode the schema of %s: %w", r.Type, err)
		}
	}
	if found := difference(r.Root, schema.GetBlock(), ""); found != "" {
		return fmt.Errorf("its %s %s", subject, found)
	}
	return nil
}

// difference compares the names of attributes and blocks at every depth, and the
// types of scalars. It returns the first that differs, or "".
func difference(t *Type, b *protocol.Block, prefix string) string {
	for t.Elem != nil {
		t = t.Elem
	}
	// An attribute with no members of its own has nil.
	members := map[string]*protocol.Block{}
	for _, a := range b.GetAttributes() {
		f := t.Field(a.GetName())
		if f == nil {
			return "also has " + prefix + a.GetName()
		}
		if f.Type.Scalar() && string(a.GetType()) != `"`+string(f.Type.Kind)+`"` {
			return fmt.Sprintf("does not have %s%s as a %s", prefix, f.Name, f.Type.Kind)
		}
		if members[f.Name] = nil; a.GetNestedType() != nil {
			members[f.Name] = &protocol.Block{Attributes: a.GetNestedType().GetAttributes()}
		}
	}
	for _, nested := range b.GetBlockTypes() {
		if t.Field(nested.GetTypeName()) == nil {
			return "also has " + prefix + nested.GetTypeName()
		}
		members[nested.GetTypeName()] = nested.GetBlock()
	}
	for _, f := range t.Fields {
		inner, ok := members[f.Name]
		if !ok {
			return "has no " + prefix + f.Name
		}
		if inner != nil {
			if found := difference(f.Type, inner, prefix+f.Name+"."); found != "" {
				return found
			}
		}
	}
	return ""
}
