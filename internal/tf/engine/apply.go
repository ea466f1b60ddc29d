package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/metrics"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A Journal is told of each call that changes the external resource, just
// before it is sent, and can prevent it. current is the resource at that moment:
// nil means that the call creates it. A replacement makes two calls.
type Journal func(current *tf.Instance) error

// An Outcome is what came of an apply. It is drawn from the plugin's answers as
// the proxy saw them, so it holds even if the CLI died.
type Outcome struct {
	// Instance is the resource now, or nil if there is none. It must be stored
	// whatever Err says.
	Instance *tf.Instance
	// Result has Instance's values, if the plugin returned any.
	Result *Observation
	// Promise is nil unless a create or an update has succeeded.
	Promise *Promise
	// Created is set if Instance is a new resource.
	Created bool
	// Unknown is set if a create was sent, and no answer tells what became of it.
	Unknown bool
	// Err is nil if every call that was made succeeded. A replacement may still
	// have stopped after its first half.
	Err error
}

// Apply carries the plan out and closes it. It returns only when no call to
// the plugin is running, which may take hours.
func (p *Plan) Apply(ctx context.Context, journal Journal) Outcome {
	defer p.Close()
	c := p.job.client
	c.setReadTimeout(max(c.readTimeout(), longestRead)) // No worker waits for the reads from here on.
	a := &applier{job: p.job, journal: journal, secrets: p.request.Secrets, outcome: Outcome{Instance: p.request.Prior}}
	o, next := &a.outcome, p.first
	if p.Action == Delete {
		var first *call
		first, _, o.Err = p.job.plan(ctx, c.engine.changes, 0)
		next = first.arrived()
	}
	if next == nil && o.Err == nil {
		o.Err = errors.New("the CLI has found nothing to change")
	}
	for next != nil {
		if a.call(ctx, next); o.Err != nil {
			break
		}
		// A CLI that was dismissed or killed has nothing to add to the answer. One that complains has found fault with it.
		following, e, err := p.job.follow(ctx, nil)
		if next = following.arrived(); ctx.Err() == nil {
			o.Err = cmp.Or(err, e.complaint)
		}
	}
	if o.Err != nil {
		if o.Promise = nil; o.Created {
			o.Instance.Tainted = true
		}
	}
	metrics.CountOperation(string(p.Action), o.Err)
	return *o
}

// An applier makes the apply calls of one plan, which come one after another.
type applier struct {
	*job
	journal Journal
	secrets []string
	outcome Outcome
}

// call makes the CLI's next call, and answers the CLI unless it fails.
func (a *applier) call(ctx context.Context, next awaitCall) {
	creating, sent := a.outcome.Instance == nil, false
	fail := func(err error, sent bool) { a.outcome.Err, a.outcome.Unknown = err, creating && sent }
	defer func() {
		// This runs apart from any reconcile, so a panic would end the process and lose every running change.
		if bug := recover(); bug != nil {
			a.client.engine.options.Log.Error(nil, "A change has panicked", "panic", fmt.Sprint(bug), "stack", string(debug.Stack()))
			fail(fmt.Errorf("a bug in Jetway, whose trace is in the provider's log: %v", bug), sent)
		}
	}()
	done, err := a.admit(ctx)
	if err != nil {
		fail(err, false)
		return
	}
	defer done()
	c, request, err := a.receive(next)
	if err != nil {
		fail(err, false)
		return
	}
	ctx, cancel := plugin.WithTimeout(ctx, a.client.engine.options.ApplyTimeout)
	defer cancel()
	sent = true
	var answer protocol.Raw
	if err := a.client.plugin.Call(ctx, protocol.Apply, &c.request, &answer); err != nil {
		a.client.noteUnanswered(err, creating)
		fail(err, !errors.Is(err, plugin.ErrNotSent))
	} else if err := a.applyResponse(request, answer, creating); err != nil {
		fail(err, true)
	} else if a.outcome.Err == nil {
		c.answer <- answer
	}
}

// receive returns the call that has been admitted, and its content, unless it may not be sent after all.
func (a *applier) receive(next awaitCall) (*call, *protocol.ApplyRequest, error) {
	c, request, err := next.decoded()
	switch {
	case err != nil:
	case (a.outcome.Instance == nil) != request.GetPriorState().IsNull():
		err = errors.New("the CLI asked for a change that does not follow from the resource's state")
	case a.client.engine.interrupted.Load(): // The plugin has been told to stop only the calls that it had by then.
		err = errStopping
	}
	return c, request, err
}

