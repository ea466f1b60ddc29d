package descriptor

// A Spec says how the fields that provider configs have beside Jetway's own become the provider block.
type Spec struct {
	// Credentials names one of the mappings that ship with Jetway, or is empty.
	Credentials string `json:"credentials,omitempty"`
	// Keys maps keys of the credentials to dotted Terraform paths, where the two differ.
	Keys map[string]string `json:"keys,omitempty"`
	// Fields are those that are more than a container, and that the shipped mapping does not simply read.
	Fields []SpecField `json:"fields,omitempty"`
	// RegionalResources is set if one plugin can serve resources in several regions.
	RegionalResources bool `json:"regionalResources,omitempty"`
}

// A SpecField is one of those fields.
type SpecField struct {
	// Path is dotted, and has no indexes.
	Path string `json:"path"`
	// Secret marks a reference to a key of a Secret.
	Secret bool `json:"secret,omitempty"`

	// At most one of these is set. To is the dotted Terraform path of the argument that takes the value.
	To      string `json:"to,omitempty"`
	Ignored bool   `json:"ignored,omitempty"`
	ForHook bool   `json:"forHook,omitempty"`

	// Default is JSON, or empty.
	Default string `json:"default,omitempty"`
}
