package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/forecast"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	// rehearsalPatience is how long a rehearsal waits where a reconcile would come back later.
	rehearsalPatience = 45 * time.Second
	// homeAdvantage lets the install that has an object answer before another refuses to.
	homeAdvantage = 5 * time.Second
)

// A rehearsal takes one resource through the steps of a reconcile, up to the verdict. Its binding
// stores nothing, its status is never written, and its plan cannot be applied.
type rehearsal struct {
	*forecaster
	// live is nil if the object is new. manifest is nil if it is to be deleted.
	live     *cluster.Managed
	manifest tf.Object

	r *Reconciler
	t target
	b *binding.Binding
	m *memory
	s *status.Draft

	// configReads is what its config reads. hiddenReads is the part in other namespaces, which the asker must not learn of.
	configReads, hiddenReads []cluster.Key
	// client is nil until it has connected.
	client *engine.Client
	// solo names the process that it has to itself, once a crash has made it a suspect.
	solo   string
	result forecast.Result
	// outputs is nil unless the resource's values would differ from those in its status.
	outputs *outputs
}

// foresee answers for one resource.
func (f *forecaster) foresee(ctx context.Context, resource forecast.Resource) forecast.Result {
	key := f.asker.Kind.Key(f.asker.Namespace, resource.Name)
	p := &rehearsal{forecaster: f, m: &memory{}, result: forecast.Result{Plan: apis.Plan{Action: forecast.None}}}
	forget := func() {}
	defer func() {
		if forget(); p.client != nil {
			p.client.Close()
		}
		if p.solo != "" {
			f.real.Engine.ForgetSolo(p.solo)
		}
		if p.live == nil {
			time.AfterFunc(secretsLinger, func() { f.real.Secrets.Forget(witnessesOf(key)) })
		}
	}()

	// A change that is running alters the object too, so each try starts from the cache.
	var refused error
	stop := patiently(ctx, func() *status.Outcome {
		live, err := f.asker.Kind.Get(key)
		if errors.Is(err, cluster.ErrNotSynced) {
			return &status.Outcome{Kind: status.Stale}
		}
		var object *cluster.Managed
		if p.live, refused = live, err; refused == nil {
			object, p.manifest, refused = f.applied(resource, live)
		}
		if refused == nil {
			object.Namespace = key.Namespace
			forget, refused = p.prepare(object)
		}
		if refused != nil {
			return nil
		}
		return p.load(ctx)
	})
	switch {
	case refused != nil:
		return refusal(refused)
	case p.b == nil:
		return refusal(errors.New("the provider is still starting"))
	case stop != nil:
	case p.manifest == nil:
		stop = p.deletion(ctx)
	case f.asker.Kind.Mode == tf.Data:
		stop = p.lookUp(ctx)
	default:
		stop = p.manage(ctx)
	}
	return p.conclude(stop)
}

// patiently repeats a step for as long as it asks to be tried again.
func patiently(ctx context.Context, step func() *status.Outcome) *status.Outcome {
	for began := time.Now(); ; {
		stop := step()
		if stop == nil || stop.Kind == status.Failed || stop.Kind == status.Paused || time.Since(began) > rehearsalPatience {
			return stop
		}
		select {
		case <-time.After(min(max(stop.RetryIn, 50*time.Millisecond), time.Second)):
		case <-ctx.Done():
			return stop
		}
	}
}

// prepare makes what the steps work with. forget must be called.
func (p *rehearsal) prepare(object *cluster.Managed) (forget func(), err error) {
	p.r = p.understudy(nil)
	// What a spec holds is not withheld from its status, and a guess must not unmask what the real spec lacks.
	if p.live != nil {
		p.t, forget, err = p.r.standIn(p.asker, p.live.DeepCopy())
		p.t.object, p.t.policies = object, policiesOf(p.asker.Kind, object)
	} else {
		p.t, forget, err = p.r.standIn(p.asker, object)
	}
	p.b, p.s = binding.Rehearse(p.r.store, p.asker.Kind, object), p.r.reporter.Draft(p.asker.Kind, object, p.t.secrets)
	return forget, err
}

func (p *rehearsal) note(format string, args ...any) {
	if text := p.t.secrets.Excerpt(fmt.Sprintf(format, args...), status.MaxMessageLength); !slices.Contains(p.result.Notes, text) {
		p.result.Notes = append(p.result.Notes, text)
	}
}

