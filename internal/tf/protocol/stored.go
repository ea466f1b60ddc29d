package protocol

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/tf"
)

// Prune drops, from stored JSON, the attributes that the schema lacks. A
// provider may remove an attribute without raising its schema version, and
// then refuses state that still has it.
func (s *BlockCodec) Prune(data []byte) ([]byte, error) {
	v, err := tf.DecodeJSON(data)
	if err != nil {
		return nil, err
	}
	walkAttributes(s.Type, v, "", func(parent tf.Object, _, name string, known bool) {
		if !known {
			delete(parent, name)
		}
	})
	return json.Marshal(v)
}

// Filled returns the dotted paths, without indexes or keys, of the attributes that
// have a value in stored JSON. Each maps to whether the schema has the attribute.
// False, zero and empty count as no value, since SDKv2 stores them for what is unset.
func (s *BlockCodec) Filled(data []byte) (map[string]bool, error) {
	v, err := tf.DecodeJSON(data)
	if err != nil {
		return nil, err
	}
	paths := map[string]bool{}
	walkAttributes(s.Type, v, "", func(parent tf.Object, prefix, name string, known bool) {
		if !blank(parent[name]) {
			paths[prefix+name] = known
		}
	})
	return paths, nil
}

// walkAttributes visits each attribute in v, and enters those that are known to t.
func walkAttributes(t cty.Type, v any, prefix string, visit func(parent tf.Object, prefix, name string, known bool)) {
	switch c := v.(type) {
	case []any:
		for _, item := range c {
			if t.IsCollectionType() {
				walkAttributes(t.ElementType(), item, prefix, visit)
			}
		}
	case tf.Object:
		for name, member := range c {
			switch {
			case t.IsMapType():
				walkAttributes(t.ElementType(), member, prefix, visit)
			case t.IsObjectType():
				if visit(c, prefix, name, t.HasAttribute(name)); t.HasAttribute(name) {
					walkAttributes(t.AttributeType(name), member, prefix+name+".", visit)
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
