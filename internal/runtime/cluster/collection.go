package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrNotSynced means that a kind's objects have not been listed yet.
var ErrNotSynced = errors.New("the cache is still being filled")

// A Kind names one of the provider's kinds.
type Kind struct {
	schema.GroupVersionKind
	Plural     string
	Namespaced bool
}

// Key returns the key of the kind's object with the given name.
func (k Kind) Key(namespace, name string) Key {
	if !k.Namespaced {
		namespace = ""
	}
	return Key{Group: k.Group, Kind: k.Kind, Namespace: namespace, Name: name}
}

func (k Kind) crdName() string { return k.Plural + "." + k.Group }

// A Collection caches and writes the objects of one kind. It costs nothing
// until the kind's CRD is installed.
type Collection[T interface {
	comparable
	client.Object
}] struct {
	Kind
	empty     func() T
	emptyList runtime.Object
	indexers  cache.Indexers
	// pack may put something [packed] in the cache, in place of an object.
	pack func(T) any
	// changed gets nil for the side of an event on which the object is absent.
	changed func(before, after T, initial bool)

	mu       sync.Mutex
	client   rest.Interface
	informer cache.SharedIndexInformer
	stop     context.CancelFunc
	// listErr is why the kind's objects could not be listed so far.
	listErr error
	since   time.Time
	// written holds what our own writes returned, until the cache has caught up.
	written map[string]T

	// edits holds the *Metadata of our recent edits, by the version that each was made to.
	edits sync.Map
}

// setInstalled starts or stops watching the kind.
func (c *Collection[T]) setInstalled(ctx context.Context, config *rest.Config, httpClient *http.Client, installed bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if installed == (c.informer != nil) {
		return nil
	}
	if !installed {
		c.stop()
		c.informer, c.written = nil, nil
		return nil
	}
	restClient, err := c.newClient(config, httpClient)
	if err != nil {
		return fmt.Errorf("cannot make a client for %s: %w", c.crdName(), err)
	}
	informer := cache.NewSharedIndexInformer(
		cache.NewListWatchFromClient(restClient, c.Plural, metav1.NamespaceAll, fields.Everything()), c.empty(), 0, c.indexers)
	if err := errors.Join(informer.SetTransform(c.transform), informer.SetWatchErrorHandlerWithContext(c.watchFailed), onChange(informer, c.handleEvent)); err != nil {
		return fmt.Errorf("cannot watch %s: %w", c.crdName(), err)
	}
	c.client, c.informer, c.written = restClient, informer, map[string]T{}
	c.listErr, c.since = nil, time.Now()
	ctx, c.stop = context.WithCancel(ctx)
	go informer.RunWithContext(ctx)
	return nil
}

func (c *Collection[T]) watchFailed(ctx context.Context, r *cache.Reflector, err error) {
	c.mu.Lock()
	c.listErr = err
	c.mu.Unlock()
	cache.DefaultWatchErrorHandler(ctx, r, err)
}

// startupGracePeriod is how long a new CRD may take to be served, and RBAC for it to be granted.
const startupGracePeriod = 10 * time.Second

// unavailable reports whether the cache cannot answer, and why. A kind that the
// API server does not serve has no objects, which is no error.
func (c *Collection[T]) unavailable() (bool, error) {
	switch {
	case c.informer == nil:
		return true, nil
	case c.informer.HasSynced():
		return false, nil
	case c.listErr == nil || time.Since(c.since) < startupGracePeriod:
		return true, ErrNotSynced
	case apierrors.IsNotFound(c.listErr):
		return true, nil
	}
	return true, fmt.Errorf("cannot list %s: %w", c.crdName(), c.listErr)
}

func (c *Collection[T]) newClient(config *rest.Config, httpClient *http.Client) (rest.Interface, error) {
	gv := c.GroupVersion()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(c.GroupVersionKind, c.empty())
	scheme.AddKnownTypeWithName(gv.WithKind(c.Kind.Kind+"List"), c.emptyList)
	metav1.AddToGroupVersion(scheme, gv)
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion, config.ContentType = "/apis", &gv, runtime.ContentTypeJSON
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return rest.RESTClientForConfigAndClient(config, httpClient)
}

// stripMetadata drops the bulky metadata that the runtime never reads.
func stripMetadata(obj any) (any, error) {
	if o, ok := obj.(metav1.Object); ok {
		o.SetManagedFields(nil)
		delete(o.GetAnnotations(), "kubectl.kubernetes.io/last-applied-configuration")
	}
	return obj, nil
}

