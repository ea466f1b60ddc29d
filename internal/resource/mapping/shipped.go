package mapping

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// A Field declares one field of the configs' spec.
type Field struct {
	// Path is dotted, and has no indexes.
	Path string
	// Type is a leaf inside any number of list() and map().
	Type        string
	Description string
	Enum        []string
	// Default is JSON, or empty.
	Default string
	// Scope is Namespaced or Cluster if only the configs of that scope have the field.
	Scope string

	// To is the dotted Terraform path of the argument that takes the value.
	To     string
	Ignore bool
	// Example is the field's value in a generated example, or empty to leave it out.
	Example string
}

// The leaves of a field's type.
const (
	String  = "string"
	Bool    = "bool"
	Integer = "integer"
	Number  = "number"
	Object  = "object"
	Any     = "any"
	// SecretRef is an object with the name, the namespace and a key of a Secret.
	SecretRef = "secretRef"
)

// A Shipped mapping knows the configs of one family of Upjet providers.
type Shipped struct {
	Name string
	// Fields are in order, parents first.
	Fields []Field
	// Needs are arguments without which a Terraform provider is not one of the family.
	Needs []string
	// Harmless are arguments that are named or described like files, and that a tenant needs.
	Harmless []string

	// apply reads the credentials, and whatever else takes more than a [Field.To].
	apply func(*run)
	// finish, if set, completes the whole block.
	finish func(*run)
	// borrows, if set, is as [Borrows].
	borrows func(tf.Object) string
}

// The shipped mappings.
var (
	// JSON is that of Upjet's template: the credentials are an object of arguments.
	JSON = &Shipped{Name: "JSON", Fields: credentialFields(CommonSources...), apply: func(r *run) { r.setKeys(r.document(), sameKey) }}
	// Text leaves the credentials to one argument, or to a hook.
	Text = &Shipped{Name: "Text", Fields: credentialFields(CommonSources...), apply: applyText}

	// All are in the order in which they are listed to people.
	All = []*Shipped{JSON, Text, AWS, Azure, Google, Keycloak, Vault}
)

// Find returns the shipped mapping of a name, or nil.
func Find(name string) *Shipped {
	if i := slices.IndexFunc(All, func(s *Shipped) bool { return s.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

func applyText(r *run) {
	if !r.read() {
		return
	}
	r.Credentials = strings.TrimSpace(r.Credentials)
	i := slices.IndexFunc(r.Provider.Spec.Fields, func(f descriptor.SpecField) bool { return f.Path == credentials && f.To != "" })
	if i >= 0 {
		r.set(r.Chosen, r.Provider.Spec.Fields[i].To, r.Credentials, atCredentials)
	} else if !r.Hooked {
		r.failf(atCredentials, "is not mapped to the Terraform provider, and would be lost; set its arguments in spec.config instead")
	}
}

func credentialFields(sources ...string) []Field {
	return []Field{
		{Path: credentials, Type: Object, Description: "Says how the provider logs in."},
		{Path: sourceField, Type: String, Enum: sources, Example: sourceSecret, Description: "Where the credentials come from."},
		{Path: "credentials.secretRef", Type: SecretRef, Example: "credentials", Description: "The key of a Secret that holds them."},
		{Path: "credentials.env", Type: Object, Description: "The variable of the provider's pod that holds them."},
		{Path: "credentials.env.name", Type: String, Description: "Name of the variable."},
		{Path: "credentials.fs", Type: Object, Description: "The file of the provider's pod that holds them."},
		{Path: "credentials.fs.path", Type: String, Description: "Path of the file."},
	}
}

// RetryFields are those with which Upjet's providers space out their retries.
var RetryFields = []Field{
	{Path: "reconciliationPolicy", Type: Object, Ignore: true, Description: "How Upjet spaces out its retries."},
	{Path: "reconciliationPolicy.exponentialFailureRateLimiter", Type: Object},
	{Path: "reconciliationPolicy.exponentialFailureRateLimiter.baseDelay", Type: String},
	{Path: "reconciliationPolicy.exponentialFailureRateLimiter.maxDelay", Type: String},
}

// SplitType returns the collections of a type, such as list and map, outermost first, and its leaf.
func SplitType(t string) (collections []string, leaf string) {
	for {
		collection, rest, _ := strings.Cut(t, "(")
		elem, closed := strings.CutSuffix(rest, ")")
		if !closed || collection != "list" && collection != "map" {
			return collections, t
		}
		collections, t = append(collections, collection), elem
	}
}

// Reserved are the names of the fields that Jetway itself has in a config's spec.
var Reserved = []string{"allowedNamespaces", "config", "connectionStore", "defaults", "discoveryNamespaces", "env", "plugin", "valuesFrom"}
