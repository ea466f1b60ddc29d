package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/metrics"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/proxy"
)

// An Action is what a plan does, as the CLI's log spells it. The log has one word
// for a replacement, where terraform-json's Actions have two.
type Action string

// Actions.
const (
	None    Action = ""
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// A Request asks what it takes to bring a resource to the given values.
type Request struct {
	// Body is the resource's block, in Terraform's JSON syntax.
	Body tf.Object
	// Secrets names the top-level arguments that no read brings back.
	Secrets []string
	// Ignore holds the entries of ignore_changes.
	Ignore []string
	// Standing, if set, holds arguments that are in effect whether they are valid or not.
	// What the plugin's validation has against those too does not stop the plan.
	Standing tf.Object
	// Prior is the resource as just read, or nil if there is none.
	Prior *tf.Instance
	// Repair asks to mend a tainted resource in place, not to replace it.
	Repair bool
	// Urgent puts the request ahead of routine ones.
	Urgent bool
	// Fragile is as in [plugin.Work].
	Fragile bool
}

// A Plan is a change that is ready to be applied. It occupies one of the CLI's
// slots, so it must be applied or closed promptly.
type Plan struct {
	Action    Action
	workspace *workspace
	prior     *tf.Instance
	secrets   []string
}

// Plan has the CLI make a plan.
func (c *Client) Plan(ctx context.Context, r Request) (_ *Plan, err error) {
	defer func() { metrics.CountOperation("plan", err) }()
	body := maps.Clone(r.Body)
	if len(r.Ignore) > 0 {
		body["lifecycle"] = tf.Object{"ignore_changes": r.Ignore}
	}
	prior := r.Prior
	if r.Repair && prior != nil {
		prior = new(*prior)
		prior.Tainted = false
	}
	if r.Prior == nil { // No read has had to wait, so the creates would all queue up ahead of other calls.
		if err := c.plugin.AwaitTurn(ctx); err != nil {
			return nil, err
		}
	}
	if r.Urgent {
		c.plugin = c.plugin.For(ctx, plugin.Work{Shape: c.shapeOf(r), Fragile: r.Fragile})
	}
	w, err := c.newWorkspace(ctx, body, r.Standing, prior, r.Urgent)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, max(c.readTimeout(), longestRead))
	defer cancel()
	output, err := w.run("plan", func(out *bytes.Buffer) error {
		_, err := w.slot.cli.PlanJSON(ctx, out, w.reattach, tfexec.Lock(false), tfexec.Out(planFile))
		return err
	})
	action := output.action
	switch {
	case err != nil && output.misconfigured && w.proxy.Findings() == (proxy.Findings{}):
		err = InvalidError{output.problems}
	case err != nil:
		err = w.explain(output, err)
	case action != None && action != Create && action != Update && action != Replace:
		err = fmt.Errorf("the CLI planned the unexpected action %q", action)
	}
	if err != nil {
		if _, invalid := errors.AsType[InvalidError](err); !invalid {
			c.note(false, w.proxy.Findings().Failed)
		}
		w.close()
		return nil, err
	}
	return &Plan{Action: action, workspace: w, prior: r.Prior, secrets: r.Secrets}, nil
}

// shapeOf returns the [plugin.Work.Shape] of a request.
func (c *Client) shapeOf(r Request) string {
	return fmt.Sprint(c.typ.Name, slices.Sorted(maps.Keys(r.Body)))
}

// PlanDelete prepares to destroy a resource, for which its state is enough.
// The CLI runs only when the plan is applied.
func (c *Client) PlanDelete(ctx context.Context, prior *tf.Instance) (*Plan, error) {
	w, err := c.newWorkspace(ctx, nil, nil, prior, true)
	if err != nil {
		return nil, err
	}
	return &Plan{Action: Delete, workspace: w, prior: prior}, nil
}

// Close discards the plan, unless it has been applied.
func (p *Plan) Close() { p.workspace.close() }

// Details are the values of a plan, secrets included.
type Details struct {
	Before, After, Unknown any
	// Forcing lists the places that cannot change without a replacement.
	Forcing []tf.Path
}

// Details runs the CLI once more, to show the plan, which terraform-json decodes.
func (p *Plan) Details(ctx context.Context) (*Details, error) {
	metrics.CLIRuns.WithLabelValues("show").Inc()
	shown, err := p.workspace.slot.cli.ShowPlanFile(ctx, planFile, p.workspace.reattach, tfexec.JSONNumber(true))
	if err != nil {
		return nil, cliError("show", err)
	}
	if len(shown.ResourceChanges) != 1 || shown.ResourceChanges[0].Change == nil {
		return nil, errors.New("the CLI's plan does not hold exactly one change")
	}
	change := shown.ResourceChanges[0].Change
	d := &Details{Before: change.Before, After: change.After, Unknown: change.AfterUnknown}
	for _, listed := range change.ReplacePaths {
		steps, _ := listed.([]any)
		var path tf.Path
		for _, step := range steps {
			if name, ok := step.(string); ok {
				path = path.Member(name)
			} else if number, ok := step.(json.Number); ok {
				index, _ := number.Int64()
				path = path.Element(int(index))
			} else {
				break // An element of a set, which is named by its value.
			}
		}
		d.Forcing = append(d.Forcing, path)
	}
	return d, nil
}
