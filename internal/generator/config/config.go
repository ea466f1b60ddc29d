// Package config reads jetway.yaml.
//
// Loading is strict: an unknown key or a bad value is an [Error] with its line,
// and all of them are reported together. Whatever names a part of the provider's
// schema keeps its [Position], so that the generator, which has the schema, can
// report an unknown resource or field path in the same way.
package config

import (
	"slices"
	"strings"
)

// FileName is the name of the file that marks a provider project.
const FileName = "jetway.yaml"

// LockName is the name of the file, beside it, that records the published API.
const LockName = "jetway.lock"

// DescriptionsName is the name of the file, beside it, that describes fields better than the schema does.
const DescriptionsName = "descriptions.json.gz"

// ProviderDocsName is the name of the file, beside it, that holds what was learned from the Terraform provider's docs.
const ProviderDocsName = "docs.json.gz"

// SamplesName is the name of the file, beside it, that holds arguments which the plugin's validation accepts.
const SamplesName = "samples.json.gz"

// Config is the content of jetway.yaml, with defaults filled in.
type Config struct {
	// Name is the provider's short name, such as aws.
	Name      string
	Terraform Terraform
	API       API

	// Docs is a folder of the Terraform provider's registry-format docs, or
	// empty. Output is the folder that receives the generated files. Load
	// resolves both against the folder of jetway.yaml.
	Docs   string
	Output string

	// Resources holds the top-level keys include, exclude and resources.
	Resources Selection
	// DataSources holds dataSources. Without an include of its own, it takes
	// the include and exclude of Resources.
	DataSources Selection

	// Provider holds the key provider.
	Provider Provider

	// ConnectionStores are the stores of Jetway's to link into the provider.
	ConnectionStores []ConnectionStore

	// Lock is the content of jetway.lock, which the generator keeps to. It is nil
	// if there is none, and after Parse.
	Lock []byte
	// Descriptions, ProviderDocs and Samples are the content of their files, and nil in the same cases.
	Descriptions, ProviderDocs, Samples []byte
}

// Upjet reports whether the API follows Upjet's conventions.
func (c *Config) Upjet() bool { return c.API.Conventions == ConventionsUpjet }

// ConnectionStore names a place for connection details other than Secrets.
type ConnectionStore string

// StoreVault is the KV version 2 engine of Vault or OpenBao.
const StoreVault ConnectionStore = "vault"

// Terraform names the release of the Terraform provider to wrap.
type Terraform struct {
	// Source is [HOST/]NAMESPACE/TYPE, in lower case.
	Source string
	// Version has three parts and no leading v.
	Version string
	// Docs says where init and upgrade get the provider's documentation, as their flag --docs does. It may be empty.
	Docs string
}

// NoDocs is the value of Terraform.Docs that turns that off.
const NoDocs = "none"

// IsURL reports whether a source of docs is on a server, and not a folder.
func IsURL(docs string) bool { return strings.Contains(docs, "://") }

// API shapes the generated Kubernetes API as a whole.
type API struct {
	// Group is the root of all API groups, such as aws.jetway.io.
	Group string
	// NamespacedGroup is the root for namespaced kinds. By default it is Group with an m after the first label.
	NamespacedGroup string

	Version     string
	Scope       Scope
	Grouping    Grouping
	Conventions Conventions
}

// NamespacedGroupOf returns the default root of the namespaced groups, as Crossplane spells it.
func NamespacedGroupOf(group string) string { return strings.Replace(group, ".", ".m.", 1) }

// Conventions say whose ways the API follows, where Jetway's and Upjet's differ.
type Conventions string

// The values of api.conventions.
const (
	ConventionsJetway Conventions = "Jetway"
	ConventionsUpjet  Conventions = "Upjet"
)

// Scope says whether the generated kinds live in namespaces.
type Scope string

// The values of api.scope.
const (
	ScopeNamespaced Scope = "Namespaced"
	ScopeCluster    Scope = "Cluster"
	ScopeBoth       Scope = "Both"
)

// Grouping says how kinds are spread over API groups.
type Grouping string

// The values of api.grouping.
const (
	// GroupingService gives each service a group: aws_s3_bucket is Bucket in s3.
	GroupingService Grouping = "Service"
	// GroupingFlat puts every kind in the root group.
	GroupingFlat Grouping = "Flat"
)

