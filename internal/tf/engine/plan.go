package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/metrics"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// An Action is what a plan does, as the CLI's log spells it. The log has one word
// for a replacement, where terraform-json's Actions have two.
type Action string

// Actions.
const (
	None    Action = ""
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// A Request asks what it takes to bring a resource to the given values.
type Request struct {
	// Body is the resource's block, in Terraform's JSON syntax.
	Body tf.Object
	// Secrets names the top-level arguments that no read brings back.
	Secrets []string
	// Ignore holds the entries of ignore_changes.
	Ignore []string
	// Standing, if set, holds arguments that are in effect whether they are valid or not.
	// What the plugin's validation has against those too does not stop the plan.
	Standing tf.Object
	// Prior is the resource as just read, or nil if there is none.
	Prior *tf.Instance
	// Repair asks to mend a tainted resource in place, not to replace it.
	Repair bool
	// Urgent puts the request ahead of routine ones.
	Urgent bool
	// Fragile is as in [plugin.Work].
	Fragile bool
	// EagerWithin is for a caller that will apply a create without its details. If a run of its own plans one in that time,
	// the plan is returned before the CLI's call, so that the journal is told meanwhile. The outcome may then be [ErrNotAsked].
	EagerWithin time.Duration
}

// A Plan is a change that is ready to be applied. Its CLI has made the first call of the change, or is about
// to. That call goes no further unless the plan is applied. It must be applied or closed.
type Plan struct {
	Action  Action
	job     *job
	request Request
	// first waits for that call. It is nil for a plan with nothing to do, and for a deletion.
	first awaitCall
}

// Plan has the CLI make a plan, in a run that it shares with whatever else is waiting.
func (c *Client) Plan(ctx context.Context, r Request) (_ *Plan, err error) {
	defer func() { metrics.CountOperation("plan", err) }()
	if r.Prior == nil { // No read has had to wait, so the creates would all queue up ahead of other calls.
		if err := c.plugin.AwaitTurn(ctx); err != nil {
			return nil, err
		}
	}
	if r.Urgent {
		c.plugin.Declare(ctx, plugin.Work{Shape: c.shapeOf(r), Fragile: r.Fragile})
	}
	p := &Plan{request: r}
	if p.job, err = c.newJob(r); err != nil {
		return nil, err
	}
	first, _, err := p.job.plan(ctx, c.engine.changes, 0)
	switch {
	case errors.Is(err, errCreating):
		p.Action, p.first = Create, p.job.expectCreate(ctx)
		return p, nil
	case err != nil:
		return nil, err
	case first == nil:
		return p, nil
	}
	p.first = first.arrived()
	switch _, change, err := p.first.decoded(); {
	case err != nil:
		p.Close()
		return nil, err
	case change.GetPriorState().IsNull():
		p.Action = Create
	case change.GetPlannedState().IsNull():
		p.Action = Replace
	default:
		p.Action = Update
	}
	return p, nil
}

// An awaitCall returns an apply call of the CLI, once that has come.
type awaitCall func() (*call, error)

// arrived returns the awaitCall of a call that has come, or nil for nil.
func (c *call) arrived() awaitCall {
	if c == nil {
		return nil
	}
	return func() (*call, error) { return c, nil }
}

// decoded waits for the call, and returns it with its content.
func (await awaitCall) decoded() (*call, *protocol.ApplyRequest, error) {
	c, err := await()
	if err != nil {
		return nil, nil, err
	}
	request := &protocol.ApplyRequest{}
	return c, request, proto.Unmarshal(c.request, request)
}

// shapeOf returns the [plugin.Work.Shape] of a request.
func (c *Client) shapeOf(r Request) string {
	return fmt.Sprint(c.typ.Name, slices.Sorted(maps.Keys(r.Body)))
}

// PlanDelete prepares to destroy a resource, for which its state is enough.
// The CLI runs only when the plan is applied.
func (c *Client) PlanDelete(_ context.Context, prior *tf.Instance) (_ *Plan, err error) {
	p := &Plan{Action: Delete, request: Request{Prior: prior, Urgent: true}}
	if p.job, err = c.newJob(p.request); err != nil {
		return nil, err
	}
	p.job.body = nil
	return p, nil
}

// Close discards the plan, unless it has been applied.
func (p *Plan) Close() {
	if p.job.seat != nil {
		p.job.seat.leave()
	}
}
