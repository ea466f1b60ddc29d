package reconcile

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// maxNamedPaths bounds the fields that a message names.
const maxNamedPaths = 8

// A proposal is what is kept of a plan. It holds no secret.
type proposal struct {
	// basis is a digest of what the plan was made from.
	basis string
	at    time.Time

	action engine.Action
	// summary is nil for a plan whose details nobody needed.
	summary *apis.Plan
	// forcing is a digest of what forces a replacement.
	forcing string
	// outside says which of its fields the read behind it found changed.
	outside outsideEdits
	// rejection is set, in place of all that, if the configuration was invalid.
	rejection *status.Outcome
}

// A promise is what an apply has said that the resource would be.
type promise struct {
	*engine.Promise
	// inputs is the digest of those that were applied, at the given time.
	inputs string
	at     time.Time
}

// promiseLife is how long a promise stands in for a plan, which may depend on the clock.
const promiseLife = 10 * time.Minute

func (p promise) covers(now snapshot) bool {
	return p.inputs == now.digests.Inputs && time.Since(p.at) < promiseLife && !now.requested()
}

// propose has the CLI plan the resource. While nothing changes, a plan that is not to
// be applied is made only once, and then returned without an engine.Plan. Nor does it take
// a plan to see that an apply has done what it promised.
func (r *Reconciler) propose(ctx context.Context, now snapshot, client *engine.Client, m *memory) (*proposal, *engine.Plan, error) {
	last, promised := m.planned, m.promise
	m.promise = promise{}
	basis := resolve.Digest(now.digests.Inputs, now.digests.Observed, now.record.Serial, now.record.Salt, now.have.tainted(), now.repairs(), now.secrets.Patterns())
	if last != nil && last.basis == basis && !r.fullPlans.Due(last.at, last.at) && !now.requested() {
		if verdict, _ := decide(now.facts(last)); last.rejection != nil || verdict != apply && last.summary != nil {
			return last, nil, nil
		}
	}
	p := &proposal{basis: basis, at: time.Now()}
	if promised.covers(now) && client.Keeps(ctx, promised.Promise, now.have.current) {
		return p, nil, nil
	}
	plan, err := client.Plan(ctx, r.request(now, client))
	if _, invalid := errors.AsType[engine.InvalidError](err); invalid {
		p.rejection = status.Failure(apis.ReasonInvalidConfiguration, "%s", now.secrets.String(now.describe(err)))
		return p, nil, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot plan: %w", err)
	}
	p.action = plan.Action
	// A plain create is told of without its details.
	if verdict, _ := decide(now.facts(p)); p.action == engine.None || p.action == engine.Create && verdict == apply {
		return p, plan, nil
	}
	details, err := plan.Details()
	if err != nil {
		plan.Close()
		return nil, nil, fmt.Errorf("cannot plan: %w", err)
	}
	now.fill(p, details)
	return p, plan, nil
}

// request returns what the CLI is asked.
func (r *Reconciler) request(now snapshot, client *engine.Client) engine.Request {
	return engine.Request{
		Body: convert.Body(now.resource.Root, now.want.Values), Secrets: now.resource.SecretArguments(),
		Ignore: now.ignore, Standing: now.standing(), Prior: now.have.instance(), Repair: now.repairs(), EagerWithin: now.eagerWithin,
		// Any other plan is only a routine check.
		Urgent:  now.record.Settled == nil || now.edited() || now.requested(),
		Fragile: now.have.current == nil && r.finder(now.target, now.want, client).For(now.want.Values).Empty(),
	}
}

// repairs reports whether what a failed create left is mended in place, which it is unless it may be replaced.
func (now snapshot) repairs() bool { return now.have.tainted() && !now.mayReplaceFreely() }

var planActions = map[engine.Action]apis.PlanAction{
	engine.Create: apis.PlanCreate, engine.Update: apis.PlanUpdate, engine.Replace: apis.PlanReplace,
}

