package cluster

import (
	"context"
	"net/http"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// usageFinalizer is the one that crossplane-runtime puts on a ProviderConfigUsage.
const usageFinalizer = "finalizer.providerconfigusage.crossplane.io"

// usages serves the ProviderConfigUsages that an Upjet provider has left in one group. The
// runtime counts the users of a config without them. But each belongs to a resource, and
// its finalizer would hold up the deletion of that resource, and of its namespace.
type usages struct {
	cluster  *Cluster
	resource schema.GroupVersionResource

	mu   sync.Mutex
	stop context.CancelFunc
}

// addUsages has the usages of each group of configs watched while their CRD is installed.
func (c *Cluster) addUsages() {
	for _, kind := range c.options.Configs {
		u := &usages{cluster: c, resource: kind.GroupVersion().WithResource("providerconfigusages")}
		c.byCRD[u.resource.GroupResource().String()] = u
	}
}

func (u *usages) setInstalled(ctx context.Context, _ *rest.Config, _ *http.Client, installed bool) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if installed == (u.stop != nil) {
		return nil
	}
	if !installed {
		u.stop()
		u.stop = nil
		return nil
	}
	ctx, u.stop = context.WithCancel(ctx)
	deleted := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())
	context.AfterFunc(ctx, deleted.ShutDown)
	informer, err := u.cluster.watchMetadata(ctx, u.resource, "", func(_, after *metav1.PartialObjectMetadata, _ bool) {
		if awaitsRelease(after) {
			deleted.Add(cache.MetaObjectToName(after).String())
		}
	})
	if err == nil {
		go u.releaseAll(ctx, deleted, informer.GetStore())
	}
	return err
}

func awaitsRelease(usage *metav1.PartialObjectMetadata) bool {
	return usage != nil && usage.DeletionTimestamp != nil && slices.Contains(usage.Finalizers, usageFinalizer)
}

func (u *usages) releaseAll(ctx context.Context, deleted workqueue.TypedRateLimitingInterface[string], store cache.Store) {
	for key, done := deleted.Get(); !done; key, done = deleted.Get() {
		obj, _, _ := store.GetByKey(key)
		usage, _ := obj.(*metav1.PartialObjectMetadata)
		if err := u.release(ctx, usage); err != nil && ctx.Err() == nil {
			u.cluster.options.Log.Error(err, "Cannot remove the finalizer of a deleted ProviderConfigUsage", "object", key)
			deleted.AddRateLimited(key)
		} else {
			deleted.Forget(key)
		}
		deleted.Done(key)
	}
}

func (u *usages) release(ctx context.Context, usage *metav1.PartialObjectMetadata) error {
	if !awaitsRelease(usage) {
		return nil
	}
	patch, err := metadataPatch(usage, func(m *Metadata) { m.Hold(usageFinalizer, false) })
	if err == nil {
		_, err = u.cluster.metadata.Resource(u.resource).Namespace(usage.Namespace).Patch(ctx, usage.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return client.IgnoreNotFound(err)
}
