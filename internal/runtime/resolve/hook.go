package resolve

import (
	"context"
	"errors"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// applyHook has the author's hook, if there is one, complete a resolved config.
func (r *Resolver) applyHook(ctx context.Context, c *cluster.Config, config *Config) error {
	if r.Hooks.For(&c.ObjectMeta) == nil {
		return nil
	}
	root, given := r.Provider.Root, config.Plugin.Values
	values, err := r.Hooks.Block(ctx, hook.Request{
		ID: config.Plugin.Owner, Basis: Digest(config.Digest, c.UID, c.Labels, c.Annotations), Object: &c.ObjectMeta, Root: root, Values: given,
		Secrets: config.Secrets,
	})
	if errors.Is(err, hook.ErrPending) {
		return err
	} else if err != nil {
		return problem.New(apis.ReasonProviderConfigInvalid, "%v", err)
	}
	config.FromHook = hook.Added(root, given, values)
	var credentials []string
	convert.Walk(root, values, func(n convert.Node) bool {
		if n.Field != nil && n.Field.Sensitive {
			credentials = append(credentials, n.Path.Pattern())
		}
		return true
	})
	// New credentials need a new plugin process, but are no reason to plan every resource again.
	config.Digest = Digest(config.Digest, convert.Clone(values, credentials...))
	config.Plugin.Values, config.Plugin.Digest = values, Digest(config.Plugin.Digest, values)
	return nil
}
