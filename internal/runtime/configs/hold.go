package configs

import (
	"fmt"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Each resource judges its own absence. A config's Held condition only sums up their
// conditions, so all shards agree on it, and it carries the ID that releases them.

// Offer returns the ID that the config's status offers for its hold, and how many resources it counts.
// The ID is empty if there is no hold, or the spec has changed since.
func Offer(c *cluster.Config) (id string, held int) {
	hold := c.Status.GetCondition(apis.TypeHeld)
	if hold.Status != corev1.ConditionTrue || hold.ObservedGeneration != c.Generation {
		return "", 0
	}
	_, id, _ = strings.Cut(hold.Message, apis.AnnotationApprove+"=")
	_, _ = fmt.Sscan(hold.Message, &held) // withHold has written it.
	return id, held
}

// holdID returns the ID to offer. One that a person has used is spent, and none stands for more resources than it was first shown with.
func holdID(c *cluster.Config, held int) string {
	if id, shown := Offer(c); id != "" && id != c.Annotations[apis.AnnotationApprove] && held <= shown {
		return id
	}
	return "h" + resolve.Digest(c.UID, c.ResourceVersion)[:15]
}

// withHold sets or removes the Held condition.
func (r *Reconciler) withHold(conditions []xpv2.Condition, key cluster.Key, c *cluster.Config) ([]xpv2.Condition, error) {
	var users, held, deleting int
	hold := xpv2.Condition{Type: apis.TypeHeld, Status: corev1.ConditionTrue, Reason: apis.ReasonMassAbsence}
	err := r.Cluster.EachUser(key, func(_ *cluster.ManagedKind, m *cluster.Managed) bool {
		if users++; m.Held() == "" {
			return true
		}
		if held++; m.DeletionTimestamp != nil {
			deleting++
		}
		if m.Held() == apis.ReasonConfigChanged {
			hold.Reason = apis.ReasonConfigChanged
		}
		return true
	})
	isHold := func(c xpv2.Condition) bool { return c.Type == apis.TypeHeld }
	if held == 0 {
		return slices.DeleteFunc(conditions, isHold), err
	}
	cause := "They have vanished together, which may be a fault of the outside system. The hold ends when they are found again, or after " + r.AbsenceDelay.String()
	if hold.Reason == apis.ReasonConfigChanged {
		cause = "This config has changed, and may lead to another account or server. The hold ends when they are found again"
	}
	hold.Message = fmt.Sprintf("%d of %d resources are not found as they were, so %d are not created and %d deleted objects are kept. %s. "+
		"To go ahead with all of them now, set the annotation %s=%s", held, users, held-deleting, deleting, cause, apis.AnnotationApprove, holdID(c, held))
	return status.WithCondition(conditions, &c.Status.ConditionedStatus, hold, c.Generation), err
}
