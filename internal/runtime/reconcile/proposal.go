package reconcile

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Bounds on status.plan.
const (
	maxChanges     = 32
	maxValueLength = 256
	maxNamedPaths  = 8
)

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
	// rejection is set, in place of all that, if the configuration was invalid.
	rejection *status.Outcome
}

// propose has the CLI plan the resource. While nothing changes, a plan that is not to
// be applied is made only once: last is then returned, without an engine.Plan.
func (r *Reconciler) propose(ctx context.Context, now snapshot, client *engine.Client, last *proposal) (*proposal, *engine.Plan, error) {
	// Unless it may be replaced, what a failed create left is mended in place.
	repair := now.have.tainted() && !now.mayReplaceFreely()
	basis := resolve.Digest(now.digests.Inputs, now.digests.Observed, now.record.Serial, now.record.Salt, now.have.tainted(), repair, now.secrets.Patterns())
	if last != nil && last.basis == basis && !r.fullPlans.Due(now.key, last.at) && !now.requested() {
		if verdict, _ := decide(now.facts(last)); last.rejection != nil || verdict != apply && last.summary != nil {
			return last, nil, nil
		}
	}
	p := &proposal{basis: basis, at: time.Now()}
	plan, err := client.Plan(ctx, engine.Request{
		Body: convert.Body(now.resource.Root, now.want.Values), Secrets: now.resource.SecretArguments(),
		Ignore: now.ignore, Standing: now.standing(), Prior: now.have.instance(), Repair: repair,
		// Any other plan is only a routine check.
		Urgent:  now.record.Settled == nil || now.edited() || now.requested(),
		Fragile: now.have.current == nil && r.finder(now.target, now.want, client).For(now.want.Values).Empty(),
	})
	if _, invalid := errors.AsType[engine.InvalidError](err); invalid {
		p.rejection = status.Failure(apis.ReasonInvalidConfiguration, "%s", now.secrets.String(now.describe(err)))
		return p, nil, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot plan: %w", err)
	}
	p.action = plan.Action
	// The details cost one more run of the CLI, which a plain create can do without.
	if verdict, _ := decide(now.facts(p)); p.action == engine.None || p.action == engine.Create && verdict == apply {
		return p, plan, nil
	}
	if p.summary, p.forcing, err = now.summarize(ctx, plan); err != nil {
		plan.Close()
		return nil, nil, fmt.Errorf("cannot plan: %w", err)
	}
	return p, plan, nil
}

var planActions = map[engine.Action]apis.PlanAction{
	engine.Create: apis.PlanCreate, engine.Update: apis.PlanUpdate, engine.Replace: apis.PlanReplace,
}

// summarize describes a plan for the status. For a replacement, it also returns a digest of what forces it.
func (now snapshot) summarize(ctx context.Context, plan *engine.Plan) (summary *apis.Plan, forcing string, err error) {
	details, err := plan.Details(ctx)
	if err != nil {
		return nil, "", err
	}
	after, _ := details.After.(tf.Object)
	now.secrets.AddValues(after)
	secrecy := now.secrets.Secrecy()
	differences := convert.Diff(now.resource.Root, details.Before, details.After, details.Unknown, secrecy)

	display := func(text *string) *string {
		if text == nil {
			return nil
		}
		return new(now.secrets.Excerpt(*text, maxValueLength))
	}

	summary = &apis.Plan{Action: planActions[plan.Action]}
	content := []any{now.record.Serial, plan.Action, now.want.config.ref(), now.want.writeOnly}
	for _, d := range differences {
		forces := slices.ContainsFunc(details.Forcing, func(f tf.Path) bool { return d.Path.HasPrefix(f) || f.HasPrefix(d.Path) })
		if d.Unknown && d.Computed && !forces || blank(d.Before) && d.After == nil && !d.Unknown && plan.Action != engine.Update && !forces {
			continue // It says only that the provider will fill the value in.
		}
		content = append(content, d.Path, d.Before, d.After, d.Unknown)
		change := apis.Change{
			Path: now.secrets.String(convert.APIPath(now.resource.Root, "", d.Path)), ForcesReplacement: forces,
			Before: display(d.Show(d.Before, secrecy)), After: display(d.Show(d.After, secrecy)),
		}
		if d.Unknown {
			change.After = new("(known after apply)")
		}
		summary.Changes = append(summary.Changes, change)
	}
	// What forces a replacement comes first, so that it is never left out.
	slices.SortStableFunc(summary.Changes, func(a, b apis.Change) int {
		return strings.Compare(strconv.FormatBool(b.ForcesReplacement), strconv.FormatBool(a.ForcesReplacement))
	})
	if extra := len(summary.Changes) - maxChanges; extra > 0 {
		summary.Changes, summary.Omitted = slices.Clone(summary.Changes[:maxChanges]), int32(extra) // No resource has so many fields.
	}
	// The ID covers secret values too. Keyed with a salt that tenants cannot
	// read, it allows no guess at them; with the serial, it is valid only once.
	mac := hmac.New(sha256.New, []byte(now.record.Salt))
	mac.Write([]byte(resolve.Digest(content...)))
	summary.ID = "p" + hex.EncodeToString(mac.Sum(nil))[:15]
	if plan.Action == engine.Replace && !now.have.tainted() {
		wanted := map[string]any{}
		for _, path := range details.Forcing {
			wanted[path.String()] = tf.Get(details.After, path)
		}
		forcing = resolve.Digest(now.record.Salt, wanted)
	}
	return summary, forcing, nil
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

func (p *proposal) paths() string { return enumerate(p.fields()) }

func enumerate(items []string) string {
	if len(items) > maxNamedPaths {
		return strings.Join(items[:maxNamedPaths], ", ") + " and more"
	}
	return strings.Join(items, ", ")
}
