package reconcile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/adopt"
	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/inquiry"
	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/pkg/apis"
)

// examined is what became of a lead. found counts if neither remark is set.
type examined struct {
	found          inquiry.Found
	fingerprint    string
	known, skipped *inquiry.Remark
}

// An examination writes the object for one discovered resource, and tries it out as a reconcile would.
type examination struct {
	// target has secrets of its own, so that examinations can run at once.
	target
	discovery *discovery
	client    *engine.Client
	finder    find.Finder

	adopted *adopt.Resource
	read    *engine.Observation
	choice  adopt.Choice
}

// examine reads a resource, and writes its object unless it has one.
func (d *discovery) examine(ctx context.Context, l lead) (f examined) {
	e := &examination{target: d.target, discovery: d}
	e.secrets = d.secrets.Clone()
	skip := func(stop *status.Outcome) examined {
		return examined{skipped: &inquiry.Remark{ID: e.secrets.Excerpt(l.id, status.MaxMessageLength), Message: e.explain(stop)}}
	}
	defer func() {
		if cause := recover(); cause != nil {
			d.log().Error(fmt.Errorf("%v", cause), "A discovery caused a panic", "stack", string(debug.Stack()))
			f = skip(e.stopOn(errors.New("the provider failed on it; its log says more")))
		}
	}()
	var stop *status.Outcome
	if e.client, stop = d.reconciler.connectApart(ctx, e.target, d.config); stop != nil {
		return skip(stop)
	}
	defer e.client.Close()
	if err := e.look(ctx, l); err != nil {
		return skip(e.stopOn(err))
	}
	f.fingerprint = e.finder.Fingerprint(d.config.place, decodeObject(e.read.Instance.Identity), e.read.Values)
	if key, held := d.holders.of(f.fingerprint, d.key, l.identity == nil); held {
		return examined{known: &inquiry.Remark{ID: l.id, Message: "it is known to " + d.nameOf(key)}}
	}
	if stop := e.write(ctx, l); stop != nil {
		return skip(stop)
	}
	f.found = e.result()
	return f
}

func (e *examination) look(ctx context.Context, l lead) (err error) {
	d, where := e.discovery, tf.Object{}
	for name, text := range d.where {
		where[name] = text
	}
	e.finder = d.reconciler.finder(e.target, desired{config: d.config, Inputs: resolve.Inputs{Values: where}}, e.client)
	if l.identity != nil {
		e.read, err = e.client.Import(ctx, find.ByIdentity(l.identity, e.finder.Scope(where)))
	} else {
		e.read, err = e.finder.Named(ctx, l.id, where)
	}
	switch {
	case err != nil:
		return fmt.Errorf("it cannot be imported: %w", err)
	case e.read == nil:
		return errors.New("no such external resource exists")
	}
	e.secrets.AddValues(e.read.Values)
	return nil
}

// write chooses the spec, from no more than the status would show, and the external name.
func (e *examination) write(ctx context.Context, l lead) *status.Outcome {
	d, root := e.discovery, e.resource.Root
	r := &adopt.Resource{
		Kind: adopt.Kind{GroupVersionKind: e.kind.GroupVersionKind, Namespaced: e.kind.Namespaced}, Config: d.config.ref(),
		Descriptor: e.resource, Fields: d.fields, Private: e.read.Instance.Private,
	}
	r.SetValues(convert.FromStatus(root, convert.ToAPI(root, e.read.Values, e.secrets.Secrecy())))
	as, err := adopt.Choose(r, nil, func(values tf.Object) (protocol.Problems, error) { return e.client.Validate(ctx, values) })
	if err != nil {
		return e.stopOn(err)
	}
	e.adopted, e.choice = r, as.Choice()

	stop := status.Failure(apis.ReasonImportFailed, "it has no external name that is not secret")
	for _, name := range slices.Compact([]string{e.names(e.read.Values).External, l.id}) {
		if name == "" || e.secretName(name, e.read.Values) {
			continue
		}
		r.ExternalName, r.Name = name, cmp.Or(objectName(r), strings.ToLower(e.kind.Kind.Kind))
		if stop = e.settle(ctx); !stop.Is(apis.ReasonImportFailed) {
			break
		}
	}
	return stop
}

// maxTrials bounds the plans for one resource. Most need one, and a few a second.
const maxTrials = 4

// settle amends the spec until its plan is empty. What the spec cannot say is ignored: a secret, a
// default that an import does not fill in, or a default of the config.
func (e *examination) settle(ctx context.Context) *status.Outcome {
	r := e.adopted
	for trial := 1; ; trial++ {
		p, stop := e.try(ctx)
		switch {
		case stop != nil || p == nil || p.rejection == nil && p.action == engine.None:
			return stop
		case p.rejection != nil && !e.leaveIncomplete():
			return p.rejection
		case p.rejection != nil:
			r.Notef("the Terraform provider accepts no spec without more, such as a secret: %s", e.explain(p.rejection))
		case trial == maxTrials || !e.ignoreChanges(p.summary):
			r.Notef("it will show drift in %s", p.paths())
			return nil
		}
	}
}