// admit returns when a call may be sent. done must be called after it.
func (a *applier) admit(ctx context.Context) (done func(), err error) {
	if err := a.client.plugin.AwaitTurn(ctx); err != nil {
		return nil, err
	}
	record := func() error {
		if a.client.engine.interrupted.Load() {
			return errStopping
		}
		a.client.plugin.Recover(ctx) // If it cannot, the call fails without being sent.
		return a.journal(a.outcome.Instance)
	}
	switch {
	case a.outcome.Instance == nil:
		return a.client.engine.paceOf(a.owner).awaitCreate(ctx, record)
	case a.body == nil:
		return a.client.engine.paceOf(a.owner).awaitDestroy(ctx, record)
	}
	return func() {}, record()
}

// applyResponse updates the outcome with an answer, by Terraform's own rules.
func (a *applier) applyResponse(request *protocol.ApplyRequest, answer protocol.Raw, creating bool) error {
	o, codec, response := &a.outcome, a.client.typ.Shape, &protocol.ApplyResponse{}
	if err := proto.Unmarshal(answer, response); err != nil {
		return err
	}
	o.Err = protocol.Errors(response.GetDiagnostics())
	a.client.note(true, o.Err)
	v, err := codec.Decode(response.GetNewState())
	if prior, _ := codec.Decode(request.GetPriorState()); err == nil && lostID(prior, v) {
		v = cty.NullVal(codec.Type)
	}
	switch {
	case err != nil:
		return err
	case v.IsNull() && o.Err == nil && request.GetPlannedState().IsNull():
		o.Instance, o.Result = nil, nil
		return nil
	case v.IsNull():
		// A failure without state leaves the prior one standing. A create that
		// reports no failure, or that we cut short, may have made something all the same.
		o.Unknown = creating && (o.Err == nil || a.client.engine.interrupted.Load())
		if o.Err == nil {
			o.Err = errors.New("the Terraform provider reported success and returned no resource")
		}
		return nil
	case o.Err != nil && (response.GetLegacyTypeSystem() || a.legacy) && !request.GetPlannedState().IsNull():
		if v, err = a.withoutUnapplied(request, v); err != nil {
			return err
		}
	}
	result, err := a.client.observationOf(v, encoded{response.GetNewState(), response.GetPrivate(), response.GetNewIdentity()})
	if err != nil {
		return err
	}
	if !creating && result.Instance.Identity == nil {
		result.Instance.Identity, result.Instance.IdentityVersion = o.Instance.Identity, o.Instance.IdentityVersion
	}
	result.Instance.Tainted = !creating && o.Err != nil && o.Instance.Tainted
	o.Instance, o.Result, o.Created = result.Instance, result, creating
	o.Promise = &Promise{planned: request.GetPlannedState(), config: request.GetConfig(), legacy: a.legacy}
	return nil
}

// withoutUnapplied corrects the state of a failed create or update. SDKv2 returns
// the planned values as if they had been applied. The next read puts most of them
// right, but one that cannot be read back, such as a password, would never be sent
// again. So a value that merely repeats the plan goes back to what it was. Where
// the resource is new or has a new ID, the next read may need the values to find
// it, and only secrets go back.
func (a *applier) withoutUnapplied(request *protocol.ApplyRequest, returned cty.Value) (cty.Value, error) {
	prior, priorErr := a.client.typ.Shape.Decode(request.GetPriorState())
	planned, plannedErr := a.client.typ.Shape.Decode(request.GetPlannedState())
	if err := errors.Join(priorErr, plannedErr); err != nil {
		return cty.NilVal, err
	}
	members := returned.AsValueMap()
	sameResource := !prior.IsNull() && (!prior.Type().HasAttribute("id") || prior.GetAttr("id").RawEquals(members["id"]))
	for name, v := range members {
		switch {
		case !v.RawEquals(planned.GetAttr(name)), !sameResource && !slices.Contains(a.secrets, name):
		case prior.IsNull():
			members[name] = cty.NullVal(v.Type())
		default:
			members[name] = prior.GetAttr(name)
		}
	}
	return cty.ObjectVal(members), nil
}
