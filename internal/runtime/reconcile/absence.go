package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/pkg/apis"
)

// doubtful reports whether a look has missed a resource that there is reason to expect.
func (o observer) doubtful(have observed) bool {
	record := o.binding.Record()
	switch {
	case have.imported:
		return false
	case have.current != nil:
		return have.current != have.stored && readingOf(o.resource, record, o.want.config, have.stored, have.current).presence() == missing
	case o.binding.Lost():
		return !o.binding.Copied()
	}
	return record.Gone == nil && (record.Instance != nil || record.Creating != nil)
}

func (o observer) namesake(have observed) bool {
	return !have.imported && readingOf(o.resource, o.binding.Record(), o.want.config, have.stored, have.current).namesake()
}

// confirmAbsence returns nil once the evidence suffices. See [weigh].
func (o observer) confirmAbsence(ctx context.Context, have observed) *status.Outcome {
	o.memory.missing = o.memory.missing.missed(time.Now(), o.want.config.Digest)
	via := o.binding.Record().Via
	release, covered := o.approval()
	a := absence{
		lasted: o.memory.missing.lasted(), delay: o.reconciler.AbsenceDelay,
		configChanged: len(via) > 0 && !slices.Contains(via, o.want.config.Digest),
		approved:      covered == coversAbsence, latecomer: covered == coversLatecomer, sinceApproval: time.Since(release.at),
		namesake: have.current != nil && o.namesake(have), unseen: o.binding.Record().Upjet != nil && len(via) == 0,
	}
	// What we have destroyed is expected to go, however many there are.
	if !a.approved && weigh(a) != tooSoon && !destroyedOnce(o.binding.Record()) {
		others, err := o.others(ctx)
		if err != nil {
			return o.stopOn(err)
		}
		a.witnesses = o.examine(ctx, others)
		// The sample may hold only other latecomers.
		if a.latecomer && weigh(a) != confirmed && o.control(ctx) == present {
			a.witnesses = append(a.witnesses, witness{presence: present})
		}
	}
	retry := min(max(2*time.Second, a.lasted/2), maxGap/3)
	switch weigh(a) {
	case tooSoon:
		if record := o.binding.Record(); record.Instance != nil && have.current == nil && !destroyedOnce(record) {
			o.client.RenewIfStale(ctx, record.Instance)
		}
		return status.Skip().After(rereadAfter - a.lasted)
	case awaitWitnesses:
		return status.Progress(o.subject() + " is not found. Waiting for other resources of its config, to tell a deletion from a fault").After(2 * time.Second)
	case heldForConfig:
		return o.hold(apis.ReasonConfigChanged, o.subject()+" is not found as it was, and its config has changed, so that may now lead to another place", "it is found again").After(retry)
	case heldForMass:
		return o.hold(apis.ReasonMassAbsence, o.subject()+" is not found, and neither are others of its config, which may be a fault of the outside system",
			"they are found again or have been absent for "+a.delay.String()).After(min(retry, a.delay-a.lasted))
	case confirmed:
	}
	return nil
}

// checkConfig keeps a new resource from being made or adopted through a config that has
// changed, and has lost what the config had.
func (o observer) checkConfig(ctx context.Context) *status.Outcome {
	config := o.want.config
	if o.deleting() || slices.Contains(o.binding.Record().Via, config.Digest) || o.reconciler.trust.has(config) || o.placeApproved() {
		return nil
	}
	others, err := o.others(ctx)
	if err != nil {
		return o.stopOn(err)
	}
	if slices.ContainsFunc(others, func(n other) bool { return !slices.Contains(n.record.Via, config.Digest) }) {
		witnesses := o.examine(ctx, others)
		if misdirected(witnesses) {
			return o.hold(apis.ReasonConfigChanged, "This object's config has changed and does not find its other resources, so it may now lead to another place", "they are found again")
		}
		if vanishedTogether(witnesses) {
			return nil // That proves nothing either way, so the next resource asks again.
		}
	}
	o.reconciler.trust.add(config)
	return nil
}

func (o observer) hold(reason xpv2.ConditionReason, what, until string) *status.Outcome {
	if o.memory.held.IsZero() {
		o.memory.held = time.Now()
	}
	waits := "Nothing is created or changed"
	if o.deleting() {
		waits = "The deletion waits"
	}
	return status.Failure(reason, "%s. %s until %s, or a person releases the hold that the status of %s shows.",
		what, waits, until, o.kind.ConfigKey(o.key.Namespace, o.object.Spec.ProviderConfigRef)).WithReady(xpv2.Unavailable())
}

// subject names the stored resource at the start of a sentence.
func (o observer) subject() string {
	if record := o.binding.Record(); record.Instance != nil && record.ExternalName != "" {
		return fmt.Sprintf("The external resource %q", record.ExternalName)
	}
	return "The external resource"
}

// giveUp records that a resource is gone, and returns the warning that names it.
func (o observer) giveUp(ctx context.Context) (warning string, err error) {
	record := o.binding.Record()
	if record.Instance != nil || o.binding.Lost() {
		warning = fmt.Sprintf("The external resource %q was not found, and is taken to be gone", cmp.Or(record.ExternalName, o.binding.AnnotatedName()))
	}
	if o.binding.Lost() {
		return warning, nil
	}
	return warning, o.save(ctx, state.GivenUp(time.Now()))
}
