package protocol

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/jetway-io/jetway/internal/tf"
)

// msgpackNil is how null of any type is encoded.
const msgpackNil = 0xc0

// Null returns the null value.
func Null() *DynamicValue { return &DynamicValue{Msgpack: []byte{msgpackNil}} }

// IsNull reports whether the value is null or absent.
func (x *DynamicValue) IsNull() bool {
	if m := x.GetMsgpack(); len(m) > 0 {
		return m[0] == msgpackNil
	}
	return len(x.GetJson()) == 0 || string(x.GetJson()) == "null"
}

// Encode encodes a value for a plugin.
func (s *BlockCodec) Encode(v cty.Value) (*DynamicValue, error) {
	data, err := msgpack.Marshal(v, s.Type)
	if err != nil {
		return nil, fmt.Errorf("cannot encode a value for the plugin: %w", err)
	}
	return &DynamicValue{Msgpack: data}, nil
}

// Decode decodes what a plugin returned.
func (s *BlockCodec) Decode(x *DynamicValue) (v cty.Value, err error) {
	switch {
	case x.IsNull():
		v = cty.NullVal(s.Type)
	case len(x.GetMsgpack()) > 0:
		v, err = msgpack.Unmarshal(x.GetMsgpack(), s.Type)
	default:
		v, err = ctyjson.Unmarshal(x.GetJson(), s.Type)
	}
	if err != nil {
		return cty.NilVal, fmt.Errorf("the plugin returned a value that does not fit its schema: %w", err)
	}
	return v, nil
}

// Storable makes a returned value fit to be state, as Terraform does: what is
// still unknown becomes null, and absent collections of blocks become empty.
func (s *BlockCodec) Storable(v cty.Value) cty.Value {
	if !v.IsWhollyKnown() {
		v = cty.UnknownAsNull(v)
	}
	return s.withEmptyBlocks(v)
}

func (s *BlockCodec) withEmptyBlocks(v cty.Value) cty.Value {
	if v.IsNull() || len(s.blocks) == 0 {
		return v
	}
	members := v.AsValueMap()
	for name, b := range s.blocks {
		member := members[name]
		t := member.Type()
		switch {
		case b.nesting == nestingSingle || b.nesting == nestingGroup:
			members[name] = b.withEmptyBlocks(member)
		case !t.IsListType() && !t.IsSetType(), b.Type.HasDynamicTypes():
		case member.IsNull() || len(b.blocks) > 0:
			var items []cty.Value
			if !member.IsNull() {
				for _, item := range member.AsValueSlice() {
					items = append(items, b.withEmptyBlocks(item))
				}
			}
			members[name] = collect(t, items)
		}
	}
	return cty.ObjectVal(members)
}

func collect(t cty.Type, items []cty.Value) cty.Value {
	switch {
	case t.IsListType() && len(items) == 0:
		return cty.ListValEmpty(t.ElementType())
	case t.IsListType():
		return cty.ListVal(items)
	case len(items) == 0:
		return cty.SetValEmpty(t.ElementType())
	}
	return cty.SetVal(items)
}

// Unknown stands, anywhere in a configuration, for a value that is yet to come.
// A plugin's validation passes over it.
type Unknown struct{}

// Configuration encodes values as the configuration of the block.
func (s *BlockCodec) Configuration(values tf.Object) (*DynamicValue, error) {
	v, err := ctyconvert.Convert(s.block(values), s.Type)
	if err != nil {
		return nil, fmt.Errorf("the configuration does not fit the plugin's schema: %w", err)
	}
	return s.Encode(v)
}

