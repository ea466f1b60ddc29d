// Package configs reconciles provider configs, and the Secrets and ConfigMaps that
// they name. A config's status says whether it works. A finalizer keeps each for as long as a resource needs it, so that
// deleting a namespace, which deletes everything at once, can finish.
package configs

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/health"
	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/queue"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// finalizer is the one that all Crossplane providers put on their configs.
const finalizer = "in-use.crossplane.io"

// CredentialsFinalizer returns the finalizer of a Secret or ConfigMap that a config
// in use needs. Each provider has its own, since several may share one Secret.
func CredentialsFinalizer(provider string) string { return "credentials.jetway.io/" + provider }

// Recheck is how often to look at something when no event will say that it has changed.
const Recheck = 5 * time.Second

// A Reconciler serves the configs of one provider.
type Reconciler struct {
	Provider string
	Cluster  *cluster.Cluster
	Resolver *resolve.Resolver
	Store    *state.Store
	Queue    workqueue.TypedInterface[cluster.Key]
	Log      logr.Logger
	// Secrets is the writer behind Log.
	Secrets *redact.Log
	// AbsenceDelay is how long a hold lasts while its config is unchanged.
	AbsenceDelay time.Duration
	Health       *health.Monitor
	Engine       *engine.Engine
	Events       record.EventRecorder
	// Secondary is set in every shard but the first. Those report only the outages that they meet.
	Secondary bool

	mu sync.Mutex
	// failures counts the reconciles in a row that have failed.
	failures map[cluster.Key]int
	checks   checks
	// credentials holds what each config named when it was last reconciled.
	credentials map[cluster.Key][]cluster.Key
}

// Reconcile serves a config, a Secret or a ConfigMap.
func (r *Reconciler) Reconcile(ctx context.Context, key cluster.Key) (reconcile.Result, error) {
	var after time.Duration
	var err error
	if kind := r.Cluster.ConfigKind(key); kind != nil {
		after, err = r.reconcileConfig(ctx, kind, key)
	} else if key.Group == "" {
		err = r.reconcileCredentials(ctx, key)
	}
	switch err = client.IgnoreNotFound(err); {
	case err == nil || ctx.Err() != nil:
		r.countFailure(key, false)
	case errors.Is(err, cluster.ErrNotSynced), errors.Is(err, hook.ErrPending):
		after = time.Second
	case apierrors.IsConflict(err):
		after = 100 * time.Millisecond
	default:
		after = queue.Backoff(time.Second, r.countFailure(key, true), time.Minute)
		r.Log.Error(err, "Cannot reconcile", "object", key.String(), "retryIn", after.String())
		r.warn(key, err)
	}
	return reconcile.Result{RequeueAfter: after}, nil
}

func (r *Reconciler) countFailure(key cluster.Key, failed bool) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !failed {
		delete(r.failures, key)
		return 0
	}
	if r.failures == nil {
		r.failures = map[cluster.Key]int{}
	}
	r.failures[key]++
	return r.failures[key]
}

// warn shows an error on a config as an event, since its status may be what cannot be written.
func (r *Reconciler) warn(key cluster.Key, err error) {
	kind := r.Cluster.ConfigKind(key)
	if kind == nil {
		return
	}
	if c, _ := kind.Get(key); c != nil {
		object := &corev1.ObjectReference{APIVersion: kind.GroupVersion().String(), Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, UID: c.UID}
		r.Events.Eventf(object, corev1.EventTypeWarning, string(xpv2.ReasonReconcileError), "%.*s", status.MaxMessageLength, r.Secrets.Mask(err.Error()))
	}
}

