package reconcile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// annotationPrivate is where an Upjet provider that runs the CLI keeps the plugin's private data.
const annotationPrivate = "upjet.crossplane.io/provider-meta"

// A heritage is all that decides what becomes of an object from Upjet.
type heritage struct {
	state.Trace
	// seeded is set if the object tells enough to make a state, and found if a read has found the resource.
	seeded, found bool
	// nameFree is set if a new resource can be made under the external name, or there is none.
	nameFree bool
	// retried is set if a person has said that the resource does not exist.
	retried bool
}

// A bequest is what the record takes over.
type bequest int

const (
	// theResource: it is there.
	theResource bequest = iota
	// theSeed: it was there, so its absence is weighed like any other.
	theSeed
	// nothing: Upjet has made nothing.
	nothing
	// unsettledCreate: only a person can tell what Upjet has made.
	unsettledCreate
)

func inherit(h heritage) bequest {
	switch {
	case h.found:
		return theResource
	case !h.retried && (h.Pending || h.Created && !h.seeded):
		return unsettledCreate
	case h.seeded && (!h.Pending || !h.nameFree):
		return theSeed
	}
	return nothing
}

// takeOver makes a state of what Upjet has left. Since the spec's values depend on the state, the reconcile then starts again.
func (o observer) takeOver(ctx context.Context) (observed, *status.Outcome) {
	trace, name := o.binding.Record().Handover().Trace, o.binding.AnnotatedName()
	seed, found, err := o.findInherited(ctx, trace, name)
	if err != nil {
		return observed{}, o.stopOn(fmt.Errorf("cannot read the external resource that Upjet has managed: %w", err))
	}
	consent := o.consentID("c", trace.CreateAt)
	h := heritage{
		Trace: trace, seeded: seed != nil, found: found != nil, nameFree: name == "" || o.namesNew(name),
		retried: o.object.Annotations[apis.AnnotationRetryCreate] == consent,
	}
	var have observed
	var changes []state.Transition
	switch inherit(h) {
	case unsettledCreate:
		return observed{}, status.Failure(apis.ReasonCreateOutcomeUnknown,
			"The Upjet provider has sent a create, and what that made is not found. No other is tried, since that could make a duplicate. "+
				"If the resource exists, set the annotation %s to its external name. If it does not, set the annotation %s=%s",
			meta.AnnotationKeyExternalName, apis.AnnotationRetryCreate, consent).WithReady(xpv2.Creating())
	case theResource:
		changes = append(o.inheriting(found, trace, false), state.Seen(o.sighting(o.finder, o.want.config, found)))
		have = observed{inherited: true, name: o.binding.Record().After(changes...).ExternalName}
	case theSeed:
		changes = o.inheriting(seed, trace, h.retried)
	case nothing:
		changes = append(changes, state.Inherited(nil, h.retried))
	}
	if err := o.save(ctx, changes...); err != nil {
		return observed{}, o.stopOn(err)
	}
	return have, &status.Outcome{Kind: status.Stale}
}

// inheriting returns the transitions that make a resource the object's own, under the external name that it has.
func (o observer) inheriting(resource *engine.Observation, trace state.Trace, consent bool) []state.Transition {
	o.secrets.AddValues(resource.Values)
	names := o.names(resource.Values)
	if name := o.binding.AnnotatedName(); trace.Pending && name == o.object.Name && !convert.GoesBy(o.resource, resource.Values, name) {
		names.Former = name // Upjet has put it there until the resource would have a name.
	} else if name != "" {
		names.External = name
	}
	return []state.Transition{
		state.Adopted(state.Adoption{Instance: resource.Instance, Config: o.want.config.ref(), Names: names, SecretPatterns: o.secrets.Patterns(), Recovered: true}),
		state.Inherited(o.want.sentAlready(resource.Values), consent),
	}
}

// findInherited returns the state that the object tells of, and what a read makes of it. Either may be nil.
func (o observer) findInherited(ctx context.Context, trace state.Trace, name string) (seed, found *engine.Observation, err error) {
	r := o.resource
	estate, private, err := o.estate(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	identified := len(estate.Shown) > 0 && (r.Root.Field("id") == nil || !convert.Blank(estate.Shown["id"]))
	switch {
	case name == "":
	case trace.Pending || !identified: // After a create, the status may still be that of the resource before.
		switch named, err := o.finder.Named(ctx, name, estate.Arguments); {
		case err != nil && !find.Unsearchable(err):
			return nil, nil, err
		case named != nil:
			estate.Shown, identified, private = named.Values, true, named.Instance.Private
		}
	case !convert.GoesBy(r, estate.Shown, name): // Someone may have pointed the object at another resource.
		switch named, err := o.finder.Rival(ctx, name, estate.Arguments); {
		case err != nil:
			return nil, nil, err
		case named != nil && (r.Root.Field("id") == nil || convert.Display(named.Values["id"]) != convert.Display(estate.Shown["id"])):
			estate.Shown, estate.Details, private = named.Values, nil, named.Instance.Private
		}
	}
	if !identified {
		id := o.finder.ID(name, estate.Arguments)
		if name == "" || id == "" || !trace.Created && !trace.Pending {
			return nil, nil, nil
		}
		seed, err = o.client.Assume(convert.WithAttributes(r.Root, estate.Values(r), map[string]string{"id": id, r.Upjet.NameAttribute: name}), private)
		return seed, nil, err
	}

	if record := o.binding.Record(); record.Instance != nil && !record.Handover().Recreated {
		earlier, err := o.client.Recall(ctx, record.Instance)
		if err != nil {
			return nil, nil, err
		}
		if convert.Display(earlier.Values["id"]) == convert.Display(estate.Shown["id"]) {
			estate.Earlier, private = earlier.Values, earlier.Instance.Private
		}
	}
	values := estate.Values(r)
	o.secrets.AddValues(values) // The plugin may quote what it is given.
	if seed, err = o.client.Assume(values, private); err != nil {
		return nil, nil, err
	}
	found, err = o.client.Refresh(ctx, seed)
	return seed, found, err
}

// estate gathers what the object holds of the resource's state, and the plugin's private data.
func (o observer) estate(ctx context.Context, name string) (_ convert.Estate, private []byte, err error) {
	r := o.resource
	e := convert.Estate{Shown: convert.FromStatus(r.Root, decodeObject(o.object.Status.AtProvider)), Arguments: o.want.Values}
	if e.Arguments[r.NameField] == nil { // The spec of a deleted object may not resolve.
		e.Arguments = convert.WithAttributes(r.Root, e.Arguments, map[string]string{r.NameField: convert.UpjetArgument(r, name)})
	}
	if text := o.object.Annotations[annotationPrivate]; strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		private = []byte(text)
	}
	e.Details, err = o.reconciler.publisher(o.target, o.want.config, true).Published(ctx)
	return e, private, err
}

// sentAlready notes each write-only value as sent, with the version that the resource has.
func (want desired) sentAlready(current tf.Object) map[string]state.WriteOnly {
	var sent map[string]state.WriteOnly
	for _, d := range want.deliveries {
		version := cmp.Or(d.version, 1)
		if d.companion != nil {
			version = versionIn(tf.Get(current, d.companion))
		}
		for _, v := range d.values {
			if sent == nil {
				sent = map[string]state.WriteOnly{}
			}
			sent[v.path.String()] = state.WriteOnly{Digest: v.digest, Version: version}
		}
	}
	return sent
}
