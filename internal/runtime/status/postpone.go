package status

import (
	"reflect"
	"slices"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/pkg/apis"
)

// CanWait completes the status as [Draft.Write] would, and reports whether all its news is that a change
// is under way. If that change is quick, nobody is misled by a status that goes straight to its result.
func (d *Draft) CanWait(o Outcome, lastFailure string) bool {
	d.conclude(o, lastFailure)
	stored, next := d.object, d.Object()
	noted := func(t xpv2.ConditionType) bool {
		return stored.Status.GetCondition(t).Message != d.GetCondition(t).Message
	}
	switch {
	case !next.Is(xpv2.TypeSynced) || stored.Status.GetCondition(xpv2.TypeSynced).Status == corev1.ConditionFalse:
		return false // A failure is to be shown, or has been dealt with.
	case stored.Is(xpv2.TypeReady) && !next.Is(xpv2.TypeReady) && stored.DeletionTimestamp == nil:
		return false // Others are about to lose what they use.
	case !slices.Equal(stored.Targets(), next.Targets()), stored.Status.ConnectionEntry != d.ConnectionEntry:
		return false // Deletions go by these.
	}
	return stored.Status.LastHandledReconcileAt == d.LastHandledReconcileAt &&
		!slices.ContainsFunc([]xpv2.ConditionType{apis.TypeAccepted, apis.TypeUntracked, apis.TypeIsolated}, noted)
}

// Resume starts from an earlier draft that was never written, unless the status has changed since. earlier may be nil.
func (d *Draft) Resume(earlier *Draft) {
	if earlier != nil && reflect.DeepEqual(&earlier.object.Status, &d.object.Status) {
		d.ManagedStatus = *earlier.DeepCopy()
	}
}

// Renew dates a condition anew, for one that has been otherwise in a status that was never written.
func (d *Draft) Renew(t xpv2.ConditionType, at time.Time) {
	if i := slices.IndexFunc(d.Conditions, func(c xpv2.Condition) bool { return c.Type == t }); i >= 0 {
		d.Conditions[i].LastTransitionTime = metav1.NewTime(at).Rfc3339Copy()
	}
}
