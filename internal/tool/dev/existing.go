package dev

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/jetway-io/jetway/internal/tool/atomicfile"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	// pinnedKubeconfig is the environment's copy of an existing cluster's kubeconfig.
	pinnedKubeconfig = "kubeconfig"
	// leaseLife is far more than a lease's own duration, since clocks need not agree.
	leaseLife = 2 * time.Minute
)

// pinContext copies the current context of a kubeconfig. The provider reads its
// kubeconfig at every restart, and must not follow a `kubectl config use-context`.
func pinContext(from, to string) error {
	c, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: from}).Load()
	if err != nil {
		return err
	}
	if err := clientcmdapi.MinifyConfig(c); err != nil {
		return err
	}
	content, err := clientcmd.Write(*c)
	if err != nil {
		return err
	}
	return atomicfile.WritePrivate(to, content)
}

// checkAlone refuses an existing cluster whose resources belong to another
// installation of the provider. This one would manage them with this machine's credentials.
func (env *Environment) checkAlone(ctx context.Context, api *API) error {
	if _, _, err := env.Installed(ctx, api); err != nil || env.plane != nil {
		return err
	}
	leases, err := env.Objects.Resource(coordinationv1.SchemeGroupVersion.WithResource("leases")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("cannot tell if the provider already runs in the cluster: %w", err)
	}
	ours := regexp.MustCompile(`^jetway-` + regexp.QuoteMeta(api.Name) + `(\.[a-z0-9-]+)?-\d+-of-\d+$`)
	for _, u := range leases.Items {
		var lease coordinationv1.Lease
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &lease); err != nil {
			return err
		}
		holder, renewed := lease.Spec.HolderIdentity, lease.Spec.RenewTime
		if ours.MatchString(lease.Name) && holder != nil && *holder != "" && renewed != nil && time.Since(renewed.Time) < leaseLife {
			return fmt.Errorf("%s holds the lease %s/%s, so this provider already runs in the cluster, "+
				"and a second one would manage the same resources; use another cluster", *holder, lease.Namespace, lease.Name)
		}
	}
	states, err := env.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).
		List(ctx, metav1.ListOptions{LabelSelector: apis.LabelState, FieldSelector: "metadata.namespace!=" + Namespace})
	if err != nil {
		return fmt.Errorf("cannot tell if the provider has state in the cluster: %w", err)
	}
	for _, state := range states.Items {
		kind, _, _ := strings.Cut(state.Annotations[apis.AnnotationStateOf], "/")
		if _, ok := api.Kinds[schema.ParseGroupKind(kind)]; ok {
			return fmt.Errorf("another installation of this provider keeps state in the namespace %s (the Secret %s). "+
				"This one looks only in %s, and would take that state for lost; use another cluster", state.Namespace, state.Name, Namespace)
		}
	}
	return nil
}
