package reconcile

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/health"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// An applyRequest is all that the background needs to apply a plan. Nothing changes
// it once it is made, and no reconcile works on the resource until it has ended. It
// owns its plan and its client, and reports back through the claim and the queue.
type applyRequest struct {
	target target
	want   desired
	// before is the resource that the plan was made from, or nil. It was read no earlier than readAt.
	before *engine.Observation
	readAt time.Time
	record state.Record
	// wasInSync is [inSyncSince] of the status from before the change.
	wasInSync time.Time
	// annotatedName and requestedName are as the binding had them.
	annotatedName, requestedName string

	change state.Change
	// proposal says what changes, for events and the audit trail.
	proposal *proposal
	plan     *engine.Plan
	client   *engine.Client
	finder   find.Finder
	claim    *binding.Claim
	// early is nil unless the look before the create has begun.
	early *earlyLook
	// progress is nil if the status has announced the change already.
	progress *progress
	// done frees its place in the [applyLimit].
	done func()
}

func (r *Reconciler) newApplyRequest(now snapshot, p *proposal, plan *engine.Plan, client *engine.Client, b *binding.Binding) *applyRequest {
	return &applyRequest{
		target: now.target, want: now.want, before: now.have.current, readAt: now.began, record: b.Record(), wasInSync: inSyncSince(now.object),
		annotatedName: b.AnnotatedName(), requestedName: b.RequestedName(),
		change: state.Change{
			Inputs: now.digests.Inputs, Config: now.want.config.ref(), Via: now.want.config.Digest,
			Creates: plan.Action == engine.Create, Replaces: plan.Action == engine.Replace, Deletes: plan.Action == engine.Delete, Difference: p.forcing,
		},
		proposal: p, plan: plan, client: client, finder: r.finder(now.target, now.want, client), claim: b.NewClaim(now.log()),
	}
}

// withObject returns the request for the object as its status now is.
func (a applyRequest) withObject(object *cluster.Managed) applyRequest {
	a.target = a.target.detached(object)
	return a
}

// close lets go of all that a request, which may be nil, holds.
func (a *applyRequest) close() {
	if a != nil {
		a.plan.Close()
		a.early.close()
		a.client.Close()
		a.done()
	}
}

func (r *Reconciler) run(ctx context.Context, a applyRequest, m *memory) {
	t, action, g := a.target, a.plan.Action, &gate{applyRequest: a, reconciler: r}
	started := time.Now()
	a.progress.watchFor(ctx, longWait)
	outcome := a.plan.Apply(ctx, func(current *tf.Instance) error { return g.admit(ctx, current) })
	m.promise = promise{outcome.Promise, a.change.Inputs, started}
	if a.progress.end(); g.unlock != nil {
		defer g.unlock()
	}
	if outdated := errors.Is(outcome.Err, errOutdated) || errors.Is(outcome.Err, engine.ErrNotAsked); outdated && a.claim.Held() {
		_ = a.claim.Release(ctx, state.Withdrawn(a.record)) // If it fails, the claim expires.
		return
	} else if outdated || errors.Is(outcome.Err, state.ErrConflict) && !a.claim.Held() {
		return // Nothing was done, and the next reconcile plans again.
	}
	stored := false
	defer func() {
		if !stored { // Something has panicked, and this much at least must not be lost.
			bare := state.Result{Instance: outcome.Instance, Created: outcome.Created, Unknown: outcome.Unknown, At: time.Now(), Interrupted: a.record.Creating}
			bare.Error = "A bug in Jetway, whose trace is in the provider's log, has cut the change short"
			_ = a.claim.Release(ctx, state.Applied(a.change, bare)) // If it fails, the claim expires.
		}
	}()
	s := r.reporter.Draft(t.kind, t.object, t.secrets)
	excused := r.reviewApply(a, m, s, outcome, g.findable)
	survived := action == engine.Delete && outcome.Err == nil && a.survived(ctx)
	if survived {
		outcome.Instance = a.before.Instance
	}
	res := a.result(outcome)
	res.Excused = excused
	after := aftermath{sent: g.passed > 0, excused: excused, survived: survived}
	if action == engine.Delete && outcome.Err == nil && outcome.Instance == nil {
		r.announce(a, a.describe(outcome, res, started), after, s)
		m.released, stored = r.releaseDestroyed(ctx, a, res, s), true
		return
	}
	results := r.results(a, outcome, res, m)
	// A name that an import would refuse is kept off the object. To find that out takes a call, for which the result must not wait.
	unimportable := func() bool {
		return outcome.Created && !r.importable(ctx, a.finder, res.Names.External, outcome.Result.Values)
	}
	_, importerKnown := r.rejectsOwnID.Load(t.resource.Type)
	if importerKnown && unimportable() {
		results = append(results, state.NameHidden(false))
	}
	stored = true
	if err := a.claim.Release(ctx, results...); err != nil {
		if a.claim.Held() {
			t.log().Error(err, "Cannot store the result of a change", "action", action, "externalName", ptr.Deref(res.Names, state.Names{}).External)
		}
		if after.sent { // It has happened all the same.
			r.announce(a, a.describe(outcome, res, started), after, s)
		}
		return
	}
	if action == engine.Replace && (outcome.Instance == nil || outcome.Created && !state.SameResource(outcome.Instance, a.before.Instance)) && a.survived(ctx) {
		if err := a.claim.Amend(ctx, state.Outlived(a.record, time.Now())); err != nil {
			t.log().Error(err, "Cannot store that a replaced resource is still there", "externalName", a.record.ExternalName)
		}
	}
	if !importerKnown && unimportable() {
		_ = a.claim.Amend(ctx, state.NameHidden(false)) // If it fails, the object gets a name that is only a label.
	}
	r.announce(a, a.describe(outcome, res, started), after, s)
	if excused || outcome.Err == nil {
		return
	}
	// The next reconcile says the same, but only after a read and a plan that may fail too.
	switch isolated := s.GetCondition(apis.TypeIsolated).Status == corev1.ConditionTrue; {
	case outcome.Unknown && isolated:
		_, _ = s.Write(ctx, *status.Progress("Looking for the result of a create that was cut off"), res.Error)
	case !outcome.Unknown && (isolated || t.object.Is(xpv2.TypeSynced) || r.health.FailingFor(t.contact.caller) == 0):
		_, _ = s.Write(ctx, *status.Failure(apis.ReasonApplyFailed, "%s", res.Error), res.Error)
	}
}

