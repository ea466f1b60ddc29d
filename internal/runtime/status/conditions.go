package status

import (
	"errors"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// MaxMessageLength bounds the message of a condition or an event.
const MaxMessageLength = 2048

func (d *Draft) message(text string) string { return d.secrets.Excerpt(text, MaxMessageLength) }

// MarkTrue sets a condition to True.
func (d *Draft) MarkTrue(t xpv2.ConditionType, reason xpv2.ConditionReason, message string) {
	d.Set(xpv2.Condition{Type: t, Status: corev1.ConditionTrue, Reason: reason, Message: message})
}

// MarkFalse sets a condition to False.
func (d *Draft) MarkFalse(t xpv2.ConditionType, reason xpv2.ConditionReason, message string) {
	d.Set(xpv2.Condition{Type: t, Status: corev1.ConditionFalse, Reason: reason, Message: message})
}

// Set sets a condition.
func (d *Draft) Set(c xpv2.Condition) {
	if c.Message != "" {
		c.Message = d.message(c.Message)
	}
	d.Conditions = WithCondition(d.Conditions, &d.object.Status.ConditionedStatus, c, d.object.Generation)
}

// Remove removes a condition.
func (d *Draft) Remove(t xpv2.ConditionType) {
	d.Conditions = slices.DeleteFunc(d.Conditions, func(c xpv2.Condition) bool { return c.Type == t })
}

// WithCondition sets a condition in a list. Its transition time moves only if its
// status differs from the stored one.
func WithCondition(conditions []xpv2.Condition, stored *xpv2.ConditionedStatus, c xpv2.Condition, generation int64) []xpv2.Condition {
	c.ObservedGeneration, c.LastTransitionTime = generation, metav1.Now()
	if before := stored.GetCondition(c.Type); before.Status == c.Status && !before.LastTransitionTime.IsZero() {
		c.LastTransitionTime = before.LastTransitionTime
	}
	if i := slices.IndexFunc(conditions, func(other xpv2.Condition) bool { return other.Type == c.Type }); i >= 0 {
		conditions[i] = c
		return conditions
	}
	return append(conditions, c)
}

// conclude sets the conditions that follow from an outcome, and returns Synced before masking.
func (d *Draft) conclude(o Outcome, lastFailure string) xpv2.Condition {
	if o.Kind == Paused {
		d.Set(xpv2.ReconcilePaused())
		return xpv2.ReconcilePaused()
	}
	deleting := d.object.DeletionTimestamp != nil
	if o.Ready.Type != "" && !deleting {
		d.Set(o.Ready)
	}
	fault, _ := problem.As(o.Err)
	if o.Kind == Progressing {
		fault = &problem.Problem{Reason: apis.ReasonInProgress, Message: o.Message}
	}
	if fault != nil {
		d.MarkFalse(fault.Condition(), fault.Reason, fault.Message)
	}

	synced := xpv2.ReconcileSuccess()
	switch {
	case o.Kind == Progressing && !deleting && lastFailure != "":
		// After a failure, only a change that works makes the resource Synced again.
		synced = xpv2.ReconcileError(errors.New(lastFailure))
	case o.Kind == Failed && (fault == nil || fault.NeedsPerson()):
		synced = xpv2.ReconcileError(o.Err)
	}
	d.Set(synced)
	d.setKstatus(fault, synced)

	ready := d.GetCondition(xpv2.TypeReady)
	if ready.Status == corev1.ConditionUnknown {
		ready = xpv2.Unavailable()
	}
	d.Set(ready)
	d.ObservedGeneration = d.object.Generation
	if token, ok := meta.GetReconcileRequest(d.object); ok {
		d.LastHandledReconcileAt = token
	}
	return synced
}

// setKstatus tells kstatus, and so GitOps tools, that the spec has not taken
// effect. They would otherwise go by Ready, which stays True during an update.
func (d *Draft) setKstatus(fault *problem.Problem, synced xpv2.Condition) {
	switch {
	case fault != nil && fault.Stalls():
		d.Remove(apis.TypeReconciling)
		d.MarkTrue(apis.TypeStalled, fault.Reason, fault.Message)
		return
	case fault != nil:
		d.MarkTrue(apis.TypeReconciling, fault.Reason, fault.Message)
	case synced.Reason == xpv2.ReasonReconcileError:
		d.MarkTrue(apis.TypeReconciling, synced.Reason, synced.Message)
	default:
		d.Remove(apis.TypeReconciling)
	}
	d.Remove(apis.TypeStalled)
}
