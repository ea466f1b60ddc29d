package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/jetway-io/jetway/pkg/apis"
)

type reasons = []xpv2.ConditionReason

// contract lists the reasons that each condition may give when it is True, and when it is False.
var contract = map[xpv2.ConditionType]struct{ ifTrue, ifFalse reasons }{
	xpv2.TypeReady:  {reasons{xpv2.ReasonAvailable}, reasons{xpv2.ReasonCreating, xpv2.ReasonDeleting, xpv2.ReasonUnavailable}},
	xpv2.TypeSynced: {reasons{xpv2.ReasonReconcileSuccess}, reasons{xpv2.ReasonReconcileError, xpv2.ReasonReconcilePaused}},
	apis.TypeAccepted: {reasons{apis.ReasonAccepted}, reasons{
		apis.ReasonInvalidConfiguration, apis.ReasonProviderConfigNotFound, apis.ReasonProviderConfigInvalid, apis.ReasonNotPermitted,
	}},
	apis.TypeResolvedRefs: {reasons{apis.ReasonResolvedRefs}, reasons{
		apis.ReasonRefNotFound, apis.ReasonRefNotReady, apis.ReasonRefNotPermitted, apis.ReasonRefCycle,
	}},
	apis.TypeApplied: {reasons{apis.ReasonApplied}, reasons{
		apis.ReasonInProgress, apis.ReasonApplyFailed, apis.ReasonReplacementRequired, apis.ReasonApprovalRequired,
		apis.ReasonNotConverging, apis.ReasonCreateOutcomeUnknown, apis.ReasonImportFailed, apis.ReasonStateLost,
		apis.ReasonStateConflict, apis.ReasonStateUnreadable, apis.ReasonInUse,
	}},
	apis.TypeDrifted: {reasons{apis.ReasonDriftDetected}, reasons{apis.ReasonNoDrift}},

	apis.TypeReconciling: {ifTrue: slices.Concat(transient, reasons{
		xpv2.ReasonReconcileError, apis.ReasonApplyFailed, apis.ReasonImportFailed, apis.ReasonStateLost,
		apis.ReasonRefNotFound, apis.ReasonProviderConfigNotFound, apis.ReasonProviderConfigInvalid,
	})},
	apis.TypeStalled: {ifTrue: stalling},
}

var (
	// stages are the conditions that say how far a resource has got.
	stages = []xpv2.ConditionType{apis.TypeAccepted, apis.TypeResolvedRefs, apis.TypeApplied}
	// transient are the reasons for which a stage is False, and needs no person.
	transient = reasons{apis.ReasonInProgress, apis.ReasonRefNotReady, apis.ReasonInUse}
	// stalling are those for which trying again is of no use.
	stalling = reasons{
		apis.ReasonInvalidConfiguration, apis.ReasonNotPermitted, apis.ReasonRefNotPermitted, apis.ReasonRefCycle,
		apis.ReasonReplacementRequired, apis.ReasonApprovalRequired, apis.ReasonNotConverging, apis.ReasonCreateOutcomeUnknown,
		apis.ReasonStateConflict, apis.ReasonStateUnreadable,
	}
)

// violations lists what is wrong with a status that the provider wrote.
func violations(o object) (found []string) {
	require := func(ok bool, format string, args ...any) {
		if !ok {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	generation, seen := o.GetGeneration(), map[xpv2.ConditionType]bool{}
	for _, c := range o.status.Conditions {
		allowed, known := contract[c.Type]
		require(known, "the condition type %s is unknown", c.Type)
		require(!seen[c.Type], "there are two conditions of type %s", c.Type)
		seen[c.Type] = true
		require(!known || c.Status == corev1.ConditionTrue && slices.Contains(allowed.ifTrue, c.Reason) ||
			c.Status == corev1.ConditionFalse && slices.Contains(allowed.ifFalse, c.Reason), "%s cannot be %s with the reason %q", c.Type, c.Status, c.Reason)
		require(!c.LastTransitionTime.IsZero(), "%s has no lastTransitionTime", c.Type)
		require(c.ObservedGeneration >= 1 && c.ObservedGeneration <= generation,
			"%s has observedGeneration %d in generation %d", c.Type, c.ObservedGeneration, generation)
		require(c.ObservedGeneration == generation || !o.atRest(), "%s is of an earlier generation, though the resource is at rest", c.Type)
	}
	require(seen[xpv2.TypeReady] && seen[xpv2.TypeSynced], "Ready or Synced is missing")
	require(o.status.ObservedGeneration >= 1 && o.status.ObservedGeneration <= generation && (o.status.ObservedGeneration == generation || !o.atRest()),
		"status.observedGeneration is %d in generation %d", o.status.ObservedGeneration, generation)
	for _, t := range stages {
		c := o.condition(t)
		require(o.is(t) || !o.atRest(), "%s is not True, though the resource is at rest", t)
		if c.Status == corev1.ConditionFalse {
			require(c.Message != "", "%s is False (%s) with no message", t, c.Reason)
			require(slices.Contains(transient, c.Reason) || !o.is(xpv2.TypeSynced), "Synced is True, though %s is False (%s)", t, c.Reason)
		}
	}
	return append(found, kstatusErrors(o)...)
}

// kstatusErrors says how kstatus gets an object wrong, even one that the provider has not seen.
func kstatusErrors(o object) []string {
	// Synced holds the message of the stage that stopped the last reconcile.
	stalled := slices.ContainsFunc(stages, func(t xpv2.ConditionType) bool {
		c := o.condition(t)
		return slices.Contains(stalling, c.Reason) && c.Message == o.condition(xpv2.TypeSynced).Message
	})
	want := kstatus.InProgressStatus
	switch {
	case o.GetDeletionTimestamp() != nil:
		want = kstatus.TerminatingStatus
	case o.atRest():
		want = kstatus.CurrentStatus
	case stalled:
		want = kstatus.FailedStatus
	}
	got, err := kstatus.Compute(o.Unstructured)
	if err != nil {
		return []string{"kstatus cannot read the status: " + err.Error()}
	} else if got.Status != want {
		return []string{fmt.Sprintf("kstatus says %s where it should say %s", got.Status, want)}
	}
	return nil
}

// checkConditions reports on all that the watch saw.
func (r *run) checkConditions() {
	for _, c := range r.examples.cases {
		c.begin(Conditions)
		switch h := r.tracker.history(c.uid); {
		case len(h.violations) > 0:
			c.finish("", errors.New(strings.Join(h.violations, "; ")))
		case h.statuses == 0:
			c.skip("the provider wrote no status")
		default:
			c.finish("", nil)
		}
	}
}
