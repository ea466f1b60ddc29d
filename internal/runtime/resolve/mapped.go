package resolve

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

const podFlag = "--namespaced-pod-identity"

// mapFields completes a block from the config's own fields and credentials. env is that of spec.env.
func (r *Resolver) mapFields(e *evaluator, c *cluster.Config, given tf.Object, env []string) (mapping.Result, error) {
	if r.Provider.Spec == nil {
		return mapping.Result{Values: given}, nil
	}
	tenant := e.self.Namespace != ""
	mapped, err := mapping.Apply(mapping.Request{
		Provider: r.Provider, Spec: c.Spec.All(), Given: given, Hooked: r.Hooks.For(&c.ObjectMeta) != nil,
		Sources: sources{e, !tenant || r.TenantPodIdentity},
		Getenv: func(name string) string {
			for _, variable := range slices.Backward(env) {
				if value, ok := strings.CutPrefix(variable, name+"="); ok {
					return value
				}
			}
			if tenant && !r.TenantPodIdentity {
				return ""
			}
			return os.Getenv(name)
		},
	})
	e.Secrets = append(e.Secrets, mapped.Secrets...)
	if tenant {
		err = errors.Join(err, e.refuseRestricted(mapped.Chosen, func(p tf.Path) string { return "the Terraform provider's " + p.Pattern() }))
	}
	return mapped, err
}

// sources confine what a mapping reads.
type sources struct {
	*evaluator
	mayUsePod bool
}

func (s sources) Secret(ref apis.KeyReference, at string) (map[string][]byte, error) {
	ref = ownSecret(s.self, ref)
	secret, err := s.secret(ref.Namespace, ref.Name, at)
	if err != nil {
		return nil, err
	}
	return secret.Data, nil
}

// ownSecret follows Upjet, whose namespaced configs must name a namespace, and always read their own.
func ownSecret(config cluster.Key, ref apis.KeyReference) apis.KeyReference {
	if config.Namespace != "" {
		ref.Namespace = config.Namespace
	}
	return ref
}

func (s sources) Pod(at string) (mapping.Pod, error) {
	if !s.mayUsePod {
		return nil, problem.New(apis.ReasonNotPermitted,
			"%s: uses the identity, files or environment of the provider's pod, which a namespaced config may do only if the provider runs with %s", at, podFlag)
	}
	return thisPod{}, nil
}

type thisPod struct{}

func (thisPod) Getenv(name string) string            { return os.Getenv(name) }
func (thisPod) ReadFile(name string) ([]byte, error) { return os.ReadFile(name) }

// confine deals with the tenant whose finished block has no credentials, so that the plugin would look for the pod's.
func (r *Resolver) confine(config *Config) error {
	if r.Provider.Spec == nil || !config.Plugin.Isolated {
		return nil
	}
	switch why := mapping.Borrows(r.Provider.Spec, config.Plugin.Values); {
	case why == "":
	case r.TenantPodIdentity:
		config.Plugin.Isolated = false
		config.Digest, config.Plugin.Digest = Digest(config.Digest, podFlag), Digest(config.Plugin.Digest, podFlag)
	default:
		return problem.New(apis.ReasonNotPermitted, "%s, which a namespaced config may ask for only if the provider runs with %s", why, podFlag)
	}
	return nil
}
