// Package reconcile holds the one reconciler that serves every managed kind,
// and a small one for provider configs.
//
// A reconcile is a [pass]: a short list of steps around [decide], a pure function
// that says what to do about a plan. A pass writes metadata and status, never the
// spec. It changes nothing outside itself: it hands a plan to a background
// [operation], which stores the outcome and queues the next pass.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// Options configure a [Reconciler].
type Options struct {
	// Provider is the provider's name, and Version that of the Terraform provider.
	Provider, Version string
	// Namespace is the provider's own, where state is kept.
	Namespace string

	Cluster  *cluster.Cluster
	Resolver *resolve.Resolver
	Engine   *engine.Engine
	Events   record.EventRecorder
	Log      logr.Logger
	// Secrets is the writer behind Log.
	Secrets *redact.Log

	Poll, FullPlanInterval, DrainTimeout time.Duration
	Workers                              int
	Shard                                Shard
}

// A Reconciler reconciles all objects of one provider, or one shard of them.
type Reconciler struct {
	Options
	store *state.Store

	resources *precedenceQueue
	configs   priorityqueue.PriorityQueue[cluster.Key]
	// routinePlans has room for as many plans as may run only because they are due.
	routinePlans chan struct{}

	// background outlasts the workers' context, so that operations can drain.
	background context.Context // It is the lifetime of all operations.
	operations sync.WaitGroup

	mu       sync.Mutex
	memories map[cluster.Key]*memory
	// credentials holds what each config named when it was last reconciled.
	credentials map[cluster.Key][]cluster.Key
}

// New returns a reconciler that does nothing until it runs.
func New(o Options) (*Reconciler, error) {
	r := &Reconciler{
		Options:      o,
		resources:    newPrecedenceQueue(priorityqueue.New[cluster.Key]("resources")),
		configs:      priorityqueue.New[cluster.Key]("configs"),
		routinePlans: make(chan struct{}, max(1, o.Workers/8)),
		memories:     map[cluster.Key]*memory{},
		credentials:  map[cluster.Key][]cluster.Key{},
	}
	var err error
	r.store, err = state.NewStore(o.Cluster.Client, o.Provider, o.Namespace, func(key state.Key) { r.wake(cluster.Key(key), priorityChange) })
	return r, err
}

// Run reconciles until ctx ends, and then drains the operations that are
// running. It calls started once the caches are ready.
func (r *Reconciler) Run(ctx context.Context, started func()) error {
	var stopBackground context.CancelFunc
	r.background, stopBackground = context.WithCancel(context.WithoutCancel(ctx))
	defer stopBackground()
	if err := errors.Join(r.store.Start(ctx), r.Cluster.Start(ctx, r)); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	started()

	var controllers errgroup.Group
	controllers.Go(func() error { return r.runController(ctx, "resources", r.resources, r.Workers, r.reconcileResource) })
	controllers.Go(func() error { return r.runController(ctx, "configs", r.configs, 2, r.reconcileConfig) })
	return errors.Join(controllers.Wait(), r.drain(stopBackground))
}

func (r *Reconciler) runController(ctx context.Context, name string, queue priorityqueue.PriorityQueue[cluster.Key], workers int, f reconcile.TypedFunc[cluster.Key]) error {
	c, err := controller.NewTypedUnmanaged(name, controller.TypedOptions[cluster.Key]{
		Reconciler:              f,
		MaxConcurrentReconciles: workers,
		NewQueue: func(string, workqueue.TypedRateLimiter[cluster.Key]) workqueue.TypedRateLimitingInterface[cluster.Key] {
			return queue
		},
		LogConstructor: func(*cluster.Key) logr.Logger { return r.Log },
	})
	if err != nil {
		return fmt.Errorf("cannot make the %s controller: %w", name, err)
	}
	return c.Start(ctx)
}

// lastChance is how long interrupted calls get to return and be stored.
const lastChance = 10 * time.Second

// drain waits for the running operations. After the timeout it has the plugins
// cut them short, which still yields the state of what they made.
func (r *Reconciler) drain(abandon context.CancelFunc) error {
	done := make(chan struct{})
	go func() {
		r.operations.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-time.After(r.DrainTimeout):
	}
	r.Log.Info("Interrupting the changes that outlasted the drain timeout")
	r.Engine.Interrupt(r.background)
	select {
	case <-done:
		return nil
	case <-time.After(lastChance):
	}
	abandon()
	<-done
	return errors.New("some changes were abandoned; the next start will recover them or report their outcome as unknown")
}
