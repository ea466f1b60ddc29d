// Package kube is how the commands for end users see a cluster: which Jetway providers it has,
// their kinds, and the objects that kubectl's flags select. It needs no right beyond those to the objects.
package kube

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// parallelCalls bounds the requests in flight.
const parallelCalls = 16

// Access holds kubectl's flags. Empty fields mean what they do to kubectl.
type Access struct {
	Kubeconfig, Context string
	Namespace           string
	AllNamespaces       bool
	Selector            string
}

// A Cluster is a connection to an API server, and the part of it that the flags select.
type Cluster struct {
	// Config makes further clients.
	Config  *rest.Config
	Objects dynamic.Interface

	// Namespace is that of the flag, or else of the kubeconfig's context. It is set even with AllNamespaces.
	Namespace     string
	AllNamespaces bool
	Selector      labels.Selector

	discovery *discovery.DiscoveryClient
	published publishedSchemas
}

// Connect reads the kubeconfig. It makes no request.
func Connect(access Access) (*Cluster, error) {
	if access.AllNamespaces && access.Namespace != "" {
		return nil, errors.New("--namespace and --all-namespaces cannot both be given")
	}
	selector, err := labels.Parse(access.Selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	if faults := validation.IsDNS1123Label(access.Namespace); access.Namespace != "" && len(faults) > 0 {
		return nil, fmt.Errorf("--namespace %q: %s", access.Namespace, strings.Join(faults, "; "))
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = access.Kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: access.Context}
	overrides.Context.Namespace = access.Namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)

	c := &Cluster{AllNamespaces: access.AllNamespaces, Selector: selector}
	if c.Config, err = loader.ClientConfig(); err != nil {
		return nil, fmt.Errorf("cannot find a cluster; give --kubeconfig or set KUBECONFIG: %w", err)
	}
	if c.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig's namespace: %w", err)
	}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	if c.Objects, err = dynamic.NewForConfig(c.Config); err != nil {
		return nil, err
	}
	if c.discovery, err = discovery.NewDiscoveryClientForConfig(c.Config); err != nil {
		return nil, err
	}
	return c, nil
}

// Resource returns the client for a kind. The namespace counts only if the kind is namespaced.
func (c *Cluster) Resource(kind Kind, namespace string) dynamic.ResourceInterface {
	client := c.Objects.Resource(kind.GroupVersion().WithResource(kind.Plural))
	if kind.Namespaced {
		return client.Namespace(namespace)
	}
	return client
}

// Selected returns the client for a kind in the namespaces that the flags select.
func (c *Cluster) Selected(kind Kind) dynamic.ResourceInterface {
	if c.AllNamespaces {
		return c.Resource(kind, "")
	}
	return c.Resource(kind, c.Namespace)
}
