package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/publicsuffix"

	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/tf/install"
)

const (
	apiVersion = "jetway.io/v1alpha1"
	kind       = "Provider"

	maxBytes = 4 << 20
)

var (
	labelFormat = format{
		regexp.MustCompile(`^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`),
		"at most 63 lower-case letters, digits and dashes, starting with a letter",
	}
	domainFormat = format{
		regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)+$`),
		"a lower-case domain name with a dot, such as aws.example.org",
	}
	versionFormat = format{
		regexp.MustCompile(`^v[1-9][0-9]*((alpha|beta)[1-9][0-9]*)?$`),
		"a Kubernetes API version, such as v1alpha1 or v1",
	}
)

// Load reads the jetway.yaml in dir, and the other inputs beside it. Mistakes
// in jetway.yaml are returned as [*Errors].
//
// If the file is YAML and names a provider, the mistakes come with the rest of
// the Config. That is fit only for finding more mistakes, against the schema.
func Load(dir string) (*Config, error) {
	filename := filepath.Join(dir, FileName)
	file, err := os.Open(filename)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(dir, "jetway.yml")); err == nil {
			return nil, fmt.Errorf("%s does not exist; rename jetway.yml to it", filename)
		}
		return nil, fmt.Errorf("%s does not exist; `jetway init` starts a project", filename)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	cfg, err := read(filename, file)
	if cfg != nil {
		for name, content := range map[string]*[]byte{LockName: &cfg.Lock, DescriptionsName: &cfg.Descriptions, ProviderDocsName: &cfg.ProviderDocs, SamplesName: &cfg.Samples} {
			var readErr error
			if *content, readErr = os.ReadFile(filepath.Join(dir, name)); readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
				return nil, readErr
			}
		}
	}
	return cfg, err
}

// Parse is [Load] for content in memory. The filename appears in errors, and
// Docs and Output are resolved against its folder.
func Parse(filename string, content []byte) (*Config, error) {
	return read(filename, bytes.NewReader(content))
}

func read(filename string, r io.Reader) (*Config, error) {
	text, err := textfile.Read(r, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filename, err)
	}
	d := &decoder{file: filename}
	root := d.document(text)
	if root == nil {
		return nil, d.errs.Err()
	}
	cfg := d.config(root)
	if _, err := install.ParseAddress(cfg.Terraform.Source); err != nil || d.visited > maxNodes {
		return nil, cmp.Or(d.errs.Err(), err)
	}
	cfg.setDefaults(filepath.Dir(filename))
	return cfg, d.errs.Err()
}

func (d *decoder) config(root *yaml.Node) *Config {
	c := &Config{}
	if d.expect("", root, yaml.MappingNode, "a mapping of keys such as name and terraform") == nil {
		return c
	}
	var gotAPIVersion, gotKind string
	var gotTerraform bool
	d.object("", root, keys{
		"apiVersion": func(k string, n *yaml.Node) { gotAPIVersion = oneOf(d, k, n, apiVersion) },
		"kind":       func(k string, n *yaml.Node) { gotKind = oneOf(d, k, n, kind) },
		"name":       func(k string, n *yaml.Node) { c.Name = d.formatted(k, n, labelFormat) },
		"terraform":  func(k string, n *yaml.Node) { c.Terraform, gotTerraform = d.terraform(k, n), true },
		"api":        func(k string, n *yaml.Node) { c.API = d.api(k, n) },
		"docs":       func(k string, n *yaml.Node) { c.Docs = d.text(k, n) },
		"output":     func(k string, n *yaml.Node) { c.Output = d.text(k, n) },
		"include":    func(k string, n *yaml.Node) { c.Resources.Include = d.patterns(k, n) },
		"exclude":    func(k string, n *yaml.Node) { c.Resources.Exclude = d.patterns(k, n) },
		"resources":  func(k string, n *yaml.Node) { c.Resources.Rules = d.rules(k, n, forResource) },
		"dataSources": func(k string, n *yaml.Node) {
			d.object(k, n, keys{
				"include": func(k string, n *yaml.Node) { c.DataSources.Include = d.patterns(k, n) },
				"exclude": func(k string, n *yaml.Node) { c.DataSources.Exclude = d.patterns(k, n) },
				"rules":   func(k string, n *yaml.Node) { c.DataSources.Rules = d.rules(k, n, forDataSource) },
			})
		},
		"connectionStores": func(k string, n *yaml.Node) {
			for _, item := range d.items(k, n) {
				if store := oneOf(d, "an item of "+k, item, StoreVault); store != "" && !slices.Contains(c.ConnectionStores, store) {
					c.ConnectionStores = append(c.ConnectionStores, store)
				}
			}
		},
		"provider": func(k string, n *yaml.Node) { c.Provider = d.provider(k, n) },
	})
	d.require(root, gotAPIVersion != "", "apiVersion", apiVersion)
	d.require(root, gotKind != "", "kind", kind)
	d.require(root, gotTerraform, "terraform", "{source: hashicorp/aws, version: 6.46.0}")
	return c
}

func (d *decoder) require(parent *yaml.Node, present bool, key, example string) {
	if !present {
		d.failf(parent, "%s is missing; write, for example, `%s: %s`", key, key[strings.LastIndexByte(key, '.')+1:], example)
	}
}

func (d *decoder) terraform(key string, n *yaml.Node) Terraform {
	var t Terraform
	d.object(key, n, keys{
		"source": func(k string, n *yaml.Node) {
			t.Source = strings.ToLower(d.text(k, n))
			if _, err := install.ParseAddress(t.Source); err != nil && t.Source != "" {
				d.failf(n, "%v", err)
			}
		},
		"docs": func(k string, n *yaml.Node) { t.Docs = d.text(k, n) },
		"version": func(k string, n *yaml.Node) {
			if t.Version = d.text(k, n); t.Version == "" {
				return
			}
			if version, err := install.ParseVersion(t.Version); err != nil {
				d.failf(n, "%v", err)
			} else {
				t.Version = version
			}
		},
	})
	d.require(n, t.Source != "", key+".source", "hashicorp/aws")
	d.require(n, t.Version != "", key+".version", "6.46.0")
	return t
}

func (d *decoder) api(key string, n *yaml.Node) API {
	var a API
	var group *yaml.Node
	d.object(key, n, keys{
		"group":           func(k string, n *yaml.Node) { a.Group, group = d.group(k, n), n },
		"namespacedGroup": func(k string, n *yaml.Node) { a.NamespacedGroup = d.group(k, n) },
		"version":         func(k string, n *yaml.Node) { a.Version = d.formatted(k, n, versionFormat) },
		"scope":           func(k string, n *yaml.Node) { a.Scope = oneOf(d, k, n, ScopeNamespaced, ScopeCluster, ScopeBoth) },
		"grouping":        func(k string, n *yaml.Node) { a.Grouping = oneOf(d, k, n, GroupingService, GroupingFlat) },
		"conventions":     func(k string, n *yaml.Node) { a.Conventions = oneOf(d, k, n, ConventionsJetway, ConventionsUpjet) },
	})
	// Namespaced kinds get an m after the first label, so the rest has to be the author's own domain.
	_, domain, _ := strings.Cut(a.Group, ".")
	suffix, icann := publicsuffix.PublicSuffix(a.Group)
	switch {
	case a.Group == "":
	case a.NamespacedGroup == a.Group && a.Scope == ScopeBoth:
		d.failf(group, "%s.group and %[1]s.namespacedGroup must differ, since each kind is in both", key)
	case a.NamespacedGroup == "" && (!strings.Contains(domain, ".") || icann && len(suffix) >= len(domain)):
		d.failf(group, "%s.group cannot be %q: namespaced kinds would be in %s, outside that domain; put the provider's name first, as in NAME.%[2]s",
			key, a.Group, NamespacedGroupOf(a.Group))
		a.Group = ""
	}
	return a
}

// group reads a root group.
func (d *decoder) group(key string, n *yaml.Node) string {
	group := d.formatted(key, n, domainFormat)
	if strings.HasSuffix("."+group, ".k8s.io") || strings.HasSuffix("."+group, ".kubernetes.io") {
		d.failf(n, "%s cannot be %q: Kubernetes keeps k8s.io and kubernetes.io for its own APIs; use a domain of yours", key, group)
		return ""
	}
	return group
}

func (c *Config) setDefaults(dir string) {
	providerType := c.Terraform.Source[strings.LastIndexByte(c.Terraform.Source, '/')+1:]
	if providerType[0] <= '9' {
		providerType = "tf-" + providerType // Kubernetes names start with a letter.
	}
	c.Name = cmp.Or(c.Name, strings.ReplaceAll(providerType, "_", "-"))
	c.API.Group = cmp.Or(c.API.Group, c.Name+".jetway.io")
	c.API.NamespacedGroup = cmp.Or(c.API.NamespacedGroup, NamespacedGroupOf(c.API.Group))
	c.API.Version = cmp.Or(c.API.Version, "v1alpha1")
	c.Provider.Version = cmp.Or(c.Provider.Version, c.API.Version)
	c.API.Conventions = cmp.Or(c.API.Conventions, ConventionsJetway)
	c.API.Scope = cmp.Or(c.API.Scope, ScopeNamespaced)
	c.API.Grouping = cmp.Or(c.API.Grouping, GroupingService)
	c.DataSources.fallback = &Selection{Include: c.Resources.Include, Exclude: c.Resources.Exclude}

	c.Output = resolve(dir, c.Output)
	if c.Docs != "" {
		c.Docs = resolve(dir, c.Docs)
	}
	if docs := c.Terraform.Docs; docs != "" && docs != NoDocs && !IsURL(docs) {
		c.Terraform.Docs = resolve(dir, docs)
	}
}

// resolve takes either kind of slash, so that one file works on every system.
func resolve(dir, path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
