package dev

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tool/crds"
)

// ErrRefused is the cause of the error for a change that would break the
// published API, or objects in the cluster.
var ErrRefused = errors.New("refused")

// Installed returns the provider's kinds that the cluster serves, and the names of
// the CRDs in its groups that it no longer has.
func (env *Environment) Installed(ctx context.Context, api *API) (kinds []Kind, dropped []string, err error) {
	list, err := env.ListCRDs(ctx)
	if err != nil {
		return nil, nil, err
	}
	byName := map[string]Kind{}
	for _, kind := range api.Kinds {
		byName[kind.Resource.GroupResource().String()] = kind
	}
	for _, crd := range list {
		kind, ours := byName[crd.Name]
		_, group, _ := strings.Cut(crd.Name, ".")
		switch owner := metav1.GetControllerOf(&crd); {
		case ours && owner != nil:
			return nil, nil, fmt.Errorf("the CRD %s belongs to the %s %s, so this provider already runs in the cluster, "+
				"and a second one would manage the same resources; use another cluster", crd.Name, owner.Kind, owner.Name)
		case ours:
			kinds = append(kinds, kind)
		case api.Owns(group):
			dropped = append(dropped, crd.Name)
		}
	}
	return kinds, dropped, nil
}

// planCRDs covers the wanted kinds, the provider configs and Previews, and all that is installed already.
func (env *Environment) planCRDs(ctx context.Context, api *API, wanted []Kind) (crds.Plan, error) {
	installed, dropped, err := env.Installed(ctx, api)
	if err != nil {
		return nil, err
	}
	for _, name := range dropped {
		env.Logf("The provider no longer has %s. That CRD and its objects are kept, and nothing reconciles them.", name)
	}
	chosen := sets.New(wanted...).Insert(installed...)
	for _, kind := range api.Kinds {
		if kind.Mode == tf.Provider {
			chosen.Insert(kind)
		}
	}

	return env.planKinds(ctx, api, chosen.UnsortedList()...)
}

func (env *Environment) planKinds(ctx context.Context, api *API, kinds ...Kind) (crds.Plan, error) {
	var files []string
	for _, kind := range kinds {
		files = append(files, filepath.Join(api.crdDir(), kind.Resource.Group+"_"+kind.Resource.Resource+".yaml"))
	}
	source, err := crds.OpenFiles(api.crdDir(), files)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("a CRD is missing; run `jetway generate`: %w", err)
	}
	if err != nil {
		return nil, err
	}
	env.NoWebhook = env.provider == nil || env.plane == nil
	plan, err := env.Plan(ctx, source)
	if err != nil || !plan.Refused() {
		return plan, err
	}
	var problems strings.Builder
	for _, step := range plan {
		for _, problem := range step.Problems {
			fmt.Fprintf(&problems, "\n  %s: %s", step.Name, strings.TrimSpace(problem.Object+" "+problem.Message))
		}
	}
	return nil, fmt.Errorf("the new CRDs were %w, and none was changed:%s", ErrRefused, &problems)
}

func (env *Environment) applyCRDs(ctx context.Context, plan crds.Plan) error {
	counts := map[crds.Action]int{}
	for _, step := range plan {
		counts[step.Action]++
	}
	env.Logf("Installing CRDs: %d new, %d changed, %d unchanged.", counts[crds.Create], counts[crds.Update], counts[crds.Unchanged])
	return env.Apply(ctx, plan)
}

// installOne adds a kind while the provider runs, and returns once the API server answers for it.
func (env *Environment) installOne(ctx context.Context, api *API, kind Kind) error {
	plan, err := env.planKinds(ctx, api, kind)
	if err != nil {
		return err
	}
	if err := env.Apply(ctx, plan); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := env.Metadata.Resource(kind.Resource).List(ctx, metav1.ListOptions{Limit: 1})
		return !apierrors.IsNotFound(err), nil
	})
}

// EnsureNamespace creates a namespace, unless it exists.
func (env *Environment) EnsureNamespace(ctx context.Context, name string) error {
	namespaces := env.Objects.Resource(corev1.SchemeGroupVersion.WithResource("namespaces"))
	if _, err := namespaces.Get(ctx, name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	namespace.SetName(name)
	if _, err := namespaces.Create(ctx, namespace, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("cannot create the namespace %s: %w", name, err)
	}
	return nil
}

// EnsureDefaultConfigs gives each scope an empty provider config named default,
// if it has none and the provider requires no argument.
func (env *Environment) EnsureDefaultConfigs(ctx context.Context, api *API) error {
	configs, err := api.defaultConfigs()
	if err != nil {
		return err
	}
	for _, c := range configs {
		if api.requiresSettings && c.hasArguments() {
			continue
		} else if c.hasArguments() {
			// They show what a user might fill in.
			c.SetAnnotations(nil)
			c.Object["spec"] = map[string]any{"config": map[string]any{}}
		}
		// With this, a later `kubectl apply` takes the object over without a warning.
		applied, err := c.MarshalJSON()
		if err != nil {
			return err
		}
		c.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)})
		resource := api.Kinds[c.GroupVersionKind().GroupKind()].Resource
		if _, err := env.Objects.Resource(resource).Create(ctx, c.Unstructured, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("cannot create the %s default: %w", c.GetKind(), err)
		}
	}
	return nil
}
