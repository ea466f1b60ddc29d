// Package protocol speaks the Terraform plugin protocol, versions 5 and 6: its
// method names, the few messages that the runtime reads, and their values.
// Package plugin makes the calls, and package proxy answers those of the CLI.
package protocol

import (
	"fmt"

	"google.golang.org/protobuf/proto"
)

// A Method is a call of the provider service, by its name in protocol 6.
type Method string

// The methods that the runtime calls, answers or forwards.
const (
	GetSchema          Method = "GetProviderSchema"
	GetIdentitySchemas Method = "GetResourceIdentitySchemas"
	GetFunctions       Method = "GetFunctions"
	ValidateProvider   Method = "ValidateProviderConfig"
	Configure          Method = "ConfigureProvider"
	ValidateResource   Method = "ValidateResourceConfig"
	UpgradeState       Method = "UpgradeResourceState"
	UpgradeIdentity    Method = "UpgradeResourceIdentity"
	Read               Method = "ReadResource"
	Plan               Method = "PlanResourceChange"
	Apply              Method = "ApplyResourceChange"
	Import             Method = "ImportResourceState"
	List               Method = "ListResource"
	ValidateData       Method = "ValidateDataResourceConfig"
	ReadData           Method = "ReadDataSource"
	Stop               Method = "StopProvider"
)

var namesInProtocol5 = map[Method]string{
	GetSchema:        "GetSchema",
	ValidateProvider: "PrepareProviderConfig",
	Configure:        "Configure",
	ValidateResource: "ValidateResourceTypeConfig",
	ValidateData:     "ValidateDataSourceConfig",
	Stop:             "Stop",
}

// Path returns the method's gRPC path in the given protocol version.
func (m Method) Path(protocol int) string {
	if protocol != 5 {
		return "/tfplugin6.Provider/" + string(m)
	}
	if name, ok := namesInProtocol5[m]; ok {
		return "/tfplugin5.Provider/" + name
	}
	return "/tfplugin5.Provider/" + string(m)
}

// MaxMessageSize is the largest message that plugins accept.
const MaxMessageSize = 256 << 20

// Raw is a message that is passed along without being decoded.
type Raw []byte

// Codec is a gRPC codec for protobuf messages and for *[Raw].
type Codec struct{}

// Name is the content subtype, which must be the one that plugins know.
func (Codec) Name() string { return "proto" }

// Marshal encodes a message.
func (Codec) Marshal(v any) ([]byte, error) {
	switch m := v.(type) {
	case *Raw:
		return *m, nil
	case proto.Message:
		return proto.Marshal(m)
	}
	return nil, fmt.Errorf("cannot send a %T", v)
}

// Unmarshal decodes a message.
func (Codec) Unmarshal(data []byte, v any) error {
	switch m := v.(type) {
	case *Raw:
		*m = append(Raw(nil), data...)
		return nil
	case proto.Message:
		return proto.Unmarshal(data, m)
	}
	return fmt.Errorf("cannot receive a %T", v)
}
