package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/pkg/apis"
)

// An operation applies a plan in the background. It takes over the pass that
// prepared it, and no other pass works on the resource until it has ended.
type operation struct {
	plan *engine.Plan
	// inputs is the digest by which attempts are counted.
	inputs string
	// paths names what changes, for the event.
	paths string

	*pass
	claim *state.Claim
}

// cancel drops the operation that the pass has prepared.
func (p *pass) cancel() {
	if p.next != nil {
		p.next.plan.Close()
		p.next = nil
	}
}

// start hands the prepared operation, and the pass's client, to the background.
func (p *pass) start() {
	op := p.next
	op.pass = new(*p)
	op.object = new(*p.object)
	op.object.Status = *p.status.DeepCopy()
	op.claim = p.store.NewClaim(*p.state, p.log())
	p.next, p.client = nil, nil
	p.memory.planned, p.memory.failures = nil, 0
	p.memory.busy.Store(true)
	releasePolls := p.resources.holdPolls()
	p.operations.Go(func() {
		defer releasePolls()
		op.run(p.background)
		op.client.Close()
		p.memory.busy.Store(false)
		p.wake(p.key, priorityChange)
	})
}

func (op *operation) run(ctx context.Context) {
	outcome := op.plan.Apply(ctx, func(current *tf.Instance) error { return op.journal(ctx, current) })
	if errors.Is(outcome.Err, state.ErrConflict) && !op.claim.Held() {
		return // The plan was made from old state, and nothing was done.
	}
	if outcome.Result != nil {
		op.learn(outcome.Result.Values)
	}
	if err := op.claim.Release(ctx, func(r *state.Record) { op.record(r, outcome) }); err != nil {
		if op.claim.Held() {
			name := ""
			if outcome.Result != nil {
				name = op.externalName(outcome.Result.Values)
			}
			op.log().Error(err, "Cannot store the result of a change", "action", op.plan.Action, "externalName", name)
		}
		return
	}
	switch action := op.plan.Action; {
	case outcome.Err != nil:
		op.warn(failureEvents[action], op.failure(outcome.Err))
		// The next pass says the same, but only after a read and a plan that may fail too.
		if !outcome.Unknown {
			_ = op.report(ctx, problem.New(apis.ReasonApplyFailed, "%s", op.failure(outcome.Err)))
		}
	case action == engine.Create:
		op.event(eventCreated, "Created the external resource")
	case action == engine.Update:
		op.event(eventUpdated, "Updated %s of the external resource", op.paths)
	case action == engine.Replace && outcome.Created:
		op.event(eventReplaced, "Replaced the external resource to change %s", op.paths)
	default:
		op.event(eventDeleted, "Deleted the external resource")
	}
}

func (op *operation) failure(err error) string {
	return op.message(fmt.Sprintf("Cannot %s the external resource: %s", op.plan.Action, op.describe(err)))
}

// journal stores, just before each call, what a later process would need to know if this one died.
func (op *operation) journal(ctx context.Context, current *tf.Instance) error {
	var intent *state.Intent
	if current == nil {
		importID, err := op.absentID(ctx)
		if err != nil {
			return err
		}
		intent = &state.Intent{ID: "c" + state.NewID()[:11], ImportID: importID, At: time.Now()}
	}
	return op.claim.Hold(ctx, func(r *state.Record) {
		r.Instance, r.Creating, r.Config = op.instance(current), intent, op.configRef()
		if op.plan.Action == engine.Replace {
			r.Replacing = op.inputs
		}
	})
}

// instance returns what to store when the external resource is current. One that
// a read said was gone stays on record until a create succeeds: that read may
// have looked in the wrong place, and the state may hold secrets that nothing else has.
func (op *operation) instance(current *tf.Instance) *tf.Instance {
	if current == nil && op.plan.Action == engine.Create {
		return op.state.Instance
	}
	return current
}

// absentID returns the import ID of the resource about to be created, if it can
// be derived and finds nothing now. Whatever it finds later is then our own.
func (op *operation) absentID(ctx context.Context) (string, error) {
	id := convert.ImportID(op.resource, op.arguments.Values)
	if id == "" {
		return "", nil
	}
	found, err := op.client.Import(ctx, id)
	switch _, answered := errors.AsType[protocol.Problems](err); {
	case err != nil && !answered:
		return "", fmt.Errorf("cannot check whether %q exists: %w", id, err)
	case err == nil && found == nil:
		return id, nil
	case err == nil && op.resource.NameField != "":
		// Some providers would take it over without a word.
		return "", fmt.Errorf("%q already exists, and was left alone. To adopt it, set the annotation %s to that", id, meta.AnnotationKeyExternalName)
	}
	// A setting of another resource always exists, and some importers fail on
	// what is absent. The create goes ahead, without a way to recover it.
	return "", nil
}

// record puts the outcome in the record.
func (op *operation) record(r *state.Record, o engine.Outcome) {
	r.Instance, r.Settled, r.References = op.instance(o.Instance), nil, op.status.References
	if o.Created {
		r.CreatedAt, r.Recovered = time.Now(), false
	}
	switch earlier := op.state.Creating; {
	case o.Unknown:
	case o.Instance == nil && earlier != nil && earlier.ImportID != "":
		r.Creating = earlier // An earlier create that was cut off may still land.
	default:
		r.Creating = nil
	}
	if o.Instance != nil {
		r.Replacing = ""
	}
	if o.Result != nil {
		op.rename(r, o)
	}

	attempt := state.Attempt{Inputs: op.inputs, Count: 1, At: time.Now(), Created: o.Created}
	if o.Err != nil {
		attempt.Error = op.failure(o.Err)
	}
	if earlier := op.attempt(op.inputs); earlier != nil && (earlier.Error == "") == (o.Err == nil) {
		attempt.Count += earlier.Count
	}
	if o.Err == nil {
		r.Serial++
		if o.Instance == nil {
			attempt.Count-- // Half a replacement is not yet an apply.
		} else {
			r.WriteOnly = op.arguments.writeOnly
		}
	}
	r.Attempt = &attempt
}

// rename keeps the external name unless the resource is new, or the change moved its ID.
func (op *operation) rename(r *state.Record, o engine.Outcome) {
	name := op.externalName(o.Result.Values)
	switch given := meta.GetExternalName(op.latest); {
	case o.Created && given != "" && op.importID(given) == name:
		name = given
	case !o.Created && (op.observed == nil || name == op.externalName(op.observed.Values)):
		name = r.ExternalName
	}
	requested := op.requestedName()
	op.name(r, name, o.Result.Values)
	if o.Created && requested != "" && requested != name {
		r.FormerExternalName = requested
	}
}
