package install

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// extraFields are the maps in a plugin's schema that the runtime has no use for, and so does not declare.
var extraFields = map[protowire.Number]schema.Extra{7: schema.Function, 8: schema.Ephemeral, 10: schema.StateStore, 11: schema.Action}

// Extras returns the names of a plugin's other types. It reads the plugin's own schema, because a CLI
// prints only the sorts that it knows, and OpenTofu knows no actions.
func Extras(plugin *protocol.SchemaResponse) map[schema.Extra][]string {
	names := map[schema.Extra][]string{}
	eachMessage(plugin.ProtoReflect().GetUnknown(), func(field protowire.Number, entry []byte) {
		if extra, known := extraFields[field]; known {
			eachMessage(entry, func(field protowire.Number, key []byte) {
				if field == 1 {
					names[extra] = append(names[extra], string(key))
				}
			})
		}
	})
	return names
}

// eachMessage visits the fields that hold a message or a string.
func eachMessage(encoded []byte, visit func(protowire.Number, []byte)) {
	for len(encoded) > 0 {
		number, wireType, length := protowire.ConsumeField(encoded)
		if length < 0 {
			return
		}
		if wireType == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(encoded[protowire.SizeTag(number):])
			visit(number, value)
		}
		encoded = encoded[length:]
	}
}
