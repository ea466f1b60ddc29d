package binding

import (
	"context"
	"slices"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Two installs of a provider see the same objects, and keep state in different
// namespaces. The first to mark an object with its namespace has it.

// Elsewhere returns the namespace of the other install that has the object, or "".
func (b *Binding) Elsewhere(ctx context.Context) (string, error) {
	own, marked := b.store.Namespace(), b.found.Annotations[apis.AnnotationStateNamespace]
	switch {
	case marked == own:
		return "", nil
	case marked != "":
		return marked, nil
	case b.kind.Mode == tf.Data, b.store.Has(b.stored.Key), b.found.Annotations[apis.AnnotationStateID] == "" && len(b.found.Status.Conditions) == 0:
		return "", nil
	}
	// The object has a past, and no mark: an older release made it, or it was replaced.
	homes, err := b.store.Homes(ctx, b.stored.Key)
	if err != nil || len(homes) == 0 || slices.Contains(homes, own) {
		return "", err
	}
	return homes[0], nil
}

// Probe asks the install that has the object whether it is running.
func (b *Binding) Probe(ctx context.Context) error {
	return b.patch(ctx, func(m *cluster.Metadata) { m.Annotations[apis.AnnotationProbe] = b.store.Namespace() })
}

// Answer removes the probe of another install, if the object is this one's.
func (b *Binding) Answer(ctx context.Context) error {
	if b.found.Annotations[apis.AnnotationProbe] == "" {
		return nil
	}
	return b.patch(ctx, func(m *cluster.Metadata) {
		if home := m.Annotations[apis.AnnotationStateNamespace]; home == b.store.Namespace() || home == "" && b.store.Has(b.stored.Key) {
			delete(m.Annotations, apis.AnnotationProbe)
		}
	})
}

// Inherit takes the object from an install that has not answered a probe, provided that
// its state has been brought here or it never had any. It reports whether it did.
func (b *Binding) Inherit(ctx context.Context) (inherited bool, err error) {
	id := b.found.Annotations[apis.AnnotationStateID]
	if stored := b.store.Peek(ctx, b.stored.Key); stored == nil || stored.ID != id {
		if id != "" {
			return false, nil
		}
		if homes, err := b.store.Homes(ctx, b.stored.Key); err != nil || len(homes) > 0 && !slices.Contains(homes, b.store.Namespace()) {
			return false, err
		}
	}
	err = b.patch(ctx, func(m *cluster.Metadata) {
		if inherited = m.Annotations[apis.AnnotationProbe] != "" && m.Annotations[apis.AnnotationStateID] == id; inherited {
			m.Annotations[apis.AnnotationStateNamespace] = b.store.Namespace()
			delete(m.Annotations, apis.AnnotationProbe)
		}
	})
	return inherited, err
}