func (r *Reconciler) reconcileConfig(ctx context.Context, kind *cluster.Collection[*cluster.Config], key cluster.Key) (time.Duration, error) {
	reader := r.Cluster.Dependencies.Begin(key)
	defer reader.End()
	c, err := kind.Get(key)
	if err != nil {
		return 0, err
	}
	if c == nil {
		r.Resolver.Forget(key)
		r.Secrets.Forget(key.ID())
		r.queueCredentials(key, nil)
		r.checks.forget(key)
		r.Health.Forget(key)
		return 0, nil
	}
	if r.Secondary {
		return 0, r.reportOutage(ctx, kind, key, c)
	}
	r.queueCredentials(key, r.Resolver.Credentials(key, c))
	users, former, countErr := r.users(key)
	if c.DeletionTimestamp == nil || users == 0 && countErr == nil {
		if c, err = kind.EditMetadata(ctx, c, func(m *cluster.Metadata) { m.Hold(finalizer, c.DeletionTimestamp == nil) }); err != nil {
			return 0, err
		}
	}
	if countErr != nil {
		return 0, countErr
	}

	var ready readiness
	accepted := xpv2.Condition{Type: apis.TypeAccepted, Status: corev1.ConditionTrue, Reason: apis.ReasonAccepted}
	resolved, err := r.Resolver.Config(ctx, reader, key, c)
	if fault, ok := problem.As(err); ok {
		var secrets redact.Redactor
		secrets.Add(resolved.Secrets...)
		accepted.Status, accepted.Reason, accepted.Message = corev1.ConditionFalse, fault.Reason, secrets.Excerpt(fault.Message, status.MaxMessageLength)
		ready.condition = accepted
		ready.condition.Type = xpv2.TypeReady
	} else if err != nil {
		return 0, err
	} else if ready = r.readiness(ctx, key, c, resolved, users); ready.rejected() {
		accepted.Status, accepted.Reason, accepted.Message = corev1.ConditionFalse, ready.condition.Reason, ready.condition.Message
	} else if len(resolved.Unused) > 0 {
		accepted.Message = "These fields have no effect: " + strings.Join(resolved.Unused, ", ")
	}
	next := c.Status.DeepCopy()
	next.Users, next.Conditions = int64(users), status.WithCondition(next.Conditions, &c.Status.ConditionedStatus, accepted, c.Generation)
	if next.Conditions, err = r.withHold(next.Conditions, key, c); err != nil {
		return 0, err
	}
	wait := r.checks.untilRecount(key, c.Status.Users, next.Users)
	if wait > 0 {
		next.Users = c.Status.Users
	}
	if err := r.write(ctx, kind, key, c, next, ready); err != nil {
		return 0, err
	}
	if wait == 0 && (former || ready.pending || accepted.Status == corev1.ConditionFalse) {
		return Recheck, nil
	}
	return wait, nil
}

// write adds the Ready condition to a status, and stores that if it has changed. Each shard may write, so it
// fails if the config has changed meanwhile.
func (r *Reconciler) write(ctx context.Context, kind *cluster.Collection[*cluster.Config], key cluster.Key, c *cluster.Config, next *xpv2.ProviderConfigStatus, ready readiness) error {
	if ready.condition.Type != "" {
		next.Conditions = status.WithCondition(next.Conditions, &c.Status.ConditionedStatus, ready.condition, c.Generation)
	}
	if !reflect.DeepEqual(next, &c.Status) {
		data, err := json.Marshal(next)
		if err != nil {
			return err
		}
		if err := kind.WriteStatusIfCurrent(ctx, c, data, next.Conditions); err != nil {
			return err
		}
	}
	r.checks.published(key, ready.report)
	return nil
}

// users counts the resources that name a config. If there are none, it counts
// those that were made with it and have not finished moving, and sets former.
func (r *Reconciler) users(config cluster.Key) (count int, former bool, err error) {
	if count, err = r.Cluster.ConfigUsers(config); count > 0 || err != nil {
		return count, false, err
	}
	for _, made := range r.Store.MadeWith(state.ConfigRef{Kind: config.Kind, Name: config.Name}) {
		key := cluster.Key(made)
		kind := r.Cluster.ManagedKind(key)
		if kind == nil || kind.ConfigKey(key.Namespace, xpv2.ProviderConfigReference{Kind: config.Kind, Name: config.Name}) != config {
			continue
		}
		// While the cache cannot tell, the object may well exist.
		if m, err := kind.Outline(key); m != nil || err != nil {
			count++
		}
	}
	return count, count > 0, nil
}

// queueCredentials queues what a config names now, and what it named before.
func (r *Reconciler) queueCredentials(config cluster.Key, named []cluster.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range slices.Concat(r.credentials[config], named) {
		r.Queue.Add(key)
	}
	if r.credentials == nil {
		r.credentials = map[cluster.Key][]cluster.Key{}
	}
	if r.credentials[config] = named; len(named) == 0 {
		delete(r.credentials, config)
	}
}

// reconcileCredentials keeps the finalizer on an object exactly while a config with users names it.
func (r *Reconciler) reconcileCredentials(ctx context.Context, key cluster.Key) error {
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
	return r.Cluster.Objects.Hold(ctx, key, CredentialsFinalizer(r.Provider), needed)
}