// reviewApply draws the lessons of an apply's calls, and reports whether it is to be tried again before anything is said.
func (r *Reconciler) reviewApply(a applyRequest, m *memory, s *status.Draft, outcome engine.Outcome, findable bool) (excused bool) {
	calls := a.client.Calls()
	noteCrash(a.target, m, s, calls.Crash, false)
	switch {
	case outcome.Err == nil:
		r.noteSuccess(a.target.contact, &m.changes)
	case calls.Failure != nil && strings.Contains(outcome.Err.Error(), calls.Failure.Error()):
		// What a failed create has left has to show. One that met a failing server may have left something too.
		leftovers := outcome.Created || outcome.Unknown || outcome.Instance == nil && health.BlamesServer(calls.Failure.Error()) != ""
		if calls.Crash != nil { // Only a create that cannot be looked for has to say what has cut it off.
			leftovers = outcome.Created || outcome.Unknown && !findable
		}
		return r.noteFailure(a.target.contact, &m.changes, false) && !leftovers
	}
	return false
}

// survivalTimeout cuts off the read after a destroy. One that takes longer is waiting for the resource to appear.
const survivalTimeout = 3 * time.Second

// survived reports whether a resource is still there after its first destroy, as when a plugin has
// taken a false 404 for success. A deletion then destroys it again. That happens once, since some destroy nothing.
func (a applyRequest) survived(ctx context.Context) bool {
	if destroyedOnce(a.record) || a.record.Tenure == nil { // Without a tenure it has no outside system.
		return false
	}
	current, _ := a.client.RefreshWithin(ctx, a.before, survivalTimeout) // An error gives no reason to doubt the destroy.
	return current != nil && reading{root: a.target.resource.Root, stored: a.before.Values, current: current.Values, settled: true}.presence() == present
}

// result puts what came of the apply in the form that the state takes.
func (a applyRequest) result(o engine.Outcome) state.Result {
	t := a.target
	res := state.Result{
		Instance: o.Instance, Created: o.Created, Unknown: o.Unknown, At: time.Now(),
		Interrupted: a.record.Creating, WriteOnly: a.want.writeOnly, References: t.object.Status.References,
	}
	if o.Result != nil {
		t.secrets.AddValues(o.Result.Values)
		res.Names, res.Sighting = new(a.namesAfter(o)), new(t.sighting(a.finder, a.want.config, o.Result))
	}
	if o.Err != nil {
		res.Error = t.secrets.Excerpt(fmt.Sprintf("Cannot %s the external resource: %s", a.plan.Action, t.describe(o.Err)), status.MaxMessageLength)
	}
	return res
}

// namesAfter keeps the external name unless the resource is new, or the change moved its ID.
func (a applyRequest) namesAfter(o engine.Outcome) state.Names {
	n := a.target.names(o.Result.Values)
	switch r := a.target.resource; {
	case o.Created && r.Upjet != nil:
		if convert.GoesBy(r, o.Result.Values, a.annotatedName) {
			n.External = a.annotatedName
		}
	case o.Created && a.annotatedName != "" && find.ImportID(r, a.want.Values, a.annotatedName) == n.External:
		n.External = a.annotatedName
	case !o.Created && (a.before == nil || n.External == a.target.names(a.before.Values).External):
		n.External = a.record.ExternalName
	}
	if o.Created && a.requestedName != n.External {
		n.Former = a.requestedName
	}
	return n
}
