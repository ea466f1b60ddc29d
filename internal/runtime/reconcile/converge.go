package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// converge plans, if a plan is needed, and acts on the verdict.
func (p *pass) converge(ctx context.Context) error {
	if p.steady {
		metrics.SteadyStateHits.Inc()
		p.reportInSync()
		return p.keepObservation(ctx)
	}
	if p.observed == nil && !p.policies.ShouldCreate() {
		return p.reportAbsent(ctx)
	}
	if err := p.checkRequired(); err != nil {
		if p.status.Plan = nil; p.policies.ShouldUpdate() || p.observed == nil {
			return err
		}
		// An observer need not spell out the resource, and then there is nothing to compare.
		p.removeCondition(apis.TypeDrifted)
		p.affirm(apis.TypeApplied, apis.ReasonApplied)
		return p.keepObservation(ctx)
	}

	pr, plan, err := p.propose(ctx)
	if err != nil {
		p.status.Plan = nil
		if keepErr := p.keepObservation(ctx); keepErr != nil {
			return keepErr
		}
		return err
	}
	verdict, wait := decide(p.facts(pr))
	if verdict == apply {
		p.next = &operation{plan: plan, inputs: p.digests.inputs, paths: pr.paths()}
	} else if plan != nil {
		plan.Close()
	}
	if verdict == inSync {
		return p.settle(ctx)
	}
	if err := p.unsettle(ctx, pr); err != nil {
		p.cancel()
		return err
	}
	return p.announce(verdict, wait, pr)
}

// propose returns the plan for the resource. While nothing changes, a plan that
// is not to be applied is made only once; it then comes without an engine.Plan.
func (p *pass) propose(ctx context.Context) (*proposal, *engine.Plan, error) {
	repair := p.tainted() && !p.mayReplaceTainted()
	basis := resolve.Digest(p.digests.inputs, p.digests.observed, p.state.Serial, p.state.Salt, p.tainted(), repair, p.secrets.patterns)
	if pr := p.memory.planned; pr != nil && pr.basis == basis && !p.planDue(pr.at) && !p.requested() {
		if verdict, _ := decide(p.facts(pr)); pr.rejection != nil || verdict != apply && pr.summary != nil {
			return pr, nil, pr.rejection
		}
	}
	request := engine.Request{Body: convert.Body(p.resource.Root, p.arguments.Values), Secrets: p.resource.SecretArguments(), Ignore: p.ignore, Repair: repair, Urgent: p.urgent()}
	if p.observed != nil {
		request.Prior = p.observed.Instance
	}
	pr := &proposal{basis: basis, at: time.Now()}
	p.memory.planned = nil
	plan, err := p.client.Plan(ctx, request)
	if err != nil {
		if invalid, ok := asProblem(p.explain(err)); ok {
			pr.rejection = problem.New(invalid.Reason, "%s", p.secrets.all.String(invalid.Message))
			p.memory.planned = pr
			return nil, nil, pr.rejection
		}
		return nil, nil, fmt.Errorf("cannot plan: %w", err)
	}
	pr.action = plan.Action
	// The details cost one more run of the CLI, which a plain create can do without.
	if verdict, _ := decide(p.facts(pr)); pr.action == engine.None || pr.action == engine.Create && verdict == apply {
		return pr, plan, nil
	}
	if pr.summary, err = p.summarize(ctx, plan); err != nil {
		plan.Close()
		return nil, nil, fmt.Errorf("cannot plan: %w", err)
	}
	p.memory.planned = pr
	return pr, plan, nil
}

// urgent is false for a plan that is only a routine check.
func (p *pass) urgent() bool {
	settled := p.state.Settled
	return settled == nil || p.object.Generation != p.object.Status.ObservedGeneration || p.requested()
}

func (p *pass) tainted() bool { return p.observed != nil && p.observed.Instance.Tainted }

// mayReplaceTainted is false where what a failed create left is mended in place.
func (p *pass) mayReplaceTainted() bool {
	return p.object.Spec.Lifecycle.Replace == apis.ReplaceAllow && p.policies.ShouldCreate() && p.policies.ShouldUpdate() && p.policies.ShouldDelete()
}

func (p *pass) facts(pr *proposal) facts {
	return facts{
		action:    pr.action,
		mayCreate: p.policies.ShouldCreate(), mayUpdate: p.policies.ShouldUpdate(), mayDelete: p.policies.ShouldDelete(),
		lifecycle: p.object.Spec.Lifecycle,
		approved:  pr.summary != nil && p.object.Annotations[apis.AnnotationApprove] == pr.summary.ID,
		resuming:  p.state.Replacing == p.digests.inputs,
		tainted:   p.tainted(),
		attempt:   p.attempt(p.digests.inputs),
		requested: p.requested(),
		now:       p.began,
	}
}

// attempt returns the earlier applies of the given inputs, or nil.
func (p *pass) attempt(inputs string) *state.Attempt {
	if a := p.state.Attempt; a != nil && a.Inputs == inputs {
		return a
	}
	return nil
}

