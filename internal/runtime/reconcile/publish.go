package reconcile

import (
	"cmp"
	"context"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/publish"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf"
)

func (r *Reconciler) publisher(t target, config providerConfig, recovered bool) publish.Publisher {
	return publish.Publisher{
		Cluster: r.Cluster, Reader: t.reader, Hooks: r.Resolver.Hooks,
		Kind: t.kind, Key: t.key, Object: t.object, Store: config.Store, Recovered: recovered,
	}
}

// publishObserved shows what was observed. A resource is Ready only once it has its external
// name and its connection details are out, which a hook's failure prevents.
func (r *Reconciler) publishObserved(ctx context.Context, now snapshot, b *binding.Binding, s *status.Draft) (hookErr, err error) {
	p := r.publisher(now.target, now.want.config, now.record.Recovered || now.resource.Upjet != nil && now.record.CreatedAt.IsZero())
	if now.have.current == nil {
		s.AtProvider = nil
		if s.GetCondition(xpv2.TypeReady).Reason != xpv2.ReasonCreating || !now.policies.ShouldCreate() {
			s.Set(xpv2.Unavailable())
		}
		return nil, cmp.Or(b.AwaitName(), p.Check(ctx)) // Nothing is created whose secrets would have nowhere to go.
	}
	values := now.have.current.Values
	if now.resource.Upjet != nil {
		values = now.want.withoutOwnCompanions(values) // Upjet would update the resource to remove what the spec lacks.
	}
	hookErr, err = publishValues(ctx, p, now.resource, values, s)
	switch err = cmp.Or(b.AwaitName(), err); {
	case err != nil:
	case now.have.tainted():
		s.Set(xpv2.Creating())
	case hookErr == nil:
		s.Set(now.available())
	}
	return hookErr, err
}

// publishValues puts values in the status and the connection details.
func publishValues(ctx context.Context, p publish.Publisher, r *descriptor.Resource, values tf.Object, s *status.Draft) (hookErr, err error) {
	if err := s.SetAtProvider(r.Root, values); err != nil {
		return nil, err
	}
	p.Secrecy = s.Secrecy()
	details, hookErr := p.Details(ctx, r, values)
	if hookErr == nil {
		s.ConnectionEntry, err = p.Write(ctx, details)
	}
	return hookErr, err
}
