package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// observed is what exists outside.
type observed struct {
	// stored is the external resource as the state had it, and current as it is
	// now. Each is nil where there is none.
	stored, current *engine.Observation
	// imported is set if this reconcile has adopted it, and inherited if it has taken it over from Upjet, under the given name.
	imported, inherited bool
	name                string
	// staleStatus is set if the values in the status are those of no resource.
	staleStatus bool
	// warning is set if this reconcile has given the resource up as gone.
	warning string
}

func (have observed) instance() *tf.Instance {
	if have.current == nil {
		return nil
	}
	return have.current.Instance
}

func (have observed) tainted() bool { return have.current != nil && have.current.Instance.Tainted }

func (have observed) report(s *status.Draft) {
	if have.imported {
		s.Event(status.EventImported, "Imported the external resource %q", have.name)
	}
	if have.inherited {
		s.Event(status.EventTakenOver, "Took over the external resource %q from the Upjet provider", have.name)
	}
	if have.warning != "" {
		s.Warn(status.EventGone, have.warning)
	}
	if have.staleStatus {
		s.AtProvider = nil
	}
}

// An observer finds the external resource: from state, by recovering from an
// interrupted create or a lost Secret, or by an import that a user asked for. It
// stores in the binding what it finds out about which resource that is.
type observer struct {
	target
	reconciler *Reconciler
	want       desired
	client     *engine.Client
	finder     find.Finder
	binding    *binding.Binding
	memory     *memory
}

func (r *Reconciler) observer(t target, want desired, client *engine.Client, b *binding.Binding, m *memory) observer {
	return observer{t, r, want, client, r.finder(t, want, client), b, m}
}

func (o observer) observe(ctx context.Context) (observed, *status.Outcome) {
	if o.resource.Upjet != nil && o.binding.Record().Handover().Unread {
		return o.takeOver(ctx)
	}
	have, stop := o.look(ctx)
	if stop == nil && o.doubtful(have) {
		if stop = o.confirmAbsence(ctx, have); stop != nil {
			return observed{}, stop
		}
		// The witnesses may have been read after a fault had passed.
		// A person who has approved a move has not said that what is in the new place is ours.
		if have, stop = o.look(ctx); stop == nil && (have.current == nil || o.namesake(have) && o.placeApproved()) {
			warning, err := o.giveUp(ctx)
			have, stop = observed{warning: warning}, o.stopOn(err)
		}
	}
	if stop == nil {
		o.memory.held = time.Time{}
	}
	if o.memory.missing = (streak{}); stop != nil || have.current == nil {
		return have, stop
	}

	o.memory.found = time.Now()
	if !have.imported {
		if stop = o.stopOn(o.keep(ctx, have)); stop != nil {
			return observed{}, stop
		}
	}
	if o.binding.RequestedName() != "" && !o.deleting() {
		return have, status.Failure(apis.ReasonInvalidConfiguration,
			"The annotation %s cannot change while the resource exists. Set it back to %q. To manage another resource, make another object.",
			meta.AnnotationKeyExternalName, o.binding.Record().ExternalName)
	}
	// Upjet lets two objects have one resource, and others may depend on either.
	if stop = o.reconciler.checkRivals(ctx, o.target, o.finder, o.binding.Record(), have.current.Values); stop != nil && !o.binding.Record().FromUpjet() {
		stop = stop.WithReady(xpv2.Unavailable())
	}
	return have, stop
}

// look takes each answer as it comes.
func (o observer) look(ctx context.Context) (have observed, stop *status.Outcome) {
	if o.binding.Lost() || o.stripped() {
		return o.recoverLost(ctx)
	}
	if o.binding.Record().Instance != nil {
		var err error
		if have, err = o.read(ctx); err != nil {
			return observed{}, o.stopOn(err)
		}
	}
	if have.current == nil || o.binding.Record().Gone != nil && o.namesake(have) {
		return o.search(ctx)
	}
	return have, nil
}

// read refreshes the stored resource.
func (o observer) read(ctx context.Context) (have observed, err error) {
	record := o.binding.Record()
	var readable []string
	if err = o.client.CheckDowngrade(record.Instance, record.Readable); err == nil {
		have.stored, err = o.client.Recall(ctx, record.Instance)
	}
	if err == nil {
		// The plugin may quote what it is given, so its secrets have to be known first.
		o.secrets.AddValues(have.stored.Values)
		have.current, err = o.client.Refresh(ctx, have.stored)
	}
	if err == nil {
		readable, err = o.client.Readable(record.Instance, have.stored, have.current)
	}
	if downgrade, ok := errors.AsType[*engine.DowngradeError](err); ok {
		return have, o.binding.Unreadable(downgrade)
	} else if err != nil {
		return have, fmt.Errorf("cannot read the external resource: %w", err)
	} else if have.current == nil {
		return have, nil
	}

	if have.current != have.stored {
		o.secrets.AddValues(have.current.Values)
	}
	if len(readable) > 0 {
		o.binding.Stage(state.Upgraded(readable))
	}
	return have, nil
}