// try plans the object as it stands. It returns no proposal if the spec is incomplete, so that there is nothing to compare.
func (e *examination) try(ctx context.Context) (*proposal, *status.Outcome) {
	r := e.discovery.reconciler
	object, err := e.asApplied()
	if err != nil {
		return nil, e.stopOn(err)
	}
	t := e.target
	t.object, t.key = object, t.kind.KeyOf(object)
	b := binding.Rehearse(r.store, t.kind, object)
	b.Stage(state.Started(state.NewID(), ""))
	want, err := r.resolveArguments(ctx, t, e.discovery.config, b, r.reporter.Draft(t.kind, object, t.secrets))
	if err != nil {
		return nil, t.stopOn(err)
	}
	have, stop := r.observer(t, want, e.client, b, &memory{}).importRequested(ctx, e.adopted.ExternalName)
	if stop != nil {
		return nil, stop
	} else if !state.SameResource(have.instance(), e.read.Instance) {
		return nil, status.Failure(apis.ReasonImportFailed, "the external name %q leads to another resource", e.adopted.ExternalName)
	}
	if stop := checkRequired(t.resource, want.Values); stop != nil {
		e.adopted.Notef("nothing is compared, and it cannot be managed, until the spec is complete: %s", t.explain(stop))
		return nil, nil
	}
	now, err := newSnapshot(t, want, have, b.Record(), r.Version)
	if err != nil {
		return nil, t.stopOn(err)
	}
	p, plan, err := r.propose(ctx, now, e.client, &memory{})
	if plan != nil {
		plan.Close()
	}
	return p, t.stopOn(err)
}

// asApplied returns the object as the API server would hand it to the runtime, with values in place of references.
func (e *examination) asApplied() (*cluster.Managed, error) {
	written, _ := e.adopted.Object(e.key.Namespace, e.choice, nil)
	data, err := json.Marshal(written)
	if err != nil {
		return nil, err
	}
	object := &cluster.Managed{}
	if err := json.Unmarshal(data, object); err != nil {
		return nil, err
	}
	meta.SetExternalName(object, e.adopted.ExternalName)
	return object, nil
}

// ignoreChanges ignores the top-level arguments that a plan would change, and reports whether any is new.
func (e *examination) ignoreChanges(plan *apis.Plan) (added bool) {
	var inputs, derived []tf.Path
	for _, change := range plan.Changes {
		name, _, _ := strings.Cut(strings.ReplaceAll(change.Path, "[", "."), ".")
		f := e.resource.Root.APIField(name)
		if f == nil || !f.Input() {
			continue
		}
		path := tf.Path{}.Member(f.Name)
		switch same := func(p tf.Path) bool { return slices.Equal(p, path) }; {
		case slices.ContainsFunc(slices.Concat(e.choice.Ignored, inputs, derived), same):
		case f.Computed && e.choice.Enforced[f.Name] == nil:
			derived = append(derived, path)
		default:
			inputs = append(inputs, path)
		}
	}
	if len(inputs) == 0 { // What the provider derives mostly follows from another change.
		inputs = derived
	}
	e.choice.Ignored = append(e.choice.Ignored, inputs...)
	return len(inputs) > 0
}

// leaveIncomplete takes a required argument out of a spec that the plugin rejects, since an object may observe with an incomplete one.
func (e *examination) leaveIncomplete() bool {
	identity, _ := e.client.IdentityAttributes()
	needed := slices.Concat(identity, convert.ImportFields(e.resource))
	for _, f := range slices.Backward(e.resource.Root.Fields) {
		if f.Required && e.choice.Enforced[f.Name] != nil && !slices.Contains(needed, f.Name) {
			delete(e.choice.Enforced, f.Name)
			return true
		}
	}
	return false
}

func (e *examination) result() inquiry.Found {
	r := e.adopted
	found := inquiry.Found{Name: r.Name, ExternalName: r.ExternalName, Choice: e.choice, Values: tf.Object{}, Notes: r.Notes}
	if slices.Contains(r.Descriptor.Root.Ignored, mapping.Region) {
		found.Region = e.discovery.where[mapping.Region]
	}
	const longestID = 2048
	for name, v := range r.Values {
		if text, _ := convert.Text(v); text != "" && len(text) <= longestID && r.Descriptor.Root.Field(name).Type.Kind != descriptor.Bool {
			found.Values[name] = v
		}
	}
	return found
}

// maxObjectName leaves room for a digest, within the length of a label's value.
const maxObjectName = 54

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName spells what people call a resource as the name of an object. The end of a long one says most.
func objectName(r *adopt.Resource) string {
	var own string
	for _, name := range []string{r.Descriptor.NameField, "name"} {
		if text, _ := r.Values[name].(string); own == "" {
			own = text
		}
	}
	tag, _ := tf.Get(r.Values, tf.Path{}.Member("tags").Member("Name")).(string)
	name := notInName.ReplaceAllString(strings.ToLower(cmp.Or(own, tag, r.ExternalName)), "-")
	return strings.Trim(name[max(0, len(name)-maxObjectName):], "-")
}

// nameApart ends a name in a digest if another resource would get it too, or if an object or a state has it.
func (d *discovery) nameApart(all []inquiry.Exact[inquiry.Found]) error {
	count := map[string]int{}
	for _, f := range all {
		count[f.Value.Name]++
	}
	for i := range all {
		f := &all[i].Value
		for base, n := f.Name, 0; ; n++ {
			key := d.kind.Key(d.key.Namespace, f.Name)
			object, err := d.kind.Get(key)
			if err != nil {
				return err
			}
			if object == nil && !d.reconciler.store.Has(state.Key(key)) && (n == 0 && count[f.Name] == 1 || count[f.Name] == 0) {
				break
			}
			f.Name = base + "-" + resolve.Digest(f.ExternalName, n)[:8]
		}
		if count[f.Name] == 0 {
			count[f.Name] = -1 // It is taken now.
		}
	}
	return nil
}
