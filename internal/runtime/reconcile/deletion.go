package reconcile

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/configs"
	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/queue"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// finalize destroys the external resource of a deleted object, unless that is to
// stay, and then lets the object go.
func (r *Reconciler) finalize(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft) (res result) {
	if !meta.FinalizerExists(t.object, binding.Finalizer) {
		return result{outcome: status.Skip()}
	}
	s.Set(xpv2.Deleting())
	s.Plan = nil
	if stop := r.awaitUsers(t); stop != nil {
		return result{outcome: stop}
	}
	if stop := r.releaseIfUnmanaged(ctx, t, b, m, s); stop != nil {
		return result{outcome: stop}
	}

	// A resource is destroyed through the config that it was made with.
	ref := t.object.Spec.ProviderConfigRef
	if record := b.Record(); !record.Empty() {
		ref = xpv2.ProviderConfigReference{Kind: record.Config.Kind, Name: record.Config.Name}
	}
	config, stop := r.resolveConfig(ctx, t, ref)
	if stop != nil {
		return result{outcome: stop}
	}
	s.MarkTrue(apis.TypeAccepted, apis.ReasonAccepted, "")
	client, stop := r.connect(ctx, t, config)
	if stop != nil {
		return result{outcome: stop}
	}
	defer func() { res.closeUnlessHandedOn(client) }()

	// The arguments are not needed, and may be gone. Their secrets are worth knowing.
	want, argumentsErr := r.resolveArguments(ctx, t, config, b, s)
	have, stop := observer{t, want, client, b, m.inSync}.observe(ctx)
	switch have.report(s); {
	case stop != nil:
		return result{outcome: stop}
	case have.current == nil:
		return result{outcome: r.release(ctx, t, b, config)}
	}
	now, err := newSnapshot(t, want, have, b.Record(), r.Version)
	if argumentsErr == nil && err == nil {
		if update := r.updateFirst(ctx, now, client, b, m); update.apply != nil {
			return update
		}
	}
	return destroy(ctx, now, client, b)
}

// awaitUsers holds a deletion while other controllers or resources need the resource.
func (r *Reconciler) awaitUsers(t target) *status.Outcome {
	if others := slices.DeleteFunc(meta.NonGCFinalizers(t.object), func(f string) bool { return f == binding.Finalizer }); len(others) > 0 {
		return status.Progress("Waiting for the finalizers " + enumerate(others) + " to be removed")
	}
	users, err := r.Cluster.Users(t.key)
	if err != nil {
		return t.stopOn(err)
	}
	indirect, err := r.configs.IndirectUsers(t.key, t.object)
	if err != nil {
		return t.stopOn(err)
	}
	// Resources that use each other, and are all being deleted, go in any order.
	deleting := func(m *cluster.Managed) bool { return m.DeletionTimestamp != nil }
	users = slices.DeleteFunc(users, func(user cluster.Key) bool {
		m, _ := r.Cluster.ManagedKind(user).Get(user)
		return m == nil || deleting(m) && r.Cluster.Reaches(t.key, user, deleting)
	})
	var names []string
	for _, user := range slices.Concat(users, indirect) {
		names = append(names, user.String())
	}
	if slices.Sort(names); len(names) == 0 {
		return nil
	}
	inUse := status.Failure(apis.ReasonInUse, "The deletion waits for the resources that use this one: %s", enumerate(slices.Compact(names)))
	if len(indirect) > 0 {
		return inUse.After(configs.Recheck) // No watch ties them to this resource.
	}
	return inUse
}

