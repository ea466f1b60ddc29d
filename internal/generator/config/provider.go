package config

import "go.yaml.in/yaml/v3"

// Provider shapes the provider config kinds.
type Provider struct {
	// Version takes the place of api.version.
	Version string
	// Fields are the rules for the provider block.
	Fields FieldRules
}

func (d *decoder) provider(key string, n *yaml.Node) Provider {
	var p Provider
	d.object(key, n, keys{
		"version": func(k string, n *yaml.Node) { p.Version = d.formatted(k, n, versionFormat) },
		"fields":  func(k string, n *yaml.Node) { p.Fields = d.fieldRules(k, n, forProvider) },
	})
	return p
}
