package status

import (
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/runtime/problem"
)

// A Kind is one way for a reconcile to end.
type Kind int

// Kinds.
const (
	// Succeeded means that nothing is left to do.
	Succeeded Kind = iota
	// Progressing means that work is under way, or waits for something that needs no person.
	Progressing
	// Failed means an error, which may be a [problem.Problem] with a reason.
	Failed
	// Paused means that the user has paused the object.
	Paused
	// Skipped means that the status is to stay as it is, as for an object that is gone.
	Skipped
	// Stale means that a cache was behind. The status stays, and the reconcile is repeated at once.
	Stale
)

// An Outcome is how a reconcile ended. A step that can end one returns an *Outcome,
// which is nil if the reconcile goes on.
type Outcome struct {
	Kind Kind
	// Message says what is Progressing, and Err what has Failed.
	Message string
	Err     error
	// Ready, if set, is what the Ready condition becomes.
	Ready xpv2.Condition
	// RetryIn, if set, says when to reconcile again. Otherwise that is at the next
	// poll after a success, and with backoff while something is left to do.
	RetryIn time.Duration
}

// Progress returns a Progressing outcome.
func Progress(message string) *Outcome { return &Outcome{Kind: Progressing, Message: message} }

// Failure returns a Failed outcome with a reason.
func Failure(reason xpv2.ConditionReason, format string, args ...any) *Outcome {
	return &Outcome{Kind: Failed, Err: problem.New(reason, format, args...)}
}

// Skip returns a Skipped outcome.
func Skip() *Outcome { return &Outcome{Kind: Skipped} }

// Is reports whether the outcome, which may be nil, is a failure for the given reason.
func (o *Outcome) Is(reason xpv2.ConditionReason) bool {
	if o == nil {
		return false
	}
	p, ok := problem.As(o.Err)
	return ok && p.Reason == reason
}

// After returns the outcome with RetryIn set.
func (o Outcome) After(delay time.Duration) *Outcome {
	o.RetryIn = delay
	return &o
}

// WithReady returns the outcome with Ready set.
func (o Outcome) WithReady(ready xpv2.Condition) *Outcome {
	o.Ready = ready
	return &o
}
