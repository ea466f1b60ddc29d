package schema

import (
	"encoding/json"
	"errors"
	"io"

	tfjson "github.com/hashicorp/terraform-json"
)

// Write encodes the provider as compact JSON that [Read] turns into an equal
// tree. Equal trees give equal bytes. The format is Terraform's, without the
// parts that Jetway has no use for, and with the version and SDKv2's facts.
func Write(w io.Writer, p *Provider) error {
	if p.Address == "" {
		return errors.New("cannot write a schema whose provider has no address")
	}
	doc := documentJSON{FormatVersion: "1.0", Providers: map[string]*providerJSON{p.Address: {
		Version:     p.Version,
		Config:      encodeResource(p.Config),
		Resources:   encodeResources(p.Resources),
		DataSources: encodeResources(p.DataSources),
	}}}
	for extra, names := range doc.Providers[p.Address].extras() {
		*names = namesJSON{}
		for _, name := range p.Extras[extra] {
			(*names)[name] = struct{}{}
		}
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out.Encode(doc)
}

func encodeResources(in map[string]*Resource) map[string]*resourceJSON {
	out := make(map[string]*resourceJSON, len(in))
	for name, resource := range in {
		out[name] = encodeResource(resource)
	}
	return out
}

func encodeResource(in *Resource) *resourceJSON {
	return &resourceJSON{Version: in.Version, Block: encodeBlock(in.Fields, in.Description, in.Deprecated)}
}

func encodeBlock(fields Fields, description string, deprecated bool) *blockJSON {
	out := &blockJSON{
		Attributes: map[string]*attributeJSON{}, Blocks: map[string]*blockTypeJSON{},
		Description: description, Deprecated: deprecated,
	}
	for _, f := range fields {
		if f.Form != Block && f.Form != GroupBlock {
			out.Attributes[f.Name] = encodeAttribute(f)
			continue
		}
		out.Blocks[f.Name] = &blockTypeJSON{
			Nesting: nestingMode(f), Block: encodeBlock(f.Type.Innermost().Fields, f.Description, f.Deprecated),
			MinItems: f.MinItems, MaxItems: f.MaxItems, Facts: f.Facts, Computed: f.Computed, Sensitive: f.Sensitive,
		}
	}
	return out
}

func encodeAttribute(f *Field) *attributeJSON {
	out := &attributeJSON{
		Description: f.Description, Facts: f.Facts,
		Required: f.Required, Optional: f.Optional, Computed: f.Computed,
		Sensitive: f.Sensitive, WriteOnly: f.WriteOnly, Deprecated: f.Deprecated,
	}
	if f.Form == NestedAttribute {
		out.Nested = &nestedTypeJSON{
			Nesting: nestingMode(f), Attributes: encodeBlock(f.Type.Innermost().Fields, "", false).Attributes,
			MinItems: f.MinItems, MaxItems: f.MaxItems,
		}
		return out
	}
	out.Type, _ = json.Marshal(describeType(f.Type)) // Strings, lists and maps always encode.
	out.MinItems, out.MaxItems = f.MinItems, f.MaxItems
	return out
}

func nestingMode(f *Field) tfjson.SchemaNestingMode {
	switch {
	case f.Form == GroupBlock:
		return tfjson.SchemaNestingModeGroup
	case f.Type.Kind == Object:
		return tfjson.SchemaNestingModeSingle
	default:
		return tfjson.SchemaNestingMode(f.Type.Kind)
	}
}
