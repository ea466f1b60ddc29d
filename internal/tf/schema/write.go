package schema

import (
	"encoding/json"
	"errors"
	"io"
)

// Write encodes the provider as compact JSON that [Read] turns into an equal
// tree. Equal trees give equal bytes. The format is Terraform's, without the
// parts that Jetway has no use for, and with the version and SDKv2's facts.
func Write(w io.Writer, p *Provider) error {
	if p.Address == "" {
		return errors.New("cannot write a schema whose provider has no address")
	}
	var e encoder
	doc := documentJSON{FormatVersion: "1.0", Providers: map[string]*providerJSON{p.Address: {
		Version:     p.Version,
		Config:      e.resource(p.Config),
		Resources:   e.resources(p.Resources),
		DataSources: e.resources(p.DataSources),
	}}}
	if e.err != nil {
		return e.err
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out.Encode(doc)
}

// encoder turns the tree back into its JSON types, and keeps any error.
type encoder struct {
	err error
}

func (e *encoder) resources(in map[string]*Resource) map[string]*resourceJSON {
	out := make(map[string]*resourceJSON, len(in))
	for name, resource := range in {
		out[name] = e.resource(resource)
	}
	return out
}

func (e *encoder) resource(in *Resource) *resourceJSON {
	return &resourceJSON{Version: in.Version, Block: e.block(in.Fields, in.Description, in.Deprecated)}
}

func (e *encoder) block(fields Fields, description string, deprecated bool) *blockJSON {
	out := &blockJSON{
		Attributes: map[string]*attributeJSON{}, Blocks: map[string]*blockTypeJSON{},
		Description: description, Deprecated: deprecated,
	}
	for _, f := range fields {
		if f.Form != Block && f.Form != GroupBlock {
			out.Attributes[f.Name] = e.attribute(f)
			continue
		}
		out.Blocks[f.Name] = &blockTypeJSON{
			Nesting: nestingMode(f), Block: e.block(f.Type.Innermost().Fields, f.Description, f.Deprecated),
			MinItems: f.MinItems, MaxItems: f.MaxItems, Facts: f.Facts, Computed: f.Computed, Sensitive: f.Sensitive,
		}
	}
	return out
}

func (e *encoder) attribute(f *Field) *attributeJSON {
	out := &attributeJSON{
		Description: f.Description, Facts: f.Facts,
		Required: f.Required, Optional: f.Optional, Computed: f.Computed,
		Sensitive: f.Sensitive, WriteOnly: f.WriteOnly, Deprecated: f.Deprecated,
	}
	if f.Form == NestedAttribute {
		out.Nested = &nestedTypeJSON{
			Nesting: nestingMode(f), Attributes: e.block(f.Type.Innermost().Fields, "", false).Attributes,
			MinItems: f.MinItems, MaxItems: f.MaxItems,
		}
		return out
	}
	raw, err := json.Marshal(describeType(f.Type))
	e.err = errors.Join(e.err, err)
	out.Type, out.MinItems, out.MaxItems = raw, f.MinItems, f.MaxItems
	return out
}

func nestingMode(f *Field) string {
	switch {
	case f.Form == GroupBlock:
		return nestingGroup
	case f.Type.Kind == Object:
		return nestingSingle
	default:
		return f.Type.Kind.String()
	}
}
