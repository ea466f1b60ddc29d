package plugin

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/descriptor"
	"github.com/jetway-io/jetway/internal/wire"
)

// A MismatchError says how the plugin's schema differs from a descriptor.
type MismatchError struct{ difference string }

func (e *MismatchError) Error() string { return e.difference }

// Verify checks that the plugin has the schema that the encoded descriptors were
// generated from. The protocol has no way to ask a plugin for its version, and
// this tells apart any two releases that differ in one of those types.
//
// It runs the plugin without configuring it, and keeps the schema for later leases.
func (p *Pool) Verify(ctx context.Context, descriptors []string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	proc, err := start(p.options, Config{})
	if err != nil {
		return err
	}
	_, err = p.schemas.prepare(ctx, proc)
	if proc.stop(); err != nil {
		return err
	}
	seen := map[string]bool{} // Both scopes of a kind have one descriptor.
	for _, encoded := range descriptors {
		if seen[encoded] {
			continue
		}
		seen[encoded] = true
		r, err := descriptor.Decode(encoded)
		if err != nil {
			return err
		}
		if err := verify(p.schemas.schema, r); err != nil {
			return err
		}
	}
	return nil
}

func verify(all *wire.SchemaResponse, r *descriptor.Resource) error {
	schema, subject := all.GetProvider(), "provider block"
	if r.Mode != descriptor.Provider {
		types := all.GetResourceSchemas()
		if subject = "resource " + r.Type; r.Mode == descriptor.Data {
			types, subject = all.GetDataSourceSchemas(), "data source "+r.Type
		}
		encoded, ok := types[r.Type]
		if !ok {
			return &MismatchError{"it has no " + subject}
		}
		schema = &wire.Schema{}
		if err := proto.Unmarshal(encoded, schema); err != nil {
			return fmt.Errorf("cannot decode the schema of %s: %w", r.Type, err)
		}
	}
	if found := difference(r.Root, schema.GetBlock(), ""); found != "" {
		return &MismatchError{"its " + subject + " " + found}
	}
	return nil
}

// difference compares the names of attributes and blocks at every depth, and the
// types of scalars. It returns the first that differs, or "".
func difference(t *descriptor.Type, b *wire.Block, prefix string) string {
	for t.Elem != nil {
		t = t.Elem
	}
	// An attribute with no members of its own has nil.
	members := map[string]*wire.Block{}
	for _, a := range b.GetAttributes() {
		f := t.Field(a.GetName())
		if f == nil {
			return "also has " + prefix + a.GetName()
		}
		if f.Type.Scalar() && string(a.GetType()) != `"`+string(f.Type.Kind)+`"` {
			return fmt.Sprintf("does not have %s%s as a %s", prefix, f.Name, f.Type.Kind)
		}
		if members[f.Name] = nil; a.GetNestedType() != nil {
			members[f.Name] = &wire.Block{Attributes: a.GetNestedType().GetAttributes()}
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