// block builds a block's value, in which what is absent is null or empty.
func (s *BlockCodec) block(v any) cty.Value {
	if _, unknown := v.(Unknown); unknown {
		return cty.UnknownVal(s.Type)
	}
	values, _ := v.(tf.Object)
	members := map[string]cty.Value{}
	for name, t := range s.Type.AttributeTypes() {
		b, isBlock := s.blocks[name]
		_, unknown := values[name].(Unknown)
		switch {
		case !isBlock || unknown:
			members[name] = build(t, values[name], build)
		case b.nesting == nestingSingle && values[name] == nil:
			members[name] = cty.NullVal(t)
		case b.nesting == nestingSingle || b.nesting == nestingGroup:
			members[name] = b.block(values[name])
		default:
			items := values[name]
			if items == nil {
				items = []any{}
				if b.nesting == nestingMap {
					items = tf.Object{}
				}
			}
			members[name] = build(cty.DynamicPseudoType, items, func(_ cty.Type, item any, _ builder) cty.Value { return b.block(item) })
		}
	}
	return cty.ObjectVal(members)
}

type builder func(t cty.Type, v any, inner builder) cty.Value

// build turns decoded JSON into tuples and objects that convert to t.
func build(t cty.Type, v any, inner builder) cty.Value {
	elemType := cty.DynamicPseudoType
	if t.IsCollectionType() {
		elemType = t.ElementType()
	}
	switch c := v.(type) {
	case Unknown:
		return cty.UnknownVal(t)
	case string:
		return cty.StringVal(c)
	case bool:
		return cty.BoolVal(c)
	case json.Number:
		if n, err := cty.ParseNumberVal(c.String()); err == nil {
			return n
		}
		return cty.StringVal(c.String()) // Out of range, which the conversion reports.
	case []any:
		items := make([]cty.Value, len(c))
		for i, item := range c {
			if t.IsTupleType() && i < t.Length() {
				elemType = t.TupleElementType(i)
			}
			items[i] = inner(elemType, item, build)
		}
		return cty.TupleVal(items)
	case tf.Object:
		members := map[string]cty.Value{}
		if t.IsObjectType() {
			for name, memberType := range t.AttributeTypes() {
				members[name] = inner(memberType, c[name], build)
			}
		} else {
			for key, member := range c {
				members[key] = inner(elemType, member, build)
			}
		}
		return cty.ObjectVal(members)
	}
	return cty.NullVal(t)
}

// Plain returns a wholly known value as decoded JSON, with sets in their
// canonical order.
func Plain(v cty.Value) any {
	t := v.Type()
	switch {
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		return plainNumber(v.AsBigFloat())
	case t.IsObjectType() || t.IsMapType():
		out := make(tf.Object, v.LengthInt())
		for key, member := range v.Elements() {
			out[key.AsString()] = Plain(member)
		}
		return out
	}
	out := make([]any, 0, v.LengthInt())
	for _, item := range v.Elements() {
		out = append(out, Plain(item))
	}
	return out
}

func plainNumber(f *big.Float) any {
	if f.IsInf() {
		return nil
	}
	// The search for the shortest decimal is slow, and an integer needs none.
	if n, accuracy := f.Int64(); accuracy == big.Exact {
		return json.Number(strconv.FormatInt(n, 10))
	}
	return json.Number(f.Text('f', -1))
}

// FromJSON decodes a value as a state file holds it.
func (s *BlockCodec) FromJSON(data []byte) (cty.Value, error) {
	v, err := ctyjson.Unmarshal(data, s.Type)
	if err != nil {
		return cty.NilVal, fmt.Errorf("the stored value does not fit the plugin's schema: %w", err)
	}
	return v, nil
}

// ToJSON encodes a value as a state file holds it.
func (s *BlockCodec) ToJSON(v cty.Value) (json.RawMessage, error) {
	data, err := ctyjson.Marshal(v, s.Type)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the state: %w", err)
	}
	return data, nil
}

// Values decodes what a plugin returned into its [BlockCodec.Storable] form, as
// decoded JSON. Null gives nil.
func (s *BlockCodec) Values(x *DynamicValue) (tf.Object, error) {
	v, err := s.Decode(x)
	if err != nil {
		return nil, err
	}
	values, _ := Plain(s.Storable(v)).(tf.Object)
	return values, nil
}
