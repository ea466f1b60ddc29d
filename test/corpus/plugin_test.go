//go:build corpus

package corpus

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// serveSchema starts a plugin that has the given schema and no validators, and
// returns the TF_REATTACH_PROVIDERS that leads the CLI to it.
func serveSchema(t *testing.T, address string, s *tfjson.ProviderSchema) string {
	server := schemaServer{response: &tfprotov6.GetProviderSchemaResponse{
		Provider:          &tfprotov6.Schema{Block: toBlock(s.ConfigSchema.Block)},
		ResourceSchemas:   toSchemas(s.ResourceSchemas),
		DataSourceSchemas: toSchemas(s.DataSourceSchemas),
		// This spares the server from sending the schema once for each use.
		ServerCapabilities: &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: true},
	}}
	t.Setenv("TF_LOG_SDK", "off")
	started, failed := make(chan *plugin.ReattachConfig, 1), make(chan error, 1)
	go func() {
		failed <- tf6server.Serve(address, func() tfprotov6.ProviderServer { return server },
			tf6server.WithDebug(t.Context(), started, nil), tf6server.WithGoPluginLogger(hclog.NewNullLogger()), tf6server.WithoutLogStderrOverride())
	}()
	select {
	case err := <-failed:
		t.Fatalf("the plugin did not start: %v", err)
		return ""
	case c := <-started:
		type socket struct{ Network, String string }
		type reattach struct {
			Protocol             plugin.Protocol
			ProtocolVersion, Pid int
			Test                 bool
			Addr                 socket
		}
		text, err := json.Marshal(map[string]reattach{address: {c.Protocol, c.ProtocolVersion, c.Pid, true, socket{c.Addr.Network(), c.Addr.String()}}})
		check.Must(t, err)
		return string(text)
	}
}

// A schemaServer answers only the calls that validation makes.
type schemaServer struct {
	tfprotov6.ProviderServer
	response *tfprotov6.GetProviderSchemaResponse
}

func (s schemaServer) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return s.response, nil
}

func (schemaServer) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (schemaServer) ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (schemaServer) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (schemaServer) ValidateDataResourceConfig(context.Context, *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return &tfprotov6.ValidateDataResourceConfigResponse{}, nil
}

func toSchemas(schemas map[string]*tfjson.Schema) map[string]*tfprotov6.Schema {
	converted := map[string]*tfprotov6.Schema{}
	for name, s := range schemas {
		converted[name] = &tfprotov6.Schema{Block: toBlock(s.Block)}
	}
	return converted
}

var (
	blockNesting = map[tfjson.SchemaNestingMode]tfprotov6.SchemaNestedBlockNestingMode{
		tfjson.SchemaNestingModeSingle: tfprotov6.SchemaNestedBlockNestingModeSingle,
		tfjson.SchemaNestingModeGroup:  tfprotov6.SchemaNestedBlockNestingModeGroup,
		tfjson.SchemaNestingModeList:   tfprotov6.SchemaNestedBlockNestingModeList,
		tfjson.SchemaNestingModeSet:    tfprotov6.SchemaNestedBlockNestingModeSet,
		tfjson.SchemaNestingModeMap:    tfprotov6.SchemaNestedBlockNestingModeMap,
	}
	objectNesting = map[tfjson.SchemaNestingMode]tfprotov6.SchemaObjectNestingMode{
		tfjson.SchemaNestingModeSingle: tfprotov6.SchemaObjectNestingModeSingle,
		tfjson.SchemaNestingModeList:   tfprotov6.SchemaObjectNestingModeList,
		tfjson.SchemaNestingModeSet:    tfprotov6.SchemaObjectNestingModeSet,
		tfjson.SchemaNestingModeMap:    tfprotov6.SchemaObjectNestingModeMap,
	}
)

func toBlock(b *tfjson.SchemaBlock) *tfprotov6.SchemaBlock {
	block := &tfprotov6.SchemaBlock{Attributes: toAttributes(b.Attributes)}
	for name, nested := range b.NestedBlocks {
		block.BlockTypes = append(block.BlockTypes, &tfprotov6.SchemaNestedBlock{
			TypeName: name, Block: toBlock(nested.Block), Nesting: blockNesting[nested.NestingMode],
			MinItems: int64(nested.MinItems), MaxItems: int64(nested.MaxItems),
		})
	}
	return block
}

func toAttributes(attributes map[string]*tfjson.SchemaAttribute) []*tfprotov6.SchemaAttribute {
	var converted []*tfprotov6.SchemaAttribute
	for name, a := range attributes {
		attribute := &tfprotov6.SchemaAttribute{
			Name: name, Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
		}
		if nested := a.AttributeNestedType; nested != nil {
			attribute.NestedType = &tfprotov6.SchemaObject{Attributes: toAttributes(nested.Attributes), Nesting: objectNesting[nested.NestingMode]}
		} else {
			attribute.Type = toType(a.AttributeType)
		}
		converted = append(converted, attribute)
	}
	return converted
}

func toType(t cty.Type) tftypes.Type {
	switch {
	case t == cty.String:
		return tftypes.String
	case t == cty.Number:
		return tftypes.Number
	case t == cty.Bool:
		return tftypes.Bool
	case t.IsListType():
		return tftypes.List{ElementType: toType(t.ElementType())}
	case t.IsSetType():
		return tftypes.Set{ElementType: toType(t.ElementType())}
	case t.IsMapType():
		return tftypes.Map{ElementType: toType(t.ElementType())}
	case t.IsTupleType():
		var tuple tftypes.Tuple
		for _, elem := range t.TupleElementTypes() {
			tuple.ElementTypes = append(tuple.ElementTypes, toType(elem))
		}
		return tuple
	case t.IsObjectType():
		object := tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}
		for name, member := range t.AttributeTypes() {
			object.AttributeTypes[name] = toType(member)
		}
		return object
	default:
		return tftypes.DynamicPseudoType
	}
}
