package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A snapshot is all that is known once the resource has been observed. Plans and
// decisions are made from it alone.
type snapshot struct {
	target
	want   desired
	have   observed
	record state.Record

	// ignore holds the entries of ignore_changes.
	ignore []string
	// digests stand for all that a plan depends on.
	digests state.Baseline
	// eagerWithin is as in [engine.Request].
	eagerWithin time.Duration
}

func newSnapshot(t target, want desired, have observed, record state.Record, providerVersion string) (now snapshot, err error) {
	if have.imported || have.current != nil && t.resource.Upjet != nil {
		want = want.named(t.resource, record.BoundName)
	}
	if have.current != nil && !have.tainted() {
		want = want.withholding(t.resource.Root, have.current.Values)
	}
	var values tf.Object
	if have.current != nil {
		values = have.current.Values
	}
	want = t.tagged(want, values, record)
	now = snapshot{target: t, want: want, have: have, record: record}
	if have.current != nil {
		now.digests.Observed = t.digestOf(values)
	}
	if now.ignore, err = convert.Ignore(t.resource.Root, want.Ignore, want.Values, values); err != nil {
		return now, problem.New(apis.ReasonInvalidConfiguration, "%v", err)
	}
	now.digests.Inputs = resolve.Digest(want.Values, now.ignore, want.config.Digest, providerVersion)
	// The number itself stays out of the digest: a failed apply may leave it in the
	// resource, and the retry with the next one must count as the same attempt.
	var outcounted bool
	if now.want, outcounted = want.outcounting(t.resource.Root, values); outcounted {
		now.digests.Inputs = resolve.Digest(now.digests.Inputs)
	}
	return now, nil
}

// digestOf returns what stands for a resource's values in a baseline.
func (t target) digestOf(values tf.Object) string {
	if len(t.resource.Volatile) > 0 {
		return resolve.Digest(convert.Clone(values, t.resource.Volatile...))
	}
	return resolve.Digest(values)
}

// sameInputs reports whether the resource was in sync with the inputs that it has now.
func (now snapshot) sameInputs() bool {
	return now.record.Settled != nil && now.record.Settled.Inputs == now.digests.Inputs
}

// unchanged reports whether the resource needs no plan, and has nothing to report.
func (now snapshot) unchanged() bool { return now.atBaseline() && now.unsent() == nil }

// unsent returns how a reconcile ends that has nothing to apply, which is nil unless a write-only value is left behind.
func (now snapshot) unsent() *status.Outcome {
	if o := reportUnsent(now.resource.Root, now.want.deliveries); o != nil && now.policies.ShouldUpdate() {
		return o.After(now.poll)
	}
	return nil
}

// atBaseline reports whether a plan can be left out. A plan is a function of the
// inputs, the provider's configuration and version, and the values just read. If
// those are what they were when it last found nothing to do, it would find nothing
// again. One that consults more, such as the clock, is caught by the full plan
// that comes due regularly.
func (now snapshot) atBaseline() bool {
	return now.have.current != nil && now.sameInputs() && now.record.Settled.Observed == now.digests.Observed && !now.requested()
}

// withoutVolatileChanges takes an unchanged resource as it is stored, since
// volatile values are not worth a write.
func (now snapshot) withoutVolatileChanges() snapshot {
	if len(now.resource.Volatile) > 0 && state.SameApartFromValues(now.have.instance(), now.record.Instance) {
		now.have.current = now.have.stored
	}
	return now
}

// saveObserved stores what was read, if it is news.
func (now snapshot) saveObserved(ctx context.Context, b *binding.Binding) error {
	if now.have.current == nil {
		return nil
	}
	return b.Save(ctx, now.want.config.ref(), state.Refreshed(now.have.instance()), state.Initialized(now.want.Initial))
}

func (now snapshot) facts(p *proposal) facts {
	return facts{
		action:    p.action,
		mayCreate: now.policies.ShouldCreate(), mayUpdate: now.policies.ShouldUpdate(), mayDelete: now.policies.ShouldDelete(),
		lifecycle:  now.object.Spec.Lifecycle,
		approved:   p.summary != nil && now.object.Annotations[apis.AnnotationApprove] == p.summary.ID,
		resuming:   now.record.Replacing == now.digests.Inputs,
		tainted:    now.have.tainted(),
		unmatched:  now.record.Unmatched,
		unreviewed: now.record.Handover().Unreviewed,
		futile:     p.forcing != "" && p.forcing == now.record.Replaced,
		drift:      now.drift(),
		attempt:    now.record.AttemptWith(now.digests.Inputs),
		requested:  now.requested(),
		now:        now.began,
	}
}

// standing returns the arguments that are in effect, valid or not, or nil. Upjet validates nothing, and
// copies what it reads into the spec, where two values may conflict or one may be out of range.
func (now snapshot) standing() tf.Object {
	switch {
	case now.resource.Upjet == nil || now.record.Instance == nil:
		return nil
	case now.have.current == nil:
		return convert.Standing(now.resource.Root, now.want.Values, decodeObject(now.record.Instance.Attributes))
	}
	return convert.Standing(now.resource.Root, now.want.Values, now.have.current.Values)
}

// drift returns the last change from outside if that keeps coming back, and else nil.
func (now snapshot) drift() *state.Drift {
	if recurringFor(now.record.Drift, now.digests.Inputs, now.began) > 0 {
		return now.record.Drift
	}
	return nil
}

// secretPatterns returns the places that hold a value from a Secret once the
// resource is in sync. That includes a place that the spec no longer fills, and
// where the provider has left the value standing.
func (now snapshot) secretPatterns() []string {
	known, patterns := now.secrets.Patterns(), slices.Clone(now.want.SecretPatterns)
	if len(patterns) == len(known) {
		return known
	}
	convert.Walk(now.resource.Root, now.have.current.Values, func(n convert.Node) bool {
		if pattern := n.Path.Pattern(); slices.Contains(known, pattern) && n.Value != "" && tf.Get(now.want.Values, n.Path) == nil {
			patterns = append(patterns, pattern)
		}
		return true
	})
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
