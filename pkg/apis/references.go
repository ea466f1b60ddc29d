package apis

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// A namespace lets others refer to its resources through a ConfigMap.
const (
	// ReferenceGrantName is the ConfigMap's name.
	ReferenceGrantName = "jetway-references"
	// ReferenceGrantKey holds the names of those namespaces, with commas or white space between them, or * for all.
	ReferenceGrantKey = "allowedNamespaces"
)

// A SecretReference takes a value from a Secret.
type SecretReference struct {
	// Name of the Secret.
	Name string `json:"name"`

	// Namespace of the Secret. Only cluster-scoped objects may name another than their own.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Key to read. Without it, a map takes the whole Secret.
	// +optional
	Key string `json:"key,omitempty"`
}

// A Reference takes a value from the named resource.
type Reference struct {
	// Name of the resource.
	Name string `json:"name"`

	// Namespace of the resource, if that is another and allows it.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Kind of the resource, where the field accepts several.
	// +optional
	Kind string `json:"kind,omitempty"`

	// Policy for resolving the reference.
	// +optional
	Policy *xpv2.Policy `json:"policy,omitempty"`
}

// A Selector takes a value from a resource chosen by its labels.
type Selector struct {
	// MatchLabels that the resource must have.
	// +optional
	MatchLabels map[string]string `json:"matchLabels,omitempty"`

	// MatchControllerRef asks for a resource with the same controller as this one.
	// +optional
	MatchControllerRef *bool `json:"matchControllerRef,omitempty"`

	// Namespace to look in, if that is another and allows it.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Kind of the resource, where the field accepts several.
	// +optional
	Kind string `json:"kind,omitempty"`

	// Policy for making the choice.
	// +optional
	Policy *xpv2.Policy `json:"policy,omitempty"`
}

// A ResolvedReference shows what a reference or selector resolved to.
type ResolvedReference struct {
	// Path of the field that was filled.
	Path string `json:"path"`

	// APIVersion of the resource that supplied the value.
	APIVersion string `json:"apiVersion"`

	// Kind of that resource.
	Kind string `json:"kind"`

	// Name of that resource.
	Name string `json:"name"`

	// Namespace of that resource, if it is not this one's.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Value that it supplied, unless sensitive.
	// +optional
	Value string `json:"value,omitempty"`
}

// A ValueFrom fills one field from another object.
//
// +kubebuilder:validation:XValidation:rule="(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.resourceRef) ? 1 : 0) == 1",message="set exactly one of secretKeyRef, configMapKeyRef and resourceRef"
type ValueFrom struct {
	// ToFieldPath is the field to fill, such as rule[0].name or tags[team].
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	ToFieldPath string `json:"toFieldPath"`

	// SecretKeyRef reads a key of a Secret. The value is treated as sensitive.
	// +optional
	SecretKeyRef *KeyReference `json:"secretKeyRef,omitempty"`

	// ConfigMapKeyRef reads a key of a ConfigMap.
	// +optional
	ConfigMapKeyRef *KeyReference `json:"configMapKeyRef,omitempty"`

	// ResourceRef reads a field of any object but a Secret.
	// +optional
	ResourceRef *FieldReference `json:"resourceRef,omitempty"`

	// Format is text in which %s stands for the value and %% for a percent sign.
	// +optional
	Format string `json:"format,omitempty"`
}

// A KeyReference names one key of a Secret or ConfigMap.
type KeyReference struct {
	// Name of the object.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// Namespace of the object. Only cluster-scoped objects may name another than their own.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Key to read.
	// +kubebuilder:validation:MinLength=1
	Key string `json:"key"`
}

// A FieldReference names one field of an object.
type FieldReference struct {
	// APIVersion of the object.
	// +kubebuilder:validation:MinLength=1
	APIVersion string `json:"apiVersion"`

	// Kind of the object.
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`

	// Name of the object.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// Namespace of the object. Only cluster-scoped objects may name another than their own.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// FieldPath to read, such as status.atProvider.id.
	// +kubebuilder:validation:MinLength=1
	FieldPath string `json:"fieldPath"`
}
