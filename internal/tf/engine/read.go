package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/metrics"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// An Observation is an external resource at one moment.
type Observation struct {
	// Instance is the form to store, and Values the form to look at.
	Instance *tf.Instance
	Values   tf.Object

	encoded encoded
}

// encoded is an instance as it travels to and from the plugin.
type encoded struct {
	state    *protocol.DynamicValue
	private  []byte
	identity *protocol.Identity
}

// Recall returns what a stored instance holds, without asking the outside system.
func (c *Client) Recall(ctx context.Context, stored *tf.Instance) (*Observation, error) {
	if stored.SchemaVersion > c.typ.Version || c.typ.Identity != nil && stored.IdentityVersion > c.typ.IdentityVersion {
		return nil, &DowngradeError{fmt.Sprintf(
			"it was written by version %s of the Terraform provider, with a newer schema than that of version %s, which runs now",
			stored.ProviderVersion, c.engine.options.Version)}
	}
	identity, err := c.currentIdentity(ctx, stored)
	if err != nil {
		return nil, err
	}
	e := encoded{private: stored.Private, identity: identity}
	if stored.ProviderVersion == c.engine.options.Version && stored.SchemaVersion == c.typ.Version {
		if v, err := c.typ.Shape.FromJSON(stored.Attributes); err == nil && !v.IsNull() {
			values, _ := protocol.Plain(v).(tf.Object)
			e.state, err = c.typ.Shape.Encode(v)
			return &Observation{Instance: stored, Values: values, encoded: e}, err
		}
	}
	// What another release wrote goes through the provider's upgraders.
	if e.state, err = c.upgradeState(ctx, stored); err != nil {
		return nil, fmt.Errorf("cannot upgrade the state of version %s of the Terraform provider: %w", stored.ProviderVersion, err)
	}
	o, err := c.observation(e)
	if err != nil {
		return nil, err
	}
	o.Instance.Tainted = stored.Tainted
	return o, nil
}

// Refresh asks the plugin for the resource as it is now. It returns prior itself
// if nothing has changed, and nil if the resource is gone.
func (c *Client) Refresh(ctx context.Context, prior *Observation) (o *Observation, err error) {
	defer func() { metrics.CountOperation("read", err) }()
	now, err := c.read(ctx, prior.encoded)
	if err != nil {
		return nil, err
	}
	if now.same(prior.encoded) {
		return prior, nil
	}
	if o, err = c.observationAfter(prior.encoded, now); o != nil {
		o.Instance.Tainted = prior.Instance.Tainted
	}
	return o, err
}

// RefreshWithin is Refresh with a timeout of its own.
func (c *Client) RefreshWithin(ctx context.Context, prior *Observation, timeout time.Duration) (*Observation, error) {
	defer c.setReadTimeout(c.readTimeout())
	c.setReadTimeout(timeout)
	return c.Refresh(ctx, prior)
}

// RenewIfStale retires the client's process if that misses a resource which a fresh one finds. Some
// plugins take an expired login for absence, and some remember what they have listed.
func (c *Client) RenewIfStale(ctx context.Context, stored *tf.Instance) {
	prior, err := c.Recall(ctx, stored)
	if err != nil {
		return
	}
	lease := c.plugin.Fresh(ctx)
	if lease == nil {
		return
	}
	defer lease.Release()
	fresh := &Client{engine: c.engine, plugin: lease, typ: c.typ, timeout: c.readTimeout()}
	if found, _ := fresh.Refresh(ctx, prior); found == nil {
		return
	}
	if found, err := c.Refresh(ctx, prior); found == nil && err == nil && c.Renew(0) {
		c.Cured()
	}
}

// observationAfter decodes the answer to a read. One that has lost the ID is how
// some plugins say that the resource is gone, and nothing could be read with it again.
func (c *Client) observationAfter(asked, answer encoded) (*Observation, error) {
	before, beforeErr := c.typ.Shape.Decode(asked.state)
	after, afterErr := c.typ.Shape.Decode(answer.state)
	if err := errors.Join(beforeErr, afterErr); err != nil || after.IsNull() || lostID(before, after) {
		return nil, err
	}
	if answer.identity.GetIdentityData().IsNull() {
		answer.identity = asked.identity
	}
	return c.observationOf(after, answer)
}

func lostID(before, after cty.Value) bool { return hasID(before) && !after.IsNull() && !hasID(after) }

func hasID(v cty.Value) bool {
	if v.IsNull() || !v.Type().IsObjectType() || !v.Type().HasAttribute("id") {
		return false
	}
	id := v.GetAttr("id")
	return id.IsKnown() && !id.IsNull() && !id.RawEquals(cty.StringVal(""))
}

// same is a shortcut: equal values often have equal bytes, though not always.
func (e encoded) same(other encoded) bool {
	return len(e.state.GetMsgpack()) > 0 && bytes.Equal(e.state.GetMsgpack(), other.state.GetMsgpack()) &&
		bytes.Equal(e.private, other.private) && proto.Equal(e.identity, other.identity)
}

