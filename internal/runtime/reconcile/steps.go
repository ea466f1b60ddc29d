package reconcile

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/queue"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A result is what the steps of a reconcile come to.
type result struct {
	// outcome is nil if no step had anything to object to.
	outcome *status.Outcome
	// apply, if set, starts once the reconcile has ended.
	apply *applyRequest
	// steady is set if the resource needed no plan.
	steady bool
}

// reconcile runs the steps for one resource, reports how they ended, starts the
// apply that they prepared, and says when the next reconcile is due.
func (r *Reconciler) reconcile(ctx context.Context, key cluster.Key) (reconcile.Result, error) {
	reader := r.Cluster.Dependencies.Begin(key)
	defer reader.End()
	kind := r.Cluster.ManagedKind(key)
	object, err := kind.Get(key)
	switch {
	case errors.Is(err, cluster.ErrNotSynced):
		return queue.Soon(), nil
	case err != nil:
		return reconcile.Result{}, err
	case object == nil && r.memories.applying(key):
		return reconcile.Result{}, nil // The apply queues the next reconcile.
	case object == nil:
		return r.cleanUp(ctx, kind, key)
	}
	m, b := r.memories.of(key, object), binding.New(r.store, kind, object)
	if err := b.Answer(ctx); err != nil && !errors.Is(err, binding.ErrGone) {
		return reconcile.Result{}, err
	}
	if m.applying.Load() {
		return reconcile.Result{}, nil // The apply queues the next reconcile.
	} else if m.released {
		return r.sweep(ctx, key)
	}
	if object.Held() == "" {
		m.held = time.Time{}
	}

	t, err := r.newTarget(kind, object, reader)
	s := r.reporter.Draft(kind, object, t.secrets)
	s.Resume(m.unreported)
	res := result{outcome: cmp.Or(r.checkInstall(ctx, t, b, m, s), t.stopOn(err), checkPolicies(t))}
	switch {
	case res.outcome != nil:
	case t.deleting():
		res = r.finalize(ctx, t, b, m, s)
	case kind.Mode == tf.Data:
		res.outcome = r.lookUp(ctx, t, b, m, s)
	default:
		res = r.manage(ctx, t, b, m, s)
		if res.apply == nil && (res.outcome == nil || res.outcome.Kind != status.Stale) {
			res.outcome = cmp.Or(t.stopOn(b.AddFinalizerIfNew(ctx)), res.outcome)
		}
	}
	if ctx.Err() == nil {
		res.outcome = r.reviewCalls(t, m, s, res)
	}
	return r.finish(ctx, t, b, m, s, res), nil
}

func checkPolicies(t target) *status.Outcome {
	// The state of an object that is being moved has been copied, and must not move on.
	if meta.IsPaused(t.object) || t.policies.IsPaused() || t.object.Annotations[apis.AnnotationMovingTo] != "" && !t.deleting() {
		return &status.Outcome{Kind: status.Paused}
	}
	if err := t.policies.Validate(); err != nil {
		return status.Failure(apis.ReasonInvalidConfiguration, "%v", err)
	}
	return nil
}

// manage brings an external resource in line with its spec.
func (r *Reconciler) manage(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft) (res result) {
	// Once the object is marked as ours, so is its finalizer. Where that is the one sign of Upjet, the mark has to wait.
	if !t.onlyFinalized() && !b.New() {
		if stop := t.stopOn(b.AddFinalizer(ctx)); stop != nil {
			return result{outcome: stop}
		}
	}
	if stop := load(ctx, t, b, m, s); stop != nil {
		return result{outcome: stop}
	}
	if stop := noteHandover(ctx, t, b, s); stop != nil {
		return result{outcome: stop}
	}
	if b.Saved() || !b.New() {
		if stop := cmp.Or(t.stopOn(b.AddFinalizer(ctx)), t.stopOn(b.StartAnnotating(ctx))); stop != nil {
			return result{outcome: stop}
		}
		defer func() { res.outcome = cmp.Or(t.stopOn(b.AwaitName()), res.outcome) }()
	}

	want, stop := r.resolve(ctx, t, b, s)
	if stop != nil {
		return result{outcome: stop}
	}
	client, stop := r.connect(ctx, t, want.config, m)
	if stop != nil {
		return result{outcome: stop}
	}
	defer func() { res.closeUnlessHandedOn(client) }()

	o := r.observer(t, want, client, b, m)
	have, stop := o.observe(ctx)
	if have.report(s); stop != nil {
		return result{outcome: stop}
	}
	if stop := t.stopOn(o.revisit(ctx, have, s)); stop != nil {
		return result{outcome: stop}
	}
	now, err := newSnapshot(t, want, have, b.Record(), r.Version)
	if err != nil {
		return result{outcome: t.stopOn(err)}
	}
	steady := now.unchanged() && !r.needsFullPlan(ctx, now, m)
	if steady {
		now = now.withoutVolatileChanges()
	}

	// A hook that gives no connection details is reported last, since the change may be its cure.
	hookErr, err := r.publishObserved(ctx, now, b, s)
	switch {
	case err != nil:
		return result{outcome: t.stopOn(err)}
	case steady:
		metrics.SteadyStateHits.Inc()
		reportInSync(m, s)
		res = result{outcome: t.stopOn(now.saveObserved(ctx, b)), steady: true}
	default:
		res = r.applyLimit.within(want.config.key, func() result { return r.converge(ctx, now, client, b, m, s, hookErr == nil) })
	}
	res.outcome = cmp.Or(res.outcome, t.stopOn(hookErr))
	if drift := b.Record().Drift; res.outcome == nil && t.policies.ShouldUpdate() {
		if left := recurringFor(drift, now.digests.Inputs, time.Now()); left > 0 {
			res.outcome = recurringDrift(drift).After(left)
		}
	}
	return res
}

