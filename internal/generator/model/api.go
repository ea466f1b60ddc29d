package model

import (
	"path"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A Kind is a resource in one scope: one CRD, and one Go type.
type Kind struct {
	Names
	Scope    Scope
	Resource *Resource

	// Namespaced is the scope of the objects. It differs from Scope for the
	// ClusterProviderConfig that serves namespaced kinds.
	Namespaced bool
	// Usage marks a ProviderConfigUsage, which has neither a spec nor a status.
	Usage bool
	// Preview marks the kind through which commands ask the provider.
	Preview bool

	Description string
	Categories  []string
	// Annotations are key and value, in order of key.
	Annotations [][2]string
	Columns     []Column

	// Object has the properties spec and status.
	Object *Struct
	Spec   *Struct
	Status *Struct

	// Variants holds, by version, the kind as it is in each version that has other fields.
	Variants map[string]*Kind
}

// Auxiliary reports whether only programs write the kind's objects. It then has no Spec, example or reference page.
func (k *Kind) Auxiliary() bool { return k.Usage || k.Preview }

// WithoutAuxiliaries returns the kinds that people write.
func WithoutAuxiliaries(kinds []*Kind) []*Kind {
	return slices.DeleteFunc(slices.Clone(kinds), (*Kind).Auxiliary)
}

// Group returns the name of the kind's API group.
func (k *Kind) Group() string { return k.Resource.Group.Name(k.Scope) }

// Versions returns the API versions that are served, starting with the stored one.
func (k *Kind) Versions() []string { return k.Resource.VersionsIn(k.Scope) }

// Version returns the API version that is stored.
func (k *Kind) Version() string { return k.Versions()[0] }

// ObjectScope returns the scope that the kind's CRD declares.
func (k *Kind) ObjectScope() Scope {
	if k.Namespaced {
		return Namespaced
	}
	return Cluster
}

// ExamplePath returns where the kind's example manifest goes.
func (k *Kind) ExamplePath() string {
	return path.Join("examples/generated", k.Scope.Folder(), k.Resource.Group.Folder, k.FileStem()+".yaml")
}

// FileStem returns the kind as it appears in file names.
func (n Names) FileStem() string { return strings.ToLower(n.Kind) }

// A Column is a column that kubectl get prints.
type Column struct {
	Name     string
	Type     string
	JSONPath string
}

// A Struct is a Go struct, and an object in a CRD.
type Struct struct {
	Name string
	// Shared is true for a type that both scopes use.
	Shared bool

	// Embeds are inlined, before the properties. So is Inline, if it is set.
	Embeds      []External
	Inline      *Struct
	Properties  []Property
	Validations []Validation
}

// A Property is a field of a Struct.
type Property struct {
	JSON        string
	Go          string
	Description string
	Value       Value

	// Required is OpenAPI's. Required arguments are left to Validations.
	Required bool
	// Direct holds a struct by value, where Go would otherwise get a pointer.
	Direct   bool
	MaxItems int
	// Set marks a list whose items are unique, and are merged one by one.
	Set bool
	// Atomic marks a struct that one manager owns whole, so metadata.managedFields does not list its fields.
	Atomic bool
	// Enum, if it is not empty, holds the values that a string may have.
	Enum []string
	// Default is JSON, or empty.
	Default string
}

// A Value is the type of a property: a leaf inside any number of collections.
// Values can be compared with ==.
type Value struct {
	// Collections has a ListOf or a MapOf for each level, outermost first.
	Collections string

	// Exactly one of these is set. A Scalar is a type that Go copies by assignment.
	Scalar   schema.Kind
	External External
	Struct   *Struct

	// Unsized leaves open how many bits an integer has.
	Unsized bool
}

// The levels of Value.Collections.
const (
	ListOf = '['
	MapOf  = '{'
)

// Elem returns the type of the elements of a collection.
func (v Value) Elem() Value {
	v.Collections = v.Collections[1:]
	return v
}

// An External is a Go type that generated code imports: its package, a dot and
// its name.
type External string

// Packages that generated code imports.
const (
	APIsPackage          = "github.com/jetway-io/jetway/pkg/apis"
	CrossplanePackage    = "github.com/crossplane/crossplane/apis/v2/core/v2"
	MetaPackage          = "k8s.io/apimachinery/pkg/apis/meta/v1"
	RuntimePackage       = "k8s.io/apimachinery/pkg/runtime"
	APIExtensionsPackage = "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// The external types.
const (
	// AnyValue is any JSON value, and AnyObject any JSON object.
	AnyValue  External = APIExtensionsPackage + ".JSON"
	AnyObject External = RuntimePackage + ".RawExtension"
	TypeMeta  External = MetaPackage + ".TypeMeta"

	ManagedSpec        External = CrossplanePackage + ".ManagedResourceSpec"
	ClusterManagedSpec External = CrossplanePackage + ".ClusterManagedResourceSpec"
	ConfigStatus       External = CrossplanePackage + ".ProviderConfigStatus"
	ConfigUsage        External = CrossplanePackage + ".TypedProviderConfigUsage"
	ClusterConfigUsage External = CrossplanePackage + ".ProviderConfigUsage"

	ConfigSpec        External = APIsPackage + ".ProviderConfigSpec"
	ClusterConfigSpec External = APIsPackage + ".ClusterProviderConfigSpec"
	ResourceStatus    External = APIsPackage + ".ResourceStatus"
	Lifecycle         External = APIsPackage + ".Lifecycle"
	ValueFrom         External = APIsPackage + ".ValueFrom"
	SecretReference   External = APIsPackage + ".SecretReference"
	ResourceReference External = APIsPackage + ".Reference"
	ResourceSelector  External = APIsPackage + ".Selector"
	PreviewSpec       External = APIsPackage + ".PreviewSpec"
	PreviewStatus     External = APIsPackage + ".PreviewStatus"
)

// Externals returns every external type.
func Externals() []External {
	return []External{
		AnyValue, AnyObject, TypeMeta, ManagedSpec, ClusterManagedSpec, ConfigStatus, ConfigSpec, ClusterConfigSpec,
		ResourceStatus, Lifecycle, ValueFrom, SecretReference, ResourceReference, ResourceSelector, ConfigUsage, ClusterConfigUsage,
		PreviewSpec, PreviewStatus,
	}
}

// Split returns the type's import path and name.
func (e External) Split() (pkg, name string) {
	i := strings.LastIndexByte(string(e), '.')
	return string(e[:i]), string(e[i+1:])
}

// Sentences joins the texts that are not empty, ending each but the last with a
// full stop if it has none.
func Sentences(texts ...string) string {
	var joined string
	for _, text := range texts {
		switch {
		case joined == "" || text == "":
			joined += text
		case strings.ContainsAny(joined[len(joined)-1:], ".!?:"):
			joined += " " + text
		default:
			joined += ". " + text
		}
	}
	return joined
}
