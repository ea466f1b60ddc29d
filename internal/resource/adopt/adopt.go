// Package adopt writes the object for a resource that exists already. From the resource's values it
// chooses a spec that plans no change, with references in place of the IDs of other resources.
// Import has those values from a state file, and discovery from the plugin.
package adopt

import (
	"fmt"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A Kind is a managed kind.
type Kind struct {
	kschema.GroupVersionKind
	Namespaced bool
}

// A Resource is an external resource that has an object, or is to get one.
type Resource struct {
	Kind   Kind
	Name   string
	Config state.ConfigRef
	// ExternalName is empty where it is not known.
	ExternalName string
	// SecretName is that of the Secret for its sensitive arguments. SecretNamespace
	// is empty for an object that has a namespace of its own.
	SecretName, SecretNamespace string

	Descriptor *descriptor.Resource
	// Fields is the type's schema. It may leave out any field.
	Fields schema.Fields
	// Values are its attributes, as [Resource.SetValues] leaves them, and Private is the plugin's own data.
	Values  tf.Object
	Private []byte
	// Address is its address in a Terraform configuration, if it has one, and Dependencies
	// are those of the resources that it refers to there. None has an index.
	Address      string
	Dependencies []string

	// ObserveOnly is set where it would not be safe to manage. Nothing refers to such a resource.
	ObserveOnly bool
	Notes       []string

	// marked are the secret places that the descriptor does not know of.
	marked []tf.Path
}

// Notef adds a note for the user.
func (r *Resource) Notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Field spells a path as the API does.
func (r *Resource) Field(p tf.Path) string { return convert.APIPath(r.Descriptor.Root, "", p) }
