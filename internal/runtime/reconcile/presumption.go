package reconcile

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// The result of a change is stored together with a presumed baseline. The next reconcile sets that
// aside, and reads and plans as if there were none. If it comes to the same baseline it writes no
// state, and the time of the Drifted condition tells a later process that the check has been made.
// Only a plan moves that condition, so no outage, hold or wait takes the news away.

// results returns the transitions that store a result, with the baseline that the next reconcile should come to if one can be expected.
func (r *Reconciler) results(a applyRequest, o engine.Outcome, res state.Result, m *memory) []state.Transition {
	plain := []state.Transition{state.Applied(a.change, res)}
	if o.Err != nil || o.Result == nil || a.target.deleting() {
		return plain
	}
	read := r.empties.foresee(a.target.resource.Type, o.Result, o.Promise.Legacy())
	res.Instance = read.Instance
	record := a.record.After(state.Applied(a.change, res))
	next, err := newSnapshot(a.target, a.want.given.completed(a.target, "", record), observed{stored: read, current: read}, record, r.Version)
	if err != nil || next.unsent() != nil {
		return plain
	}
	next.digests.At = presumedAt(res.At, a.wasInSync)
	m.presumed.stored = next.digests.At
	return []state.Transition{state.Applied(a.change, res), state.Presumed(next.digests)}
}

// presumedAt dates a presumed baseline. A condition has only whole seconds, and may be
// from another clock, so it takes care that the one from before the change cannot pass for its check.
func presumedAt(now, wasInSync time.Time) time.Time { return latest(now, wasInSync.Add(time.Second)) }

// inSyncSince returns the time of the status's word that the resource is in sync, or zero.
func inSyncSince(object *cluster.Managed) time.Time {
	if drifted := object.Status.GetCondition(apis.TypeDrifted); drifted.Status == corev1.ConditionFalse {
		return drifted.LastTransitionTime.Time
	}
	return time.Time{}
}

// noteChecked tells this process, and through the status any later one, that a plan has borne a presumed baseline out.
func noteChecked(baseline *state.Baseline, m *memory, s *status.Draft) {
	m.presumed.checked = baseline.At
	s.Renew(apis.TypeApplied, time.Now())
	s.Renew(apis.TypeDrifted, latest(time.Now(), baseline.At))
}

// presumptions names, by their times, the last presumed baselines that this process has stored and that it has checked.
type presumptions struct{ stored, checked time.Time }

// isChecked reports whether a plan has borne a presumed baseline out.
func (p presumptions) isChecked(baseline *state.Baseline, object *cluster.Managed) bool {
	if p.checked.Equal(baseline.At) || p.stored.Equal(baseline.At) {
		return p.checked.Equal(baseline.At)
	}
	return !inSyncSince(object).Before(baseline.At.Truncate(time.Second))
}

// reopenUnchecked sets a presumed baseline aside, until a plan has borne it out.
func reopenUnchecked(t target, b *binding.Binding, m *memory) {
	switch baseline := b.Record().Presumption(); {
	case baseline == nil:
	case m.presumed.isChecked(baseline, t.object):
		m.presumed.checked = baseline.At
	default:
		b.Stage(state.Reopened())
	}
}
