package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"

	"github.com/jetway-io/jetway/pkg/apis"
)

// GrantKey returns the ConfigMap in which a namespace says who may refer to its resources.
// It is no annotation of the Namespace, since Crossplane lets no provider read those.
func GrantKey(namespace string) Key {
	return Key{Kind: ConfigMap, Namespace: namespace, Name: apis.ReferenceGrantName}
}

func (c *Cluster) watchGrants(ctx context.Context) error {
	informer := coreinformers.NewFilteredConfigMapInformer(c.Client, metav1.NamespaceAll, 0, nil,
		func(o *metav1.ListOptions) { o.FieldSelector = "metadata.name=" + apis.ReferenceGrantName })
	err := errors.Join(informer.SetTransform(stripMetadata), onChange(informer, func(before, after *corev1.ConfigMap, _ bool) {
		if either := cmp.Or(after, before); either.Name == apis.ReferenceGrantName {
			c.listener.ObjectChanged(GrantKey(either.Namespace), nil)
		}
	}))
	if err == nil {
		c.grants = informer.GetStore()
		go informer.RunWithContext(ctx)
		err = awaitSync(ctx, informer)
	}
	if err != nil {
		return fmt.Errorf("cannot list the ConfigMaps called %s: %w", apis.ReferenceGrantName, err)
	}
	return nil
}

// MayRefer reports whether resources in one namespace may refer to those in another.
func (c *Cluster) MayRefer(from, to string) bool {
	if from == to || c.options.OpenReferences {
		return true
	}
	obj, _, _ := c.grants.GetByKey(GrantKey(to).cacheKey())
	grant, ok := obj.(*corev1.ConfigMap)
	if !ok {
		return false
	}
	allowed := strings.Fields(strings.ReplaceAll(grant.Data[apis.ReferenceGrantKey], ",", " "))
	return slices.Contains(allowed, from) || slices.Contains(allowed, "*")
}
