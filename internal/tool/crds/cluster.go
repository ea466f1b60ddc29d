package crds

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"

	"github.com/jetway-io/jetway/internal/generator/compat"
)

const (
	fieldManager = "jetway"
	// parallelCalls bounds the requests in flight.
	parallelCalls = 8
	// establishTimeout is generous, since an API server is slow to serve thousands of new CRDs.
	establishTimeout = 5 * time.Minute
)

var definitionResource = extv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// Access says how to reach a cluster. Empty fields mean what they do to kubectl.
type Access struct {
	Kubeconfig, Context string
}

// A Cluster is a connection to an API server.
type Cluster struct {
	Objects  dynamic.Interface
	Metadata metadata.Interface
	// NoWebhook is set while the provider's conversion webhook cannot answer. A plan then checks objects only in their stored version.
	NoWebhook bool
}

// Connect reads the kubeconfig. It makes no request.
func Connect(access Access) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = access.Kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: access.Context}).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot find a cluster; give --kubeconfig or set KUBECONFIG: %w", err)
	}
	return NewCluster(config)
}

// NewCluster is [Connect] for a config in hand.
func NewCluster(config *rest.Config) (c *Cluster, err error) {
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c = &Cluster{}
	if c.Objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	c.Metadata, err = metadata.NewForConfig(config)
	return c, err
}

// each calls do for 0 to n-1, up to limit at a time, and stops at the first error.
func each(ctx context.Context, limit, n int, do func(ctx context.Context, i int) error) error {
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(limit)
	for i := range n {
		g.Go(func() error { return do(ctx, i) })
	}
	return g.Wait()
}

// ListCRDs returns the metadata of all the cluster's CRDs.
func (c *Cluster) ListCRDs(ctx context.Context) ([]metav1.PartialObjectMetadata, error) {
	list, err := c.Metadata.Resource(definitionResource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot list the cluster's CRDs: %w", err)
	}
	return list.Items, nil
}

// definitions returns the cluster's CRDs whose names are wanted.
func (c *Cluster) definitions(ctx context.Context, wanted func(name string) bool) ([]*compat.CRD, error) {
	list, err := c.ListCRDs(ctx)
	if err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(crd metav1.PartialObjectMetadata) bool { return !wanted(crd.Name) })
	all := make([]*compat.CRD, len(list))
	if err := each(ctx, parallelCalls, len(list), func(ctx context.Context, i int) (err error) {
		all[i], err = c.definition(ctx, list[i].Name)
		return err
	}); err != nil {
		return nil, err
	}
	return all, nil
}

func (c *Cluster) definition(ctx context.Context, name string) (*compat.CRD, error) {
	u, err := c.Objects.Resource(definitionResource).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot read the CRD %s: %w", name, err)
	}
	return typed(u)
}

func typed(u *unstructured.Unstructured) (*compat.CRD, error) {
	crd := &compat.CRD{}
	return crd, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, crd)
}

// apply makes a server-side apply, and returns the CRD as the server then has it.
// A resourceVersion makes it fail if the CRD has changed since it was checked.
func (c *Cluster) apply(ctx context.Context, crd *compat.CRD, resourceVersion string, dryRun bool) (*compat.CRD, error) {
	body, err := json.Marshal(struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta                  `json:"metadata"`
		Spec            extv1.CustomResourceDefinitionSpec `json:"spec"`
	}{
		crd.TypeMeta,
		metav1.ObjectMeta{Name: crd.Name, Labels: crd.Labels, Annotations: crd.Annotations, ResourceVersion: resourceVersion},
		crd.Spec,
	})
	if err != nil {
		return nil, err
	}
	// Force takes over from kubectl or Helm, whichever installed the CRD before.
	options := metav1.PatchOptions{FieldManager: fieldManager, Force: new(true)}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	u, err := c.Objects.Resource(definitionResource).Patch(ctx, crd.Name, types.ApplyPatchType, body, options)
	if err != nil {
		return nil, err
	}
	return typed(u)
}

func (c *Cluster) awaitEstablished(ctx context.Context, name string) error {
	why := "the API server has not got to it"
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, establishTimeout, true, func(ctx context.Context) (bool, error) {
		crd, err := c.definition(ctx, name)
		if err != nil {
			return false, err
		}
		established := false
		for _, condition := range crd.Status.Conditions {
			if condition.Type == extv1.NamesAccepted && condition.Status == extv1.ConditionFalse {
				return false, fmt.Errorf("its names are not accepted: %s", condition.Message)
			}
			if condition.Type == extv1.Established {
				established, why = condition.Status == extv1.ConditionTrue, condition.Message
			}
		}
		return established, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("%s: %w", why, err)
	}
	return err
}

// eachObject visits all the objects of a CRD, as one of its versions shows them.
func (c *Cluster) eachObject(ctx context.Context, crd *compat.CRD, version string, visit func(*unstructured.Unstructured)) error {
	resource := c.Objects.Resource(schema.GroupVersionResource{Group: crd.Spec.Group, Version: version, Resource: crd.Spec.Names.Plural})
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return resource.List(ctx, options)
	})
	err := pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		visit(object.(*unstructured.Unstructured))
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot list the objects of %s, to check them: %w", crd.Name, err)
	}
	return nil
}
