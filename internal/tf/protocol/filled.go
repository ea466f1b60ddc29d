package protocol

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/tf"
)

// Filled returns the dotted paths, without indexes or keys, of the attributes that
// have a value in stored JSON. Each maps to whether the schema has the attribute.
// False, zero and empty count as no value, since SDKv2 stores them for what is unset.
func (s *BlockCodec) Filled(data []byte) (map[string]bool, error) {
	v, err := tf.DecodeJSON(data)
	if err != nil {
		return nil, err
	}
	paths := map[string]bool{}
	filled(s.Type, v, "", paths)
	return paths, nil
}

func filled(t cty.Type, v any, prefix string, paths map[string]bool) {
	switch c := v.(type) {
	case []any:
		for _, item := range c {
			if t.IsCollectionType() {
				filled(t.ElementType(), item, prefix, paths)
			}
		}
	case tf.Object:
		for name, member := range c {
			switch {
			case t.IsMapType():
				filled(t.ElementType(), member, prefix, paths)
			case t.IsObjectType() && !blank(member):
				if paths[prefix+name] = t.HasAttribute(name); t.HasAttribute(name) {
					filled(t.AttributeType(name), member, prefix+name+".", paths)
				}
			}
		}
	}
}

// blank does not look into a collection: that a block is there at all may be a setting.
func blank(v any) bool {
	switch c := v.(type) {
	case string:
		return c == ""
	case bool:
		return !c
	case json.Number:
		return strings.Trim(string(c), "-0.") == ""
	case []any:
		return len(c) == 0
	case tf.Object:
		return len(c) == 0
	}
	return true
}
