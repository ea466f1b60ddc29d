package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/pkg/apis"
)

// observedID returns the ID in the status, or "".
func (t target) observedID() string {
	id, _ := convert.Text(decodeObject(t.object.Status.AtProvider)["id"])
	return id
}

// hadResource reports whether the status tells of a resource that no state does.
func (o observer) hadResource() bool {
	return !o.binding.Saved() && len(decodeObject(o.object.Status.AtProvider)) > 0
}

// stripped reports whether the status is all that is left of a resource, as after the state
// was deleted and kubectl replace took the annotations off.
func (o observer) stripped() bool {
	return o.hadResource() && o.binding.AnnotatedName() == "" && !o.policies.ShouldOnlyObserve() &&
		o.object.Annotations[apis.AnnotationRetryCreate] != o.startAnewID()
}

func (o observer) startAnewID() string { return o.consentID("c", o.observedID()) }

// recoverLost imports the resource of an object whose state is gone, if that loses nothing.
func (o observer) recoverLost(ctx context.Context) (observed, *status.Outcome) {
	name, age := cmp.Or(meta.GetExternalName(o.object), o.observedID()), time.Since(o.object.CreationTimestamp.Time)
	switch remedyFor(lostState{
		copied: o.binding.Copied(), deleting: o.deleting(), externalName: name, age: age, wasInSync: !o.memory.inSync.IsZero(),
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
	case wouldLoseSecrets:
		return observed{}, o.stateLost(fmt.Sprintf("an import of %q would not bring back the resource's secrets", name))
	case awaitRestore:
		return observed{}, o.stateLost("a restore may yet bring it; failing that, the resource is imported shortly").After(restoreGrace - age)
	case reimport:
	}
	// Another replica may have just finished deleting the object.
	if live, err := o.kind.Fetch(ctx, o.object); client.IgnoreNotFound(err) != nil {
		return observed{}, o.stopOn(fmt.Errorf("cannot read the object from the API server: %w", err))
	} else if err != nil || live.Annotations[apis.AnnotationStateID] != o.object.Annotations[apis.AnnotationStateID] {
		return observed{}, status.Skip().After(time.Second)
	}
	found, err := o.finder.Named(ctx, name, o.want.Values)
	switch {
	case err != nil:
		return observed{}, o.stateLost(fmt.Sprintf("%q cannot be imported (%s)", name, o.describe(err)))
	case found != nil:
		// A name from the status is not one that we would put on the object.
		return o.adopt(ctx, found, meta.GetExternalName(o.object), false)
	case o.deleting():
		return observed{}, nil
	}
	return observed{}, o.stateLost(fmt.Sprintf("an import finds no resource %q", name))
}

func (o observer) stateLost(detail string) *status.Outcome {
	then := "remove the annotation " + apis.AnnotationStateID + " to "
	switch {
	case !o.binding.Lost():
		then = fmt.Sprintf("adopt the resource that status.atProvider shows, by setting the annotation %s to its import ID. To have a new one created, set the annotation %s=%s",
			meta.AnnotationKeyExternalName, apis.AnnotationRetryCreate, o.startAnewID())
	case o.resource.Upjet != nil && o.deleting():
		then += "destroy the resource that the status shows. To leave it in place, remove Delete from spec.managementPolicies."
	case o.resource.Upjet != nil:
		then += "make a new state of the status, the spec and the connection Secret."
	case o.deleting():
		then += "let this object go, and leave the external resource in place."
	default:
		then += "start anew: the resource that " + meta.AnnotationKeyExternalName + " names is then imported."
	}
	return status.Failure(apis.ReasonStateLost, "The state Secret %s is gone, and %s. Restore the Secret. Or %s", o.binding.Location(), detail, then)
}
