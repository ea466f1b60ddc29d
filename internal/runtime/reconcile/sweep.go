package reconcile

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/queue"
)

// cleanUp is the reconcile of a resource that has no object.
func (r *Reconciler) cleanUp(ctx context.Context, kind *cluster.ManagedKind, key cluster.Key) (reconcile.Result, error) {
	r.health.Withdraw(key)
	r.Engine.ForgetSolo(key.ID())
	if r.store.IsTentative(state.Key(key)) {
		m := r.memories.of(key, &cluster.Managed{})
		swept, watch, err := binding.SweepTentative(ctx, r.store, kind, key, m.claim)
		switch m.claim = watch; {
		case err != nil:
			return retryConflict(err)
		case watch.Live():
			return reconcile.Result{RequeueAfter: state.HeartbeatInterval / 2}, nil
		case swept:
			r.Log.Info("Removed the state of an object that went as its create was about to begin", "resource", key.String())
		}
	}
	r.memories.forget(key, r.Secrets)
	return r.sweep(ctx, key)
}

// sweep removes what is left of the state of an object that has been let go.
func (r *Reconciler) sweep(ctx context.Context, key cluster.Key) (reconcile.Result, error) {
	_, err := r.store.Sweep(ctx, state.Key(key))
	return retryConflict(err)
}

func retryConflict(err error) (reconcile.Result, error) {
	if errors.Is(err, state.ErrConflict) {
		return queue.Soon(), nil
	}
	return reconcile.Result{}, err
}
