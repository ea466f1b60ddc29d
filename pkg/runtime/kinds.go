package runtime

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/tf"
)

func (p Provider) managedKinds() []cluster.Definition {
	kinds := make([]cluster.Definition, len(p.Controllers))
	for i, c := range p.Controllers {
		kinds[i] = cluster.Definition{
			Kind: cluster.Kind{
				GroupVersionKind: schema.GroupVersionKind{Group: c.Group, Version: c.Version, Kind: c.Kind},
				Plural:           c.Plural, Namespaced: c.Namespaced,
			},
			Type: c.TerraformType, Mode: tf.Managed, Encoded: c.Descriptor, ConfigGroup: p.ClusterGroup,
		}
		if c.DataSource {
			kinds[i].Mode = tf.Data
		}
		if c.Namespaced {
			kinds[i].ConfigGroup = p.NamespacedGroup
		}
	}
	return kinds
}

func (p Provider) descriptors() []string {
	all := []string{p.ConfigDescriptor}
	for _, c := range p.Controllers {
		all = append(all, c.Descriptor)
	}
	return all
}

func (p Provider) configKinds() []cluster.Kind {
	var kinds []cluster.Kind
	add := func(group, kind, plural string, namespaced bool) {
		if group != "" {
			gvk := schema.GroupVersionKind{Group: group, Version: p.APIVersion, Kind: kind}
			kinds = append(kinds, cluster.Kind{GroupVersionKind: gvk, Plural: plural, Namespaced: namespaced})
		}
	}
	add(p.NamespacedGroup, cluster.ProviderConfig, "providerconfigs", true)
	add(p.NamespacedGroup, cluster.ClusterProviderConfig, "clusterproviderconfigs", false)
	add(p.ClusterGroup, cluster.ProviderConfig, "providerconfigs", false)
	return kinds
}
