package descriptor

// Upjet says how an Upjet provider names a resource. There the external name is not an
// import ID. It is the first of these that the kind has: the NameField less the NamePrefix,
// the NameAttribute, the part of the id that ID marks, or the whole id.
type Upjet struct {
	// NamePrefix comes before the external name in the NameField, as alias/ does for a KMS alias.
	NamePrefix string `json:"namePrefix,omitempty"`

	// NameExplicit is set where it is not known how the NameField follows from the external
	// name. The field is then not the external name, and is never derived from that or from
	// the object's name: it comes from the spec, or from the resource that already exists.
	NameExplicit bool `json:"nameExplicit,omitempty"`

	// NameAttribute is the top-level attribute, by its Terraform name, that holds the external name.
	NameAttribute string `json:"nameAttribute,omitempty"`

	// ID is the form of Terraform's id, or empty if that is the external name. In it
	// {{external_name}} is the external name, {{?}} is text that only the provider knows, such as an
	// account, and {{path}} is an argument of the resource, or else of the provider block.
	ID string `json:"id,omitempty"`
}

// The placeholders of [Upjet.ID] that name no argument.
const (
	PlaceholderName    = "external_name"
	PlaceholderUnknown = "?"
)