// Selection picks resources or data sources, and holds the rules for them.
type Selection struct {
	// Include and Exclude are the patterns written for this selection. A nil
	// Include means that the key is absent; an empty one selects nothing. Use
	// Selects to test a name.
	Include []Pattern
	Exclude []Pattern

	// Rules are in order of rising precedence: globs as written, then exact names.
	Rules []Rule

	// fallback decides when Include is nil.
	fallback *Selection
}

// Excludes reports whether the selection's own exclude names the Terraform type.
func (s *Selection) Excludes(terraformType string) bool {
	return slices.ContainsFunc(s.Exclude, func(p Pattern) bool { return p.Matches(terraformType) })
}

// Selects reports whether the Terraform type is to be generated.
func (s *Selection) Selects(terraformType string) bool {
	switch {
	case s.Excludes(terraformType):
		return false
	case s.Include != nil:
		return slices.ContainsFunc(s.Include, func(p Pattern) bool { return p.Matches(terraformType) })
	default:
		return s.fallback == nil || s.fallback.Selects(terraformType)
	}
}

// Rule adjusts the resources or data sources that match its pattern. An empty
// or nil setting says nothing, and leaves the choice to other rules.
type Rule struct {
	Pattern Pattern

	// Group is the service label that goes before the root group, such as ec2.
	Group  string
	Kind   string
	Plural string
	// Version takes the place of api.version.
	Version string

	ExternalName *ExternalName

	// OwnerTags names the map of tags that says which object owns the resource.
	// With an empty text, it takes back an earlier rule.
	OwnerTags *Pattern

	// Volatile lists computed paths that change on every read.
	Volatile []Pattern

	// ConnectionDetails are further keys of the connection Secret.
	ConnectionDetails []ConnectionDetail

	Fields FieldRules
}

// ConnectionDetail publishes an attribute under a key of the author's choice.
type ConnectionDetail struct {
	Pos Position
	Key string
	// Path is a dotted Terraform path, without indexes. If it is empty, the key is
	// taken back from an earlier rule.
	Path string
}

// ExternalName ties the crossplane.io/external-name annotation to a resource.
type ExternalName struct {
	Pos Position

	// Field is the top-level argument that takes the external name, or empty.
	Field string

	// ImportID is a template for the ID that imports the resource, or empty.
	// Each {{path}} in it stands for the value at that Terraform dotted path.
	ImportID string

	// The rest are for Upjet's conventions, and are as in the descriptor.
	Prefix, ID, Attribute string
	Explicit              bool
}

// FieldRules are in order of rising precedence: globs as written, then exact paths.
type FieldRules []FieldRule

// FieldRule adjusts the fields whose Terraform dotted path, without indexes,
// matches Path. An empty or nil setting says nothing.
type FieldRule struct {
	Path Pattern

	// Omit leaves the field out of the API.
	Omit *bool
	// Name is the field's name in the Kubernetes API.
	Name string
	// Ref and Selector are the names of the siblings that refer to other resources.
	Ref, Selector string
	Shape         Shape
	// Required asks for an argument that Terraform would let be left out.
	Required *bool
	// Plain lets a spec hold a sensitive value itself, as well as take it from a Secret.
	Plain *bool
	// Sensitive overrules the schema and the guess from the field's name.
	Sensitive *bool
	// References lists what the field may refer to. Empty but not nil means nothing.
	References []Reference
	// Restricted bars namespaced ProviderConfigs from setting the field. It is
	// set only in the rules for the provider block.
	Restricted *bool
	// Companion overrules the guess at a write-only argument's companion.
	Companion *Companion
}

// A Companion is the argument whose change makes the Terraform provider send a write-only value.
type Companion struct {
	Pos Position
	// Name is that of a field beside the write-only one, or in an object around it.
	// It is empty to say that there is no companion.
	Name string
}

// Shape says how a list or set of objects appears in the Kubernetes API.
type Shape string

// The values of a field rule's shape.
const (
	ShapeObject Shape = "Object"
	ShapeList   Shape = "List"
)

// Reference is one target that a field may refer to.
type Reference struct {
	Pos Position

	// Exactly one of Resource and DataSource is set, to a Terraform type name.
	Resource   string
	DataSource string

	// Attribute is the dotted path of the target's value. The default is id.
	Attribute string
	// Extract is a regular expression whose one group is the part of the value to take, or empty.
	Extract string
}
