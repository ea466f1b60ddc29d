package conformance

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tool/dev"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A history is what the watch has shown of one object. It is zero before the first event.
type history struct {
	latest object
	gone   bool
	// statuses counts the versions that had a status, and violations lists what was wrong with them.
	statuses   int
	violations []string
	// changes counts the versions that announced a change of the external resource,
	// which the provider does before it makes one. lastPlan is that of the last.
	changes  int
	lastPlan *apis.Plan
}

// A tracker watches all the provider's resources.
type tracker struct {
	kinds []dev.Kind
	// synced says, for each kind, whether its watch has begun.
	synced []cache.InformerSynced

	mu        sync.Mutex
	histories map[types.UID]history
}

// startTracker watches until ctx ends.
func startTracker(ctx context.Context, client dynamic.Interface, kinds []dev.Kind) *tracker {
	t := &tracker{histories: map[types.UID]history{}}
	t.kinds = slices.DeleteFunc(kinds, func(k dev.Kind) bool { return k.Mode == tf.Provider })
	for _, kind := range t.kinds {
		resource := client.Resource(kind.Resource)
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ObjectType: &unstructured.Unstructured{},
			ListerWatcher: &cache.ListWatch{
				ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return resource.List(ctx, o) },
				WatchFuncWithContext: resource.Watch,
			},
			Handler: cache.ResourceEventHandlerFuncs{
				AddFunc:    func(o any) { t.see(o, false) },
				UpdateFunc: func(_, o any) { t.see(o, false) },
				DeleteFunc: func(o any) { t.see(o, true) },
			},
		})
		go informer.RunWithContext(ctx)
		t.synced = append(t.synced, informer.HasSynced)
	}
	return t
}

func (t *tracker) see(event any, gone bool) {
	if missed, ok := event.(cache.DeletedFinalStateUnknown); ok {
		event = missed.Obj
	}
	u, ok := event.(*unstructured.Unstructured)
	if !ok {
		return
	}
	o, err := parse(u)
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.histories[u.GetUID()]
	var found []string
	switch {
	case err != nil:
		found = []string{"the status cannot be read: " + err.Error()}
	case len(o.status.Conditions) > 0:
		h.statuses++
		found = violations(o)
	default:
		found = kstatusErrors(o)
	}
	for _, violation := range found {
		if !slices.Contains(h.violations, violation) {
			h.violations = append(h.violations, violation)
		}
	}
	if o.changing() {
		h.changes, h.lastPlan = h.changes+1, o.status.Plan
	}
	h.latest, h.gone = o, gone
	t.histories[u.GetUID()] = h
}

func (t *tracker) history(uid types.UID) history {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.histories[uid]
}