func (c *Collection[T]) transform(entry any) (any, error) {
	entry, err := stripMetadata(entry)
	if obj, ok := entry.(T); ok && c.pack != nil {
		return c.pack(obj), err
	}
	return entry, err
}

// onChange calls handle for each event, with nil where the object is absent.
func onChange[T any](informer cache.SharedInformer, handle func(before, after T, initial bool)) error {
	typed := func(obj any) T {
		if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
			obj = tombstone.Obj
		}
		return unpacked[T](obj)
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    func(obj any, initial bool) { handle(typed(nil), typed(obj), initial) },
		UpdateFunc: func(before, after any) { handle(typed(before), typed(after), false) },
		DeleteFunc: func(obj any) { handle(typed(obj), typed(nil), false) },
	})
	return err
}

func (c *Collection[T]) handleEvent(before, after T, initial bool) {
	c.mu.Lock()
	c.newest(c.KeyOf(cmp.Or(after, before)).cacheKey())
	c.mu.Unlock()
	c.changed(before, after, initial)
}

// KeyOf returns an object's key.
func (c *Collection[T]) KeyOf(obj T) Key { return c.Key(obj.GetNamespace(), obj.GetName()) }

// newest returns the cached object or our own later write, and forgets a write
// that the cache has caught up with.
func (c *Collection[T]) newest(cacheKey string) (obj T) {
	if c.informer == nil {
		return obj
	}
	cached, exists, _ := c.informer.GetStore().GetByKey(cacheKey)
	obj = unpacked[T](cached)
	if written, ok := c.written[cacheKey]; ok && exists {
		if order, err := resourceversion.CompareResourceVersion(written.GetResourceVersion(), obj.GetResourceVersion()); err == nil && order > 0 {
			return written
		}
	}
	delete(c.written, cacheKey)
	return obj
}

// Get returns an object, or nil if it or its CRD does not exist. The object is
// never older than this process's last write to it.
func (c *Collection[T]) Get(key Key) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var none T
	if obj := c.newest(key.cacheKey()); obj != none {
		return obj, nil
	}
	_, err := c.unavailable()
	return none, err
}

// indexer returns nil for a kind that is not installed.
func (c *Collection[T]) indexer() (cache.Indexer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if unavailable, err := c.unavailable(); unavailable {
		return nil, err
	}
	return c.informer.GetIndexer(), nil
}

// entries looks up an index, and leaves the objects packed.
func (c *Collection[T]) entries(index, value string) ([]any, error) {
	indexer, err := c.indexer()
	if indexer == nil {
		return nil, err
	}
	return indexer.ByIndex(index, value)
}

func typedSlice[T any](objects []any) []T {
	out := make([]T, len(objects))
	for i, obj := range objects {
		out[i] = unpacked[T](obj)
	}
	return out
}

// List returns the objects in one namespace, or those of a cluster-scoped kind.
// Of another shard's resource, it returns the [outline].
func (c *Collection[T]) List(namespace string) ([]T, error) {
	entries, err := c.entries(cache.NamespaceIndex, c.Key(namespace, "").Namespace)
	return typedSlice[T](entries), err
}

func (c *Collection[T]) request(verb string, key Key) *rest.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.client.Verb(verb).NamespaceIfScoped(key.Namespace, c.Namespaced).Resource(c.Plural).Name(key.Name)
}

func (c *Collection[T]) do(ctx context.Context, request *rest.Request) (T, error) {
	obj := c.empty()
	if err := request.Do(ctx).Into(obj); err != nil {
		return obj, err
	}
	_, _ = stripMetadata(obj)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.informer != nil {
		key := c.KeyOf(obj).cacheKey()
		c.written[key] = obj
		c.newest(key)
	}
	return obj, nil
}

// FetchByName reads an object from the API server, or returns nil if it or its CRD does not exist.
func (c *Collection[T]) FetchByName(ctx context.Context, key Key) (obj T, err error) {
	c.mu.Lock()
	installed := c.informer != nil
	c.mu.Unlock()
	if !installed {
		return obj, nil
	}
	live, err := c.do(ctx, c.request(http.MethodGet, key))
	if err != nil {
		return obj, client.IgnoreNotFound(err)
	}
	return live, nil
}

// Fetch reads an object from the API server. It is NotFound if the name now
// belongs to another object.
func (c *Collection[T]) Fetch(ctx context.Context, obj T) (T, error) {
	live, err := c.do(ctx, c.request(http.MethodGet, c.KeyOf(obj)))
	if err == nil && live.GetUID() != obj.GetUID() {
		err = apierrors.NewNotFound(schema.GroupResource{Group: c.Group, Resource: c.Plural}, obj.GetName())
	}
	return live, err
}
