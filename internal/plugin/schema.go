package plugin

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/wire"
)

// A Type is one resource or data source, as the plugin itself describes it.
type Type struct {
	Name    string
	Version int64
	Shape   *wire.Shape

	// Identity is nil for a type that has none.
	Identity        *wire.Shape
	IdentityVersion int64

	// Meta is what to send as provider_meta.
	Meta *wire.DynamicValue

	// Schema and Identities are the plugin's answers, cut down to this type and
	// an empty provider block.
	Schema     *wire.SchemaResponse
	Identities *wire.IdentitySchemasResponse
}

// A catalog holds the plugin's schema, which all its processes share. Each type
// stays encoded until it is used.
type catalog struct {
	mu         sync.Mutex
	schema     *wire.SchemaResponse
	identities map[string]*wire.IdentitySchema
	provider   *wire.Shape

	types sync.Map // typeKey to *Type
}

type typeKey struct {
	name       string
	dataSource bool
}

// prepare fetches the schema if that has not been done, or if the process
// needs the call to set itself up. It returns the provider block's shape.
func (c *catalog) prepare(ctx context.Context, p *process) (*wire.Shape, error) {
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
	return c.provider, p.call(ctx, wire.GetSchema, &wire.Empty{}, &wire.Raw{})
}

func (c *catalog) fetch(ctx context.Context, p *process) error {
	schema, identities := &wire.SchemaResponse{}, &wire.IdentitySchemasResponse{}
	if err := p.call(ctx, wire.GetSchema, &wire.Empty{}, schema); err != nil {
		return err
	}
	err := p.call(ctx, wire.GetIdentitySchemas, &wire.Empty{}, identities)
	if err != nil && status.Code(err) != codes.Unimplemented {
		return err
	}
	if err := wire.Errors(append(schema.GetDiagnostics(), identities.GetDiagnostics()...)); err != nil {
		return fmt.Errorf("the Terraform provider cannot give its schema: %w", err)
	}
	if c.provider, err = wire.NewShape(schema.GetProvider().GetBlock()); err != nil {
		return err
	}
	c.schema, c.identities = schema, identities.GetIdentitySchemas()
	return nil
}

// lookup may be called once prepare has succeeded.
func (c *catalog) lookup(key typeKey) (*Type, error) {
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
	schema := &wire.Schema{}
	if err := proto.Unmarshal(encoded, schema); err != nil {
		return nil, fmt.Errorf("cannot decode the schema of %s: %w", key.name, err)
	}
	shape, err := wire.NewShape(schema.GetBlock())
	if err != nil {
		return nil, err
	}
	t := &Type{
		Name: key.name, Version: schema.GetVersion(), Shape: shape,
		Schema: &wire.SchemaResponse{
			Provider:           &wire.Schema{Block: &wire.Block{}},
			ProviderMeta:       c.schema.GetProviderMeta(),
			ResourceSchemas:    map[string][]byte{key.name: encoded},
			ServerCapabilities: c.schema.GetServerCapabilities(),
		},
		Identities: &wire.IdentitySchemasResponse{},
	}
	if c.schema.GetProviderMeta() != nil {
		t.Meta = wire.Null()
	}
	if identity := c.identities[key.name]; identity != nil && !key.dataSource {
		if t.Identity, err = wire.NewIdentityShape(identity); err != nil {
			return nil, err
		}
		t.IdentityVersion = identity.GetVersion()
		t.Identities.IdentitySchemas = map[string]*wire.IdentitySchema{key.name: identity}
	}
	c.types.Store(key, t)
	return t, nil
}
