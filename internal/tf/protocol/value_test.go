package protocol

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func attribute(name, typ string) *Block {
	return &Block{Attributes: []*Attribute{{Name: name, Type: []byte(typ)}}}
}

func nestedBlock(nesting int32, inner *Block) *Block {
	return &Block{BlockTypes: []*NestedBlock{{TypeName: "v", Nesting: nesting, Block: inner}}}
}

func nestedAttribute(nesting int32) *Block {
	return &Block{Attributes: []*Attribute{{Name: "v", NestedType: &NestedObject{Nesting: nesting, Attributes: leaf.GetAttributes()}}}}
}

var (
	leaf     = attribute("a", `"string"`)
	leafType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{"a": tftypes.String}}
)

func codecOf(t *testing.T, b *Block) *BlockCodec {
	t.Helper()
	s, err := NewBlockCodec(b)
	check.Must(t, err)
	return s
}

func object(t *testing.T, text string) tf.Object {
	t.Helper()
	v, err := tf.DecodeJSON([]byte(text))
	check.Must(t, err)
	o, _ := v.(tf.Object)
	return o
}

func expectValue(t *testing.T, what string, got cty.Value, want string) {
	t.Helper()
	text, err := json.Marshal(Plain(got))
	check.Must(t, err)
	if string(text) != want {
		t.Errorf("%s is %s, want %s", what, text, want)
	}
}

// Each value goes to a plugin's own decoder, back through its encoder, and
// through the form that is stored.
func TestValuesSurviveAPluginAndStorage(t *testing.T) {
	for name, c := range map[string]struct {
		block       *Block
		typ         tftypes.Type
		given, want string
	}{
		"absent attribute":   {attribute("v", `"string"`), tftypes.String, `null`, `null`},
		"empty string":       {attribute("v", `"string"`), tftypes.String, `""`, `""`},
		"template syntax":    {attribute("v", `"string"`), tftypes.String, `"${a} %{b}"`, `"${a} %{b}"`},
		"false":              {attribute("v", `"bool"`), tftypes.Bool, `false`, `false`},
		"64-bit integer":     {attribute("v", `"number"`), tftypes.Number, `9223372036854775807`, `9223372036854775807`},
		"beyond 64 bits":     {attribute("v", `"number"`), tftypes.Number, `18446744073709551617`, `18446744073709551617`},
		"decimal fraction":   {attribute("v", `"number"`), tftypes.Number, `0.1`, `0.1`},
		"exponent":           {attribute("v", `"number"`), tftypes.Number, `1e3`, `1000`},
		"empty list":         {attribute("v", `["list","string"]`), tftypes.List{ElementType: tftypes.String}, `[]`, `[]`},
		"list keeps order":   {attribute("v", `["list","string"]`), tftypes.List{ElementType: tftypes.String}, `["b","a"]`, `["b","a"]`},
		"set is sorted":      {attribute("v", `["set","string"]`), tftypes.Set{ElementType: tftypes.String}, `["b","a","b"]`, `["a","b"]`},
		"map keeps its keys": {attribute("v", `["map","number"]`), tftypes.Map{ElementType: tftypes.Number}, `{"A.b":0}`, `{"A.b":0}`},
		"object is filled":   {attribute("v", `["object",{"a":"string"},["a"]]`), leafType, `{}`, `{"a":null}`},
		"tuple": {
			attribute("v", `["tuple",["bool",["object",{"a":"string"}]]]`), tftypes.Tuple{ElementTypes: []tftypes.Type{tftypes.Bool, leafType}},
			`[true,{}]`, `[true,{"a":null}]`,
		},
		"dynamic":                 {attribute("v", `"dynamic"`), tftypes.DynamicPseudoType, `{"k":[1,"x"]}`, `{"k":[1,"x"]}`},
		"absent single block":     {nestedBlock(nestingSingle, leaf), leafType, `null`, `null`},
		"absent group block":      {nestedBlock(nestingGroup, leaf), leafType, `null`, `{"a":null}`},
		"absent list block":       {nestedBlock(nestingList, leaf), tftypes.List{ElementType: leafType}, `null`, `[]`},
		"absent set block":        {nestedBlock(nestingSet, leaf), tftypes.Set{ElementType: leafType}, `null`, `[]`},
		"absent map block":        {nestedBlock(nestingMap, leaf), tftypes.Map{ElementType: leafType}, `null`, `{}`},
		"list block":              {nestedBlock(nestingList, leaf), tftypes.List{ElementType: leafType}, `[{"a":"x"},{}]`, `[{"a":"x"},{"a":null}]`},
		"blocks of mixed types":   {nestedBlock(nestingList, attribute("a", `"dynamic"`)), tftypes.DynamicPseudoType, `[{"a":1},{"a":"x"}]`, `[{"a":1},{"a":"x"}]`},
		"absent nested attribute": {nestedAttribute(nestingList), tftypes.List{ElementType: leafType}, `null`, `null`},
		"nested attribute":        {nestedAttribute(nestingMap), tftypes.Map{ElementType: leafType}, `{"k":{}}`, `{"k":{"a":null}}`},
	} {
		t.Run(name, func(t *testing.T) {
			s, want := codecOf(t, c.block), `{"v":`+c.want+`}`
			sent, err := s.Configuration(object(t, `{"v":`+c.given+`}`))
			check.Must(t, err)

			typ := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"v": c.typ}}
			received, err := tfprotov6.DynamicValue{MsgPack: sent.GetMsgpack()}.Unmarshal(typ)
			check.Must(t, err)
			returned, err := tfprotov6.NewDynamicValue(typ, received)
			check.Must(t, err)
			v, err := s.Decode(&DynamicValue{Msgpack: returned.MsgPack})
			check.Must(t, err)
			expectValue(t, "the returned value", v, want)

			stored, err := s.ToJSON(s.Storable(v))
			check.Must(t, err)
			v, err = s.FromJSON(stored)
			check.Must(t, err)
			expectValue(t, "the stored value", v, want)
		})
	}
}