// keepObservation stores what was read, if it is news.
func (p *pass) keepObservation(ctx context.Context) error {
	if p.takeObservation() {
		return p.saveState(ctx)
	}
	return nil
}

// settle records that a plan found nothing to do.
func (p *pass) settle(ctx context.Context) error {
	p.hintVolatile()
	p.takeObservation()
	r := &p.state.Record
	if r.Settled == nil {
		r.Serial++ // The plan that was pending, if any, can no longer be approved.
	}
	r.Instance.Tainted = false
	r.Settled = &state.Baseline{Inputs: p.digests.inputs, Observed: p.digests.observed, At: time.Now()}
	r.Attempt, r.Replacing = nil, ""
	r.WriteOnly, r.SecretPatterns, r.References = p.arguments.writeOnly, p.lastingPatterns(), p.status.References
	if meta.GetExternalName(p.latest) == r.ExternalName {
		r.FormerExternalName = ""
	}
	if err := p.saveState(ctx); err != nil {
		return err
	}
	p.reportAvailable()
	p.reportInSync()
	return nil
}

func (p *pass) reportInSync() {
	p.memory.inSync, p.memory.planned, p.status.Plan = time.Now(), nil, nil
	p.affirm(apis.TypeApplied, apis.ReasonApplied)
	p.deny(apis.TypeDrifted, apis.ReasonNoDrift, "")
}

// unsettle records that the resource differs from its spec. A plan's ID rests
// on the record's salt, and a change on its claim, so both need it saved.
func (p *pass) unsettle(ctx context.Context, pr *proposal) error {
	p.status.Plan = pr.summary
	if p.state.Instance != nil && pr.action != engine.None {
		message := "The external resource differs from the spec in " + pr.paths()
		if pr.action == engine.Create {
			message = "The external resource is gone"
		}
		p.setCondition(xpv2.Condition{Type: apis.TypeDrifted, Status: "True", Reason: apis.ReasonDriftDetected, Message: message})
	}
	p.noteDrift(p.digests.inputs)
	r := &p.state.Record
	changed := p.takeObservation() || r.Settled != nil || p.state.Version == "" || !slices.Equal(r.SecretPatterns, p.secrets.patterns)
	if r.Attempt != nil && r.Attempt.Created && p.observed != nil {
		r.Attempt.Created, changed = false, true
	}
	if r.Settled, r.SecretPatterns = nil, p.secrets.patterns; !changed {
		return nil
	}
	return p.saveState(ctx)
}

// reportAbsent handles a resource that does not exist and may not be created.
func (p *pass) reportAbsent(ctx context.Context) error {
	if p.state.Instance == nil {
		return problem.New(apis.ReasonImportFailed,
			"The management policies do not allow Create, and nothing says which resource to observe. Set the annotation %s to its import ID.",
			meta.AnnotationKeyExternalName)
	}
	if err := p.unsettle(ctx, &proposal{action: engine.Create}); err != nil {
		return err
	}
	return problem.New(apis.ReasonImportFailed, "The external resource %q no longer exists, and the management policies do not allow Create.", p.state.ExternalName)
}

// announce returns the verdict as the problem that the Applied condition is to show.
func (p *pass) announce(v verdict, wait time.Duration, pr *proposal) error {
	attempt := p.attempt(p.digests.inputs)
	if v == apply && (pr.action == engine.Create || pr.action == engine.Replace) {
		p.setCondition(xpv2.Creating())
	}
	switch v {
	case leave:
		p.affirm(apis.TypeApplied, apis.ReasonApplied)
		return nil
	case cannotReplace:
		return problem.New(apis.ReasonReplacementRequired,
			"Changing %s takes a replacement, for which the management policies must allow Create and Delete. Nothing was changed.", pr.paths())
	case holdReplacement:
		return problem.New(apis.ReasonReplacementRequired,
			"Changing %s would destroy the external resource and create a new one. Nothing was changed. "+
				"To go ahead, set spec.lifecycle.replace to Allow, or set the annotation %s=%s", pr.paths(), apis.AnnotationApprove, pr.summary.ID)
	case holdApproval:
		return problem.New(apis.ReasonApprovalRequired,
			"The change in status.plan waits for approval. To give it, set the annotation %s=%s", apis.AnnotationApprove, pr.summary.ID)
	}
	// A retry does not hide why it is needed.
	p.retryIn = wait
	switch {
	case attempt != nil && attempt.Error != "":
		return problem.New(apis.ReasonApplyFailed, "%s", attempt.Error)
	case attempt != nil && attempt.Count >= convergingApplies:
		return problem.New(apis.ReasonNotConverging,
			"The external resource still differs in %s after being applied, so further applies are spaced out. "+
				"Write the value as the outside system reports it, or list the field in spec.lifecycle.ignoreChanges.", pr.paths())
	}
	return inProgress(pr.action)
}

var gerunds = map[engine.Action]string{engine.Create: "Creating", engine.Update: "Updating", engine.Replace: "Replacing", engine.Delete: "Deleting"}

func inProgress(action engine.Action) error {
	return problem.New(apis.ReasonInProgress, "%s the external resource", gerunds[action])
}
