package conformance

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const interrupted = "the run was interrupted"

var errInterrupted = errors.New(interrupted)

// A subject is a resource under test.
type subject struct {
	manifest
	// generated is set for an example that no person has written or vouched for.
	generated bool
	// readOnly is set for a Lookup, and for a resource that is only observed.
	readOnly bool

	update       map[string]any
	skipImport   string
	importIgnore []string

	// uid is set once the object exists.
	uid types.UID
	// imports is set once the resource was found by its external name.
	imports bool
	// halted says why it takes no more steps, other than the deletion.
	halted string

	step    Step
	began   time.Time
	results map[Step]Result
}

func (s *subject) begin(step Step) { s.step, s.began = step, time.Now() }

func (s *subject) record(outcome Outcome, message string) {
	s.results[s.step] = Result{
		APIVersion: s.GetAPIVersion(), Resource: describe(s), File: s.File,
		Step: s.step, Outcome: outcome, Message: message, Seconds: time.Since(s.began).Round(time.Millisecond).Seconds(),
	}
}

func (s *subject) skip(why string) { s.record(Skipped, why) }

// finish records how the current step ended. note is for a step that passed.
func (s *subject) finish(note string, err error) {
	switch {
	case err == nil:
		s.record(Passed, note)
	case errors.Is(err, errInterrupted):
		s.skip(interrupted)
	default:
		s.record(Failed, err.Error())
		s.halted = fmt.Sprintf("the step %s failed", s.step)
	}
}
