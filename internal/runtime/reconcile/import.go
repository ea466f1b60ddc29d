package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// importRequested adopts the resource that an external name stands for.
func (o observer) importRequested(ctx context.Context, name string) (observed, *status.Outcome) {
	field := o.resource.NameField
	if given, _ := convert.Text(o.want.Values[field]); o.want.nameGiven && given != name {
		if inID, whole := convert.NameIn(o.resource, name); !whole || inID != "" && inID != given {
			return observed{}, status.Failure(apis.ReasonInvalidConfiguration, "The annotation %s and %s name different resources. Make them agree, or remove one.",
				meta.AnnotationKeyExternalName, convert.APIPath(o.resource.Root, "spec.forProvider", tf.Path{}.Member(field)))
		}
	}
	found, err := o.client.Import(ctx, importID(o.resource, o.want.Values, name))
	switch {
	case err != nil:
		return observed{}, status.Failure(apis.ReasonImportFailed, "Cannot import %q: %s", name, o.describe(err))
	case found != nil:
		return o.adopt(ctx, found, name)
	case field != "" && o.policies.ShouldCreate():
		return observed{}, nil // Where the two are bound, the external name also names what is to be created.
	}
	return observed{}, status.Failure(apis.ReasonImportFailed, "Cannot import %q: no such external resource exists. Nothing is created in its place.", name)
}

// importIntended adopts what an interrupted create made, if it made anything.
func (o observer) importIntended(ctx context.Context, intent *state.Intent) (observed, *status.Outcome) {
	found, err := o.client.Import(ctx, intent.ImportID)
	switch {
	case err != nil:
		err = fmt.Errorf("cannot look for the result of an interrupted create: %w", err)
	case found != nil:
		return o.adopt(ctx, found, "")
	case intentExpired(intent, time.Now()):
		err = o.save(ctx, state.CreateExpired())
	}
	return observed{}, o.stopOn(err)
}

// recoverLost imports the resource of an object whose state is gone, if that loses nothing.
func (o observer) recoverLost(ctx context.Context) (observed, *status.Outcome) {
	name, age := meta.GetExternalName(o.object), time.Since(o.object.CreationTimestamp.Time)
	switch remedyFor(lostState{
		copied: o.binding.Copied(), deleting: o.deleting(), externalName: name, age: age, wasInSync: !o.inSync.IsZero(),
		importLosesSecrets: !convert.DeclaresImportID(o.resource) && convert.HasSensitiveOutput(o.resource.Root),
	}) {
	case releaseCopy:
		return observed{}, nil
	case refuseCopy:
		return observed{}, status.Failure(apis.ReasonStateLost,
			"This object is a copy: its annotation %s belongs to the state of another. Remove that and %s to have a new resource created.",
			apis.AnnotationStateID, meta.AnnotationKeyExternalName)
	case noName:
		return observed{}, o.stateLost("there is no external name to import (if `jetway import` made this object, apply its Secret too, and check --provider-namespace)")
	case secretsAtStake:
		return observed{}, o.stateLost("an import would not bring back the resource's secrets")
	case awaitRestore:
		return observed{}, o.stateLost("a restore may yet bring it; failing that, the resource is imported shortly").After(restoreGrace - age)
	case reimport:
	}
	// Another replica may have just finished deleting the object.
	if live, err := o.kind.Fetch(ctx, o.object); err != nil || live.Annotations[apis.AnnotationStateID] != o.binding.Record().ID {
		return observed{}, status.Skip().After(time.Second)
	}
	found, err := o.client.Import(ctx, importID(o.resource, o.want.Values, name))
	switch {
	case err != nil:
		return observed{}, o.stateLost(fmt.Sprintf("%q cannot be imported (%s)", name, o.describe(err)))
	case found != nil:
		return o.adopt(ctx, found, name)
	case o.deleting():
		return observed{}, nil
	}
	return observed{}, o.stateLost(fmt.Sprintf("an import finds no resource %q", name))
}

func (o observer) stateLost(detail string) *status.Outcome {
	then := "start anew: the resource that " + meta.AnnotationKeyExternalName + " names is then imported, and without that annotation a new one is created"
	if o.deleting() {
		then = "let this object go, and leave the external resource in place"
	}
	return status.Failure(apis.ReasonStateLost, "The state Secret %s is gone, and %s. Restore the Secret. Or remove the annotation %s to %s.",
		o.binding.Location(), detail, apis.AnnotationStateID, then)
}

// adopt makes an imported resource the object's own, under the given external name if there is one.
func (o observer) adopt(ctx context.Context, found *engine.Observation, name string) (observed, *status.Outcome) {
	o.secrets.AddValues(found.Values)
	names := o.names(found.Values)
	names.External = cmp.Or(name, names.External)
	err := o.save(ctx, state.Adopted(state.Adoption{
		Instance: found.Instance, Config: o.want.config.ref(), Names: names, Recovered: o.binding.Lost(), SecretPatterns: o.secrets.Patterns(),
	}))
	if err != nil {
		return observed{}, o.stopOn(err)
	}
	return observed{stored: found, current: found, imported: true, name: names.External}, nil
}