// load does what a reconcile does before it resolves the spec.
func (p *rehearsal) load(ctx context.Context) *status.Outcome {
	t, b := p.t, p.b
	if home, err := b.Elsewhere(ctx); home != "" {
		select {
		case <-time.After(homeAdvantage):
		case <-ctx.Done():
		}
		return status.Failure(apis.ReasonStateLost, "This object belongs to the install in namespace %s, which has not answered.", home)
	} else if err != nil {
		return t.stopOn(err)
	}
	if p.manifest != nil && t.deleting() {
		return t.stopOn(errors.New("the object is being deleted; apply it again once it is gone"))
	}
	if t.kind.Mode == tf.Data && p.live != nil {
		p.r = p.understudy(&resolve.Incumbent{Object: p.live})
	}
	if stop := checkPolicies(t); stop != nil || t.kind.Mode == tf.Data || p.manifest == nil && !t.policies.ShouldDelete() {
		return stop
	}
	if stop := findState(ctx, t, b, p.m, p.s); stop != nil {
		return stop
	}
	record := b.Record()
	if b.Restored() && len(record.References) > 0 {
		t.object.Status.References = record.References
	}
	if p.live != nil && record.Instance != nil {
		p.r = p.understudy(&resolve.Incumbent{Object: p.live, SecretPatterns: record.SecretPatterns})
		if record.NameSecret || record.NameHidden {
			keepName(t.object, p.live)
		}
	}
	if stop := cmp.Or(t.stopOn(b.TakeOver(ctx)), noteHandover(ctx, t, b, p.s)); stop != nil {
		return stop
	}
	return t.stopOn(b.Annotate(ctx))
}

// observe has resolve work out what is wanted, and reads the external resource.
func (p *rehearsal) observe(ctx context.Context, resolve func() (desired, *status.Outcome)) (want desired, have observed, stop *status.Outcome) {
	stop = patiently(ctx, func() *status.Outcome {
		p.reading <- struct{}{}
		defer func() { <-p.reading }()
		if want, stop = resolve(); stop != nil {
			return stop
		}
		if p.client == nil {
			if p.client, stop = p.r.connectSolo(ctx, p.t, want.config, cmp.Or(p.solo, previewProcess)); stop != nil {
				return stop
			}
		}
		have, stop = p.r.observer(p.t, want, p.client, p.b, p.m).observe(ctx)
		if crash := p.client.Calls().Crash; stop != nil && crash != nil && crash.Blame == plugin.Suspect && p.solo == "" {
			// On a process of its own it is either read, or shown to be the culprit and told the panic's text.
			p.client.Close()
			p.solo = previewProcess + " " + p.t.key.ID()
			if p.client, stop = p.r.connectSolo(ctx, p.t, want.config, p.solo); stop == nil {
				have, stop = p.r.observer(p.t, want, p.client, p.b, p.m).observe(ctx)
			}
		}
		return stop
	})
	return want, have, stop
}

// resolve is the step of that name. It notes what the result depends on.
func (p *rehearsal) resolve(ctx context.Context) (desired, *status.Outcome) {
	// The config goes first and alone, to tell what it reads from what the spec does.
	alone := p.t
	alone.reader = cluster.NewPassingReader()
	_, _ = p.r.resolveConfig(ctx, alone, alone.object.Spec.ProviderConfigRef) // The step itself reports a fault.
	p.configReads, p.hiddenReads = nil, nil
	for _, key := range alone.reader.Reads() {
		if key.Namespace == p.asker.Namespace || p.asker.Namespace == "" || p.r.Cluster.ConfigKind(key) != nil {
			p.configReads = append(p.configReads, key)
		} else {
			p.hiddenReads = append(p.hiddenReads, key)
		}
	}
	want, stop := p.r.resolve(ctx, p.t, p.b, p.s)
	p.noteReads()
	return want, stop
}

func (p *rehearsal) noteReads() {
	p.result.Reads = nil
	for _, key := range p.t.reader.Reads() {
		// A namespace's grant counts only as it is.
		if !slices.Contains(p.hiddenReads, key) && key != cluster.GrantKey(key.Namespace) {
			p.result.Reads = append(p.result.Reads, forecast.Key(key))
		}
	}
}

