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
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/metrics"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	// Many APIs do not show a resource at once. For this long after a create,
	// its absence is no reason to create another.
	creationGrace = 30 * time.Second
	// Once one read has seen it, only a lagging replica can still miss it.
	replicaGrace = 10 * time.Second
	// An interrupted create that has not landed by now never will.
	intentLifetime = 30 * time.Minute
	// A restore brings objects and Secrets in any order. For this long, a new
	// object waits for its state before it makes do with an import.
	restoreGrace = 30 * time.Second
)

// observe finds the external resource: from state, by recovering from an
// interrupted create or a lost Secret, or by an import that a user asked for.
func (p *pass) observe(ctx context.Context) error {
	if p.lost {
		return p.recoverLost(ctx)
	}
	if p.state.Instance != nil {
		if err := p.read(ctx); err != nil {
			return err
		}
	}
	requested := p.requestedName()
	switch {
	case p.observed != nil && requested != "":
		return problem.New(apis.ReasonInvalidConfiguration,
			"The annotation %s cannot change while the resource exists. Set it back to %q. To manage another resource, make another object.",
			meta.AnnotationKeyExternalName, p.state.ExternalName)
	case p.observed != nil:
		return nil
	case requested != "":
		return p.importRequested(ctx, requested)
	case p.state.Unconfirmed:
		// The state file may be stale, or the config may lead to another account.
		p.status.AtProvider = nil
		p.setCondition(xpv2.Unavailable())
		return problem.New(apis.ReasonImportFailed,
			"The resource %q of the Terraform state is not found through %s. Nothing is created in its place. "+
				"Correct the config, or import a current state file. To create it anew, delete this object and apply it without the annotation %s.",
			p.state.ExternalName, p.configRef(), apis.AnnotationStateID)
	case p.state.Creating != nil:
		return p.recoverCreate(ctx)
	case p.state.Instance == nil && p.policies.ShouldOnlyObserve():
		// Looking is all that this object can do, so a name in the spec is a request too.
		if id := convert.ImportID(p.resource, p.arguments.Values); id != "" {
			return p.importRequested(ctx, id)
		}
	}
	return nil
}

// read refreshes the stored resource.
func (p *pass) read(ctx context.Context) error {
	if err := p.client.CheckDowngrade(p.state.Instance, p.state.Readable); err != nil {
		return p.explain(err)
	}
	// The plugin may quote what it is given, so its secrets have to be known first.
	prior, err := p.client.Recall(ctx, p.state.Instance)
	if err == nil {
		p.learn(prior.Values)
		p.observed, err = p.client.Refresh(ctx, prior)
	}
	if err == nil {
		var readable []string
		readable, err = p.client.Readable(p.state.Instance, prior, p.observed)
		p.state.Readable = slices.Compact(slices.Sorted(slices.Values(append(readable, p.state.Readable...))))
	}
	if err != nil {
		return p.explain(fmt.Errorf("cannot read the external resource: %w", err))
	}
	if p.stored = prior; p.observed != nil && p.observed != prior {
		p.learn(p.observed.Values)
	}
	moved := p.state.Config != p.configRef()
	grace := replicaGrace
	if attempt := p.state.Attempt; attempt != nil && attempt.Created {
		grace = creationGrace
	}
	switch {
	case p.observed != nil:
		takenOver := p.state.Unconfirmed && !p.policies.ShouldOnlyObserve()
		if takenOver {
			p.state.Unconfirmed = false
		}
		// A create that was cut off is settled too: the resource is there, under the same ID.
		if moved || takenOver || p.state.Creating != nil {
			if p.state.ExternalName == "" {
				p.state.ExternalName = p.externalName(p.observed.Values)
			}
			p.state.Config, p.state.Creating = p.configRef(), nil
			return p.saveState(ctx)
		}
	case moved:
		return problem.New(apis.ReasonNotPermitted,
			"The external resource was made with %s and is not found through %s, so it cannot move there. Set spec.providerConfigRef back.",
			p.state.Config, p.configRef())
	case time.Since(p.state.CreatedAt).Abs() < grace:
		p.retryIn = 2 * time.Second
		return problem.New(apis.ReasonInProgress, "Waiting for the new external resource to become visible")
	}
	return nil
}

// importRequested adopts the resource that the external name stands for.
func (p *pass) importRequested(ctx context.Context, name string) error {
	field := p.resource.NameField
	if given, _ := convert.Text(p.arguments.Values[field]); p.arguments.nameGiven && given != name {
		if inID, whole := convert.NameIn(p.resource, name); !whole || inID != "" && inID != given {
			return problem.New(apis.ReasonInvalidConfiguration, "The annotation %s and %s name different resources. Make them agree, or remove one.",
				meta.AnnotationKeyExternalName, convert.APIPath(p.resource.Root, "spec.forProvider", tf.Path{}.Member(field)))
		}
	}
	found, err := p.client.Import(ctx, p.importID(name))
	switch {
	case err != nil:
		return problem.New(apis.ReasonImportFailed, "Cannot import %q: %s", name, p.describe(err))
	case found != nil:
		return p.adopt(ctx, found, name)
	case field != "" && p.policies.ShouldCreate():
		return nil // Where the two are bound, the external name also names what is to be created.
	}
	return problem.New(apis.ReasonImportFailed, "Cannot import %q: no such external resource exists. Nothing is created in its place.", name)
}

