package apis

import "k8s.io/apimachinery/pkg/runtime"

// The kind through which a command asks a provider a question. Each group of provider configs
// has it, in the scope of the managed kinds that use those configs.
const (
	PreviewKind   = "Preview"
	PreviewPlural = "previews"
)

// MaxPreviewBytes bounds the JSON of a Preview's input, and that of its answer. Both fit in one object.
const MaxPreviewBytes = 640 << 10

// PreviewSpec is a question about the objects of one managed kind, in the Preview's own namespace.
type PreviewSpec struct {
	// Group is the API group of the managed kind.
	// +kubebuilder:validation:MaxLength=253
	Group string `json:"group"`

	// Resource is the plural of the managed kind.
	// +kubebuilder:validation:MaxLength=63
	Resource string `json:"resource"`

	// Question names what is asked, such as Plan.
	// +kubebuilder:validation:MaxLength=63
	Question string `json:"question"`

	// Input is private to the jetway command.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Input *runtime.RawExtension `json:"input,omitempty"`
}

// A PreviewPhase says how far a provider has come with a Preview.
type PreviewPhase string

// Preview phases. A quick answer skips the first.
const (
	PreviewWorking  PreviewPhase = "Working"
	PreviewAnswered PreviewPhase = "Answered"
	PreviewFailed   PreviewPhase = "Failed"
)

// PreviewStatus is the provider's answer, which it gives once.
type PreviewStatus struct {
	// Phase is Working, Answered or Failed.
	// +optional
	Phase PreviewPhase `json:"phase,omitempty"`

	// Message says why it has failed.
	// +optional
	Message string `json:"message,omitempty"`

	// Answer is private to the jetway command.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Answer *runtime.RawExtension `json:"answer,omitempty"`
}
