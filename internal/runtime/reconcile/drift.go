package reconcile

import (
	"slices"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/queue"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	// Drift that is found this many times in a row is the work of something that undoes each repair.
	recurringAfter = 4
	// Two are in a row if they come within this time, or within three polls, beyond any wait of ours.
	driftWindow = 15 * time.Minute
)

// nextDrift counts a change from outside.
func nextDrift(last *state.Drift, inputs string, paths []string, now time.Time, poll time.Duration) state.Drift {
	d := state.Drift{Inputs: inputs, Paths: paths, Count: 1, At: now}
	if last == nil || last.Inputs != inputs || now.Sub(last.At) > max(driftWindow, 3*poll)+2*repairDelay(*last) {
		return d
	}
	if again := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return !slices.Contains(last.Paths, p) }); len(again) > 0 {
		d.Paths, d.Count, d.Gap = again, last.Count+1, now.Sub(last.At)
	}
	return d
}

// repairDelay returns how long drift is left before it is repaired.
func repairDelay(d state.Drift) time.Duration {
	if d.Count < recurringAfter {
		return 0
	}
	return queue.Backoff(10*time.Second, d.Count-recurringAfter+1, 30*time.Minute)
}

// recurringFor returns how much longer drift counts as recurring. That is until
// it has stayed away for well over the time that it took to come back.
func recurringFor(d *state.Drift, inputs string, now time.Time) time.Duration {
	if d == nil || d.Inputs != inputs || d.Count < recurringAfter {
		return 0
	}
	return max(0, d.At.Add(2*d.Gap+3*repairDelay(*d)).Sub(now))
}

func recurringDrift(d *state.Drift) *status.Outcome {
	return status.Failure(apis.ReasonRecurringDrift,
		"Something changes %s again after each repair, so repairs are spaced out. Look for another object or tool that manages "+
			"the external resource, or list the fields in spec.lifecycle.ignoreChanges.", enumerate(d.Paths))
}
