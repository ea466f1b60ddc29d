package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/preview"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/pkg/apis"
)

// standIn returns the target that an object would be in the asker's namespace, for steps that
// answer a Preview. Nothing comes to depend on what it reads. done must be called, even with an error.
func (r *Reconciler) standIn(asker preview.Asker, object *cluster.Managed) (t target, done func(), err error) {
	object.Namespace = asker.Namespace
	t, err = r.newTarget(asker.Kind, object, cluster.NewPassingReader())
	// Under the object's own ID, these secrets would push a real resource's out of the log's memory.
	subject := redact.Subject{ID: "preview/" + asker.ID + "/" + object.Name, Log: r.Secrets, Name: object.Name, Spec: object.Spec.ForProvider}
	if err == nil {
		subject.Root = t.resource.Root
	}
	t.secrets = redact.NewSecrets(subject)
	return t, func() { time.AfterFunc(secretsLinger, func() { r.Secrets.Forget(subject.ID) }) }, err
}

// previewProcess is the [plugin.Config.Solo] of the process that serves a config's Previews.
const previewProcess = "previews"

// connectApart opens a client for a Preview. Its plugin process does no real work, which a crash could cut
// off, and its calls do not count towards the config's health.
func (r *Reconciler) connectApart(ctx context.Context, t target, config providerConfig) (*engine.Client, *status.Outcome) {
	return r.connectSolo(ctx, t, config, previewProcess)
}

func (r *Reconciler) connectSolo(ctx context.Context, t target, config providerConfig, process string) (*engine.Client, *status.Outcome) {
	terms := config.Plugin
	terms.Solo = process
	client, err := r.Engine.Open(ctx, terms, t.resource.Mode, t.resource.Type)
	if _, rejected := errors.AsType[plugin.ConfigError](err); rejected {
		return nil, status.Failure(apis.ReasonProviderConfigInvalid, "%s: %s", config.key, problem.Describe(err, r.Resolver.Provider.Root, "spec.config"))
	}
	return client, t.stopOn(err)
}

// explain returns what an outcome would put in the status, masked.
func (t target) explain(o *status.Outcome) string {
	if o.Err != nil {
		return t.secrets.Excerpt(o.Err.Error(), status.MaxMessageLength)
	}
	return t.secrets.Excerpt(o.Message, status.MaxMessageLength)
}
