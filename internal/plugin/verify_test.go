package plugin

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/descriptor"
	"github.com/jetway-io/jetway/internal/wire"
)

func TestASchemaIsComparedWithItsDescriptor(t *testing.T) {
	object := func(fields ...*descriptor.Field) *descriptor.Type {
		return &descriptor.Type{Kind: descriptor.Object, Fields: fields}
	}
	port := &descriptor.Field{Name: "port", Type: &descriptor.Type{Kind: descriptor.Number}}
	rule := &descriptor.Field{Name: "rule", Type: &descriptor.Type{Kind: descriptor.List, Elem: object(port)}}
	thing := &descriptor.Resource{Type: "x_thing", Mode: descriptor.Managed, Root: object(rule)}

	number := &wire.Attribute{Name: "port", Type: []byte(`"number"`)}
	block := func(name string, attributes ...*wire.Attribute) *wire.Block {
		return &wire.Block{BlockTypes: []*wire.NestedBlock{{TypeName: name, Block: &wire.Block{Attributes: attributes}}}}
	}
	for want, b := range map[string]*wire.Block{
		"":                                       block("rule", number),
		"it has no resource x_thing":             nil,
		"its resource x_thing has no rule":       {},
		"its resource x_thing also has rules":    block("rules", number),
		"its resource x_thing has no rule.port":  block("rule"),
		"its resource x_thing also has rule.tag": block("rule", number, &wire.Attribute{Name: "tag"}),
		"its resource x_thing does not have rule.port as a number": block("rule", &wire.Attribute{Name: "port", Type: []byte(`"string"`)}),
	} {
		all := &wire.SchemaResponse{}
		if b != nil {
			encoded, err := proto.Marshal(&wire.Schema{Block: b})
			if err != nil {
				t.Fatal(err)
			}
			all.ResourceSchemas = map[string][]byte{"x_thing": encoded}
		}
		got := ""
		if err := verify(all, thing); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