func TestStorableHasNoUnknownsAndNoNullBlocks(t *testing.T) {
	inner := nestedBlock(nestingSet, leaf)
	inner.Attributes = attribute("id", `"string"`).GetAttributes()
	item := cty.ObjectVal(map[string]cty.Value{
		"id": cty.UnknownVal(cty.String),
		"v":  cty.NullVal(cty.Set(codecOf(t, leaf).Type)),
	})
	v := codecOf(t, nestedBlock(nestingList, inner)).Storable(cty.ObjectVal(map[string]cty.Value{"v": cty.ListVal([]cty.Value{item})}))
	expectValue(t, "the value", v, `{"v":[{"id":null,"v":[]}]}`)
}

func TestDecodeTakesBothEncodings(t *testing.T) {
	for want, values := range map[string][]*DynamicValue{
		`null`:      {nil, {}, Null(), {Json: []byte(`null`)}},
		`{"a":"x"}`: {{Json: []byte(`{"a":"x"}`)}, {Msgpack: []byte("\x81\xa1a\xa1x")}},
	} {
		for _, encoded := range values {
			v, err := codecOf(t, leaf).Decode(encoded)
			check.Must(t, err)
			expectValue(t, encoded.String(), v, want)
		}
	}
}

func TestMisfitsAreErrors(t *testing.T) {
	s := codecOf(t, attribute("a", `"number"`))
	_, configured := s.Configuration(object(t, `{"a":"x"}`))
	_, decoded := s.Decode(&DynamicValue{Msgpack: []byte("\x81\xa1b\x01")})
	_, stored := s.FromJSON([]byte(`{"b":1}`))
	_, schema := NewBlockCodec(attribute("a", `"integer"`))
	for want, err := range map[string]error{
		"the configuration does not fit": configured, "the plugin returned": decoded, "the stored value": stored, "the type of a": schema,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestPruneDropsOnlyRemovedAttributes(t *testing.T) {
	b := nestedBlock(nestingList, attribute("tags", `["map",["object",{"a":"number"}]]`))
	b.Attributes = attribute("free", `"dynamic"`).GetAttributes()
	got, err := codecOf(t, b).Prune([]byte(`{"free":{"type":"bool","value":true},"old":1,"v":[{"old":1,"tags":{"old":{"a":9007199254740993,"old":1}}}]}`))
	check.Must(t, err)
	if want := `{"free":{"type":"bool","value":true},"v":[{"tags":{"old":{"a":9007199254740993}}}]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilledTellsWhatHasAValue(t *testing.T) {
	b := nestedBlock(nestingList, attribute("tags", `["map",["object",{"a":"number"}]]`))
	got, err := codecOf(t, b).Filled([]byte(`{"null":null,"no":false,"zero":0,"text":"","list":[],"map":{},"ten":10,"block":[{}],
		"v":[{"yes":true,"tags":{"key":{"a":1,"b":"x"}}}]}`))
	check.Must(t, err)
	want := map[string]bool{"ten": false, "block": false, "v": true, "v.yes": false, "v.tags": true, "v.tags.a": true, "v.tags.b": false}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
