package reconcile

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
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
	// unlock, if set, frees the name that is being created.
	unlock func()
}

// admit checks that a call is still right, and takes the claim for it. Since that write fails
// if the state has changed, the checks hold as if they were made under the claim. current
// is the resource at that moment, and nil if the call creates it.
func (g *gate) admit(ctx context.Context, current *tf.Instance) error {
	g.progress.end()
	g.progress.watch(ctx) // A create may have to wait for another of the same name.
	query, err := g.check(ctx, current)
	if g.progress.end(); err != nil {
		return err
	}
	g.findable = !query.Empty()
	checked := time.Now()
	var intent *state.Intent
	if current == nil {
		intent = &state.Intent{ID: "c" + state.NewID()[:11], Query: query, At: checked, Marked: g.target.resource.Upjet != nil}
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
		if _, err := g.check(ctx, current); err != nil {
			return err
		}
	}
	g.passed++
	return nil
}

// check returns the query that would find what the call creates.
func (g *gate) check(ctx context.Context, current *tf.Instance) (query tf.Query, err error) {
	if g.passed == 0 && !g.stillFound(ctx) {
		return query, errOutdated
	}
	if current == nil || g.plan.Action == engine.Replace { // Nothing is destroyed whose successor would be refused.
		query, err = g.lookBeforeCreate(ctx, current)
	}
	// A replacement that has begun is finished, whatever has changed since.
	if g.passed == 0 && !g.stillWanted(ctx) {
		return query, errOutdated
	}
	return query, err
}

// stillWanted reports whether the object and its config are as the plan found them.
func (g *gate) stillWanted(ctx context.Context) bool {
	t, r := g.target, g.reconciler
	m, _ := t.kind.Get(t.key)
	if m == nil || m.UID != t.object.UID || m.Generation != t.object.Generation || (m.DeletionTimestamp != nil) != t.deleting() ||
		meta.IsPaused(m) || meta.GetExternalName(m) != g.annotatedName {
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

// lookBeforeCreate fails if the name may be taken, since some providers would take the resource
// over without a word. Whatever the query that it returns finds later is our own.
func (g *gate) lookBeforeCreate(ctx context.Context, replaced *tf.Instance) (tf.Query, error) {
	t, query := g.target, g.finder.For(g.want.Values)
	if query.Empty() {
		return query, nil
	}
	if g.unlock == nil {
		g.unlock = g.reconciler.creating.lock(resolve.Digest(t.resource.Type, g.want.config.placeDigest, query))
	}
	name, override := find.Label(query), t.consentID("c", g.record.Serial, query)
	found, err := g.finder.Find(ctx, query)
	if found == nil && err == nil && g.record.Instance == nil { // An earlier resource's absence has been weighed already.
		switch (observer{target: t, reconciler: g.reconciler, want: g.want}).control(ctx) {
		case missing:
			err = errors.New("the config does not find its other resources either")
		case present:
			found, err = g.finder.Find(ctx, query) // A fault may have ended in between.
		case unread:
		}
	}
	switch {
	case find.Unsearchable(err), err != nil && t.object.Annotations[apis.AnnotationRetryCreate] == override:
		return tf.Query{}, nil // The create goes ahead, without a way to recover it.
	case err != nil:
		return query, fmt.Errorf("cannot tell whether %q exists, so nothing was sent: %w. If you know that it does not, set the annotation %s=%s",
			name, err, apis.AnnotationRetryCreate, override)
	case found == nil, replaced != nil && state.SameResource(replaced, found.Instance):
		return query, nil
	}
	if t.resource.Upjet != nil {
		name = t.names(found.Values).External // That is what would adopt it.
	}
	if parent := g.finder.OtherParent(g.want.Values, found.Values); parent != "" && !g.finder.Setting(query) {
		if t.object.Annotations[apis.AnnotationRetryCreate] == override {
			return tf.Query{}, nil
		}
		return query, fmt.Errorf("%q already exists with another %s, and was left alone. To adopt it, set the annotation %s to that. "+
			"If the two only share a name, set the annotation %s=%s", name, convert.APIPath(t.resource.Root, "", tf.Path{}.Member(parent)),
			meta.AnnotationKeyExternalName, apis.AnnotationRetryCreate, override)
	}
	if managers := g.reconciler.managers(t.sighting(g.finder, g.want.config, found).Fingerprint, t.key); len(managers) > 0 {
		return query, fmt.Errorf("%q already exists, and is managed by %s", name, t.nameOf(managers[0]))
	}
	if !g.finder.Setting(query) || g.finder.Written(query, found.Values) {
		return query, fmt.Errorf("%q already exists, and was left alone. To adopt it, set the annotation %s to that", name, meta.AnnotationKeyExternalName)
	}
	// It is a default that came with its parent. An identity finds the same one afterwards.
	if query.Identity == nil {
		query = tf.Query{}
	}
	return query, nil
}

// nameLocks keeps two objects from creating one name at once, when both would find it free.
type nameLocks struct{ held sync.Map }

func (l *nameLocks) lock(name string) (unlock func()) {
	freed := make(chan struct{})
	for {
		holder, taken := l.held.LoadOrStore(name, freed)
		if !taken {
			return func() {
				l.held.Delete(name)
				close(freed)
			}
		}
		<-holder.(chan struct{}) // Nothing else is stored.
	}
}
