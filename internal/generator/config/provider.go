package config

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/jetway-io/jetway/internal/resource/mapping"
)

// Provider shapes the provider config kinds.
type Provider struct {
	// Version takes the place of api.version.
	Version string
	// Categories are further names under which kubectl get lists the kinds.
	Categories []string
	// Fields are the rules for the provider block.
	Fields FieldRules

	// Credentials is the shipped mapping that the configs follow, or nil.
	Credentials    *mapping.Shipped
	CredentialsPos Position
	// CredentialKeys send keys of the credentials to arguments of other names.
	CredentialKeys []CredentialKey
	// Spec adds fields to the configs' spec, and changes those of the shipped mapping.
	Spec []SpecRule
}

// A CredentialKey gives the value of a key to the argument at a dotted Terraform path.
type CredentialKey struct {
	Pos     Position
	Key, To string
}

// A SpecRule declares a field of the configs' spec. An empty or nil setting says nothing.
type SpecRule struct {
	Pos Position
	// These are as in [mapping.Field]. Enum is empty but not nil to allow any value.
	Path, Type, Description, Default, To string
	Enum                                 []string
	Scope                                Scope
	Ignore                               *bool
}

var (
	categoryFormat = format{regexp.MustCompile(`^[a-z]([a-z0-9-]*[a-z0-9])?$`), "a word of lower-case letters, digits and hyphens"}
	// SpecName matches each part of the path of a field in the configs' spec.
	SpecName     = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)
	specTypeLeaf = regexp.MustCompile(`^(string|bool|integer|number|object|any)$`)
)

func (d *decoder) provider(key string, n *yaml.Node) Provider {
	var p Provider
	d.object(key, n, keys{
		"version": func(k string, n *yaml.Node) { p.Version = d.formatted(k, n, versionFormat) },
		"fields":  func(k string, n *yaml.Node) { p.Fields = d.fieldRules(k, n, forProvider) },
		"categories": func(k string, n *yaml.Node) {
			for _, item := range d.items(k, n) {
				if category := d.formatted("an item of "+k, item, categoryFormat); category != "" {
					p.Categories = append(p.Categories, category)
				}
			}
		},
		"credentials": func(k string, n *yaml.Node) {
			var names []string
			for _, s := range mapping.All {
				names = append(names, s.Name)
			}
			p.Credentials, p.CredentialsPos = mapping.Find(oneOf(d, k, n, names...)), d.pos(n)
		},
		"credentialKeys": func(k string, n *yaml.Node) {
			for _, e := range d.entries(k, n) {
				p.CredentialKeys = append(p.CredentialKeys, CredentialKey{d.pos(e.key), e.key.Value, d.text(k+"."+e.key.Value, e.value)})
			}
		},
		"spec": func(k string, n *yaml.Node) {
			for _, e := range d.entries(k, n) {
				p.Spec = append(p.Spec, d.specRule(k+"."+e.key.Value, e))
			}
		},
	})
	return p
}

func (d *decoder) specRule(key string, e entry) SpecRule {
	r := SpecRule{Pos: d.pos(e.key), Path: e.key.Value}
	for name := range strings.SplitSeq(r.Path, ".") {
		if !SpecName.MatchString(name) {
			d.failf(e.key, "%q is not a dotted path of names made of letters, digits, underscores and hyphens", r.Path)
			break
		}
	}
	d.object(key, e.value, keys{
		"type":        func(k string, n *yaml.Node) { r.Type = d.specType(k, n) },
		"description": func(k string, n *yaml.Node) { r.Description = d.text(k, n) },
		"to":          func(k string, n *yaml.Node) { r.To = d.text(k, n) },
		"ignore":      func(k string, n *yaml.Node) { r.Ignore = d.flag(k, n) },
		"scope":       func(k string, n *yaml.Node) { r.Scope = oneOf(d, k, n, ScopeBoth, ScopeNamespaced, ScopeCluster) },
		"default":     func(k string, n *yaml.Node) { r.Default = d.json(k, n) },
		"enum": func(k string, n *yaml.Node) {
			if items := d.items(k, n); items != nil {
				r.Enum = make([]string, len(items))
				for i, item := range items {
					r.Enum[i] = d.text("an item of "+k, item)
				}
			}
		},
	})
	return r
}

func (d *decoder) specType(key string, n *yaml.Node) string {
	text := d.text(key, n)
	if _, leaf := mapping.SplitType(text); text != "" && text != mapping.SecretRef && !specTypeLeaf.MatchString(leaf) {
		d.failf(n, "%s must be secretRef, or else string, bool, integer, number, object or any, inside any list() and map(); it is %q", key, text)
		return ""
	}
	return text
}

// json returns any value as JSON, or "" for null.
func (d *decoder) json(key string, n *yaml.Node) string {
	var v any
	err := n.Decode(&v)
	if err == nil && v == nil {
		return ""
	}
	data, jsonErr := json.Marshal(v)
	if err != nil || jsonErr != nil {
		d.failf(n, "%s must be a value that JSON can hold", key)
		return ""
	}
	return string(data)
}