// closeUnlessHandedOn closes a client, unless an apply is to use it.
func (res *result) closeUnlessHandedOn(client *engine.Client) {
	if res.apply == nil {
		client.Close()
	}
}

// lookUp reads a data source.
func (r *Reconciler) lookUp(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft) *status.Outcome {
	if stop := t.stopOn(b.AddFinalizer(ctx)); stop != nil {
		return stop
	}
	want, stop := r.resolve(ctx, t, b, s)
	if stop != nil {
		return stop
	}
	client, stop := r.connect(ctx, t, want.config, m)
	if stop != nil {
		return stop
	}
	defer client.Close()
	if stop := checkRequired(t.resource, want.Values); stop != nil {
		return stop
	}
	values, err := client.Lookup(ctx, want.Values)
	if err != nil {
		return t.stopOn(err).WithReady(xpv2.Unavailable())
	}
	t.secrets.AddValues(values)
	hookErr, err := publishValues(ctx, r.publisher(t, want.config, false), t.resource, values, s)
	if err != nil {
		return t.stopOn(err)
	}
	if hookErr == nil {
		s.Set(xpv2.Available())
	}
	s.MarkTrue(apis.TypeApplied, apis.ReasonApplied, "")
	return t.stopOn(hookErr)
}

// load finds the object's state, and takes it up.
func load(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft) *status.Outcome {
	if stop := findState(ctx, t, b, m, s); stop != nil {
		return stop
	}
	if references := b.Record().References; b.Restored() && len(references) > 0 {
		// A restored object takes up the choices that its selectors had made.
		s.References = references
		if err := report(ctx, b, m, s, *status.Progress("Taking up the restored state")); err != nil {
			return t.stopOn(err)
		}
		return cmp.Or(t.stopOn(b.TakeOver(ctx)), status.Skip()).After(time.Millisecond)
	}
	if err := b.TakeOver(ctx); err != nil {
		return t.stopOn(err)
	}
	reopenUnchecked(t, b, m)
	return nil
}

// findState reads the object's state, and makes sure that no other process is acting on it.
func findState(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft) *status.Outcome {
	owner, watch, err := b.Load(ctx, m.claim, t.fromUpjet())
	m.claim = watch
	t.secrets.AddPatterns(b.Record().SecretPatterns)
	if b.Record().NameSecret {
		t.secrets.Add(b.Record().ExternalName)
	}
	if b.Terminating() && !m.warnedOfDeletion && !t.deleting() {
		m.warnedOfDeletion = true
		s.Warn(status.EventStateProtected, "Someone has deleted the state Secret "+b.Location()+
			". Its finalizer keeps it, and it stays in use, but some backup tools pass over a Secret that is being deleted.")
	}
	switch {
	case owner == binding.Overwritten:
		return t.stopOn(err).WithReady(xpv2.Unavailable()) // So no reference leads here.
	case err != nil:
		return t.stopOn(err)
	case watch.Live():
		return status.Progress("Waiting for a change that another process of the provider began").After(state.HeartbeatInterval / 2)
	}
	return nil
}

func (r *Reconciler) finish(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft, res result) reconcile.Result {
	o := *cmp.Or(res.outcome, &status.Outcome{Kind: status.Succeeded})
	switch m.released = b.Released(); {
	case ctx.Err() != nil:
		res.apply.close()
		return reconcile.Result{}
	case o.Kind == status.Stale:
		return queue.Soon()
	case o.Kind == status.Skipped:
		return m.schedule.Next(o.RetryIn, t.poll, res.steady)
	}

	if res.apply != nil {
		if res.apply.progress = postpone(t, b, m, s, o); res.apply.progress != nil {
			r.start(res.apply.withObject(s.Object()), m)
			return reconcile.Result{}
		}
	}
	switch err := report(ctx, b, m, s, o); {
	case err != nil:
		if res.apply.close(); !apierrors.IsNotFound(err) {
			t.log().Error(err, "Cannot report on a resource")
		}
		o.RetryIn = m.schedule.Failed()
	case res.apply != nil:
		r.start(res.apply.withObject(s.Object()), m)
		return reconcile.Result{}
	case o.Kind == status.Paused:
		return reconcile.Result{}
	case o.Kind != status.Succeeded && o.RetryIn == 0:
		o.RetryIn = max(m.schedule.Failed(), t.contact.retryAfter)
	default:
		m.schedule.Reset()
	}
	return m.schedule.Next(o.RetryIn, t.poll, res.steady)
}

func report(ctx context.Context, b *binding.Binding, m *memory, s *status.Draft, o status.Outcome) error {
	written, err := s.Write(ctx, o, lastFailure(b))
	if written {
		m.awaitingReady = s.Measure(m.awaitingReady)
	}
	if err == nil {
		m.unreported = nil
	}
	return err
}

// lastFailure returns the error of the last apply, if that failed.
func lastFailure(b *binding.Binding) string {
	if attempt := b.Record().Attempt; attempt != nil {
		return attempt.Error
	}
	return ""
}
