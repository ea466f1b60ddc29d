package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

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

// importRequested adopts the resource that an external name stands for.
func (o observer) importRequested(ctx context.Context, name string) (observed, *status.Outcome) {
	field := o.resource.NameField
	if given, _ := convert.Text(o.want.Values[field]); o.want.nameGiven && !namesAgree(o.resource, given, name) {
		return observed{}, status.Failure(apis.ReasonInvalidConfiguration, "The annotation %s and %s name different resources. Make them agree, or remove one.",
			meta.AnnotationKeyExternalName, convert.APIPath(o.resource.Root, "spec.forProvider", tf.Path{}.Member(field)))
	}
	found, err := o.finder.Named(ctx, name, o.want.Values)
	creatable := o.policies.ShouldCreate() && o.namesNew(name)
	switch {
	case creatable && o.resource.Upjet != nil && find.Unsearchable(err):
		return observed{}, nil // There the annotation is the usual way to choose a name, whether or not that can be looked for.
	case err != nil:
		return observed{}, status.Failure(apis.ReasonImportFailed, "Cannot import %q: %s", name, o.describe(err))
	case found != nil && o.finder.MadeUp(ctx, name, found):
		return observed{}, status.Failure(apis.ReasonImportFailed,
			"Cannot import %q: every resource of this kind has that ID, and an import would make it the secret. Nothing was changed. "+
				"Set the annotation %s to the secret's value to keep that, or remove the annotation to have a new one made.",
			name, meta.AnnotationKeyExternalName).WithReady(xpv2.Unavailable())
	case found != nil:
		return o.adopt(ctx, found, name, true)
	case creatable:
		return observed{}, nil
	}
	return observed{}, status.Failure(apis.ReasonImportFailed, "Cannot import %q: no such external resource exists. Nothing is created in its place.", name)
}

// importIntended adopts what an interrupted create made, if it made anything.
func (o observer) importIntended(ctx context.Context, intent *state.Intent) (observed, *status.Outcome) {
	found, err := o.finder.Find(ctx, intent.Query)
	switch {
	case err != nil:
		err = fmt.Errorf("cannot look for the result of an interrupted create: %w", err)
	case found != nil:
		return o.adopt(ctx, found, "", false)
	case intentExpired(intent, time.Now()):
		err = o.save(ctx, state.CreateExpired())
	}
	return observed{}, o.stopOn(err)
}

// candidates is what a list has shown of the resources that one interrupted create may have made.
type candidates struct {
	intent, text string
	at           time.Time
}

// listCandidates returns a sentence that names them, or "" if the type cannot be listed.
func (o observer) listCandidates(ctx context.Context, intent *state.Intent) string {
	// The create may still take effect, so the list is made again, less and less often.
	if last := o.memory.candidates; last.intent == intent.ID && !o.requested() && time.Since(last.at) < last.at.Sub(intent.At) {
		return last.text
	}
	listed, complete, err := o.finder.Candidates(ctx, o.want.Values)
	var names []string
	for _, l := range listed {
		o.secrets.AddValues(l.Values)
		name := o.names(l.Values).External
		if name != "" && len(o.reconciler.managers(o.finder.Fingerprint(o.want.config.place, l.Identity, l.Values), o.key)) == 0 {
			names = append(names, name)
		}
	}
	var text string
	if slices.Sort(names); len(names) > 0 {
		text = " These fit the spec and have no object: " + enumerate(names) + "."
	} else if err == nil && complete {
		text = " A list shows none that fits the spec and has no object."
	}
	o.memory.candidates = candidates{intent.ID, text, time.Now()}
	return text
}

// adopt makes an imported resource the object's own, under the given external name if there
// is one. requested is set if that name is a user's word for which resource it is.
func (o observer) adopt(ctx context.Context, found *engine.Observation, name string, requested bool) (observed, *status.Outcome) {
	o.secrets.AddValues(found.Values)
	names := o.names(found.Values)
	secret := o.secretName(name, found.Values)
	hidden := secret || name == "" && !o.reconciler.importable(ctx, o.finder, names.External, found.Values)
	names.External = cmp.Or(name, names.External)
	changes := []state.Transition{
		state.Adopted(state.Adoption{
			Instance: found.Instance, Config: o.want.config.ref(), Names: names, SecretPatterns: o.secrets.Patterns(),
			Recovered: o.binding.Lost() || o.hadResource(), Requested: requested,
		}),
		state.Seen(o.sighting(o.finder, o.want.config, found)),
	}
	if hidden {
		changes = append(changes, state.NameHidden(secret))
	}
	if stop := o.reconciler.checkRivals(ctx, o.target, o.finder, o.binding.Record().After(changes...), found.Values); stop != nil {
		return observed{}, stop.WithReady(xpv2.Unavailable())
	}
	if err := o.save(ctx, changes...); err != nil {
		return observed{}, o.stopOn(err)
	}
	return observed{stored: found, current: found, imported: true, name: names.External}, nil
}
