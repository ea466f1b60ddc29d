package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

var (
	errTooDeep       = fmt.Errorf("%w: it is nested more than %d levels deep", ErrLimit, maxDepth)
	errTooManyFields = fmt.Errorf("%w: it has more than %d fields", ErrLimit, maxFields)

	typeNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
)

// builder turns the decoded JSON into the tree, and holds it to the limits.
type builder struct {
	fieldCount int
	// types has each distinct attribute type, keyed by its JSON.
	types map[string]measuredType
}

type measuredType struct {
	*Type
	depth, fieldCount int
}

func build(address string, in *providerJSON) (*Provider, error) {
	if in == nil || len(in.Resources)+len(in.DataSources) == 0 {
		return nil, fmt.Errorf("the schema of %s has no resources and no data sources", address)
	}
	b := builder{types: map[string]measuredType{}}
	out := &Provider{Address: address, Version: in.Version, Config: &Resource{}}
	var err error
	if in.Config != nil && in.Config.Block != nil {
		if out.Config, err = b.resource(in.Config); err != nil {
			return nil, fmt.Errorf("provider block: %w", err)
		}
	}
	if out.Resources, err = b.resources(in.Resources); err != nil {
		return nil, fmt.Errorf("resource %w", err)
	}
	if out.DataSources, err = b.resources(in.DataSources); err != nil {
		return nil, fmt.Errorf("data source %w", err)
	}
	for extra, names := range in.extras() {
		out.SetExtra(extra, slices.Collect(maps.Keys(*names)))
	}
	return out, nil
}

func (b *builder) resources(in map[string]*resourceJSON) (map[string]*Resource, error) {
	out := make(map[string]*Resource, len(in))
	for _, name := range slices.Sorted(maps.Keys(in)) {
		if !typeNamePattern.MatchString(name) {
			return nil, fmt.Errorf("%q: a type name holds only letters, digits, underscores and dashes", name)
		}
		resource, err := b.resource(in[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		out[name] = resource
	}
	return out, nil
}

func (b *builder) resource(in *resourceJSON) (*Resource, error) {
	if in == nil || in.Block == nil {
		return nil, errors.New(`"block" is missing`)
	}
	fields, err := b.fields(in.Block.Attributes, in.Block.Blocks, 1)
	if err != nil {
		return nil, err
	}
	return &Resource{Description: in.Block.Description, Deprecated: in.Block.Deprecated, Version: in.Version, Fields: fields}, nil
}

func (b *builder) fields(attributes map[string]*attributeJSON, blocks map[string]*blockTypeJSON, depth int) (Fields, error) {
	count := len(attributes) + len(blocks)
	if count == 0 {
		return nil, nil
	}
	if err := b.admit(depth, count); err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.AppendSeq(make([]string, 0, count), maps.Keys(attributes)), maps.Keys(blocks))
	slices.Sort(names)

	storage, out := make([]Field, count), make(Fields, count)
	for i, name := range names {
		out[i] = &storage[i]
		var err error
		switch attribute, block := attributes[name], blocks[name]; {
		case name == "":
			return nil, errors.New("a field has an empty name")
		case attribute != nil && block != nil:
			err = errors.New("it is both an attribute and a block")
		case attribute != nil:
			storage[i], err = b.attribute(attribute, depth)
		case block != nil:
			storage[i], err = b.block(block, depth)
		default:
			err = errors.New("its schema is null")
		}
		if err != nil {
			return nil, within(name, err)
		}
		storage[i].Name = name
	}
	return out, nil
}

// admit counts more fields, the deepest of which is at the given depth.
func (b *builder) admit(depth, count int) error {
	b.fieldCount += count
	switch {
	case depth > maxDepth:
		return errTooDeep
	case b.fieldCount > maxFields:
		return errTooManyFields
	default:
		return nil
	}
}

func (b *builder) attribute(in *attributeJSON, depth int) (Field, error) {
	out := Field{
		Description: in.Description, Facts: in.Facts, MinItems: in.MinItems, MaxItems: in.MaxItems,
		Required: in.Required, Optional: in.Optional, Computed: in.Computed,
		Sensitive: in.Sensitive, WriteOnly: in.WriteOnly, Deprecated: in.Deprecated,
	}
	if !in.Required && !in.Optional && !in.Computed {
		return out, errors.New("it is neither required, optional nor computed")
	}
	if in.Nested == nil {
		measured, err := b.attributeType(in.Type)
		if err != nil {
			return out, err
		}
		out.Type = measured.Type
		return out, b.admit(depth+measured.depth, measured.fieldCount)
	}
	fields, err := b.fields(in.Nested.Attributes, nil, depth+1)
	if err != nil {
		return out, err
	}
	out.Form, out.MinItems, out.MaxItems = NestedAttribute, in.Nested.MinItems, in.Nested.MaxItems
	out.Type, err = nest(in.Nested.Nesting, fields)
	return out, err
}

func (b *builder) block(in *blockTypeJSON, depth int) (Field, error) {
	if in.Block == nil {
		return Field{}, errors.New(`"block" is missing`)
	}
	out := Field{
		Form: Block, Description: in.Block.Description, Facts: in.Facts, MinItems: in.MinItems, MaxItems: in.MaxItems,
		Required: in.MinItems > 0, Optional: in.MinItems <= 0, Computed: in.Computed,
		Sensitive: in.Sensitive, Deprecated: in.Block.Deprecated,
	}
	if in.Nesting == tfjson.SchemaNestingModeGroup {
		out.Form = GroupBlock
	}
	fields, err := b.fields(in.Block.Attributes, in.Block.Blocks, depth+1)
	if err != nil {
		return out, err
	}
	out.Type, err = nest(in.Nesting, fields)
	return out, err
}

func nest(mode tfjson.SchemaNestingMode, fields Fields) (*Type, error) {
	object := &Type{Kind: Object, Fields: fields}
	switch kind := Kind(mode); {
	case mode == tfjson.SchemaNestingModeSingle, mode == tfjson.SchemaNestingModeGroup:
		return object, nil
	case kind == List, kind == Set, kind == Map:
		return &Type{Kind: kind, Elem: object}, nil
	default:
		return nil, fmt.Errorf("unknown nesting_mode %q", mode)
	}
}

func (b *builder) attributeType(raw json.RawMessage) (measuredType, error) {
	if known, ok := b.types[string(raw)]; ok {
		return known, nil
	}
	if len(raw) == 0 {
		return measuredType{}, errors.New(`"type" is missing`)
	}
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return measuredType{}, err
	}
	var measured measuredType
	var err error
	if measured.Type, err = measured.parse(value, 0); err == nil {
		b.types[string(raw)] = measured
	}
	return measured, err
}

// fieldError is a fault in one field. Its path grows on the way out of the tree.
type fieldError struct {
	path string
	err  error
}

func within(name string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{path: name + "." + inner.path, err: inner.err}
	}
	return &fieldError{path: name, err: err}
}

func (e *fieldError) Error() string { return "field " + e.path + ": " + e.err.Error() }

func (e *fieldError) Unwrap() error { return e.err }
