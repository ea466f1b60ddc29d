package conformance

import (
	"context"
	"io"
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
)

// A history is what the watch and the provider's log have shown of one object. It is zero before the first event.
type history struct {
	latest object
	gone   bool
	// statuses counts the versions that had a status, and violations lists what was wrong with them.
	statuses   int
	violations []string
	// changes counts the attempts to create, update or replace the external resource.
	changes    int
	lastChange change
}

// A tracker watches all the provider's resources.
type tracker struct {
	kinds []dev.Kind
	// synced says, for each kind, whether its watch has begun.
	synced []cache.InformerSynced

	mu        sync.Mutex
	histories map[types.UID]history
	trail     *auditTrail
}

// startTracker watches until ctx ends.
func startTracker(ctx context.Context, client dynamic.Interface, kinds []dev.Kind, log io.Reader) *tracker {
	t := &tracker{histories: map[types.UID]history{}, trail: newAuditTrail(log)}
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
	h.latest, h.gone = o, gone
	t.histories[u.GetUID()] = h
}

func (t *tracker) history(uid types.UID) history {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.trail.news() {
		h := t.histories[c.UID]
		h.changes, h.lastChange = h.changes+1, c
		t.histories[c.UID] = h
	}
	return t.histories[uid]
}
