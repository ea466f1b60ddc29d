// Package queue decides when an object is reconciled: what wakes it, what goes first,
// how configs share the workers, when the next poll is due, and which shard it belongs to.
package queue

import (
	"math"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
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

// Options configure [Queues].
type Options struct {
	Cluster *cluster.Cluster
	Shard   Shard
	// Secondary is set if another process reconciles the configs.
	Secondary bool
	// Workers is how many resources are reconciled at once.
	Workers int
	// CredentialsFinalizer marks the Secrets and ConfigMaps that belong in the queue of configs.
	CredentialsFinalizer string
	// OnConfig is called at once, and in every shard, for each change of a config.
	// The config is nil if it is gone.
	OnConfig func(cluster.Key, *cluster.Config)
}

// Queues has one queue for the resources of all kinds, and one for configs and
// their credentials. It is a [cluster.Listener].
type Queues struct {
	Options
	Resources, Configs priorityqueue.PriorityQueue[cluster.Key]
	fair               *fairQueue
	precedence         *precedenceQueue
}

// New returns empty queues.
func New(o Options) *Queues {
	fair := newFairQueue("resources", o.Workers, o.laneOf)
	resources := newPrecedenceQueue(fair)
	return &Queues{Options: o, Resources: resources, Configs: priorityqueue.New[cluster.Key]("configs"), fair: fair, precedence: resources}
}

// laneOf returns a resource's config. One that limits its calls gets only the workers
// that it can keep busy, or a user's change would wait behind all of theirs.
func (o Options) laneOf(key cluster.Key) (config cluster.Key, workers int) {
	kind := o.Cluster.ManagedKind(key)
	if m, _ := kind.Get(key); m != nil {
		config = kind.ConfigKey(key.Namespace, m.Spec.ProviderConfigRef)
	}
	if configs := o.Cluster.ConfigKind(config); configs != nil {
		if c, _ := configs.Get(config); c != nil && c.Spec.Plugin.CallsPerSecond > 0 {
			return config, max(1, 2*int(c.Spec.Plugin.CallsPerSecond)/int(o.Shard.Count))
		}
	}
	return config, math.MaxInt
}

// WakeIn queues a resource after a delay, or a config in whichever shard this is.
func (q *Queues) WakeIn(key cluster.Key, delay time.Duration) {
	if q.Cluster.ManagedKind(key) == nil {
		q.Configs.AddAfter(key, delay)
		return
	}
	q.Resources.AddWithOpts(priorityqueue.AddOpts{After: delay, Priority: new(priorityDependency)}, key)
}

// Wake queues an object ahead of polls and dependents.
func (q *Queues) Wake(key cluster.Key) { q.wake(key, priorityChange) }

// HoldPolls gives a change the CPU, by holding polls back until release is
// called or a limit is reached.
func (q *Queues) HoldPolls() (release func()) { return q.precedence.holdPolls() }

// Yield lets another resource have the worker of one that will do little but wait from now on.
func (q *Queues) Yield(key cluster.Key) { q.fair.yield(key) }

// wake queues an object of any kind, if it is this process's to reconcile.
func (q *Queues) wake(key cluster.Key, priority int) {
	switch kind := q.Cluster.ManagedKind(key); {
	case kind != nil && !kind.Sibling && q.Shard.Owns(key):
		q.Resources.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, key)
	case kind == nil && !q.Secondary:
		q.Configs.AddAfter(key, configDelay)
	}
}

func (q *Queues) wakeDependents(key cluster.Key) {
	for _, dependent := range q.Cluster.Dependencies.Dependents(key) {
		q.wake(dependent, priorityDependency)
	}
}
