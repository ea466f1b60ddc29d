package reconcile

import (
	"errors"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/find"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A target is the object that is being reconciled, as the reconcile found it. No
// step changes it. Like a logger, its reader, secrets and contact only take notes.
type target struct {
	kind     *cluster.ManagedKind
	key      cluster.Key
	object   *cluster.Managed
	resource *descriptor.Resource
	policies managed.ManagementPoliciesChecker
	poll     time.Duration
	began    time.Time
	// skipOwnerTags is as in [Options].
	skipOwnerTags bool

	reader  *cluster.Reader
	secrets *redact.Secrets
	contact *contact
	logger  logr.Logger
}

// newTarget returns a target that can be reported on even when it fails.
func (r *Reconciler) newTarget(kind *cluster.ManagedKind, object *cluster.Managed, reader *cluster.Reader) (t target, err error) {
	t = target{kind: kind, key: kind.KeyOf(object), object: object, policies: policiesOf(kind, object), poll: r.Poll, began: time.Now(), reader: reader, contact: &contact{}, logger: r.Log}
	t.skipOwnerTags = r.SkipOwnerTags
	if own, ok := meta.GetPollInterval(object); ok {
		t.poll = max(own, time.Second)
	}
	subject := redact.Subject{ID: t.key.ID(), Log: r.Secrets, Name: object.Name, Spec: object.Spec.ForProvider}
	if t.resource, err = kind.Descriptor(); err == nil {
		subject.Root = t.resource.Root
	}
	t.secrets = redact.NewSecrets(subject)
	return t, err
}

func policiesOf(kind *cluster.ManagedKind, object *cluster.Managed) managed.ManagementPoliciesChecker {
	if kind.Namespaced {
		return managed.NewManagementPoliciesResolver(true, object.Spec.ManagementPolicies)
	}
	//nolint:staticcheck // Cluster-scoped kinds are what Crossplane calls legacy, and have a deletionPolicy.
	return managed.NewLegacyManagementPoliciesResolver(true, object.Spec.ManagementPolicies, object.Spec.DeletionPolicy)
}

func (r *Reconciler) finder(t target, want desired, client *engine.Client) find.Finder {
	return find.Finder{Importer: client, Resource: t.resource, Provider: r.Resolver.Provider, Arguments: want.Values, Settings: want.config.Plugin.Values}
}

// detached returns the target for work in the background, sharing nothing that the reconcile could still write to.
func (t target) detached(object *cluster.Managed) target {
	t.object, t.secrets, t.reader, t.contact = object, t.secrets.Clone(), nil, new(*t.contact)
	return t
}

// consentID returns the ID by which a person answers one question about this object.
func (t target) consentID(prefix string, question ...any) string {
	return prefix + resolve.Digest(t.object.UID, question)[:11]
}

func (t target) log() logr.Logger { return t.logger.WithValues("resource", t.key.String()) }

func (t target) deleting() bool { return t.object.DeletionTimestamp != nil }

// edited reports whether the status is about an earlier spec.
func (t target) edited() bool { return t.object.Generation != t.object.Status.ObservedGeneration }

// requested reports whether a user has asked for a reconcile that is still to be done.
func (t target) requested() bool {
	token, ok := meta.GetReconcileRequest(t.object)
	return ok && token != t.object.Status.LastHandledReconcileAt
}

// mayReplaceFreely reports whether the spec and the policies allow any replacement.
func (t target) mayReplaceFreely() bool {
	return t.object.Spec.Lifecycle.Replace == apis.ReplaceAllow && t.policies.ShouldCreate() && t.policies.ShouldUpdate() && t.policies.ShouldDelete()
}

// describe spells an error of the engine with the API's field paths.
func (t target) describe(err error) string {
	return problem.Describe(err, t.resource.Root, "spec.forProvider")
}

// stopOn returns the outcome that an error stands for, or nil if there is no error.
func (t target) stopOn(err error) *status.Outcome {
	_, isProblem := problem.As(err)
	_, invalid := errors.AsType[engine.InvalidError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, binding.ErrGone):
		return status.Skip()
	case errors.Is(err, state.ErrConflict), errors.Is(err, cluster.ErrNotSynced):
		return &status.Outcome{Kind: status.Stale}
	case invalid:
		return status.Failure(apis.ReasonInvalidConfiguration, "%s", t.describe(err))
	case !isProblem && t.resource != nil:
		err = errors.New(t.describe(err))
	}
	return &status.Outcome{Kind: status.Failed, Err: err}
}

// requeueSoon lets the worker move on. A poll is only late, which is not worth a write.
func (t target) requeueSoon(why string) *status.Outcome {
	if !t.edited() {
		return status.Skip().After(time.Second)
	}
	return status.Progress(why).After(time.Second)
}
