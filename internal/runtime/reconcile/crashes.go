package reconcile

import (
	"time"

	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/pkg/apis"
)

// probation is how long a culprit keeps its own process after its last crash, unless its spec changes.
const probation = time.Hour

// isolated reports whether the resource is known to crash the plugin. The status keeps that over a restart.
func (t target) isolated() bool { return t.object.Is(apis.TypeIsolated) }

// noteCrash sets a resource apart if it has, or may have, crashed the plugin. A suspect that crashes
// a process of its own is the culprit. crash may be nil. inSync is set if nothing is left to do.
func noteCrash(t target, m *memory, s *status.Draft, crash *plugin.CrashError, inSync bool) {
	switch mark := t.object.Status.GetCondition(apis.TypeIsolated); {
	case crash != nil:
		// A process that is killed for its size leaves no trace, and the same resource is there each time.
		m.suspected = crash.Blame != plugin.Bystander || !m.crashed.IsZero()
		m.crashed = time.Now()
		if crash.Blame == plugin.Culprit {
			s.MarkTrue(apis.TypeIsolated, apis.ReasonPluginCrashed, "This resource runs on a process of its own, because with it "+crash.Error())
		}
		s.Warn(string(apis.ReasonPluginCrashed), "While it worked on this resource, "+crash.Error())
	case !inSync:
	case !t.isolated() || mark.ObservedGeneration != t.object.Generation ||
		time.Since(mark.LastTransitionTime.Time) > probation && time.Since(m.crashed) > probation:
		m.suspected, m.crashed = false, time.Time{}
		s.Remove(apis.TypeIsolated)
	}
}
