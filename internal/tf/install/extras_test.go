package install

import (
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

func TestExtras(t *testing.T) {
	field := func(number protowire.Number, value []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
	}
	var encoded []byte
	for number, name := range map[protowire.Number]string{2: "x_thing", 7: "parse", 8: "x_lease", 11: "x_reboot", 30: "x_future"} {
		encoded = append(encoded, field(number, append(field(1, []byte(name)), field(2, nil)...))...)
	}
	plugin := &protocol.SchemaResponse{}
	check.Must(t, proto.Unmarshal(encoded, plugin))
	check.Equal(t, "the names", Extras(plugin), map[schema.Extra][]string{schema.Function: {"parse"}, schema.Ephemeral: {"x_lease"}, schema.Action: {"x_reboot"}})
}
