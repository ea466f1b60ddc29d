package reconcile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Reasons of events. Where Crossplane has one for the same thing, it is used.
const (
	eventCreated  = "CreatedExternalResource"
	eventUpdated  = "UpdatedExternalResource"
	eventReplaced = "ReplacedExternalResource"
	eventDeleted  = "DeletedExternalResource"
	eventImported = "ImportedExternalResource"
	eventOrphaned = "OrphanedExternalResource"
	eventFailed   = "CannotObserveExternalResource"
)

var failureEvents = map[engine.Action]string{
	engine.Create: "CannotCreateExternalResource", engine.Update: "CannotUpdateExternalResource",
	engine.Replace: "CannotReplaceExternalResource", engine.Delete: "CannotDeleteExternalResource",
}

const maxMessageLength = 2048

// message makes text fit to be shown. All conditions and events go through it.
func (p *pass) message(text string) string {
	return truncate(p.secrets.all.String(text), maxMessageLength)
}

func (p *pass) event(reason, format string, args ...any) {
	p.emit(corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...))
}

func (p *pass) warn(reason, text string) { p.emit(corev1.EventTypeWarning, reason, text) }

func (p *pass) emit(eventType, reason, text string) {
	text = p.message(text)
	p.log().Info(text, "reason", reason)
	p.Events.Event(&corev1.ObjectReference{
		APIVersion: p.kind.GroupVersion().String(), Kind: p.key.Kind, Namespace: p.key.Namespace, Name: p.key.Name, UID: p.object.UID,
	}, eventType, reason, text)
}

func asProblem(err error) (*problem.Problem, bool) { return errors.AsType[*problem.Problem](err) }

func (p *pass) affirm(t xpv2.ConditionType, reason xpv2.ConditionReason) {
	p.setCondition(xpv2.Condition{Type: t, Status: corev1.ConditionTrue, Reason: reason})
}

func (p *pass) deny(t xpv2.ConditionType, reason xpv2.ConditionReason, message string) {
	p.setCondition(xpv2.Condition{Type: t, Status: corev1.ConditionFalse, Reason: reason, Message: message})
}

func (p *pass) setCondition(c xpv2.Condition) {
	if c.Message != "" {
		c.Message = p.message(c.Message)
	}
	p.status.Conditions = withCondition(p.status.Conditions, &p.object.Status.ConditionedStatus, c, p.object.Generation)
}

func (p *pass) removeCondition(t xpv2.ConditionType) {
	p.status.Conditions = slices.DeleteFunc(p.status.Conditions, func(c xpv2.Condition) bool { return c.Type == t })
}

// withCondition sets a condition. Its transition time moves only if its status
// differs from the stored one.
func withCondition(conditions []xpv2.Condition, stored *xpv2.ConditionedStatus, c xpv2.Condition, generation int64) []xpv2.Condition {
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

// report completes the status with how the pass ended, and writes it if it has changed.
func (p *pass) report(ctx context.Context, err error) error {
	fault, isProblem := asProblem(err)
	if isProblem {
		p.deny(fault.Condition(), fault.Reason, fault.Message)
	}
	synced := p.synced(err, fault)
	p.setCondition(synced)
	if !errors.Is(err, errPaused) {
		p.reportProgress(fault, synced)
		ready := p.status.GetCondition(xpv2.TypeReady)
		if ready.Status == corev1.ConditionUnknown {
			ready = xpv2.Unavailable()
		}
		p.setCondition(ready)
		p.status.ObservedGeneration = p.object.Generation
		if token, ok := meta.GetReconcileRequest(p.object); ok {
			p.status.LastHandledReconcileAt = token
		}
	}
	if reflect.DeepEqual(&p.status, &p.object.Status) {
		return nil
	}
	data, marshalErr := json.Marshal(&p.status)
	if marshalErr != nil {
		return marshalErr
	}
	if err := p.kind.WriteStatus(ctx, p.object, data); err != nil {
		return err
	}

	// A failed change has had its own event.
	if synced.Reason == xpv2.ReasonReconcileError && p.message(synced.Message) != p.object.Status.GetCondition(xpv2.TypeSynced).Message {
		if !isProblem {
			p.warn(eventFailed, synced.Message)
		} else if fault.Reason != apis.ReasonApplyFailed && fault.NeedsPerson() {
			p.warn(string(fault.Reason), synced.Message)
		}
	}
	p.warnOfIgnored()
	p.measure()
	return nil
}

func (p *pass) synced(err error, fault *problem.Problem) xpv2.Condition {
	switch {
	case err == nil:
		return xpv2.ReconcileSuccess()
	case errors.Is(err, errPaused):
		return xpv2.ReconcilePaused()
	case fault == nil && p.resource != nil:
		return xpv2.ReconcileError(errors.New(p.describe(err)))
	case fault == nil || fault.NeedsPerson():
		return xpv2.ReconcileError(err)
	case fault.Reason == apis.ReasonInProgress && !p.deleting() && p.state != nil && p.state.Attempt != nil && p.state.Attempt.Error != "":
		// After a failure, only a change that works makes the resource Synced again.
		return xpv2.ReconcileError(errors.New(p.state.Attempt.Error))
	}
	return xpv2.ReconcileSuccess()
}

func (p *pass) measure() {
	gvk, age := p.kind.String(), time.Since(p.object.CreationTimestamp.Time).Seconds()
	if len(p.object.Status.Conditions) == 0 {
		metrics.FirstReconcile.WithLabelValues(gvk).Observe(age)
		p.memory.awaitingReady = true
	}
	if p.memory.awaitingReady && p.status.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue {
		metrics.FirstReady.WithLabelValues(gvk).Observe(age)
		p.memory.awaitingReady = false
	}
}
