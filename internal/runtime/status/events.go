package status

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// Reasons of events. Where Crossplane has one for the same thing, it is used.
const (
	EventCreated   = "CreatedExternalResource"
	EventUpdated   = "UpdatedExternalResource"
	EventReplaced  = "ReplacedExternalResource"
	EventDeleted   = "DeletedExternalResource"
	EventImported  = "ImportedExternalResource"
	EventTakenOver = "TookOverExternalResource"
	EventOrphaned  = "OrphanedExternalResource"

	EventCannotCreate  = "CannotCreateExternalResource"
	EventCannotUpdate  = "CannotUpdateExternalResource"
	EventCannotReplace = "CannotReplaceExternalResource"
	EventCannotDelete  = "CannotDeleteExternalResource"

	EventGone           = "ExternalResourceGone"
	EventStateProtected = "StateProtected"
	EventElsewhere      = "ManagedElsewhere"

	eventFailed     = "CannotObserveExternalResource"
	eventDeprecated = "DeprecatedField"
)

// Event records a Normal event at once.
func (d *Draft) Event(reason, format string, args ...any) {
	d.emit(corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...))
}

// Warn records a Warning event at once.
func (d *Draft) Warn(reason, text string) { d.emit(corev1.EventTypeWarning, reason, text) }

func (d *Draft) emit(eventType, reason, text string) {
	text = d.message(text)
	d.log().Info(text, "reason", reason)
	d.reporter.Events.Event(&corev1.ObjectReference{
		APIVersion: d.kind.GroupVersion().String(), Kind: d.kind.GroupKind().Kind, Namespace: d.object.Namespace, Name: d.object.Name, UID: d.object.UID,
	}, eventType, reason, text)
}
