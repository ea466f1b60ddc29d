// Package status tells users about a managed resource: its conditions, its
// observed values and its events. All that it says is masked first.
package status

import (
	"context"
	"encoding/json"
	"reflect"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A Reporter serves all resources of a provider.
type Reporter struct {
	Events record.EventRecorder
	Log    logr.Logger
}

// A Draft is what an object's status is to become. It starts as the status that the object has.
type Draft struct {
	cluster.ManagedStatus

	reporter Reporter
	kind     *cluster.ManagedKind
	object   *cluster.Managed
	secrets  *redact.Secrets
}

// Draft begins a status.
func (r Reporter) Draft(kind *cluster.ManagedKind, object *cluster.Managed, secrets *redact.Secrets) *Draft {
	return &Draft{ManagedStatus: *object.Status.DeepCopy(), reporter: r, kind: kind, object: object, secrets: secrets}
}

func (d *Draft) log() logr.Logger {
	return d.reporter.Log.WithValues("resource", d.kind.KeyOf(d.object).String())
}

// Write completes the status with an outcome, and writes it if it has changed.
// lastFailure is the error of the last apply, if that failed.
func (d *Draft) Write(ctx context.Context, o Outcome, lastFailure string) (written bool, err error) {
	synced := d.conclude(o, lastFailure)
	d.Reason = problem.Foremost(&d.ConditionedStatus).Reason
	if reflect.DeepEqual(&d.ManagedStatus, &d.object.Status) {
		return false, nil
	}
	data, err := json.Marshal(&d.ManagedStatus)
	if err != nil {
		return false, err
	}
	if err := d.kind.WriteStatus(ctx, d.object, data, d.Conditions); err != nil {
		return false, err
	}

	if synced.Reason == xpv2.ReasonReconcileError && d.message(synced.Message) != d.object.Status.GetCondition(xpv2.TypeSynced).Message && o.Kind == Failed {
		if fault, ok := problem.As(o.Err); !ok {
			d.Warn(eventFailed, synced.Message)
		} else if fault.Reason != apis.ReasonApplyFailed { // A failed change has had its own event.
			d.Warn(string(fault.Reason), synced.Message)
		}
	}
	if now := d.GetCondition(apis.TypeUntracked); now.Message != "" && now.Message != d.object.Status.GetCondition(apis.TypeUntracked).Message {
		d.Warn(string(now.Reason), now.Message)
	}
	if now := d.GetCondition(apis.TypeAccepted); now.Status == corev1.ConditionTrue && now.Message != "" && now.Message != d.object.Status.GetCondition(apis.TypeAccepted).Message {
		d.Warn(eventDeprecated, now.Message)
	}
	return true, nil
}

// Object returns the object with the draft as its status.
func (d *Draft) Object() *cluster.Managed {
	object := *d.object
	object.Status = *d.DeepCopy()
	return &object
}

// Measure notes, for a status that was written or postponed, how long a new object took to be
// reconciled and to be Ready. It returns whether the second is still to come.
func (d *Draft) Measure(awaitingReady bool) bool {
	gvk, age := d.kind.String(), time.Since(d.object.CreationTimestamp.Time).Seconds()
	if len(d.object.Status.Conditions) == 0 && !awaitingReady {
		metrics.FirstReconcile.WithLabelValues(gvk).Observe(age)
		awaitingReady = true
	}
	if awaitingReady && d.GetCondition(xpv2.TypeReady).Status == corev1.ConditionTrue {
		metrics.FirstReady.WithLabelValues(gvk).Observe(age)
		return false
	}
	return awaitingReady
}