// keep stores where the stored resource was found, if that is news.
func (o observer) keep(ctx context.Context, have observed) error {
	record, config := o.binding.Record(), o.want.config.ref()
	changes := []state.Transition{state.Seen(o.sighting(o.finder, o.want.config, have.current))}
	if confirm := record.Unconfirmed && !o.policies.ShouldOnlyObserve(); confirm || record.Config != config || record.Creating != nil || record.Gone != nil {
		changes = append(changes, state.Found(config, o.names(have.current.Values).External, confirm))
	}
	if name := o.binding.RequestedName(); o.resource.Upjet != nil && convert.GoesBy(o.resource, have.current.Values, name) {
		changes = append(changes, state.Respelled(name))
	}
	if record.Via == nil && o.secretName(record.ExternalName, have.current.Values) {
		changes = append(changes, state.NameHidden(true)) // It was adopted by a release that wrote such a name back.
	}
	return o.save(ctx, changes...)
}

func (o observer) save(ctx context.Context, transitions ...state.Transition) error {
	return o.binding.Save(ctx, o.want.config.ref(), transitions...)
}

// search gathers the evidence, and takes the step that [locate] gives.
func (o observer) search(ctx context.Context) (observed, *status.Outcome) {
	e := evidence{
		record: o.binding.Record(), config: o.want.config.ref(), requestedName: o.binding.RequestedName(),
		retryCreate: o.object.Annotations[apis.AnnotationRetryCreate], deleting: o.deleting(), now: time.Now(),
	}
	if o.policies.ShouldOnlyObserve() {
		// Looking is all that this object can do, so a name in the spec is a request too.
		e.specID = o.nameInSpec()
	}
	if e.record.Creating == nil && (e.record.Instance == nil || e.record.Gone != nil) {
		if stop := o.checkConfig(ctx); stop != nil {
			return observed{}, stop
		}
	}
	return o.follow(ctx, e)
}

func (o observer) follow(ctx context.Context, e evidence) (have observed, stop *status.Outcome) {
	switch locate(e) {
	case absent:
	case wrongConfig:
		stop = status.Failure(apis.ReasonNotPermitted,
			"The external resource was made with %s and is not found through %s, so it cannot move there. Set spec.providerConfigRef back.",
			e.record.Config, e.config)
	case notVisibleYet:
		stop = status.Progress("Waiting for the new external resource to become visible").After(2 * time.Second)
	case importByName:
		if have, stop = o.importRequested(ctx, e.requestedName); have.current != nil || stop != nil || o.resource.Upjet == nil || e.record.Creating == nil {
			return have, stop
		}
		e.requestedName = "" // It was there before the create, and says nothing of what that made.
		return o.follow(ctx, e)
	case importBySpec:
		return o.importRequested(ctx, e.specID)
	case staleSeed:
		return observed{staleStatus: true}, status.Failure(apis.ReasonImportFailed,
			"The resource %q of the Terraform state is not found through %s. Nothing is created in its place. "+
				"Correct the config, or import a current state file. To create it anew, delete this object and apply it without the annotation %s.",
			e.record.ExternalName, e.config, apis.AnnotationStateID).WithReady(xpv2.Unavailable())
	case retryCreate:
		stop = o.stopOn(o.save(ctx, state.CreateRetried()))
	case askPerson:
		// The new resource may have the old one's name, and a user has to be able to ask for it.
		stop = cmp.Or(o.stopOn(o.binding.ForgetName(ctx, e.config)), status.Failure(apis.ReasonCreateOutcomeUnknown,
			"A create was cut off, and may have made the external resource.%s No other is tried, since that could make a duplicate.%s "+
				"If the resource exists, set the annotation %s to its import ID. If it does not, set the annotation %s=%s",
			causeOfCut(e.record), o.listCandidates(ctx, e.record.Creating), meta.AnnotationKeyExternalName, apis.AnnotationRetryCreate, e.record.Creating.ID).WithReady(xpv2.Creating()))
	case importByIntent:
		return o.importIntended(ctx, e.record.Creating)
	}
	return observed{}, stop
}

// causeOfCut returns a sentence on why a create got no answer, or "" if this process was the one to die.
func causeOfCut(r state.Record) string {
	if r.Attempt == nil || r.Attempt.Error == "" || r.Attempt.At.Before(r.Creating.At) {
		return ""
	}
	return fmt.Sprintf(" %.1000s.", r.Attempt.Error)
}
