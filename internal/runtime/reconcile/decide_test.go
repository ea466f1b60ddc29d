package reconcile

import (
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

func TestDecide(t *testing.T) {
	now := time.Now()
	manual := func(f *facts) { f.lifecycle.Approval = apis.ApprovalManual }
	allow := func(f *facts) { f.lifecycle.Replace = apis.ReplaceAllow }
	approved := func(f *facts) { f.approved = true }
	unreviewed := func(f *facts) { f.unreviewed = true }
	tried := func(count int, failure string) func(*facts) {
		return func(f *facts) { f.attempt = &state.Attempt{Count: count, Error: failure, At: now} }
	}
	type with = []func(*facts)
	for _, c := range []struct {
		why    string
		action engine.Action
		with   with
		want   verdict
		wait   time.Duration
	}{
		{"nothing differs", engine.None, with{tried(9, "boom")}, inSync, 0},
		{"a create needs no permission", engine.Create, nil, apply, 0},
		{"an observer creates nothing", engine.Create, with{func(f *facts) { f.mayCreate = false }}, reportOnly, 0},
		{"without Update a replacement is only reported", engine.Replace, with{allow, func(f *facts) { f.mayUpdate = false }}, reportOnly, 0},
		{"a replacement is blocked by default", engine.Replace, nil, holdReplacement, 0},
		{"Allow permits it", engine.Replace, with{allow}, apply, 0},
		{"so does an approval", engine.Replace, with{approved}, apply, 0},
		{"neither does without Delete", engine.Replace, with{allow, approved, func(f *facts) { f.mayDelete = false }}, cannotReplace, 0},
		{"Allow is not enough for what may be the wrong resource", engine.Replace, with{allow, func(f *facts) { f.unmatched = true }}, holdReplacement, 0},
		{"nor for a replacement that has not helped", engine.Replace, with{allow, func(f *facts) { f.futile, f.requested = true, true }}, holdFutile, 0},
		{"a person may try that again", engine.Replace, with{approved, func(f *facts) { f.futile = true }}, apply, 0},
		{"drift that keeps coming back is left for a while", engine.Update, with{func(f *facts) { f.drift = &state.Drift{Count: 5, At: now} }}, backOff, 20 * time.Second},
		{"Allow does not stand in for an approval", engine.Replace, with{allow, manual}, holdApproval, 0},
		{"Manual holds a create", engine.Create, with{manual}, holdApproval, 0},
		{"but not the second half of a replacement", engine.Create, with{manual, func(f *facts) { f.resuming = true }}, apply, 0},
		{"which permits nothing else", engine.Update, with{manual, func(f *facts) { f.resuming = true }}, holdApproval, 0},
		{"deleting the object is approval enough", engine.Delete, with{manual}, apply, 0},
		{"the first change after Upjet waits", engine.Update, with{unreviewed}, holdTakeover, 0},
		{"so does a create", engine.Create, with{unreviewed}, holdTakeover, 0},
		{"and a replacement that is allowed", engine.Replace, with{unreviewed, allow}, holdTakeover, 0},
		{"until it is approved", engine.Replace, with{unreviewed, approved}, apply, 0},
		{"an observer from Upjet has nothing to approve", engine.Update, with{unreviewed, func(f *facts) { f.mayUpdate = false }}, reportOnly, 0},
		{"nor has a resource that fits", engine.None, with{unreviewed}, inSync, 0},
		{"a second apply follows at once", engine.Update, with{tried(1, "")}, apply, 0},
		{"a third waits", engine.Update, with{tried(2, "")}, backOff, 30 * time.Second},
		{"and never more than an hour", engine.Update, with{tried(1000, "")}, backOff, time.Hour},
		{"a failure waits", engine.Update, with{tried(3, "boom")}, backOff, 8 * time.Second},
		{"unless a user asks", engine.Update, with{tried(3, "boom"), func(f *facts) { f.requested = true }}, apply, 0},
		{"a failed create shows before it is forgiven", engine.None, with{tried(1, "boom"), func(f *facts) { f.tainted = true }}, backOff, 2 * time.Second},
	} {
		f := facts{action: c.action, mayCreate: true, mayUpdate: true, mayDelete: true, now: now}
		for _, change := range c.with {
			change(&f)
		}
		if got, wait := decide(f); got != c.want || wait != c.wait {
			t.Errorf("%s: got verdict %d after %v, want %d after %v", c.why, got, wait, c.want, c.wait)
		}
	}
}
