package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	// probeTimeout is how long the install that has an object gets to show that it runs.
	probeTimeout = 15 * time.Second
	// probeInterval is how long its answer is believed, unless it leaves an edit or a deletion unheeded.
	probeInterval = 10 * time.Minute
)

// checkInstall ends the reconcile of an object that another install has. While that one
// runs, the status is its to write. If it does not, this one may have the wrong --namespace.
func (r *Reconciler) checkInstall(ctx context.Context, t target, b *binding.Binding, m *memory, s *status.Draft) *status.Outcome {
	home, err := b.Elsewhere(ctx)
	if home == "" {
		return t.stopOn(err)
	}
	flag := "--namespace"
	if t.resource != nil && t.resource.Upjet != nil {
		flag = "--state-namespace" // The pod's own namespace wins over the other.
	}
	why := fmt.Sprintf("This object belongs to the install in namespace %s, which keeps its state. The provider that runs with %s=%s leaves it alone.", home, flag, r.Namespace)
	if m.probed.IsZero() {
		s.Warn(status.EventElsewhere, why)
	}
	if !t.edited() {
		m.unheeded = time.Time{}
	} else if m.unheeded.Before(m.probed) {
		m.unheeded = time.Now()
	}
	switch pending, believed := t.object.Annotations[apis.AnnotationProbe] != "", time.Since(m.probed) < probeInterval; {
	case !pending && believed && t.edited() && time.Since(m.unheeded) < probeTimeout:
		return status.Skip().After(probeTimeout - time.Since(m.unheeded))
	case !pending && believed && !t.edited():
		return status.Skip()
	case !pending || m.probed.IsZero():
		m.probed = time.Now()
		return cmp.Or(t.stopOn(b.Probe(ctx)), status.Skip().After(probeTimeout))
	case time.Since(m.probed) < probeTimeout:
		return status.Skip().After(probeTimeout - time.Since(m.probed))
	}
	if inherited, err := b.Inherit(ctx); inherited || err != nil {
		m.probed = time.Time{}
		return cmp.Or(t.stopOn(err), &status.Outcome{Kind: status.Stale})
	}
	return status.Failure(apis.ReasonStateLost,
		"%s No install answers for namespace %[2]s. Run the provider with %[4]s=%[2]s, or copy the state Secrets from there to %[3]s.", why, home, r.Namespace, flag)
}