func (p *rehearsal) manage(ctx context.Context) *status.Outcome {
	t := p.t
	want, have, stop := p.observe(ctx, func() (desired, *status.Outcome) { return p.resolve(ctx) })
	if p.assumed.Rewires(p.configReads) {
		unusable := stop.Is(apis.ReasonProviderConfigNotFound) || stop.Is(apis.ReasonProviderConfigInvalid) || stop.Is(apis.ReasonNotPermitted)
		if unusable && p.b.Record().Empty() && !p.b.Lost() {
			return p.withoutPlugin(ctx)
		}
		p.note("The files change how %s connects. This plan uses it as it is now.", t.kind.ConfigKey(t.key.Namespace, t.object.Spec.ProviderConfigRef))
	}
	if stop != nil {
		return stop
	}
	if have.imported {
		p.note("Adopts the external resource %q.", have.name)
	}
	now, err := p.snapshot(want, have)
	if err == nil {
		err = p.r.publisher(t, want.config, false).Check(ctx)
	}
	if err != nil {
		return t.stopOn(err)
	}
	if have.current != nil {
		p.outputs = p.outputsOf(ctx, now, have.current.Values)
	}
	if now.unchanged() {
		return nil
	}
	return p.converge(ctx, now, func(now snapshot) (*engine.Foreseen, error) {
		return p.client.Foresee(ctx, p.r.request(now, p.client))
	})
}

func (p *rehearsal) snapshot(want desired, have observed) (snapshot, error) {
	now, err := newSnapshot(p.t, want, have, p.b.Record(), p.r.Version)
	// A map of tags that is unknown as a whole stays so, whatever is added to it.
	whole := slices.DeleteFunc(slices.Clone(want.Unknown), func(path tf.Path) bool { return len(path) > 1 })
	now.want.Values = withAt(now.want.Values, whole, tf.Unknown{})
	return now, err
}

// converge is the step of that name, up to the verdict.
func (p *rehearsal) converge(ctx context.Context, now snapshot, makePlan func(snapshot) (*engine.Foreseen, error)) *status.Outcome {
	absent := now.have.current == nil
	if absent && !now.policies.ShouldCreate() {
		now.record.Settled = nil // It would count as drift in the metrics.
		return reportAbsent(ctx, now, p.b, p.m, p.s)
	}
	if stop := checkNamed(now.resource, now.want.Values); stop != nil && absent {
		return stop
	}
	if stop := checkRequired(now.resource, now.want.Values); stop != nil {
		if now.policies.ShouldUpdate() || absent {
			return stop
		}
		return nil
	}
	plan, err := makePlan(now)
	if err == nil && plan.Action == engine.Replace {
		if want, withheld := now.want.withholdingNothing(now.resource.Root); withheld {
			now.want = want
			plan, err = makePlan(now)
		}
	}
	if _, invalid := errors.AsType[engine.InvalidError](err); invalid {
		return now.stopOn(err)
	} else if err != nil {
		return now.stopOn(fmt.Errorf("cannot plan: %w", err))
	} else if plan.Action == engine.None {
		return now.unsent()
	}

	proposed := &proposal{action: plan.Action}
	now.fill(proposed, now.spellingUnknownInputs(plan.Details))
	f := now.facts(proposed)
	verdict, wait := decide(f)
	switch verdict {
	case reportOnly:
		p.note("The external resource differs in %s, and the management policies leave it so.", proposed.paths())
		return nil
	case cannotReplace:
		p.result.Plan = anonymous(proposed.summary)
		return outcomeOf(verdict, wait, proposed, f)
	case holdReplacement, holdApproval, holdTakeover, holdFutile:
		fault, _ := problem.As(outcomeOf(verdict, wait, proposed, f).Err) // Its message has the plan's ID.
		p.result.Held = fault.Reason
	case inSync, apply, backOff:
	}
	p.result.Plan, p.outputs = anonymous(proposed.summary), p.outputsOf(ctx, now, marked(plan.After, plan.Unknown))
	return nil
}

