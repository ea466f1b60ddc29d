package protocol

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Nesting modes of blocks and nested attributes.
const (
	nestingSingle = 1
	nestingList   = 2
	nestingSet    = 3
	nestingMap    = 4
	nestingGroup  = 5
)

// A Shape is a block of a plugin's own schema, reduced to what is needed to
// encode and decode its values.
type Shape struct {
	// Type is the object type against which values are encoded.
	Type   cty.Type
	blocks map[string]nestedShape
}

type nestedShape struct {
	*Shape
	nesting int32
}

// NewShape derives the shape of a block.
func NewShape(b *Block) (*Shape, error) {
	members, err := attributeTypes(b.GetAttributes())
	if err != nil {
		return nil, err
	}
	s := &Shape{blocks: map[string]nestedShape{}}
	for _, nb := range b.GetBlockTypes() {
		inner, err := NewShape(nb.GetBlock())
		if err != nil {
			return nil, err
		}
		s.blocks[nb.GetTypeName()] = nestedShape{Shape: inner, nesting: nb.GetNesting()}
		t := nest(inner.Type, nb.GetNesting())
		if inner.Type.HasDynamicTypes() && (t.IsListType() || t.IsMapType()) {
			// The items may differ in type, so they travel as a tuple or an object.
			t = cty.DynamicPseudoType
		}
		members[nb.GetTypeName()] = t
	}
	s.Type = cty.Object(members)
	return s, nil
}

// NewIdentityShape derives the shape of a resource's identity.
func NewIdentityShape(s *IdentitySchema) (*Shape, error) {
	b := &Block{}
	for _, a := range s.GetIdentityAttributes() {
		b.Attributes = append(b.Attributes, &Attribute{Name: a.GetName(), Type: a.GetType()})
	}
	return NewShape(b)
}

func attributeTypes(attributes []*Attribute) (map[string]cty.Type, error) {
	types := make(map[string]cty.Type, len(attributes))
	for _, a := range attributes {
		if nested := a.GetNestedType(); nested != nil {
			members, err := attributeTypes(nested.GetAttributes())
			if err != nil {
				return nil, err
			}
			types[a.GetName()] = nest(cty.Object(members), nested.GetNesting())
			continue
		}
		t, err := ctyjson.UnmarshalType(a.GetType())
		if err != nil {
			return nil, fmt.Errorf("cannot read the type of %s in the plugin's schema: %w", a.GetName(), err)
		}
		types[a.GetName()] = t.WithoutOptionalAttributesDeep()
	}
	return types, nil
}

func nest(t cty.Type, nesting int32) cty.Type {
	switch nesting {
	case nestingList:
		return cty.List(t)
	case nestingSet:
		return cty.Set(t)
	case nestingMap:
		return cty.Map(t)
	}
	return t
}
