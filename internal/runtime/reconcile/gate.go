package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// freshFor is how long a read can be acted on. A plan may wait much longer for its turn.
const freshFor = 2 * time.Second

// errOutdated means that a plan was not applied, because what it was made from no longer holds.
var errOutdated = errors.New("the plan is out of date")

// A gate stands before each call of one apply. The calls come one after another.
type gate struct {
	applyRequest
	reconciler *Reconciler
	// passed counts the calls that were let through.
	passed int
	// findable is set if what the last call creates can be looked for.
	findable bool
	// unlock, if set, frees the name that is being created. An early look holds that itself.
	unlock func()
}

// admit checks that a call is still right, and takes the claim for it. Since that write fails
// if the state has changed, the checks hold as if they were made under the claim. current
// is the resource at that moment, and nil if the call creates it.
func (g *gate) admit(ctx context.Context, current *tf.Instance) error {
	g.progress.end()
	g.progress.watch(ctx) // A create may have to wait for another of the same name.
	query, checked, err := g.check(ctx, current)
	if g.progress.end(); err != nil {
		return err
	}
	g.findable = !query.Empty()
	var intent *state.Intent
	if current == nil {
		intent = &state.Intent{ID: "c" + state.NewID()[:11], Query: query, At: time.Now(), Marked: g.target.resource.Upjet != nil}
	}
	if err := g.claim.Hold(ctx, state.Calling(g.change, current, intent)); errors.Is(err, binding.ErrNotBound) {
		return errOutdated
	} else if err != nil {
		return err
	}
	if g.progress.beforeCall(ctx) != nil {
		return errOutdated // The next reconcile reports what is wrong.
	}
	if time.Since(checked) > freshFor { // The API server was slow.
		if _, _, err := g.check(ctx, current); err != nil {
			return err
		}
	}
	g.passed++
	return nil
}

// check returns the query that would find what the call creates, and the time from which its findings age.
func (g *gate) check(ctx context.Context, current *tf.Instance) (query tf.Query, at time.Time, err error) {
	if g.passed == 0 && !g.stillFound(ctx) {
		return query, at, errOutdated
	}
	if at = time.Now(); current == nil || g.plan.Action == engine.Replace { // Nothing is destroyed whose successor would be refused.
		query, at, err = g.lookBeforeCreate(ctx, current)
	}
	// A replacement that has begun is finished, whatever has changed since.
	if g.passed == 0 && !g.stillWanted(ctx) {
		return query, at, errOutdated
	}
	return query, at, err
}

// stillWanted reports whether the object, its config and the place for its connection details are as the plan found them.
func (g *gate) stillWanted(ctx context.Context) bool {
	t, r := g.target, g.reconciler
	m, _ := t.kind.Get(t.key)
	if m == nil || m.UID != t.object.UID || m.Generation != t.object.Generation || (m.DeletionTimestamp != nil) != t.deleting() ||
		meta.IsPaused(m) || meta.GetExternalName(m) != g.annotatedName {
		return false
	}
	t.reader = cluster.NewPassingReader()
	if g.plan.Action == engine.Create && r.publisher(t, g.want.config, false).Check(ctx) != nil {
		return false
	}
	config, err := r.Resolver.ConfigFor(ctx, nil, g.want.config.key, t.key.Namespace)
	return err == nil && config.Digest == g.want.config.HomeDigest() &&
		(g.before == nil || r.checkRivals(ctx, t, g.finder, g.record, g.before.Values) == nil)
}

// stillFound reads the resource again, and reports whether it is as present or as absent as the plan had it.
func (g *gate) stillFound(ctx context.Context) bool {
	switch {
	case g.before != nil && g.plan.Action == engine.Update && time.Since(g.readAt) < freshFor:
		return true
	case g.before != nil:
		current, err := g.client.Refresh(ctx, g.before)
		return err == nil && readingOf(g.target.resource, g.record, g.want.config, g.before, current).presence() == present
	case g.record.Instance == nil:
		return true
	}
	stored, err := g.client.Recall(ctx, g.record.Instance)
	if err != nil {
		return false
	}
	current, err := g.client.Refresh(ctx, stored)
	return err == nil && (current == nil || readingOf(g.target.resource, g.record, g.want.config, stored, current).namesake())
}

// lookBeforeCreate is [nameLook.check] under the lock on the name, and says when the look ended.
func (g *gate) lookBeforeCreate(ctx context.Context, replaced *tf.Instance) (tf.Query, time.Time, error) {
	if v, ok := g.early.take(); ok && time.Since(v.at) < freshFor {
		return v.query, v.at, v.err
	}
	l := nameLook{target: g.target, reconciler: g.reconciler, want: g.want, record: g.record, finder: g.finder}
	query := g.finder.For(g.want.Values)
	if query.Empty() {
		return query, time.Now(), nil
	}
	if g.unlock == nil && g.early == nil {
		g.unlock = g.reconciler.creating.lock(l.name(query))
	}
	query, err := l.check(ctx, query, replaced)
	return query, time.Now(), err
}
