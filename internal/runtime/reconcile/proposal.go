package reconcile

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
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
	// rejection is set, in place of all that, if the configuration was invalid.
	rejection error
}

var planActions = map[engine.Action]apis.PlanAction{
	engine.Create: apis.PlanCreate, engine.Update: apis.PlanUpdate, engine.Replace: apis.PlanReplace,
}

// summarize describes a plan for the status.
func (p *pass) summarize(ctx context.Context, plan *engine.Plan) (*apis.Plan, error) {
	details, err := plan.Details(ctx)
	if err != nil {
		return nil, err
	}
	after, _ := details.After.(tf.Object)
	p.learn(after)
	secrecy := p.secrets.secrecy()
	differences := convert.Diff(p.resource.Root, details.Before, details.After, details.Unknown, secrecy)

	summary := &apis.Plan{Action: planActions[plan.Action]}
	content := []any{p.state.Serial, plan.Action, p.configRef(), p.arguments.writeOnly}
	for _, d := range differences {
		forces := slices.ContainsFunc(details.Forcing, func(f tf.Path) bool { return d.Path.HasPrefix(f) || f.HasPrefix(d.Path) })
		if d.Unknown && d.Computed && !forces || blank(d.Before) && d.After == nil && !d.Unknown && plan.Action != engine.Update && !forces {
			continue // It says only that the provider will fill the value in.
		}
		content = append(content, d.Path, d.Before, d.After, d.Unknown)
		change := apis.Change{
			Path: p.secrets.all.String(convert.APIPath(p.resource.Root, "", d.Path)), ForcesReplacement: forces,
			Before: p.displayed(d.Show(d.Before, secrecy)), After: p.displayed(d.Show(d.After, secrecy)),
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
	mac := hmac.New(sha256.New, []byte(p.state.Salt))
	mac.Write([]byte(resolve.Digest(content...)))
	summary.ID = "p" + hex.EncodeToString(mac.Sum(nil))[:15]
	return summary, nil
}

// blank reports whether v is null or an empty collection.
func blank(v any) bool {
	text := convert.Display(v)
	return v == nil || text == "[]" || text == "{}"
}

func (p *pass) displayed(text *string) *string {
	if text == nil {
		return nil
	}
	return new(truncate(p.secrets.all.String(*text), maxValueLength))
}

// truncate must come after redaction, which would miss a secret that is cut short.
func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "..."
}

// paths lists the fields that differ or, if any force a replacement, those.
func (pr *proposal) paths() string {
	if pr.summary == nil || len(pr.summary.Changes) == 0 {
		return "the resource as a whole"
	}
	var paths []string
	for _, c := range pr.summary.Changes {
		if c.ForcesReplacement == pr.summary.Changes[0].ForcesReplacement {
			paths = append(paths, c.Path)
		}
	}
	return enumerate(paths)
}

func enumerate(items []string) string {
	if len(items) > maxNamedPaths {
		return strings.Join(items[:maxNamedPaths], ", ") + " and more"
	}
	return strings.Join(items, ", ")
}
