package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// awaitOthers holds a deletion while other controllers or resources need the resource.
func (p *pass) awaitOthers(context.Context) error {
	if !meta.FinalizerExists(p.object, finalizer) {
		return errSilent
	}
	p.setCondition(xpv2.Deleting())
	p.status.Plan = nil
	if others := slices.DeleteFunc(meta.NonGCFinalizers(p.object), func(f string) bool { return f == finalizer }); len(others) > 0 {
		return problem.New(apis.ReasonInProgress, "Waiting for the finalizers %s to be removed", enumerate(others))
	}
	users, err := p.Cluster.Users(p.key)
	if err != nil {
		return err
	}
	indirect, err := p.usersThroughConfigs()
	if err != nil {
		return err
	}
	var names []string
	for _, user := range indirect {
		names = append(names, user.String())
	}
	for _, user := range users {
		// Resources that use each other, and are all being deleted, go in any order.
		if !p.deletedInCycle(user) {
			names = append(names, user.String())
		}
	}
	if len(names) > 0 {
		slices.Sort(names)
		return problem.New(apis.ReasonInUse, "The deletion waits for the resources that use this one: %s", enumerate(slices.Compact(names)))
	}
	return nil
}

func (p *pass) deletedInCycle(user cluster.Key) bool {
	deleting := func(m *cluster.Managed) bool { return m.DeletionTimestamp != nil }
	m, _ := p.Cluster.ManagedKind(user).Get(user)
	return m == nil || deleting(m) && p.Cluster.Reaches(p.key, user, deleting)
}

// releaseIfUnmanaged lets the object go if it has no external resource to destroy.
func (p *pass) releaseIfUnmanaged(ctx context.Context) error {
	if p.kind.Mode == tf.Data {
		return p.release(ctx)
	}
	orphan := !p.policies.ShouldDelete()
	err := p.loadState(ctx)
	if fault, ok := asProblem(err); ok && (fault.Reason == apis.ReasonStateConflict || orphan && fault.Reason == apis.ReasonStateUnreadable) {
		p.state = nil // It is not this object's to remove.
		return p.release(ctx)
	}
	switch {
	case err != nil:
		return err
	case orphan && p.state.Instance != nil:
		if err = p.release(ctx); errors.Is(err, errSilent) {
			p.event(eventOrphaned, "Left the external resource %q in place", p.state.ExternalName)
		}
		return err
	case orphan, p.state.Empty() && !p.lost:
		return p.release(ctx)
	}
	return nil
}

// observeForDeletion finds what is to be destroyed. It adopts nothing on the
// way, except where an interrupted create or lost state leaves no other course.
func (p *pass) observeForDeletion(ctx context.Context) (err error) {
	// The inputs are not needed, and may be gone. Their secrets are worth knowing.
	p.inputsErr = p.resolveInputs(ctx)
	if p.lost {
		err = p.recoverLost(ctx)
	} else if p.state.Instance != nil {
		err = p.read(ctx)
	}
	switch name, intent := p.requestedName(), p.state.Creating; {
	case err != nil || p.observed != nil || intent == nil:
	case name != "" && intent.ImportID == "" && p.object.Annotations[apis.AnnotationRetryCreate] != intent.ID:
		err = p.importRequested(ctx, name)
	default:
		err = p.recoverCreate(ctx)
	}
	if p.setCondition(xpv2.Deleting()); err == nil && p.observed == nil {
		return p.release(ctx)
	}
	return err
}

const deletionPrefix = "delete:"

// destroy prepares the deletion of the external resource.
func (p *pass) destroy(ctx context.Context) error {
	if a := p.state.Attempt; a != nil && a.Error != "" && strings.HasPrefix(a.Inputs, deletionPrefix) && p.updateFirst(ctx) {
		return inProgress(engine.Update)
	}
	inputs := deletionPrefix + resolve.Digest(p.object.Generation, p.config.Plugin.Digest)
	attempt := p.attempt(inputs)
	verdict, wait := decide(facts{action: engine.Delete, attempt: attempt, requested: p.requested(), now: time.Now()})
	if p.retryIn = wait; verdict == apply {
		plan, err := p.client.PlanDelete(ctx, p.observed.Instance)
		if err != nil {
			return err
		}
		p.next = &operation{plan: plan, inputs: inputs}
	}
	if attempt != nil && attempt.Error != "" {
		return problem.New(apis.ReasonApplyFailed, "%s", attempt.Error)
	}
	return inProgress(engine.Delete)
}

// updateFirst prepares an update of a resource whose deletion has failed. That
// is how a user turns off its deletion protection.
func (p *pass) updateFirst(ctx context.Context) bool {
	if p.inputsErr != nil || !p.policies.ShouldUpdate() || p.object.Spec.Lifecycle.Approval == apis.ApprovalManual ||
		p.checkRequired() != nil || p.compare(ctx) != nil {
		return false
	}
	// Updates and deletions take turns, so the state's count of attempts cannot space them out.
	tried := &p.memory.beforeDelete
	if tried.Inputs != p.digests.inputs {
		*tried = state.Attempt{Inputs: p.digests.inputs}
	} else if time.Since(tried.At) < doubling(10*time.Second, tried.Count, time.Hour) {
		return false
	}
	tried.Count, tried.At = tried.Count+1, time.Now()
	pr, plan, _ := p.propose(ctx) // The deletion's own failure is what is reported.
	if plan == nil {
		return false
	}
	if pr.action != engine.Update {
		plan.Close()
		return false
	}
	p.next = &operation{plan: plan, inputs: p.digests.inputs, paths: pr.paths()}
	return true
}

// release removes all that the runtime keeps for the object, and lets it go.
func (p *pass) release(ctx context.Context) error {
	if err := p.deleteConnection(ctx); err != nil {
		return err
	}
	if p.state != nil {
		if err := p.unbind(ctx); err != nil {
			return err
		}
	}
	if err := p.editMetadata(ctx, func(m *cluster.Metadata) { m.Hold(finalizer, false) }); err != nil {
		return err
	}
	metrics.Deletion.WithLabelValues(p.kind.String()).Observe(time.Since(p.object.DeletionTimestamp.Time).Seconds())
	return errSilent
}
