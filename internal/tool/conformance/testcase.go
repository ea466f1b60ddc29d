package conformance

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const interrupted = "the run was interrupted"

var errInterrupted = errors.New(interrupted)

// A testCase is a resource under test.
type testCase struct {
	manifest
	// generated is set for an example that no person has written or vouched for.
	generated bool
	// readOnly is set for a Lookup, and for a resource that is only observed.
	readOnly bool

	update       map[string]any
	skipImport   string
	importIgnore []string
	// needs are the fields that a person has yet to fill in.
	needs []string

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

func (c *testCase) begin(step Step) { c.step, c.began = step, time.Now() }

func (c *testCase) record(outcome Outcome, message string) {
	c.results[c.step] = Result{
		APIVersion: c.GetAPIVersion(), Resource: describe(c), File: c.File,
		Step: c.step, Outcome: outcome, Message: message, Seconds: time.Since(c.began).Round(time.Millisecond).Seconds(),
	}
}

func (c *testCase) skip(why string) { c.record(Skipped, why) }

// finish records how the current step ended. note is for a step that passed.
func (c *testCase) finish(note string, err error) {
	switch {
	case err == nil:
		c.record(Passed, note)
	case errors.Is(err, errInterrupted):
		c.skip(interrupted)
	default:
		c.record(Failed, err.Error())
		c.halted = fmt.Sprintf("the step %s failed", c.step)
	}
}
