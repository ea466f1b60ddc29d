package e2e

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// applyAsScanner is another controller's apply. It is not forced, so it fails if the provider has a share in a condition.
func (e *env) applyAsScanner(o *testbed.Object, conditions ...any) {
	e.Helper()
	u := &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"conditions": append([]any{}, conditions...)}}}
	u.SetGroupVersionKind(o.GVK)
	u.SetNamespace(o.Namespace)
	u.SetName(o.Name)
	check.Must(e, e.cluster.Client.Status().Apply(e.Context(), client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("scanner")))
}

// scanned is a condition whose time and empty message the provider would spell otherwise.
func scanned(reason string) any {
	return map[string]any{"type": "Scanned", "status": "True", "reason": reason, "message": "", "lastTransitionTime": "2026-01-01T01:00:00.5+01:00"}
}

func TestEachConditionIsOwnedWhole(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a, value: one, tags: {team: a}}").AwaitReady()
	e.applyAsScanner(o, scanned("Clean"))

	o.Patch("spec: {forProvider: {value: two}}")
	check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "two")
	e.contains(o.Field("status.conditions"), "Scanned")
	entries := o.Get().GetManagedFields()
	i := slices.IndexFunc(entries, func(m metav1.ManagedFieldsEntry) bool { return m.Subresource == "status" && m.Manager != "scanner" })
	owned := entries[i].FieldsV1.String()
	for part, want := range map[string]bool{`"f:atProvider":{}`: true, `Ready\"}":{}`: true, "f:lastTransitionTime": false, "Scanned": false} {
		check.Equal(e, "whether "+owned+" has "+part, strings.Contains(owned, part), want)
	}

	e.applyAsScanner(o, scanned("Spotless"))
	e.applyAsScanner(o)
	check.Equal(e, "whether a condition that was taken back stays", strings.Contains(o.Field("status.conditions"), "Scanned"), false)
	check.Equal(e, "the reason of Ready", o.Condition("Ready").Reason, "Available")
}

func TestAConditionThatIsSetDuringAChangeStays(t *testing.T) {
	d, tp := tapped(t, sdk)
	e := d.env(t)
	for _, subject := range []string{"state", "status"} {
		o := e.apply("Thing", subject, "forProvider: {name: "+subject+"}").AwaitReady()
		for _, reason := range []string{"Clean", "Dirty", ""} {
			tp.drain(e)
			reached := make(chan struct{})
			reach := sync.OnceFunc(func() { close(reached) })
			release := tp.hold(t, func(r request) bool {
				held := r.method != http.MethodGet && r.subject() == subject
				if held {
					reach()
				}
				return held
			})
			o.Patch("spec: {forProvider: {value: is%s}}", reason)
			select {
			case <-reached:
			case <-time.After(testbed.Patience()):
				t.Fatalf("the provider did not write the %s", subject)
			}
			if reason == "" {
				e.applyAsScanner(o)
			} else {
				e.applyAsScanner(o, scanned(reason))
			}
			release()
			check.Equal(e, "the value", e.thing(o.AwaitReady()).Value, "is"+reason)
			var conditions []metav1.Condition
			check.Must(e, fieldpath.Pave(o.Get().Object).GetValueInto("status.conditions", &conditions))
			got := cmp.Or(meta.FindStatusCondition(conditions, "Scanned"), &metav1.Condition{})
			check.Equal(e, "the scanner's reason, set before a write of the "+subject, got.Reason, reason)
		}
	}
}
