package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf"
)

// Hooks are an author's Go code for what jetway.yaml cannot say. A main function
// sets them in [Provider] before it calls [Main]. Any of them may be nil.
//
// Calls may overlap, and their context ends after a minute. An error or a panic
// is reported for the object concerned, and the call is made again later.
type Hooks struct {
	// Resources and DataSources are keyed by Terraform type, such as aws_db_instance.
	Resources, DataSources map[string]ResourceHooks

	// ClusterConfig is called for cluster-scoped provider configs.
	ClusterConfig ConfigHook
	// TenantConfig is called for namespaced ones. Whoever can write such a config
	// also chooses where its credentials are sent, so give it none of the pod's own.
	TenantConfig ConfigHook
}

// ResourceHooks serve one Terraform type. They are called at every poll, so they
// should be quick, and give the same result for the same values.
type ResourceHooks struct {
	// Arguments may change, in place, the arguments that are planned. References,
	// Secrets and defaults are resolved by then. Required arguments may be absent
	// if the resource is only observed, and so is a name that defaults to the
	// external name. The spec is not changed.
	Arguments func(ctx context.Context, object Object, arguments Values) error

	// ConnectionDetails returns further keys for the connection Secret, given all
	// the attributes of the external resource, sensitive ones included. It is not
	// called for a resource that publishes no details. No key may start with
	// "attribute." or "jetway.". One that jetway.yaml declares too takes the hook's value.
	ConnectionDetails func(ctx context.Context, object Object, attributes Values) (map[string][]byte, error)
}

// A ConfigHook may change the provider block in place, typically to add
// short-lived credentials. All text that it adds is masked in messages.
//
// Its result serves every resource of the config. It is called again when the
// config changes, and when half of the time until expires has passed. If that
// fails, that is logged, and the earlier result serves until it expires. The zero time is never.
type ConfigHook func(ctx context.Context, config Object, block Values) (expires time.Time, err error)

// An Object is the Kubernetes object for which a hook is called.
type Object struct {
	// Namespace is empty for a cluster-scoped object.
	Namespace, Name     string
	Labels, Annotations map[string]string

	// Spec holds a provider config's own fields, which jetway.yaml declares under
	// provider.credentials and provider.spec, as decoded JSON. It is nil for a resource.
	Spec map[string]any
	// Credentials is the text that a provider config's spec.credentials leads to, or empty.
	Credentials string
}

// Values are a Terraform block under Terraform's names, as decoded JSON: each is
// nil, a string, a bool, a json.Number, a []any or a map[string]any. A block of at
// most one item is a list, as in Terraform. A hook may store whatever encodes as JSON.
type Values = map[string]any

func objectOf(m *metav1.ObjectMeta) Object {
	return Object{Namespace: m.Namespace, Name: m.Name, Labels: maps.Clone(m.Labels), Annotations: maps.Clone(m.Annotations)}
}

// hooks checks the author's hooks, and hands them to the packages that cannot import this one.
func (p Provider) hooks(log logr.Logger) (*hook.Set, error) {
	set := &hook.Set{
		Log:           log,
		Resources:     map[hook.Type]hook.Resource{},
		ClusterConfig: p.Hooks.ClusterConfig.internal(), TenantConfig: p.Hooks.TenantConfig.internal(),
	}
	var errs []error
	add := func(field string, mode tf.Mode, byType map[string]ResourceHooks) {
		var known []string
		for _, c := range p.Controllers {
			if c.DataSource == (mode == tf.Data) {
				known = append(known, c.TerraformType)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(byType)) {
			if !slices.Contains(known, name) {
				errs = append(errs, fmt.Errorf("the hooks' %s name %q, which this provider lacks%s", field, name, suggest.Hint(name, known)))
			}
			set.Resources[hook.Type{Name: name, Mode: mode}] = byType[name].internal()
		}
	}
	add("Resources", tf.Managed, p.Hooks.Resources)
	add("DataSources", tf.Data, p.Hooks.DataSources)
	return set, errors.Join(errs...)
}

func (h ResourceHooks) internal() (r hook.Resource) {
	if h.Arguments != nil {
		r.Arguments = func(ctx context.Context, m *metav1.ObjectMeta, v Values) error {
			return h.Arguments(ctx, objectOf(m), v)
		}
	}
	if h.ConnectionDetails != nil {
		r.Details = func(ctx context.Context, m *metav1.ObjectMeta, v Values) (map[string][]byte, error) {
			return h.ConnectionDetails(ctx, objectOf(m), v)
		}
	}
	return r
}

func (h ConfigHook) internal() hook.Config {
	if h == nil {
		return nil
	}
	return func(ctx context.Context, s hook.Subject, v Values) (time.Time, error) {
		config := objectOf(s.Meta)
		config.Spec, config.Credentials = s.Spec, s.Credentials
		return h(ctx, config, v)
	}
}