// fill completes a proposal from its plan's details.
func (now snapshot) fill(p *proposal, details *engine.Details) {
	after, _ := details.After.(tf.Object)
	now.secrets.AddValues(after)
	root, secrecy := now.resource.Root, now.secrets.Secrecy()
	significant := func(differences []convert.Difference) (planned []status.PlannedChange) {
		for _, d := range differences {
			forces := slices.ContainsFunc(details.Forcing, func(f tf.Path) bool { return d.Path.HasPrefix(f) || f.HasPrefix(d.Path) })
			if d.Unknown && d.Computed && !forces || blank(d.Before) && d.After == nil && !d.Unknown && p.action != engine.Update && !forces {
				continue // It says only that the provider will fill the value in.
			}
			planned = append(planned, status.PlannedChange{Difference: d, Field: convert.APIPath(root, "", d.Path), ForcesReplacement: forces})
		}
		return planned
	}
	planned := significant(convert.AlignedDiff(root, details.Before, details.After, details.Unknown, secrecy))
	p.summary = &apis.Plan{
		ID:     now.planID(p.action, significant(convert.Diff(root, details.Before, details.After, details.Unknown, secrecy))),
		Action: planActions[p.action], Cause: now.planCause(p.action, planned, details.Forcing),
	}
	p.summary.Changes, p.summary.Omitted = status.ShowChanges(planned, now.secrets)
	p.outside = now.outsideEdits(planned)
	if p.action == engine.Replace && !now.have.tainted() {
		wanted := map[string]any{}
		for _, path := range details.Forcing {
			wanted[path.String()] = tf.Get(details.After, path)
		}
		p.forcing = resolve.Digest(now.record.Salt, wanted)
	}
}

// planID covers secret values too. Keyed with a salt that tenants cannot read, it allows no guess
// at them; with the serial, it is valid only once. It must not change from one release to the next.
func (now snapshot) planID(action engine.Action, planned []status.PlannedChange) string {
	content := []any{now.record.Serial, action, now.want.config.ref(), now.want.writeOnly}
	for _, c := range planned {
		content = append(content, c.Path, c.Before, c.After, c.Unknown)
	}
	mac := hmac.New(sha256.New, []byte(now.record.Salt))
	mac.Write([]byte(resolve.Digest(content...)))
	return "p" + hex.EncodeToString(mac.Sum(nil))[:15]
}

// planCause says why there is a plan, unless its changes do.
func (now snapshot) planCause(action engine.Action, planned []status.PlannedChange, forcing []tf.Path) string {
	switch {
	case action == engine.Create && now.record.Instance != nil:
		return "The external resource was deleted outside Kubernetes."
	case action == engine.Update && len(planned) == 0:
		return "The Terraform provider asks for an update, and changes only values that it computes."
	case action != engine.Replace, slices.ContainsFunc(planned, func(c status.PlannedChange) bool { return c.ForcesReplacement }):
		return ""
	case len(forcing) > 0:
		var fields []string
		for _, path := range forcing {
			fields = append(fields, convert.APIPath(now.resource.Root, "", path))
		}
		return "The Terraform provider asks for a new resource because of " + now.secrets.Excerpt(enumerate(fields), status.MaxMessageLength) + "."
	case now.have.tainted():
		return "The resource is tainted, because its creation did not finish."
	}
	return "The Terraform provider asks for a new resource, and names no field."
}

// blank reports whether v is null or an empty collection.
func blank(v any) bool {
	text := convert.Display(v)
	return v == nil || text == "[]" || text == "{}"
}

// fields lists the fields that differ or, if any force a replacement, those.
func (p *proposal) fields() []string {
	if p.summary == nil || len(p.summary.Changes) == 0 || p.action == engine.Create {
		return []string{"the resource as a whole"}
	}
	var paths []string
	for _, c := range p.summary.Changes {
		if c.ForcesReplacement == p.summary.Changes[0].ForcesReplacement {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// changed lists the fields of the summary, if there is one.
func (p *proposal) changed() (paths []string) {
	if p.summary != nil {
		for _, c := range p.summary.Changes {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func (p *proposal) cause() string {
	if p.summary == nil {
		return ""
	}
	return p.summary.Cause
}

func (p *proposal) paths() string { return enumerate(p.fields()) }

func enumerate(items []string) string {
	if len(items) > maxNamedPaths {
		return strings.Join(items[:maxNamedPaths], ", ") + " and more"
	}
	return strings.Join(items, ", ")
}
