// Package config configures Upjet, which calls the Terraform provider in its own process.
package config

import (
	_ "embed"

	"github.com/crossplane/upjet/v2/pkg/config"

	"example.org/provider-peer/internal/provider"
)

//go:embed schema.json
var schema []byte

var externalNames = map[string]config.ExternalName{
	"peer_account": config.NameAsIdentifier,
	"peer_alias":   config.TemplatedStringAsIdentifier("name", "{{ .parameters.zone }}:{{ .external_name }}"),
	"peer_key":     config.IdentifierFromProvider,
}

// GetProvider configures the cluster-scoped kinds.
func GetProvider() *config.Provider { return newProvider("peer.example.org") }

// GetProviderNamespaced configures the namespaced kinds.
func GetProviderNamespaced() *config.Provider { return newProvider("peer.m.example.org") }

func newProvider(group string) *config.Provider {
	p := config.NewProvider(schema, "peer", "example.org/provider-peer", []byte("name: peer"),
		config.WithRootGroup(group),
		config.WithIncludeList(nil),
		config.WithTerraformPluginSDKIncludeList([]string{"peer_account$", "peer_alias$", "peer_key$"}),
		config.WithTerraformProvider(provider.New()),
		config.WithFeaturesPackage("internal/features"),
		config.WithBasePackages(config.BasePackages{APIVersion: []string{"v1beta1"}}),
		config.WithDefaultResourceOptions(func(r *config.Resource) {
			r.ShortGroup, r.ExternalName = "iam", externalNames[r.Name]
			r.InitializerFns = append(r.InitializerFns, config.TagInitializer)
		}))
	p.AddResourceConfigurator("peer_key", func(r *config.Resource) {
		r.References["account"] = config.Reference{TerraformName: "peer_account"}
	})
	p.ConfigureResources()
	return p
}
