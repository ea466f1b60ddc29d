package reconcile

import (
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// facts are all that decides what becomes of a plan.
type facts struct {
	action engine.Action

	mayCreate, mayUpdate, mayDelete bool
	lifecycle                       apis.Lifecycle
	// approved is set if the approve annotation names this plan.
	approved bool
	// resuming is set if a permitted replacement, for these inputs, has destroyed the old resource.
	resuming bool
	tainted  bool

	// attempt describes earlier applies of these inputs. It is nil if there were none.
	attempt *state.Attempt
	// requested is set if a user has asked for a reconcile, which ends any wait.
	requested bool
	now       time.Time
}

// A verdict is what becomes of a plan.
type verdict int

const (
	// inSync: there is nothing to do.
	inSync verdict = iota
	// apply: carry the plan out now.
	apply
	// leave: the policies do not allow the change, so it is only reported.
	leave
	// cannotReplace: the policies allow an update, and not the replacement that it takes.
	cannotReplace
	// holdReplacement and holdApproval: a person has to permit the plan.
	holdReplacement
	holdApproval
	// backOff: the same change failed, or did not last, too recently.
	backOff
)

// decide says what becomes of a plan and, with backOff, for how long.
func decide(f facts) (verdict, time.Duration) {
	wait := time.Duration(0)
	if f.attempt != nil && !f.requested {
		wait = f.attempt.At.Add(pause(f.attempt)).Sub(f.now)
	}
	switch {
	case f.action == engine.None && f.tainted && wait > 0:
		return backOff, wait // The failure of the create has to be seen before it is forgiven.
	case f.action == engine.None:
		return inSync, 0
	case f.action == engine.Create && !f.mayCreate, (f.action == engine.Update || f.action == engine.Replace) && !f.mayUpdate:
		return leave, 0
	case f.action == engine.Replace && (!f.mayCreate || !f.mayDelete):
		return cannotReplace, 0
	case f.action == engine.Replace && f.lifecycle.Replace != apis.ReplaceAllow && !f.approved:
		return holdReplacement, 0
	case f.lifecycle.Approval == apis.ApprovalManual && f.action != engine.Delete && !f.approved && (!f.resuming || f.action != engine.Create):
		return holdApproval, 0
	case wait > 0:
		return backOff, wait
	}
	return apply, 0
}

// Some resources need a second apply. One that still differs after that is not converging.
const convergingApplies = 2

// pause returns how long to wait after an attempt before another.
func pause(a *state.Attempt) time.Duration {
	switch {
	case a.Error != "":
		return doubling(2*time.Second, a.Count, 5*time.Minute)
	case a.Count >= convergingApplies:
		return doubling(30*time.Second, a.Count-convergingApplies+1, time.Hour)
	}
	return 0
}

// doubling returns the nth of the delays that start at first and double up to limit.
func doubling(first time.Duration, n int, limit time.Duration) time.Duration {
	return min(first<<min(max(n, 1)-1, 20), limit)
}