// withoutPlugin foresees the creation of a resource whose config works only once the files are applied.
func (p *rehearsal) withoutPlugin(ctx context.Context) *status.Outcome {
	t := p.t
	config := providerConfig{key: t.kind.ConfigKey(t.key.Namespace, t.object.Spec.ProviderConfigRef)}
	var want desired
	var now snapshot
	var err error
	if config.Defaults, err = p.r.Resolver.SupposedDefaults(config.key, t.key.Namespace); err == nil {
		want, err = p.r.resolveArguments(ctx, t, config, p.b, p.s)
	}
	if p.noteReads(); err == nil {
		now, err = p.snapshot(want, observed{})
	}
	if err != nil {
		return t.stopOn(err)
	}
	if p.b.RequestedName() != "" || !t.policies.ShouldCreate() {
		return t.stopOn(fmt.Errorf("%s works only once the files are applied, so nothing can look for the resource to adopt; apply the config first", config.key))
	}
	p.note("%s works only once the files are applied, so the Terraform provider has not checked these values.", config.key)
	return p.converge(ctx, now, func(now snapshot) (*engine.Foreseen, error) {
		return &engine.Foreseen{Action: engine.Create, Details: now.asWritten()}, nil
	})
}

// lookUp reads no data source, since that may run a program or call a function. What a Lookup finds is known while its arguments stay.
func (p *rehearsal) lookUp(ctx context.Context) *status.Outcome {
	var want desired
	stop := patiently(ctx, func() (stop *status.Outcome) {
		want, stop = p.resolve(ctx)
		return stop
	})
	rewired := p.assumed.Rewires(p.configReads)
	if stop != nil && !rewired {
		return stop
	}
	if stop == nil {
		if stop := checkRequired(p.t.resource, want.Values); stop != nil {
			return stop
		}
		if p.live != nil && p.live.Is(xpv2.TypeReady) && p.looksUpTheSame(ctx, want) {
			return nil
		}
	}
	p.note("What it finds is known only after apply.")
	p.outputs = &outputs{atProvider: forecast.Unknown, connection: &forecast.SecretChange{All: true}}
	return nil
}

func (p *rehearsal) looksUpTheSame(ctx context.Context, want desired) bool {
	t := p.t
	t.object, t.reader = p.live, cluster.NewPassingReader()
	current, stop := p.real.resolve(ctx, t, p.b, p.s)
	return stop == nil && current.config.key == want.config.key && resolve.Digest(current.Values) == resolve.Digest(want.Values)
}

// deletion is [Reconciler.finalize], up to the destruction. The command knows best who would still use the resource.
func (p *rehearsal) deletion(ctx context.Context) *status.Outcome {
	t, record := p.t, p.b.Record()
	const stays = "The object is deleted, and its external resource stays."
	switch {
	case t.kind.Mode == tf.Managed && !t.policies.ShouldDelete():
		p.note(stays)
		return nil
	case t.kind.Mode == tf.Data || record.Empty() && !p.b.Lost():
		p.note("The object is deleted. It has no external resource.")
		return nil
	}
	ref := t.object.Spec.ProviderConfigRef
	if !record.Empty() && !record.Handover().Unread {
		ref = xpv2.ProviderConfigReference{Kind: record.Config.Kind, Name: record.Config.Name}
	}
	_, have, stop := p.observe(ctx, func() (desired, *status.Outcome) {
		config, stop := p.r.resolveConfig(ctx, t, ref)
		if stop != nil {
			return desired{}, stop
		}
		want, _ := p.r.resolveArguments(ctx, t, config, p.b, p.s) // They are not needed, and may be gone.
		return want, nil
	})
	switch {
	case stop.Is(apis.ReasonAlreadyManaged):
		p.note(stays)
	case stop != nil:
		return stop
	case have.current == nil:
		p.note("The object is deleted. Its external resource is gone already.")
	default:
		if p.result.Plan.Action = forecast.Delete; p.b.Record().Unmatched {
			p.result.Held = apis.ReasonAdoptionUnconfirmed
		}
		if name := meta.GetExternalName(t.object); name != "" {
			p.note("Destroys the external resource %q.", name)
		}
	}
	return nil
}

func (p *rehearsal) conclude(stop *status.Outcome) forecast.Result {
	switch {
	case stop == nil:
	case stop.Kind == status.Paused:
		p.note("The object is paused, so nothing is done.")
	default:
		p.result.Error = cmp.Or(p.t.explain(stop), "the provider cannot tell yet whether the external resource exists")
		if fault, ok := problem.As(stop.Err); ok {
			p.result.Reason = fault.Reason
		}
	}
	if p.manifest != nil {
		if err := p.showAfter(); err != nil {
			return refusal(err)
		}
	}
	return p.result
}
