package conformance

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

const sound = `
apiVersion: x.m.jetway.io/v1alpha1
kind: Thing
metadata: {name: a, generation: 2}
status:
  observedGeneration: 2 # status
  conditions:
    - {type: Ready, status: "True", reason: Available, observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Accepted, status: "True", reason: Accepted, observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: ResolvedRefs, status: "True", reason: ResolvedRefs, observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Applied, status: "True", reason: Applied, observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: Drifted, status: "False", reason: NoDrift, observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}
`

// The runtime keeps the contract, so only made-up statuses can show that each rule bites.
func TestBreaches(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"", "", ""},
		{"generation: 2}", "generation: 3}", ""},
		{"generation: 2}", `generation: 3, deletionTimestamp: "2026-01-01T00:00:00Z"}`, ""},
		{`"True", reason: Available`, `"False", reason: Creating`, ""},
		{"type: Drifted", "type: Wandered", "type Wandered is unknown"},
		{"type: Drifted", "type: Ready", "two conditions of type Ready"},
		{"reason: NoDrift", "reason: DriftDetected", `Drifted cannot be False with the reason "DriftDetected"`},
		{`"False", reason: NoDrift`, "Unknown, reason: NoDrift", "Drifted cannot be Unknown"},
		{`, lastTransitionTime: "2026-01-01T00:00:00Z"`, "", "Ready has no lastTransitionTime"},
		{"NoDrift, observedGeneration: 2", "NoDrift", "Drifted has observedGeneration 0"},
		{"NoDrift, observedGeneration: 2", "NoDrift, observedGeneration: 3", "Drifted has observedGeneration 3"},
		{"NoDrift, observedGeneration: 2", "NoDrift, observedGeneration: 1", "Drifted is of an earlier generation"},
		{"- {type: Synced", "# {type: Synced", "Ready or Synced is missing"},
		{"- {type: Accepted", "# {type: Accepted", "Accepted is not True"},
		{"2 # status", "1", "status.observedGeneration is 1"},
		{"2 # status", "1", "kstatus says InProgress where it should say Current"},
		{"Available, observedGeneration: 2", "Available, observedGeneration: 1", "kstatus says Current where it should say InProgress"},
		{`"True", reason: Applied`, `"False", reason: InProgress, message: updating`, "kstatus says Current where it should say InProgress"},
		{`Drifted, status: "False", reason: NoDrift`, `Stalled, status: "True", reason: StateConflict`, "kstatus says Failed where it should say Current"},
		{`"True", reason: Applied`, `"False", reason: InProgress`, "Applied is False (InProgress) with no message"},
		{`"True", reason: Applied`, `"False", reason: ApplyFailed, message: broken`, "Synced is True, though Applied is False"},
	} {
		u := &unstructured.Unstructured{}
		if err := utilyaml.Unmarshal([]byte(strings.Replace(sound, c.old, c.replacement, 1)), &u.Object); err != nil {
			t.Fatal(err)
		}
		o, err := parse(u)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(violations(o), "; "); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("with %q for %q: got %q, want %q", c.replacement, c.old, got, c.want)
		}
	}
}
