package reconcile

import (
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/apis"
)

func TestWhenAPresumptionCountsAsChecked(t *testing.T) {
	second := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	at, earlier := second.Add(time.Second/2), second.Add(-time.Second)
	for why, c := range map[string]struct {
		memory  presumptions
		drifted corev1.ConditionStatus
		since   time.Time
		want    bool
	}{
		"this process has only stored it":         {presumptions{stored: at, checked: earlier}, corev1.ConditionFalse, second, false},
		"it has checked it, and something failed": {presumptions{stored: at, checked: at}, corev1.ConditionTrue, second, true},
		"the status tells of another's check":     {presumptions{}, corev1.ConditionFalse, second, true},
		"the status is from before the change":    {presumptions{}, corev1.ConditionFalse, earlier, false},
		"the status announces the change":         {presumptions{}, corev1.ConditionTrue, second, false},
	} {
		object := &cluster.Managed{}
		object.Status.Conditions = []xpv2.Condition{{Type: apis.TypeDrifted, Status: c.drifted, LastTransitionTime: metav1.NewTime(c.since)}}
		check.Equal(t, why, c.memory.isChecked(&state.Baseline{At: at}, object), c.want)
	}
}

func TestTheStatusFromBeforeAChangeNeverPassesForItsCheck(t *testing.T) {
	result := time.Date(2030, 1, 1, 0, 0, 0, int(time.Second/2), time.UTC)
	for why, ahead := range map[string]time.Duration{"an older one": -time.Hour, "one of the same second": 0, "one from a clock that is ahead": time.Hour} {
		object := &cluster.Managed{}
		object.Status.Conditions = []xpv2.Condition{
			{Type: apis.TypeDrifted, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(result.Add(ahead)).Rfc3339Copy()},
		}
		baseline := &state.Baseline{At: presumedAt(result, inSyncSince(object))}
		check.Equal(t, why, presumptions{}.isChecked(baseline, object), false)

		s := status.Reporter{}.Draft(nil, object, nil)
		noteChecked(baseline, &memory{}, s)
		check.Equal(t, why+", after the check", presumptions{}.isChecked(baseline, s.Object()), true)
	}
}
