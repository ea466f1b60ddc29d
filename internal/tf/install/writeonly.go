package install

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// WriteOnlyArguments returns the write-only arguments of a resource type, each as
// the names that lead to it. It reads the plugin's own schema, because a CLI that
// does not know such arguments prints them as ordinary ones.
func WriteOnlyArguments(plugin *protocol.SchemaResponse, resourceType string) ([][]string, error) {
	schema := &protocol.Schema{}
	if err := proto.Unmarshal(plugin.GetResourceSchemas()[resourceType], schema); err != nil {
		return nil, fmt.Errorf("cannot decode the schema of %s: %w", resourceType, err)
	}
	return writeOnlyIn(schema.GetBlock().GetAttributes(), schema.GetBlock().GetBlockTypes(), nil), nil
}

func writeOnlyIn(attributes []*protocol.Attribute, blocks []*protocol.NestedBlock, parent []string) (found [][]string) {
	for _, a := range attributes {
		path := append(slices.Clip(parent), a.GetName())
		if isWriteOnly(a) {
			found = append(found, path)
		}
		found = append(found, writeOnlyIn(a.GetNestedType().GetAttributes(), nil, path)...)
	}
	for _, b := range blocks {
		found = append(found, writeOnlyIn(b.GetBlock().GetAttributes(), b.GetBlock().GetBlockTypes(), append(slices.Clip(parent), b.GetTypeName()))...)
	}
	return found
}

// isWriteOnly reads a flag that is field 10 in protocol 5 and field 11 in protocol 6.
// Each uses the other number for something of another wire type, so one message
// cannot declare it for both.
func isWriteOnly(a *protocol.Attribute) bool {
	for rest := a.ProtoReflect().GetUnknown(); len(rest) > 0; {
		number, wireType, length := protowire.ConsumeField(rest)
		if length < 0 {
			return false
		}
		if (number == 10 || number == 11) && wireType == protowire.VarintType {
			value, _ := protowire.ConsumeVarint(rest[protowire.SizeTag(number):])
			return protowire.DecodeBool(value)
		}
		rest = rest[length:]
	}
	return false
}
