package reconcile

import (
	"cmp"
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// converge plans, and acts on the verdict. published is set if the connection details are out.
func (r *Reconciler) converge(ctx context.Context, now snapshot, client *engine.Client, b *binding.Binding, m *memory, s *status.Draft, published bool) (res result) {
	if now.have.current == nil && !now.policies.ShouldCreate() {
		return result{outcome: reportAbsent(ctx, now, b, m, s)}
	}
	if stop := checkNamed(now.resource, now.want.Values); stop != nil && now.have.current == nil {
		s.Plan = nil
		return result{outcome: stop}
	}
	if stop := checkRequired(now.resource, now.want.Values); stop != nil {
		if s.Plan = nil; now.policies.ShouldUpdate() || now.have.current == nil {
			return result{outcome: stop}
		}
		// An observer need not spell out the resource, and then there is nothing to compare.
		s.Remove(apis.TypeDrifted)
		s.MarkTrue(apis.TypeApplied, apis.ReasonApplied, "")
		return result{outcome: now.stopOn(now.saveObserved(ctx, b))}
	}

	if unsent := now.unsent(); unsent != nil && now.atBaseline() && !r.needsFullPlan(ctx, now, m) {
		reportInSync(m, s)
		return result{outcome: cmp.Or(now.stopOn(now.withoutVolatileChanges().saveObserved(ctx, b)), unsent), steady: true}
	}

	var early *earlyLook
	if r.hurry(now, m) {
		early, now.eagerWithin = r.lookEarly(now, client), quickPlan
	}
	defer func() {
		if res.apply == nil {
			early.close()
		} else {
			res.apply.early = early
		}
	}()
	if !m.promise.covers(now) {
		r.queues.Yield(now.key) // Otherwise a run of the CLI could have no more resources than there are workers.
	}
	p, plan, err := r.propose(ctx, now, client, m)
	if plan != nil && p.action == engine.Replace {
		// A new resource has to get every write-only value.
		if want, withheld := now.want.withholdingNothing(now.resource.Root); withheld {
			plan.Close()
			now.want, m.planned = want, nil
			p, plan, err = r.propose(ctx, now, client, m)
		}
	}
	if m.planned = p; err != nil || p.rejection != nil {
		s.Plan = nil
		if err := cmp.Or(now.saveObserved(ctx, b), err); err != nil {
			return result{outcome: now.stopOn(err)}
		}
		return result{outcome: p.rejection}
	}
	// What the plan shows goes into the record before the verdict, which depends on it.
	notes := []state.Transition{state.Initialized(now.want.Initial)}
	if p.action != engine.Replace {
		notes = append(notes, state.Matched())
	}
	if now.sameInputs() && now.record.Settled.Observed != now.digests.Observed && p.action != engine.None && now.policies.ShouldUpdate() {
		notes = append(notes, state.Drifted(nextDrift(now.record.Drift, now.digests.Inputs, p.fields(), now.began, now.poll)))
	}
	if p.action != engine.None {
		notes = append(notes, state.Departed(attribute(now.clues(p))))
	}
	now.record = now.record.After(notes...)
	f := now.facts(p)
	verdict, wait := decide(f)
	if verdict != apply && plan != nil {
		plan.Close()
	}

	if verdict == inSync {
		if err := settle(ctx, now, b, m, s.References); err != nil {
			return result{outcome: now.stopOn(err)}
		}
		if published {
			s.Set(now.available())
		}
		if reportInSync(m, s); now.record.Reopened != nil {
			noteChecked(now.record.Reopened, m, s)
			r.empties.learn(now.resource.Type, now.have.stored.Values, now.have.current.Values)
		}
		return result{outcome: now.unsent()}
	}
	notes = append(notes, unsettle(now, p, m, s)...)
	if verdict == apply {
		b.Stage(append(notes, state.Assigned(now.want.config.ref()))...) // The claim stores them.
		if p.action != engine.Update {
			s.Set(xpv2.Creating())
		}
		return result{outcome: outcomeOf(verdict, wait, p, f), apply: r.newApplyRequest(now, p, plan, client, b)}
	}
	// The ID of a plan that waits rests on the record's salt, so that has to be saved.
	switch err := b.Save(ctx, now.want.config.ref(), notes...); {
	case err != nil:
		return result{outcome: now.stopOn(err)}
	case verdict == reportOnly:
		s.MarkTrue(apis.TypeApplied, apis.ReasonApplied, "")
		return result{}
	}
	return result{outcome: outcomeOf(verdict, wait, p, f)}
}

// settle records that a plan found nothing to do. So it has sent no write-only value either.
func settle(ctx context.Context, now snapshot, b *binding.Binding, m *memory, references []apis.ResolvedReference) error {
	if !now.sameInputs() || now.record.Settled.Observed == now.digests.Observed {
		m.needlessPlans = 0
	} else if m.needlessPlans++; m.needlessPlans == needlessPlansForHint {
		hintVolatile(now)
	}
	baseline := now.digests
	baseline.At = time.Now()
	return b.Save(ctx, now.want.config.ref(), state.Refreshed(now.have.instance()), state.Initialized(now.want.Initial), state.Departed(nil), state.Settled(state.Settlement{
		Baseline: baseline, WriteOnly: now.record.WriteOnly, SecretPatterns: now.secretPatterns(), References: references, AnnotatedName: b.AnnotatedName(),
	}))
}

const needlessPlansForHint = 3

// hintVolatile names the values that keep a resource from its steady state.
func hintVolatile(now snapshot) {
	var paths []string
	for _, d := range convert.Diff(now.resource.Root, now.have.stored.Values, now.have.current.Values, nil, convert.Secrecy{}) {
		paths = append(paths, d.Path.Pattern())
	}
	now.log().Info("Some values change on every read, so every poll needs a plan. If they never matter, list them as volatile in jetway.yaml",
		"terraformType", now.resource.Type, "paths", paths)
}

func reportInSync(m *memory, s *status.Draft) {
	m.inSync, m.planned, s.Plan = time.Now(), nil, nil
	s.MarkTrue(apis.TypeApplied, apis.ReasonApplied, "")
	s.MarkFalse(apis.TypeDrifted, apis.ReasonNoDrift, "")
}

// unsettle shows that the resource differs from its spec, and returns the transitions that record it.
func unsettle(now snapshot, p *proposal, m *memory, s *status.Draft) []state.Transition {
	switch s.Plan = p.summary; {
	case now.record.Instance == nil || p.action == engine.None:
	case p.action == engine.Create:
		s.MarkTrue(apis.TypeDrifted, apis.ReasonDriftDetected, "The external resource is gone")
	case p.cause() != "" && len(p.changed()) == 0:
		s.MarkTrue(apis.TypeDrifted, apis.ReasonDriftDetected, p.cause())
	default:
		s.MarkTrue(apis.TypeDrifted, apis.ReasonDriftDetected, "The external resource differs from the spec in "+p.paths())
	}
	if now.sameInputs() { // So it was changed from outside.
		if metrics.Drift.Inc(); !m.inSync.IsZero() {
			metrics.DriftAge.WithLabelValues(now.kind.String()).Observe(time.Since(m.inSync).Seconds())
		}
	}
	return []state.Transition{state.Refreshed(now.have.instance()), state.Unsettled(now.have.current != nil, now.secrets.Patterns())}
}

// reportAbsent handles a resource that does not exist and may not be created.
func reportAbsent(ctx context.Context, now snapshot, b *binding.Binding, m *memory, s *status.Draft) *status.Outcome {
	if now.record.Instance == nil {
		return status.Failure(apis.ReasonImportFailed,
			"The management policies do not allow Create, and nothing says which resource to observe. Set the annotation %s to its import ID.",
			meta.AnnotationKeyExternalName)
	}
	err := b.Save(ctx, now.want.config.ref(), unsettle(now, &proposal{action: engine.Create}, m, s)...)
	return cmp.Or(now.stopOn(err), status.Failure(apis.ReasonImportFailed,
		"The external resource %q no longer exists, and the management policies do not allow Create.", now.record.ExternalName))
}
