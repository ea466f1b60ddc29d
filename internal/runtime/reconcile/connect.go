package reconcile

import (
	"context"
	"errors"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/pkg/apis"
)

// configRef is the config in use, in the form that state records.
func (p *pass) configRef() state.ConfigRef {
	return state.ConfigRef{Kind: p.configKey.Kind, Name: p.configKey.Name}
}

// resolveConfig finds the config that the spec names. A resource is destroyed
// through the one that it was made with.
func (p *pass) resolveConfig(ctx context.Context) (err error) {
	ref := p.object.Spec.ProviderConfigRef
	if p.deleting() && !p.state.Empty() {
		ref = xpv2.ProviderConfigReference{Kind: p.state.Config.Kind, Name: p.state.Config.Name}
	}
	p.configKey = p.kind.ConfigKey(p.key.Namespace, ref)
	p.config, err = p.Resolver.ConfigFor(ctx, p.reader, p.configKey, p.key.Namespace)
	p.learnConfig()
	if errors.Is(err, hook.ErrPending) {
		return p.comeBack("Waiting for the provider's hook to complete " + p.configKey.String())
	}
	if err == nil && p.config.Deleting && !p.deleting() && p.state != nil && p.state.Version == "" {
		return problem.New(apis.ReasonProviderConfigNotFound, "%s is being deleted, and takes no new resources", p.configKey)
	}
	if err == nil {
		p.affirm(apis.TypeAccepted, apis.ReasonAccepted)
	}
	return err
}

func (p *pass) connect(ctx context.Context) (err error) {
	p.client, err = p.Engine.Open(ctx, p.config.Plugin, p.resource.Mode, p.resource.Type)
	if errors.Is(err, plugin.ErrFull) {
		return p.comeBack("Waiting for a process of the Terraform provider: all that --max-plugins allows are busy with other configs")
	}
	return p.explainConfig(err)
}

// comeBack lets the worker move on. A poll is only late, which is not worth a write.
func (p *pass) comeBack(why string) error {
	if p.retryIn = time.Second; p.object.Status.ObservedGeneration == p.object.Generation {
		return errSilent
	}
	return problem.New(apis.ReasonInProgress, "%s", why)
}
