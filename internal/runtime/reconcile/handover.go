package reconcile

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Under Upjet's conventions an object may pass from an Upjet provider to this one, and back, any
// number of times. This file notices that it has come.

// The conditions in which Upjet reports on a change that runs in the background.
const (
	lastAsyncOperation xpv2.ConditionType = "LastAsyncOperation"
	asyncOperation     xpv2.ConditionType = "AsyncOperation"
)

// available returns the Ready condition of a resource that exists. Upjet drops its message
// whenever it finds the resource, which shows that the object has been back there.
func (t target) available() xpv2.Condition {
	if t.resource.Upjet == nil {
		return xpv2.Available()
	}
	return xpv2.Available().WithMessage("Observed by Jetway")
}

// signs are all that tells whether Upjet has had an object.
type signs struct {
	state.Trace
	// shown is set if the status has values, and finalized if the object has a finalizer that we did not put there.
	shown, finalized bool
}

func signsOf(m *cluster.Managed) signs {
	pending, succeeded, failed := meta.GetExternalCreatePending(m), meta.GetExternalCreateSucceeded(m), meta.GetExternalCreateFailed(m)
	ready, last, ours := m.Status.GetCondition(xpv2.TypeReady), m.Status.GetCondition(lastAsyncOperation), m.Annotations[apis.AnnotationStateNamespace] != ""
	s := signs{
		shown:     len(decodeObject(m.Status.AtProvider)) > 0,
		finalized: !ours && meta.FinalizerExists(m, binding.Finalizer),
	}
	s.CreateAt = max(0, pending.Unix(), succeeded.Unix(), failed.Unix())
	if ready.Reason == xpv2.ReasonAvailable && ready.Message == "" {
		s.ReadyAt = max(1, ready.LastTransitionTime.Unix())
	}

	// A create in the background is marked as soon as it starts: as a success, or with the failure of the one before.
	hasFailed := failed.After(succeeded)
	if last.Status == corev1.ConditionFalse {
		hasFailed = !last.LastTransitionTime.Time.Before(pending)
	}
	s.Created = s.CreateAt > 0 && !hasFailed
	// Without a status, as after a restore, nothing says that Upjet never got to see the result.
	seen := s.ReadyAt != 0 || s.shown && ready.Reason == xpv2.ReasonDeleting || len(m.Status.Conditions) == 0
	s.Pending = meta.ExternalCreateIncomplete(m) || s.Created && !seen
	return s
}

// handedOver reports whether Upjet has had an object since its record was written. lost is set if that is gone.
func handedOver(s signs, record state.Record, lost bool) bool {
	switch noted := record.Handover(); {
	case lost:
		return s.ReadyAt != 0
	case record.Upjet != nil || !record.Empty() || record.Serial > 0:
		return s.CreateAt > noted.CreateAt || s.ReadyAt != 0 && s.ReadyAt != noted.ReadyAt
	}
	return s.ReadyAt != 0 || s.CreateAt != 0 || s.shown || s.finalized
}

// fromUpjet reports whether an object that has no state of its own comes from Upjet.
func (t target) fromUpjet() bool {
	return t.resource.Upjet != nil && handedOver(signsOf(t.object), state.Record{}, false)
}

// onlyFinalized reports whether nothing but its finalizer says that the object comes from Upjet.
func (t target) onlyFinalized() bool {
	return t.resource.Upjet != nil && signsOf(t.object) == signs{finalized: true}
}

// noteHandover stores what Upjet has left on the object, before any status of ours can blur it.
func noteHandover(ctx context.Context, t target, b *binding.Binding, s *status.Draft) *status.Outcome {
	if t.resource.Upjet == nil {
		return nil
	}
	if found := signsOf(t.object); handedOver(found, b.Record(), b.Lost()) && (!b.Lost() || !b.Copied()) {
		if t.deleting() { // State that is stored for an object which has just gone would stay for ever.
			if live, err := t.kind.Fetch(ctx, t.object); client.IgnoreNotFound(err) != nil {
				return t.stopOn(fmt.Errorf("cannot read the object from the API server: %w", err))
			} else if err != nil || !meta.FinalizerExists(live, binding.Finalizer) {
				return status.Skip()
			}
		}
		config := providerConfig{key: t.kind.ConfigKey(t.key.Namespace, t.object.Spec.ProviderConfigRef)}
		if stop := t.stopOn(b.HandOver(ctx, config.ref(), found.Trace)); stop != nil {
			return stop
		}
	}
	s.Remove(lastAsyncOperation)
	s.Remove(asyncOperation)
	return nil
}
