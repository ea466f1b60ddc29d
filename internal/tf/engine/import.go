package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/metrics"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// IdentityAttributes returns the names in the type's resource identity. Both lists
// are empty for a type that has none.
func (c *Client) IdentityAttributes() (required, optional []string) {
	for _, a := range c.typ.Identities.GetIdentitySchemas()[c.typ.Name].GetIdentityAttributes() {
		if a.GetRequiredForImport() {
			required = append(required, a.GetName())
		} else {
			optional = append(optional, a.GetName())
		}
	}
	return required, optional
}

// Import imports and reads a resource, by the query's identity or else by its
// import ID. It returns nil if the read finds none.
func (c *Client) Import(ctx context.Context, q tf.Query) (_ *Observation, err error) {
	defer func() { metrics.CountOperation("import", err) }()
	stub, err := c.importStub(ctx, q)
	if stub == nil {
		return nil, err
	}
	asked, err := c.inScope(encoded{stub.GetState(), stub.GetPrivate(), stub.GetIdentity()}, q.Scope)
	if err != nil {
		return nil, err
	}
	answer, err := c.read(ctx, asked)
	if err != nil {
		return nil, err
	}
	return c.observationAfter(asked, answer)
}

// CheckImport returns what the importer has against a query. It leaves out the read.
func (c *Client) CheckImport(ctx context.Context, q tf.Query) error {
	_, err := c.importStub(ctx, q)
	return err
}

// importStub returns the partial state that an importer makes for the first read, or nil.
func (c *Client) importStub(ctx context.Context, q tf.Query) (*protocol.ImportedResource, error) {
	request := &protocol.ImportRequest{TypeName: c.typ.Name, Id: q.ImportID, ClientCapabilities: plugin.Capabilities()}
	if q.Identity != nil && c.typ.Identity != nil {
		values := tf.Object{}
		for name, text := range q.Identity {
			values[name] = text
		}
		data, err := c.typ.Identity.Configuration(values)
		if err != nil {
			return nil, err
		}
		request.Id, request.Identity = "", &protocol.Identity{IdentityData: data}
	}
	response := &protocol.ImportResponse{}
	if err := c.call(ctx, protocol.Import, request, response); err != nil {
		return nil, err
	}
	// An import may bring related resources of other types along.
	for _, r := range response.GetImportedResources() {
		if r.GetTypeName() == c.typ.Name && !r.GetState().IsNull() {
			return r, nil
		}
	}
	return nil, nil
}

// inScope points a stub at the given region, project and so on. An importer takes
// those of the provider block, and the read goes by the stub.
func (c *Client) inScope(stub encoded, scope map[string]string) (encoded, error) {
	if len(scope) == 0 {
		return stub, nil
	}
	v, err := c.typ.Shape.Decode(stub.state)
	if err != nil {
		return stub, err
	}
	members := v.AsValueMap()
	for name, text := range scope {
		if present, ok := members[name]; ok && present.Type() == cty.String && !present.RawEquals(cty.StringVal(text)) {
			members[name], stub.identity = cty.StringVal(text), nil // The read fills the identity in again.
		}
	}
	stub.state, err = c.typ.Shape.Encode(cty.ObjectVal(members))
	return stub, err
}

// ErrNotListable means that the type cannot be listed, or not with the arguments at hand.
var ErrNotListable = errors.New("the type cannot be listed")

// A Listed is one resource in a list.
type Listed struct {
	Identity    tf.Object
	DisplayName string
	// Values is nil unless they were asked for.
	Values tf.Object
}

// ListArguments returns the names of the texts that narrow a list. It fails for a type that has no list.
func (c *Client) ListArguments() (required, optional []string, err error) {
	if c.typ.List == nil {
		return nil, nil, ErrNotListable
	}
	for _, a := range c.typ.List.GetAttributes() {
		if a.GetRequired() {
			required = append(required, a.GetName())
		} else if string(a.GetType()) == `"string"` {
			optional = append(optional, a.GetName())
		}
	}
	return required, optional, nil
}

// List visits the resources that exist, until visit returns false. Those of the
// arguments that the type's list block also has, such as a region or a parent, narrow it.
func (c *Client) List(ctx context.Context, arguments map[string]string, withValues bool, visit func(Listed) bool) (err error) {
	config, err := c.listConfig(arguments)
	if err != nil {
		return err
	}
	defer func() { metrics.CountOperation("list", err) }()
	if err := c.plugin.AwaitTurn(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(c.readTimeout(), cancel)
	defer silence.Stop()
	receive, err := c.plugin.Stream(ctx, protocol.List, &protocol.ListRequest{
		TypeName: c.typ.Name, Config: config, IncludeResourceObject: withValues, Limit: math.MaxInt32,
	})
	if err != nil {
		return err
	}
	for {
		silence.Reset(c.readTimeout())
		event := &protocol.ListEvent{}
		if err := receive(event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !silence.Stop() {
			return fmt.Errorf("%s failed: %w", protocol.List, plugin.ErrTimeout)
		} else if err != nil {
			c.note(false, err)
			return err
		}
		identity, identityErr := c.typ.Identity.Values(event.GetIdentity().GetIdentityData())
		values, valuesErr := c.typ.Shape.Values(event.GetResourceObject())
		if err := errors.Join(protocol.Errors(event.GetDiagnostic()), identityErr, valuesErr); err != nil {
			return err
		}
		if identity != nil && !visit(Listed{identity, event.GetDisplayName(), values}) {
			return nil
		}
	}
}

func (c *Client) listConfig(arguments map[string]string) (*protocol.DynamicValue, error) {
	if c.typ.List == nil {
		return nil, ErrNotListable
	}
	codec, err := protocol.NewBlockCodec(c.typ.List)
	if err != nil {
		return nil, err
	}
	values := tf.Object{}
	for _, a := range c.typ.List.GetAttributes() {
		if text, ok := arguments[a.GetName()]; ok && codec.Type.AttributeType(a.GetName()) == cty.String {
			values[a.GetName()] = text
		} else if a.GetRequired() {
			return nil, ErrNotListable
		}
	}
	return codec.Configuration(values)
}
