package binding

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// HandOver stores that an Upjet provider has had the object. What that has left takes the place of any lost state.
func (b *Binding) HandOver(ctx context.Context, config state.ConfigRef, trace state.Trace) error {
	b.lost = false
	return b.Save(ctx, config, state.HandedOver(config, trace))
}

// MarkCreate says, as other Crossplane providers do, that a create has been pending since a
// time. With the zero time it says that none is.
func (b *Binding) MarkCreate(ctx context.Context, since time.Time) error {
	return b.edit(ctx, func(m *cluster.Metadata) {
		if !since.IsZero() {
			m.Annotations[meta.AnnotationKeyExternalCreatePending] = since.UTC().Format(time.RFC3339)
		} else if meta.ExternalCreateIncomplete(&metav1.ObjectMeta{Annotations: m.Annotations}) {
			delete(m.Annotations, meta.AnnotationKeyExternalCreatePending)
		}
	})
}
