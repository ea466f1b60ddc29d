package reconcile

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/pkg/apis"
)

// What a user just did goes first. A changed dependency may wake thousands, so
// it comes second, and polls take what is left.
const (
	priorityPoll = iota
	priorityDependency
	priorityChange
)

// configDelay lets one count of a config's users cover a burst of new resources.
const configDelay = 100 * time.Millisecond

// wake queues an object of any kind, if it is this shard's to reconcile.
func (r *Reconciler) wake(key cluster.Key, priority int) {
	switch managed := r.Cluster.ManagedKind(key) != nil; {
	case managed && r.Shard.owns(key):
		r.resources.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, key)
	case !managed && r.Shard.Index == 0:
		r.configs.AddAfter(key, configDelay)
	}
}

func (r *Reconciler) wakeDependents(key cluster.Key) {
	for _, dependent := range r.Cluster.Dependencies.Dependents(key) {
		r.wake(dependent, priorityDependency)
	}
}

// steering lists the annotations that change what a pass does.
var steering = []string{
	meta.AnnotationKeyExternalName, meta.AnnotationKeyReconciliationPaused, meta.AnnotationKeyPollInterval,
	meta.AnnotationKeyReconcileRequestedAt, apis.AnnotationApprove, apis.AnnotationRetryCreate, apis.AnnotationStateID,
}

// ManagedChanged queues the resource and those whom the change concerns. A
// change of its own status never queues a resource.
func (r *Reconciler) ManagedChanged(k *cluster.ManagedKind, before, after *cluster.Managed, initial bool) {
	m, both := after, before != nil && after != nil && before.UID == after.UID
	if m == nil {
		m = before
	}
	key := k.KeyOf(m)
	switch {
	case initial && atRest(m):
		r.wake(key, priorityPoll)
	case !both, before.Generation != after.Generation,
		after.DeletionTimestamp != nil && !slices.Equal(before.Finalizers, after.Finalizers),
		slices.ContainsFunc(steering, func(name string) bool { return before.Annotations[name] != after.Annotations[name] }):
		r.wake(key, priorityChange)
	}

	rewired := !both || !slices.Equal(before.Targets(), after.Targets())
	if rewired || before.Generation != after.Generation || before.Is(xpv2.TypeReady) != after.Is(xpv2.TypeReady) ||
		!bytes.Equal(before.Status.AtProvider, after.Status.AtProvider) || !maps.Equal(before.Labels, after.Labels) {
		r.wakeDependents(key)
		r.wakeDependents(k.Key(m.Namespace, ""))
	}
	if before != nil && (rewired || before.Generation != after.Generation) {
		for _, target := range before.Targets() {
			r.wakeIfDeleting(target)
		}
	}
	if !both || before.Spec.ProviderConfigRef != after.Spec.ProviderConfigRef {
		for _, side := range []*cluster.Managed{before, after} {
			if side != nil {
				r.wake(k.ConfigKey(side.Namespace, side.Spec.ProviderConfigRef), priorityChange)
			}
		}
	}
}

func atRest(m *cluster.Managed) bool {
	return m.DeletionTimestamp == nil && m.Status.ObservedGeneration == m.Generation && m.Is(apis.TypeApplied)
}

// wakeIfDeleting queues a resource that may be waiting for its users to go.
func (r *Reconciler) wakeIfDeleting(key cluster.Key) {
	if k := r.Cluster.ManagedKind(key); k != nil {
		if m, _ := k.Get(key); m != nil && m.DeletionTimestamp != nil {
			r.wake(key, priorityChange)
		}
	}
}

// ConfigChanged queues the config, and its users if its spec changed. A deleted
// config's plugin is stopped, since it holds credentials.
func (r *Reconciler) ConfigChanged(k *cluster.Collection[*cluster.Config], before, after *cluster.Config) {
	c := after
	if c == nil {
		c = before
		r.Engine.Forget(k.KeyOf(c).ID())
		r.Resolver.Forget(k.KeyOf(c))
		r.Secrets.Forget(k.KeyOf(c).ID())
	}
	if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation {
		r.wake(k.KeyOf(c), priorityChange)
		r.wakeDependents(k.KeyOf(c))
	}
}

// ObjectChanged queues those who read the object, and checks a hold on it.
func (r *Reconciler) ObjectChanged(key cluster.Key, after *metav1.PartialObjectMetadata) {
	r.wakeDependents(key)
	if after != nil && key.Group == "" && slices.Contains(after.Finalizers, r.credentialsFinalizer()) {
		r.wake(key, priorityChange)
	}
}
