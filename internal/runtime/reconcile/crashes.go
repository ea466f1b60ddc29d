package reconcile

import (
	"time"

	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	// probation is how long a culprit keeps its own process after its last crash, unless its spec changes.
	probation = time.Hour
	// maxExcusedCrashes bounds the crashes in a row that a resource is not told of in its status.
	// A plugin that dies without any call would otherwise be started for ever.
	maxExcusedCrashes = 5
	// landingTime is how long a create that was cut off gets to take effect, before it is looked for.
	landingTime = 2 * time.Second
)

// isolated reports whether the resource is known to crash the plugin. The status keeps that over a restart.
func (t target) isolated() bool { return t.object.Is(apis.TypeIsolated) }

// noteCrash sets a resource apart if it has, or may have, crashed the plugin. A suspect that crashes
// a process of its own is the culprit. crash may be nil. inSync is set if nothing is left to do.
func noteCrash(t target, m *memory, s *status.Draft, crash *plugin.CrashError, inSync bool) {
	switch mark := t.object.Status.GetCondition(apis.TypeIsolated); {
	case crash != nil:
		if m.implicate(crash); crash.Blame == plugin.Culprit {
			s.MarkTrue(apis.TypeIsolated, apis.ReasonPluginCrashed, "This resource runs on a process of its own, because with it "+crash.Error())
		}
		if crash.Sent {
			s.Warn(string(apis.ReasonPluginCrashed), "While it worked on this resource, "+crash.Error())
		}
	case !inSync:
	case !t.isolated() || mark.ObservedGeneration != t.object.Generation ||
		time.Since(mark.LastTransitionTime.Time) > probation && time.Since(m.crashed) > probation:
		m.suspected, m.crashed = false, time.Time{}
		s.Remove(apis.TypeIsolated)
	}
}

// implicate remembers a crash, which may be nil, unless the resource cannot have caused it.
func (m *memory) implicate(crash *plugin.CrashError) {
	if crash == nil || crash.Blame == plugin.Bystander {
		return
	}
	// A process that is killed for its size leaves no trace, and the same resource is there each time.
	m.suspected = crash.Blame != plugin.Unclear || !m.crashed.IsZero()
	m.crashed = time.Now()
}

// excuseCrash reports whether to try again before the status says anything. Only a culprit has failed.
func (run *failureRun) excuseCrash(calls engine.Calls) bool {
	if run.crashes++; calls.CreateCutOff {
		run.resume = time.Now().Add(landingTime)
	}
	return calls.Crash.Blame != plugin.Culprit && run.crashes <= maxExcusedCrashes
}