// adopt makes an imported resource the object's own.
func (p *pass) adopt(ctx context.Context, found *engine.Observation, name string) error {
	p.learn(found.Values)
	if name == "" {
		name = p.externalName(found.Values)
	}
	r := &p.state.Record
	r.Instance, r.Config, r.CreatedAt, r.Recovered = found.Instance, p.configRef(), time.Time{}, p.lost
	r.Creating, r.Replacing, r.Settled, r.Attempt, r.WriteOnly = nil, "", nil, nil, nil
	r.SecretPatterns = p.secrets.patterns
	p.name(r, name, found.Values)
	if field := p.resource.NameField; field != "" && !p.arguments.nameGiven && r.BoundName != "" && p.arguments.Values != nil {
		p.arguments.Values[field] = r.BoundName
	}
	if err := p.saveState(ctx); err != nil {
		return err
	}
	p.stored, p.observed, p.lost = found, found, false
	p.event(eventImported, "Imported the external resource %q", name)
	return nil
}

// name gives the record a new external name.
func (p *pass) name(r *state.Record, name string, values tf.Object) {
	if name != r.ExternalName {
		r.FormerExternalName, r.ExternalName = r.ExternalName, name
	}
	r.BoundName, _ = convert.Text(values[p.resource.NameField])
}

// recoverCreate settles a create that was sent and never answered.
func (p *pass) recoverCreate(ctx context.Context) error {
	intent := p.state.Creating
	if p.object.Annotations[apis.AnnotationRetryCreate] == intent.ID {
		p.state.Creating, p.state.Attempt = nil, nil
		return p.saveState(ctx)
	}
	if intent.ImportID == "" || p.state.Config != p.configRef() {
		if err := p.forgetName(ctx); err != nil {
			return err
		}
		p.setCondition(xpv2.Creating())
		return problem.New(apis.ReasonCreateOutcomeUnknown,
			"A create was cut off, and may have made the external resource. No other is tried, since that could make a duplicate. "+
				"If the resource exists, set the annotation %s to its import ID. If it does not, set the annotation %s=%s",
			meta.AnnotationKeyExternalName, apis.AnnotationRetryCreate, intent.ID)
	}
	found, err := p.client.Import(ctx, intent.ImportID)
	if err != nil {
		return fmt.Errorf("cannot look for the result of an interrupted create: %w", err)
	}
	switch {
	case found != nil:
		return p.adopt(ctx, found, "")
	case time.Since(intent.At) > intentLifetime:
		// From now on, a resource of that name would be someone else's.
		p.state.Creating = nil
		return p.saveState(ctx)
	}
	return nil
}

// forgetName drops the external name of the resource that an interrupted create
// was to succeed. The new one may have the same, and a user has to be able to ask for it.
func (p *pass) forgetName(ctx context.Context) error {
	if p.state.ExternalName == "" && p.state.FormerExternalName == "" {
		return nil
	}
	err := p.editMetadata(ctx, func(m *cluster.Metadata) {
		if name := m.Annotations[meta.AnnotationKeyExternalName]; name == p.state.ExternalName || name == p.state.FormerExternalName {
			delete(m.Annotations, meta.AnnotationKeyExternalName)
		}
	})
	if err != nil {
		return err
	}
	p.state.ExternalName, p.state.FormerExternalName = "", ""
	return p.saveState(ctx)
}

// recoverLost imports the resource of an object whose state is gone, if that
// loses nothing. Importing a generated password would make its ID the password.
func (p *pass) recoverLost(ctx context.Context) error {
	name := meta.GetExternalName(p.object)
	copied := p.store.Taken(p.state.ID, p.state.Key)
	switch age := time.Since(p.object.CreationTimestamp.Time); {
	case copied && p.deleting():
		return nil
	case copied:
		return problem.New(apis.ReasonStateLost,
			"This object is a copy: its annotation %s belongs to the state of another. Remove that and %s to have a new resource created.",
			apis.AnnotationStateID, meta.AnnotationKeyExternalName)
	case name == "":
		return p.stateLost("there is no external name to import (if `jetway import` made this object, apply its Secret too, and check --provider-namespace)")
	case !convert.DeclaresImportID(p.resource) && convert.HasSensitiveOutput(p.resource.Root):
		return p.stateLost("an import would not bring back the resource's secrets")
	case age < restoreGrace && p.memory.inSync.IsZero():
		p.retryIn = restoreGrace - age
		return p.stateLost("a restore may yet bring it; failing that, the resource is imported shortly")
	}
	// Another replica may have just finished deleting the object.
	live, err := p.kind.Fetch(ctx, p.object)
	if err != nil || live.Annotations[apis.AnnotationStateID] != p.state.ID {
		p.retryIn = time.Second
		return errSilent
	}
	found, err := p.client.Import(ctx, p.importID(name))
	switch {
	case err != nil:
		return p.stateLost(fmt.Sprintf("%q cannot be imported (%s)", name, p.describe(err)))
	case found == nil && p.deleting():
		return nil
	case found == nil:
		return p.stateLost(fmt.Sprintf("an import finds no resource %q", name))
	}
	return p.adopt(ctx, found, name)
}

// noteDrift counts, once, a resource that was in sync and was changed from outside.
func (p *pass) noteDrift(inputs string) {
	if settled := p.state.Settled; settled == nil || settled.Inputs != inputs {
		return
	}
	metrics.Drift.Inc()
	if !p.memory.inSync.IsZero() {
		metrics.DriftAge.WithLabelValues(p.kind.String()).Observe(time.Since(p.memory.inSync).Seconds())
	}
}

// lookUp reads a data source.
func (p *pass) lookUp(ctx context.Context) error {
	if err := p.checkRequired(); err != nil {
		return err
	}
	values, err := p.client.Lookup(ctx, p.arguments.Values)
	if err != nil {
		p.setCondition(xpv2.Unavailable())
		return p.explain(err)
	}
	p.learn(values)
	if err := p.show(ctx, values); err != nil {
		return err
	}
	p.reportAvailable()
	p.affirm(apis.TypeApplied, apis.ReasonApplied)
	return nil
}