// releaseIfUnmanaged loads the state, and lets the object go if it has no external resource to destroy.
func (r *Reconciler) releaseIfUnmanaged(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft) *status.Outcome {
	orphan := !t.policies.ShouldDelete()
	if t.kind.Mode == tf.Managed {
		if stop := load(ctx, t, b, m, s); stop != nil {
			// State that is another's, or that is to be left anyway, does not hold the object.
			if p, ok := problem.As(stop.Err); !ok || p.Reason != apis.ReasonStateConflict && (!orphan || p.Reason != apis.ReasonStateUnreadable) {
				return stop
			}
		}
	}
	record := b.Record()
	if !orphan && (!record.Empty() || b.Lost()) {
		return nil
	}

	var config providerConfig
	if len(r.publisher(t, config, false).Entries()) > 0 {
		// An entry that the status does not record is not worth waiting for a usable config.
		var err error
		config.Config, err = r.Resolver.ConfigFor(ctx, t.reader, t.kind.ConfigKey(t.key.Namespace, t.object.Spec.ProviderConfigRef), t.key.Namespace)
		t.secrets.Add(config.Secrets...)
		if _, unusable := problem.As(err); err != nil && (s.ConnectionEntry != "" || !unusable) {
			return t.stopOn(err)
		}
	}
	released := r.release(ctx, t, b, config)
	if released.Kind == status.Skipped && record.Instance != nil {
		s.Event(status.EventOrphaned, "Left the external resource %q in place", record.ExternalName)
	}
	return released
}

// release removes all that the runtime keeps for the object, and lets it go. Its
// outcome is Skipped once the object is gone.
func (r *Reconciler) release(ctx context.Context, t target, b *binding.Binding, config providerConfig) *status.Outcome {
	err := r.publisher(t, config, false).Delete(ctx)
	if err == nil {
		err = b.Release(ctx)
	}
	if err == nil {
		metrics.Deletion.WithLabelValues(t.kind.String()).Observe(time.Since(t.object.DeletionTimestamp.Time).Seconds())
	}
	return cmp.Or(t.stopOn(err), status.Skip())
}

// deletionPrefix tells the attempts to delete from those to apply the spec.
const deletionPrefix = "delete:"

// destroy prepares the deletion of the external resource.
func destroy(ctx context.Context, now snapshot, client *engine.Client, b *binding.Binding) result {
	now.digests.Inputs = deletionPrefix + resolve.Digest(now.object.Generation, now.want.config.Plugin.Digest)
	p, attempt := &proposal{action: engine.Delete}, now.record.AttemptWith(now.digests.Inputs)
	verdict, wait := decide(facts{action: engine.Delete, attempt: attempt, requested: now.requested(), now: time.Now()})
	res := result{outcome: outcomeOf(verdict, wait, p, attempt)}
	if verdict == apply {
		plan, err := client.PlanDelete(ctx, now.have.instance())
		if err != nil {
			return result{outcome: now.stopOn(err)}
		}
		res.apply = newApplyRequest(now, p, plan, client, b)
	}
	return res
}

// updateFirst prepares an update, if one is due, of a resource whose deletion has
// failed. That is how a user turns off its deletion protection.
func (r *Reconciler) updateFirst(ctx context.Context, now snapshot, client *engine.Client, b *binding.Binding, m *memory) result {
	if a := now.record.Attempt; a == nil || a.Error == "" || !strings.HasPrefix(a.Inputs, deletionPrefix) ||
		!now.policies.ShouldUpdate() || now.object.Spec.Lifecycle.Approval == apis.ApprovalManual || checkRequired(now.resource, now.want.Values) != nil {
		return result{}
	}
	// Updates and deletions take turns, so the state's count of attempts cannot space them out.
	tried := &m.beforeDelete
	if tried.Inputs != now.digests.Inputs {
		*tried = state.Attempt{Inputs: now.digests.Inputs}
	} else if time.Since(tried.At) < queue.Backoff(10*time.Second, tried.Count, time.Hour) {
		return result{}
	}
	tried.Count, tried.At = tried.Count+1, time.Now()
	p, plan, _ := r.propose(ctx, now, client, m.planned) // The deletion's own failure is what is reported.
	if m.planned = p; plan == nil {
		return result{}
	}
	if p.action != engine.Update {
		plan.Close()
		return result{}
	}
	return result{outcome: outcomeOf(apply, 0, p, nil), apply: newApplyRequest(now, p, plan, client, b)}
}
