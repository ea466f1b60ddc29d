package descriptor

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

func TestASchemaIsComparedWithItsDescriptor(t *testing.T) {
	object := func(fields ...*Field) *Type {
		return &Type{Kind: Object, Fields: fields}
	}
	port := &Field{Name: "port", Type: &Type{Kind: Number}}
	rule := &Field{Name: "rule", Type: &Type{Kind: List, Elem: object(port)}}
	thing := &Resource{Type: "x_thing", Mode: tf.Managed, Root: object(rule)}

	number := &protocol.Attribute{Name: "port", Type: []byte(`"number"`)}
	block := func(name string, attributes ...*protocol.Attribute) *protocol.Block {
		return &protocol.Block{BlockTypes: []*protocol.NestedBlock{{TypeName: name, Block: &protocol.Block{Attributes: attributes}}}}
	}
	for want, b := range map[string]*protocol.Block{
		"":                                       block("rule", number),
		"it has no resource x_thing":             nil,
		"its resource x_thing has no rule":       {},
		"its resource x_thing also has rules":    block("rules", number),
		"its resource x_thing has no rule.port":  block("rule"),
		"its resource x_thing also has rule.tag": block("rule", number, &protocol.Attribute{Name: "tag"}),
		"its resource x_thing does not have rule.port as a number": block("rule", &protocol.Attribute{Name: "port", Type: []byte(`"string"`)}),
	} {
		all := &protocol.SchemaResponse{}
		if b != nil {
			encoded, err := proto.Marshal(&protocol.Schema{Block: b})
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