func (c *Client) read(ctx context.Context, current encoded) (encoded, error) {
	response := &protocol.ReadResponse{}
	err := c.call(ctx, protocol.Read, &protocol.ReadRequest{
		TypeName: c.typ.Name, CurrentState: current.state, Private: current.private, CurrentIdentity: current.identity,
		ProviderMeta: c.typ.Meta, ClientCapabilities: plugin.Capabilities(),
	}, response)
	if problems, _ := errors.AsType[protocol.Problems](err); len(problems) == 1 && response.GetNewState() != nil && response.GetNewState().IsNull() &&
		strings.HasPrefix(problems[0].Message, "Missing Resource Identity After Read") {
		err = nil // The framework wants an identity even of a resource that the read has found gone.
		c.note(true, nil)
	}
	return encoded{response.GetNewState(), response.GetPrivate(), response.GetNewIdentity()}, err
}

func (c *Client) upgradeState(ctx context.Context, stored *tf.Instance) (*protocol.DynamicValue, error) {
	data := []byte(stored.Attributes)
	if stored.SchemaVersion == c.typ.Version {
		var err error
		if data, err = c.typ.Shape.Prune(data); err != nil {
			return nil, err
		}
	}
	response := &protocol.UpgradeStateResponse{}
	request := &protocol.UpgradeStateRequest{TypeName: c.typ.Name, Version: stored.SchemaVersion, RawState: &protocol.RawState{Json: data}}
	if err := c.call(ctx, protocol.UpgradeState, request, response); err != nil {
		return nil, err
	}
	if response.GetUpgradedState().IsNull() {
		return nil, fmt.Errorf("%s returned no state", protocol.UpgradeState)
	}
	return response.GetUpgradedState(), nil
}

func (c *Client) currentIdentity(ctx context.Context, stored *tf.Instance) (*protocol.Identity, error) {
	if c.typ.Identity == nil || len(stored.Identity) == 0 {
		return nil, nil
	}
	if stored.IdentityVersion == c.typ.IdentityVersion {
		v, err := c.typ.Identity.FromJSON(stored.Identity)
		if err != nil {
			return nil, err
		}
		data, err := c.typ.Identity.Encode(v)
		return &protocol.Identity{IdentityData: data}, err
	}
	response := &protocol.UpgradeIdentityResponse{}
	request := &protocol.UpgradeIdentityRequest{TypeName: c.typ.Name, Version: stored.IdentityVersion, RawIdentity: &protocol.RawState{Json: stored.Identity}}
	if err := c.call(ctx, protocol.UpgradeIdentity, request, response); err != nil {
		return nil, fmt.Errorf("cannot upgrade the resource's identity: %w", err)
	}
	return response.GetUpgradedIdentity(), nil
}

// observation decodes what the plugin returned. Null state gives nil.
func (c *Client) observation(e encoded) (*Observation, error) {
	v, err := c.typ.Shape.Decode(e.state)
	if err != nil || v.IsNull() {
		return nil, err
	}
	return c.observationOf(v, e)
}

func (c *Client) observationOf(v cty.Value, e encoded) (*Observation, error) {
	v = c.typ.Shape.Storable(v)
	attributes, err := c.typ.Shape.ToJSON(v)
	if err != nil {
		return nil, err
	}
	instance := &tf.Instance{ProviderVersion: c.engine.options.Version, SchemaVersion: c.typ.Version, Attributes: attributes, Private: e.private}
	if data := e.identity.GetIdentityData(); c.typ.Identity != nil && !data.IsNull() {
		identity, err := c.typ.Identity.Decode(data)
		if err != nil {
			return nil, err
		}
		// SDKv2 answers with nulls if a resource never sets its identity, and those would be the same for all.
		if slices.ContainsFunc(identity.AsValueSlice(), func(member cty.Value) bool { return !member.IsNull() }) {
			if instance.Identity, err = c.typ.Identity.ToJSON(c.typ.Identity.Storable(identity)); err != nil {
				return nil, err
			}
			instance.IdentityVersion = c.typ.IdentityVersion
		}
	}
	values, _ := protocol.Plain(v).(tf.Object)
	return &Observation{Instance: instance, Values: values, encoded: e}, nil
}

// Lookup reads a data source.
func (c *Client) Lookup(ctx context.Context, values tf.Object) (_ tf.Object, err error) {
	defer func() { metrics.CountOperation("lookup", err) }()
	config, err := c.typ.Shape.Configuration(values)
	if err != nil {
		return nil, InvalidError{err}
	}
	validated := &protocol.DiagnosticsResponse{}
	if err := c.send(ctx, protocol.ValidateData, &protocol.ValidateDataRequest{TypeName: c.typ.Name, Config: config}, validated); err != nil {
		return nil, err
	}
	if err := protocol.Errors(validated.GetDiagnostics()); err != nil {
		return nil, InvalidError{err}
	}
	response := &protocol.ReadDataResponse{}
	if err := c.call(ctx, protocol.ReadData, &protocol.ReadDataRequest{TypeName: c.typ.Name, Config: config, ProviderMeta: c.typ.Meta}, response); err != nil {
		return nil, err
	}
	result, err := c.typ.Shape.Values(response.GetState())
	if err == nil && result == nil {
		err = fmt.Errorf("the data source %s found nothing", c.typ.Name)
	}
	return result, err
}
