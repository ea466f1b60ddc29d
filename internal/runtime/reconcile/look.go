package reconcile

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A nameLook finds out, before a create, whether its name is free. Some providers would take the resource over without a word.
type nameLook struct {
	target
	reconciler *Reconciler
	want       desired
	record     state.Record
	finder     find.Finder
}

// name returns what the create locks in [nameLocks].
func (l nameLook) name(query tf.Query) string {
	return resolve.Digest(l.resource.Type, l.want.config.placeDigest, query)
}

// check fails if the name may be taken. Whatever the query that it returns finds later is our own.
func (l nameLook) check(ctx context.Context, query tf.Query, replaced *tf.Instance) (tf.Query, error) {
	name, override := find.Label(query), l.consentID("c", l.record.Serial, query)
	found, err := l.finder.Find(ctx, query)
	if found == nil && err == nil && l.record.Instance == nil { // An earlier resource's absence has been weighed already.
		switch (observer{target: l.target, reconciler: l.reconciler, want: l.want}).control(ctx) {
		case missing:
			err = errors.New("the config does not find its other resources either")
		case present:
			found, err = l.finder.Find(ctx, query) // A fault may have ended in between.
		case unread:
		}
	}
	switch {
	case find.Unsearchable(err), err != nil && l.object.Annotations[apis.AnnotationRetryCreate] == override:
		return tf.Query{}, nil // The create goes ahead, without a way to recover it.
	case err != nil:
		return query, fmt.Errorf("cannot tell whether %q exists, so nothing was sent: %w. If you know that it does not, set the annotation %s=%s",
			name, err, apis.AnnotationRetryCreate, override)
	case found == nil, replaced != nil && state.SameResource(replaced, found.Instance):
		return query, nil
	}
	if l.resource.Upjet != nil {
		name = l.names(found.Values).External // That is what would adopt it.
	}
	if parent := l.finder.OtherParent(l.want.Values, found.Values); parent != "" && !l.finder.Setting(query) {
		if l.object.Annotations[apis.AnnotationRetryCreate] == override {
			return tf.Query{}, nil
		}
		return query, fmt.Errorf("%q already exists with another %s, and was left alone. To adopt it, set the annotation %s to that. "+
			"If the two only share a name, set the annotation %s=%s", name, convert.APIPath(l.resource.Root, "", tf.Path{}.Member(parent)),
			meta.AnnotationKeyExternalName, apis.AnnotationRetryCreate, override)
	}
	if managers := l.reconciler.managers(l.sighting(l.finder, l.want.config, found).Fingerprint, l.key); len(managers) > 0 {
		return query, fmt.Errorf("%q already exists, and is managed by %s", name, l.nameOf(managers[0]))
	}
	if !l.finder.Setting(query) || l.finder.Written(query, found.Values) {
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
	for {
		unlock, freed := l.tryLock(name)
		if unlock != nil {
			return unlock
		}
		<-freed
	}
}

// tryLock returns either the function that frees the name, or a channel that is closed when its holder does.
func (l *nameLocks) tryLock(name string) (unlock func(), freed <-chan struct{}) {
	own := make(chan struct{})
	if holder, taken := l.held.LoadOrStore(name, own); taken {
		return nil, holder.(chan struct{}) // Nothing else is stored.
	}
	return func() {
		l.held.Delete(name)
		close(own)
	}, nil
}
