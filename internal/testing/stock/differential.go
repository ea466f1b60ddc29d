package stock

import (
	"fmt"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A Mutation changes an external resource from outside. Each builds on the last.
type Mutation struct {
	Name string
	Do   func()
	// Differs says whether the resource then differs from its configuration. It
	// keeps a mutation that does nothing from passing for agreement.
	Differs bool
}

// Compare shows that polls, steady-state reads included, reach the verdict of a
// stock plan after each mutation. The object has the workspace's configuration,
// and is the only one that the provider polls. It is left observing.
func (w *Workspace) Compare(p *testbed.Provider, o *testbed.Object, mutations []Mutation) {
	t := w.t
	t.Helper()
	w.Import(o.AwaitReady().Annotation("crossplane.io/external-name"))
	w.Apply() // An import leaves out the settings that only the provider knows.
	// An observer reports drift and leaves it for the stock CLI to find too.
	o.Patch("{metadata: {annotations: {crossplane.io/poll-interval: 1s}}, spec: {managementPolicies: [Observe]}}")
	o.AwaitReady()

	await := func(n float64, metric string, labels ...string) {
		t.Helper()
		want := p.Metric(metric, labels...) + n
		o.Eventually(metric+" to rise", func() error {
			if got := p.Metric(metric, labels...); got < want {
				return fmt.Errorf("it is %v, want %v", got, want)
			}
			return nil
		})
	}
	for _, m := range append([]Mutation{{Name: "no change", Do: func() {}}}, mutations...) {
		m.Do()
		// The first read may be from before the mutation. The third shows that
		// the second has been reported.
		await(3, "jetway_operations_total", `operation="read"`, `result="success"`)
		drifted, planned := o.Condition("Drifted").Status, w.Plan()
		if planned != m.Differs || planned != (drifted == "True") || drifted == "" {
			t.Fatalf("after %s: Drifted is %q, and the stock plan has changes: %t; both should be %t\n%s", m.Name, drifted, planned, m.Differs, o.Describe())
		}
		if !planned {
			// So the next mutation meets a steady-state read, not a plan that was due anyway.
			await(1, "jetway_steady_state_hits_total")
		}
	}
}
