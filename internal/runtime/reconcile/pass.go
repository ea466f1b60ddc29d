package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// finalizer is the one that all Crossplane providers use.
const finalizer = "finalizer.managedresource.crossplane.io"

// A pass is one reconcile of one resource. Each step fills in more of it.
type pass struct {
	*Reconciler
	kind   *cluster.ManagedKind
	key    cluster.Key
	memory *memory
	reader *cluster.Reader
	began  time.Time
	// object is the resource as the pass found it. Its spec decides everything.
	object *cluster.Managed
	// latest is the resource after the pass's own changes to its metadata.
	latest *cluster.Managed
	// status is what the resource's status is to become.
	status cluster.ManagedStatus

	resource *descriptor.Resource
	policies managed.ManagementPoliciesChecker
	secrets  secrets

	// state has no Version until it is first saved. It is nil for a Lookup.
	state *state.Stored
	// lost is set if the object had state, and it is gone.
	lost bool

	configKey cluster.Key
	config    resolve.Config
	client    *engine.Client
	arguments arguments
	// inputsErr is why a deleted object's inputs could not be resolved.
	inputsErr error
	// stored is the external resource as the state has it, and observed as it
	// is now. Each is nil where there is none.
	stored, observed *engine.Observation

	// digests stand for all that a plan depends on.
	digests struct{ inputs, observed string }
	// ignore holds the entries of ignore_changes.
	ignore []string
	// steady is set if nothing has changed since a plan found nothing to do.
	steady bool
	// routine is set while the pass holds one of the reconciler's routinePlans.
	routine bool
	// unpublished is why a hook gave no connection details. The pass goes on, since
	// the change that it makes may be the cure, and reports this last.
	unpublished error

	// next is the operation to start once the status announces it.
	next *operation
	// retryIn, if set, says when the next pass is due.
	retryIn time.Duration
}

// A step does one part of a pass. Any error ends the pass.
type step func(*pass, context.Context) error

var (
	// errSilent ends a pass without a word in the status.
	errSilent = errors.New("nothing to report")
	errPaused = errors.New("paused")
)

var (
	managedSteps = []step{
		(*pass).checkPolicies,
		(*pass).addFinalizer,
		(*pass).loadState,
		(*pass).annotate,
		(*pass).resolveConfig,
		(*pass).resolveInputs,
		(*pass).connect,
		(*pass).observe,
		(*pass).compare,
		(*pass).publish,
		(*pass).converge,
	}
	lookupSteps = []step{
		(*pass).checkPolicies,
		(*pass).addFinalizer,
		(*pass).resolveConfig,
		(*pass).resolveInputs,
		(*pass).connect,
		(*pass).lookUp,
	}
	deletionSteps = []step{
		(*pass).checkPolicies,
		(*pass).awaitOthers,
		(*pass).releaseIfUnmanaged,
		(*pass).resolveConfig,
		(*pass).connect,
		(*pass).observeForDeletion,
		(*pass).destroy,
	}
)

func (r *Reconciler) reconcileResource(ctx context.Context, key cluster.Key) (reconcile.Result, error) {
	reader := r.Cluster.Dependencies.Begin(key)
	defer reader.End()
	kind := r.Cluster.ManagedKind(key)
	object, err := kind.Get(key)
	if errors.Is(err, cluster.ErrNotSynced) {
		return soon(), nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	if object == nil {
		r.forget(key)
		return reconcile.Result{}, nil
	}
	p := &pass{
		Reconciler: r, kind: kind, key: key, memory: r.memoryOf(key, object.UID), reader: reader, began: time.Now(),
		object: object, latest: object, status: *object.Status.DeepCopy(),
	}
	if p.memory.busy.Load() {
		return reconcile.Result{}, nil // The operation queues the next pass.
	}
	defer p.close()
	return p.finish(ctx, p.run(ctx)), nil
}

func (p *pass) run(ctx context.Context) (err error) {
	if p.resource, err = p.kind.Descriptor(); err != nil {
		return err
	}
	steps := managedSteps
	if p.deleting() {
		steps = deletionSteps
	} else if p.kind.Mode == tf.Data {
		steps = lookupSteps
	}
	for _, step := range steps {
		if err := step(p, ctx); err != nil {
			return err
		}
	}
	return p.unpublished
}

// finish reports how the steps ended, starts the operation that they prepared,
// and says when the next pass is due.
func (p *pass) finish(ctx context.Context, err error) reconcile.Result {
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}
	case errors.Is(err, errSilent):
		return p.requeue(p.retryIn)
	case errors.Is(err, state.ErrConflict), errors.Is(err, cluster.ErrNotSynced):
		return soon()
	}
	if statusErr := p.report(ctx, err); statusErr != nil {
		if !apierrors.IsNotFound(statusErr) {
			p.log().Error(statusErr, "Cannot report on a resource")
		}
		return p.requeue(p.backOff())
	}
	switch {
	case p.next != nil:
		p.start()
		return reconcile.Result{}
	case errors.Is(err, errPaused):
		return reconcile.Result{}
	case err != nil && p.retryIn == 0:
		return p.requeue(p.backOff())
	}
	p.memory.failures = 0
	return p.requeue(p.retryIn)
}

func (p *pass) close() {
	p.cancel()
	if p.routine {
		<-p.routinePlans
	}
	if p.client != nil {
		p.client.Close()
	}
}

func (p *pass) deleting() bool { return p.object.DeletionTimestamp != nil }

func (p *pass) log() logr.Logger { return p.Log.WithValues("resource", p.key.String()) }

// requested reports whether a user has asked for a reconcile that is still to be done.
func (p *pass) requested() bool {
	token, ok := meta.GetReconcileRequest(p.object)
	return ok && token != p.object.Status.LastHandledReconcileAt
}

func (p *pass) checkPolicies(context.Context) error {
	spec := p.object.Spec
	if p.kind.Namespaced {
		p.policies = managed.NewManagementPoliciesResolver(true, spec.ManagementPolicies)
	} else {
		//nolint:staticcheck // Cluster-scoped kinds are what Crossplane calls legacy, and have a deletionPolicy.
		p.policies = managed.NewLegacyManagementPoliciesResolver(true, spec.ManagementPolicies, spec.DeletionPolicy)
	}
	if meta.IsPaused(p.object) || p.policies.IsPaused() {
		return errPaused
	}
	if err := p.policies.Validate(); err != nil {
		return problem.New(apis.ReasonInvalidConfiguration, "%v", err)
	}
	return nil
}

func (p *pass) addFinalizer(ctx context.Context) error {
	return p.editMetadata(ctx, func(m *cluster.Metadata) { m.Hold(finalizer, true) })
}

func (p *pass) editMetadata(ctx context.Context, edit func(*cluster.Metadata)) (err error) {
	if p.latest, err = p.kind.EditMetadata(ctx, p.latest, edit); apierrors.IsNotFound(err) {
		return errSilent
	}
	return err
}
