package plugin

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A Type is one resource or data source, as the plugin itself describes it.
type Type struct {
	Name    string
	Version int64
	Shape   *protocol.BlockCodec

	// Identity is nil for a type that has none.
	Identity        *protocol.BlockCodec
	IdentityVersion int64
	// List is the block that says what to list. It is nil for a type that cannot be listed.
	List *protocol.Block

	// Meta is what to send as provider_meta.
	Meta *protocol.DynamicValue

	// Schema and Identities are the plugin's answers, cut down to this type and
	// an empty provider block.
	Schema     *protocol.SchemaResponse
	Identities *protocol.IdentitySchemasResponse
}

// A schemaCache holds the plugin's schema, which all its processes share. Each type
// stays encoded until it is used.
type schemaCache struct {
	mu         sync.Mutex
	schema     *protocol.SchemaResponse
	identities map[string]*protocol.IdentitySchema
	provider   *protocol.BlockCodec

	types sync.Map // typeKey to *Type
}

type typeKey struct {
	name       string
	dataSource bool
}

// prepare fetches the schema if that has not been done, or if the process
// needs the call to set itself up. It returns the provider block's codec.
func (c *schemaCache) prepare(ctx context.Context, p *process) (*protocol.BlockCodec, error) {
	c.mu.Lock()
	if c.schema == nil {
		defer c.mu.Unlock()
		err := c.fetch(ctx, p)
		return c.provider, err
	}
	c.mu.Unlock()
	if c.schema.GetServerCapabilities().GetGetProviderSchemaOptional() {
		return c.provider, nil
	}
	return c.provider, p.call(ctx, protocol.GetSchema, &protocol.Empty{}, &protocol.Raw{})
}

func (c *schemaCache) fetch(ctx context.Context, p *process) error {
	schema, identities := &protocol.SchemaResponse{}, &protocol.IdentitySchemasResponse{}
	if err := p.call(ctx, protocol.GetSchema, &protocol.Empty{}, schema); err != nil {
		return err
	}
	err := p.call(ctx, protocol.GetIdentitySchemas, &protocol.Empty{}, identities)
	if err != nil && status.Code(err) != codes.Unimplemented {
		return err
	}
	if err := protocol.Errors(append(schema.GetDiagnostics(), identities.GetDiagnostics()...)); err != nil {
		return fmt.Errorf("the Terraform provider cannot give its schema: %w", err)
	}
	if c.provider, err = protocol.NewBlockCodec(schema.GetProvider().GetBlock()); err != nil {
		return err
	}
	c.schema, c.identities = schema, identities.GetIdentitySchemas()
	return nil
}

// lookup may be called once prepare has succeeded.
func (c *schemaCache) lookup(key typeKey) (*Type, error) {
	if t, ok := c.types.Load(key); ok {
		return t.(*Type), nil // Nothing else is stored.
	}
	encoded, ok := c.schema.GetResourceSchemas()[key.name]
	if key.dataSource {
		encoded, ok = c.schema.GetDataSourceSchemas()[key.name]
	}
	if !ok {
		return nil, fmt.Errorf("the Terraform provider has no type %s: is it the version that this provider was generated from?", key.name)
	}
	schema := &protocol.Schema{}
	if err := proto.Unmarshal(encoded, schema); err != nil {
		return nil, fmt.Errorf("cannot decode the schema of %s: %w", key.name, err)
	}
	codec, err := protocol.NewBlockCodec(schema.GetBlock())
	if err != nil {
		return nil, err
	}
	t := &Type{
		Name: key.name, Version: schema.GetVersion(), Shape: codec,
		Schema: &protocol.SchemaResponse{
			Provider:           &protocol.Schema{Block: &protocol.Block{}},
			ProviderMeta:       c.schema.GetProviderMeta(),
			ResourceSchemas:    map[string][]byte{key.name: encoded},
			ServerCapabilities: c.schema.GetServerCapabilities(),
		},
		Identities: &protocol.IdentitySchemasResponse{},
	}
	if c.schema.GetProviderMeta() != nil {
		t.Meta = protocol.Null()
	}
	if identity := c.identities[key.name]; identity != nil && !key.dataSource {
		if t.Identity, err = protocol.NewIdentityCodec(identity); err != nil {
			return nil, err
		}
		t.IdentityVersion, t.List = identity.GetVersion(), c.schema.GetListResourceSchemas()[key.name].GetBlock()
		t.Identities.IdentitySchemas = map[string]*protocol.IdentitySchema{key.name: identity}
	}
	c.types.Store(key, t)
	return t, nil
}

// Schema runs the plugin without configuring it, and keeps its schema for later leases.
func (p *Pool) Schema(ctx context.Context) (*protocol.SchemaResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	proc, err := start(p.options, Config{})
	if err != nil {
		return nil, err
	}
	defer proc.stop()
	if _, err := p.schemas.prepare(ctx, proc); err != nil {
		return nil, err
	}
	return p.schemas.schema, nil
}
