package engine

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// Details are the values of a plan, secrets included, in the form that the CLI's show command gives them.
type Details struct {
	Before, After, Unknown any
	// Forcing lists the places that cannot change without a replacement.
	Forcing []tf.Path
}

// Details returns the values of a plan that has something to do. They are read from the
// CLI's own calls, so they are exactly what [Plan.Apply] would send.
func (p *Plan) Details() (*Details, error) {
	_, change, err := p.first.decoded()
	if err != nil {
		return nil, err
	}
	j, planned := p.job, change.GetPlannedState()
	if p.Action == Replace { // Its first call only destroys.
		if j.anew == nil {
			return nil, errors.New("the CLI has not planned the new resource")
		}
		planned = j.anew.response.GetPlannedState()
	}
	before, beforeErr := j.client.typ.Shape.Decode(change.GetPriorState())
	after, afterErr := j.client.typ.Shape.Decode(planned)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	d := &Details{Before: protocol.Plain(before)}
	if d.After, d.Unknown = splitUnknown(after); after.IsWhollyKnown() {
		d.Unknown = tf.Object{}
	}
	if p.Action != Replace || j.inPlace == nil {
		return d, nil
	}
	d.Forcing, err = j.forcing(before)
	return d, err
}

// splitUnknown returns what is known of a value, and the same shape with true for what is not.
func splitUnknown(v cty.Value) (known, unknown any) {
	switch t := v.Type(); {
	case !v.IsKnown():
		return nil, true
	case v.IsNull() || t.IsPrimitiveType():
		return protocol.Plain(v), false
	case t.IsObjectType() || t.IsMapType():
		members, unknowns := tf.Object{}, tf.Object{}
		for key, member := range v.Elements() {
			k, u := splitUnknown(member)
			if member.IsKnown() {
				members[key.AsString()] = k
			}
			if u != false {
				unknowns[key.AsString()] = u
			}
		}
		return members, unknowns
	}
	items, unknowns := []any{}, []any{}
	for _, item := range v.Elements() {
		k, u := splitUnknown(item)
		items, unknowns = append(items, k), append(unknowns, u)
	}
	return items, unknowns
}

// forcing returns the places for which the plugin has asked for a replacement. As for the CLI, only those count that change.
func (j *job) forcing(before cty.Value) (paths []tf.Path, err error) {
	planned, plannedErr := j.client.typ.Shape.Decode(j.inPlace.response.GetPlannedState())
	config, configErr := j.client.typ.Shape.Decode(j.inPlace.request.GetConfig())
	if err := errors.Join(plannedErr, configErr); err != nil {
		return nil, err
	}
	for _, listed := range j.inPlace.response.GetRequiresReplace() {
		path := listed.Path()
		next := valueAt(planned, path)
		writeOnly := !j.legacy && next.IsNull() && !valueAt(config, path).IsNull()
		if same := next.Equals(valueAt(before, path)); writeOnly || !same.IsKnown() || same.False() {
			paths = append(paths, path)
		}
	}
	return inOrder(paths), nil
}

// valueAt returns null where the path leads nowhere.
func valueAt(v cty.Value, path tf.Path) cty.Value {
	for _, step := range path {
		if !v.IsKnown() {
			return cty.DynamicVal
		}
		var err error
		switch {
		case step.Element:
			v, err = cty.IndexIntPath(step.Index).Apply(v)
		case v.Type().IsObjectType():
			v, err = cty.GetAttrPath(step.Name).Apply(v)
		default:
			v, err = cty.IndexStringPath(step.Name).Apply(v)
		}
		if err != nil {
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return v
}

func inOrder(paths []tf.Path) []tf.Path {
	slices.SortFunc(paths, func(a, b tf.Path) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(paths, slices.Equal)
}

func shownDetails(change *tfjson.Change) *Details {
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
	d.Forcing = inOrder(d.Forcing)
	return d
}
