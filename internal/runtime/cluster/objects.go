package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"

	"github.com/jetway-io/jetway/pkg/apis"
)

// The core kinds that hold values.
const (
	Secret    = "Secret"
	ConfigMap = "ConfigMap"
)

var coreResources = map[string]schema.GroupVersionResource{
	Secret:    corev1.SchemeGroupVersion.WithResource("secrets"),
	ConfigMap: corev1.SchemeGroupVersion.WithResource("configmaps"),
}

// Objects reads Secrets, ConfigMaps and objects of any other kind. It watches
// only their names and versions, and keeps in full only those that are in use.
type Objects struct {
	cluster *Cluster
	dynamic dynamic.Interface
	// watch starts an informer that lasts as long as the cluster's others.
	watch func(schema.GroupKind, schema.GroupVersionResource) (cache.SharedIndexInformer, error)

	mu      sync.Mutex
	watches map[schema.GroupKind]cache.SharedIndexInformer
	cached  map[Key]metav1.Object
}

func (o *Objects) start(ctx context.Context) error {
	o.watch = func(kind schema.GroupKind, resource schema.GroupVersionResource) (cache.SharedIndexInformer, error) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if informer := o.watches[kind]; informer != nil {
			return informer, nil
		}
		informer, err := o.cluster.watchPacked(ctx, resource, "!"+apis.LabelState, packVersion, func(before, after *metav1.PartialObjectMetadata, _ bool) {
			either := cmp.Or(after, before)
			o.cluster.listener.ObjectChanged(Key{Group: kind.Group, Kind: kind.Kind, Namespace: either.Namespace, Name: either.Name}, after)
		})
		if err == nil {
			o.watches[kind] = informer
		}
		return informer, err
	}
	for kind, resource := range coreResources {
		informer, err := o.watch(schema.GroupKind{Kind: kind}, resource)
		if err == nil {
			err = awaitSync(ctx, informer)
		}
		if err != nil {
			return fmt.Errorf("cannot list %s: %w", resource.Resource, err)
		}
	}
	return nil
}

func (c *Cluster) watchMetadata(ctx context.Context, resource schema.GroupVersionResource, selector string,
	handle func(before, after *metav1.PartialObjectMetadata, initial bool),
) (cache.SharedIndexInformer, error) {
	return c.watchPacked(ctx, resource, selector, func(m *metav1.PartialObjectMetadata) metav1.ObjectMetaAccessor { return m }, handle)
}

func (c *Cluster) watchPacked(ctx context.Context, resource schema.GroupVersionResource, selector string,
	pack func(*metav1.PartialObjectMetadata) metav1.ObjectMetaAccessor, handle func(before, after *metav1.PartialObjectMetadata, initial bool),
) (cache.SharedIndexInformer, error) {
	informer := metadatainformer.NewFilteredMetadataInformer(c.metadata, resource, metav1.NamespaceAll, 0, nil,
		func(o *metav1.ListOptions) { o.LabelSelector = selector }).Informer()
	err := informer.SetTransform(func(obj any) (any, error) {
		if m, ok := obj.(*metav1.PartialObjectMetadata); ok {
			m.ManagedFields, m.Annotations, m.Labels, m.OwnerReferences = nil, nil, nil, nil
			return pack(m), nil
		}
		return obj, nil
	})
	if err := errors.Join(err, onChange(informer, handle)); err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", resource.GroupResource(), err)
	}
	go informer.RunWithContext(ctx)
	return informer, nil
}

// watched returns what the watch knows of an object, or nil.
func (o *Objects) watched(key Key) *metav1.PartialObjectMetadata {
	o.mu.Lock()
	informer := o.watches[schema.GroupKind{Group: key.Group, Kind: key.Kind}]
	o.mu.Unlock()
	if informer == nil {
		return nil
	}
	obj, _, _ := informer.GetStore().GetByKey(key.cacheKey())
	return unpacked[*metav1.PartialObjectMetadata](obj)
}

// Unseen reports whether neither the watch nor a read has met a Secret. One may exist all the
// same, if it is new or holds state. Like a read, it makes the reader depend on the Secret.
func (o *Objects) Unseen(reader *Reader, key Key) bool {
	reader.DependOn(key)
	o.mu.Lock()
	_, cached := o.cached[key]
	o.mu.Unlock()
	return !cached && o.watched(key) == nil
}

// read returns the cached copy if the watch has seen no other version, and else
// fetches one. It returns nil for an object that does not exist.
func read[T metav1.Object](o *Objects, reader *Reader, key Key, fetch func() (T, error)) (T, error) {
	reader.DependOn(key)
	o.mu.Lock()
	cached, ok := o.cached[key].(T)
	o.mu.Unlock()
	if m := o.watched(key); ok && m != nil && m.ResourceVersion == cached.GetResourceVersion() {
		return cached, nil
	}
	obj, err := fetch()
	if err != nil {
		o.evict(key)
		var none T
		if apierrors.IsNotFound(err) {
			return none, nil
		}
		return none, fmt.Errorf("cannot read %s: %w", key, err)
	}
	if obj.SetManagedFields(nil); reader.passing() {
		return obj, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cached[key] = obj
	return obj, nil
}

func (o *Objects) evict(key Key) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.cached, key)
}

// Secret returns a Secret, or nil.
func (o *Objects) Secret(ctx context.Context, reader *Reader, key Key) (*corev1.Secret, error) {
	return read(o, reader, key, func() (*corev1.Secret, error) {
		return o.cluster.Client.CoreV1().Secrets(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	})
}

// ConfigMap returns a ConfigMap, or nil.
func (o *Objects) ConfigMap(ctx context.Context, reader *Reader, key Key) (*corev1.ConfigMap, error) {
	return read(o, reader, key, func() (*corev1.ConfigMap, error) {
		return o.cluster.Client.CoreV1().ConfigMaps(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	})
}

// Mapping finds the resource of a kind.
func (o *Objects) Mapping(kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	return o.cluster.options.Mapper.RESTMapping(kind.GroupKind(), kind.Version)
}

// Any returns an object of any kind, or nil. The kind is watched from the first
// read that is permitted.
func (o *Objects) Any(ctx context.Context, reader *Reader, resource schema.GroupVersionResource, key Key) (*unstructured.Unstructured, error) {
	obj, err := read(o, reader, key, func() (*unstructured.Unstructured, error) {
		return o.dynamic.Resource(resource).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	})
	if err == nil && !reader.passing() {
		_, err = o.watch(schema.GroupKind{Group: key.Group, Kind: key.Kind}, resource)
	}
	return obj, err
}

// Hold adds or removes a finalizer on a Secret or ConfigMap, if it exists and that can be done.
func (o *Objects) Hold(ctx context.Context, key Key, finalizer string, held bool) error {
	m := o.watched(key)
	if m == nil || held && m.DeletionTimestamp != nil {
		return nil
	}
	patch, err := metadataPatch(m, func(m *Metadata) { m.Hold(finalizer, held) })
	if patch == nil {
		return err
	}
	_, err = o.cluster.metadata.Resource(coreResources[key.Kind]).Namespace(key.Namespace).
		Patch(ctx, key.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("cannot update the finalizers of %s: %w", key, err)
	}
	return nil
}
