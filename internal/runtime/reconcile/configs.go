package reconcile

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/pkg/apis"
)

// configFinalizer is the one that all Crossplane providers put on their configs.
const configFinalizer = "in-use.crossplane.io"

// credentialsFinalizer holds a Secret or ConfigMap that a config in use needs.
// Each provider has its own, since several may share one Secret.
func (r *Reconciler) credentialsFinalizer() string { return "credentials.jetway.io/" + r.Provider }

// recheck is how often a config is looked at when no event will say that it has changed.
const recheck = 5 * time.Second

// reconcileConfig serves the queue of provider configs, and of the Secrets and
// ConfigMaps that they name. Both are held for as long as a resource needs them,
// so that deleting a namespace, which deletes everything at once, can finish.
func (r *Reconciler) reconcileConfig(ctx context.Context, key cluster.Key) (reconcile.Result, error) {
	var after time.Duration
	var err error
	if kind := r.Cluster.ConfigKind(key); kind != nil {
		after, err = r.holdConfig(ctx, kind, key)
	} else if key.Group == "" {
		err = r.holdCredentials(ctx, key)
	}
	if err = client.IgnoreNotFound(err); err != nil && ctx.Err() == nil {
		if !errors.Is(err, cluster.ErrNotSynced) {
			r.Log.V(1).Info("Cannot reconcile; trying again", "object", key.String(), "error", err.Error())
		}
		after = time.Second
	}
	return reconcile.Result{RequeueAfter: after}, nil
}

func (r *Reconciler) holdConfig(ctx context.Context, kind *cluster.Collection[*cluster.Config], key cluster.Key) (time.Duration, error) {
	reader := r.Cluster.Dependencies.Begin(key)
	defer reader.End()
	c, err := kind.Get(key)
	if err != nil {
		return 0, err
	}
	if c == nil {
		r.Resolver.Forget(key)
		r.Secrets.Forget(key.ID())
		r.checkCredentials(key, nil)
		return 0, nil
	}
	r.checkCredentials(key, r.Resolver.Credentials(key, c))
	users, former, countErr := r.users(key)
	if c.DeletionTimestamp == nil || users == 0 && countErr == nil {
		if c, err = kind.EditMetadata(ctx, c, func(m *cluster.Metadata) { m.Hold(configFinalizer, c.DeletionTimestamp == nil) }); err != nil {
			return 0, err
		}
	}
	if countErr != nil {
		return 0, countErr
	}

	accepted := xpv2.Condition{Type: apis.TypeAccepted, Status: corev1.ConditionTrue, Reason: apis.ReasonAccepted}
	resolved, err := r.Resolver.Config(ctx, reader, key, c)
	if fault, ok := asProblem(err); ok {
		var secrets redact.Redactor
		secrets.Add(resolved.Secrets...)
		accepted.Status, accepted.Reason, accepted.Message = corev1.ConditionFalse, fault.Reason, truncate(secrets.String(fault.Message), maxMessageLength)
	} else if err != nil {
		return 0, err
	}
	status := c.Status.DeepCopy()
	status.Users, status.Conditions = int64(users), withCondition(status.Conditions, &c.Status.ConditionedStatus, accepted, c.Generation)
	if !reflect.DeepEqual(status, &c.Status) {
		data, err := json.Marshal(status)
		if err != nil {
			return 0, err
		}
		if err := kind.WriteStatus(ctx, c, data); err != nil {
			return 0, err
		}
	}
	if former || accepted.Status == corev1.ConditionFalse {
		return recheck, nil
	}
	return 0, nil
}

// users counts the resources that name a config. If there are none, it counts
// those that were made with it and have not finished moving, and sets former.
func (r *Reconciler) users(config cluster.Key) (count int, former bool, err error) {
	if count, err = r.Cluster.ConfigUsers(config); count > 0 || err != nil {
		return count, false, err
	}
	for _, made := range r.store.MadeWith(state.ConfigRef{Kind: config.Kind, Name: config.Name}) {
		key := cluster.Key(made)
		kind := r.Cluster.ManagedKind(key)
		if kind == nil || kind.ConfigKey(key.Namespace, xpv2.ProviderConfigReference{Kind: config.Kind, Name: config.Name}) != config {
			continue
		}
		if m, _ := kind.Get(key); m != nil {
			count++
		}
	}
	return count, count > 0, nil
}

// checkCredentials queues what a config names now, and what it named before.
func (r *Reconciler) checkCredentials(config cluster.Key, named []cluster.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range slices.Concat(r.credentials[config], named) {
		r.configs.Add(key)
	}
	if r.credentials[config] = named; len(named) == 0 {
		delete(r.credentials, config)
	}
}

// holdCredentials keeps the finalizer on an object exactly while a config with users names it.
func (r *Reconciler) holdCredentials(ctx context.Context, key cluster.Key) error {
	needed := false
	for _, kind := range r.Cluster.ConfigKinds() {
		configs, err := kind.List(key.Namespace)
		if err != nil {
			return err
		}
		for _, c := range configs {
			if config := kind.KeyOf(c); !needed && slices.Contains(r.Resolver.Credentials(config, c), key) {
				users, _, err := r.users(config)
				if err != nil && users == 0 {
					return err
				}
				needed = users > 0
			}
		}
	}
	return r.Cluster.Objects.Hold(ctx, key, r.credentialsFinalizer(), needed)
}
