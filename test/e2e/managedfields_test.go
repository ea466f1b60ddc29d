package e2e

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestEachConditionIsOwnedWhole(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a, value: one, tags: {team: a}}").AwaitReady()
	applyAsScanner := func(conditions ...any) {
		u := &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"conditions": append([]any{}, conditions...)}}}
		u.SetGroupVersionKind(o.GVK)
		u.SetNamespace(o.Namespace)
		u.SetName(o.Name)
		check.Must(e, e.cluster.Client.Status().Apply(t.Context(), client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("scanner")))
	}
	// The provider would spell neither the time nor the empty message like this.
	scanned := func(reason string) any {
		return map[string]any{"type": "Scanned", "status": "True", "reason": reason, "message": "", "lastTransitionTime": "2026-01-01T01:00:00.5+01:00"}
	}
	applyAsScanner(scanned("Clean"))

	o.Patch("spec: {forProvider: {value: two}}")
	check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
	e.contains(o.Field("status.conditions"), "Scanned")
	entries := o.Get().GetManagedFields()
	i := slices.IndexFunc(entries, func(m metav1.ManagedFieldsEntry) bool { return m.Subresource == "status" && m.Manager != "scanner" })
	owned := entries[i].FieldsV1.String()
	for part, want := range map[string]bool{`"f:atProvider":{}`: true, `Ready\"}":{}`: true, "f:lastTransitionTime": false, "Scanned": false} {
		check.Equal(e, "whether "+owned+" has "+part, strings.Contains(owned, part), want)
	}

	applyAsScanner(scanned("Spotless")) // It is not forced, so it fails if the provider has a share.
	applyAsScanner()
	check.Equal(e, "whether a condition that was taken back stays", strings.Contains(o.Field("status.conditions"), "Scanned"), false)
	check.Equal(e, "the reason of Ready", o.Condition("Ready").Reason, "Available")
}
