// Package runtime runs a generated provider. Generated code describes its kinds
// with a [Provider], and the provider's main function hands that to [Main].
//
// One reconciler serves every kind. docs/architecture.md explains how it works.
package runtime

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/tf"
)

// SupportsGeneratedCodeV1 is referred to by generated code, so that a runtime
// which cannot serve that code fails to compile with it.
const SupportsGeneratedCodeV1 = true

// A Provider describes a generated provider. The generator fills it in.
type Provider struct {
	// Name is the provider's name, such as aws.
	Name string
	// Source is the Terraform provider's address, such as hashicorp/aws.
	Source string
	// Version is the Terraform provider's pinned version.
	Version string

	// APIVersion is the version of the provider config kinds, such as v1alpha1.
	APIVersion string
	// NamespacedGroup holds the ProviderConfig and ClusterProviderConfig of
	// namespaced kinds. It is empty when there are none.
	NamespacedGroup string
	// ClusterGroup holds the ProviderConfig of cluster-scoped kinds. It is
	// empty when there are none.
	ClusterGroup string
	// ConfigDescriptor describes the provider block. Its content is private.
	ConfigDescriptor string

	// Controllers has one entry for each kind.
	Controllers []Controller

	// ConnectionStores are the stores that a provider config may choose. A main
	// function may append its own.
	ConnectionStores []ConnectionStore

	// Hooks are for a main function to set. The generator sets none.
	Hooks Hooks
}

// A Controller describes one kind to the shared reconciler.
type Controller struct {
	Group   string
	Version string
	Kind    string
	Plural  string

	// Namespaced is false for a cluster-scoped kind.
	Namespaced bool

	// TerraformType is the type behind the kind, such as aws_vpc.
	TerraformType string
	// DataSource is true for a Lookup kind.
	DataSource bool

	// Descriptor describes the kind's fields. Its content is private, and it is
	// decoded when the kind is first used.
	Descriptor string
}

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

// followsUpjet reports whether the API has Upjet's conventions, which hold for all of its resources.
func (p Provider) followsUpjet() bool {
	i := slices.IndexFunc(p.Controllers, func(c Controller) bool { return !c.DataSource })
	if i < 0 {
		return false
	}
	// A damaged descriptor is reported when the plugin is verified.
	r, err := descriptor.Decode(p.Controllers[i].Descriptor)
	return err == nil && r.Upjet != nil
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
