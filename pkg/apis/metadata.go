package apis

// Annotations that users set on a managed resource.
const (
	// AnnotationApprove approves the plan whose ID it holds.
	AnnotationApprove = "jetway.io/approve"
	// AnnotationRetryCreate declares that the interrupted create whose ID it
	// holds made nothing, so that another may be tried.
	AnnotationRetryCreate = "jetway.io/retry-create"
)

// Metadata that ties a managed resource to its state Secret.
const (
	// AnnotationStateID holds the same random value on a resource and on its
	// state Secret. It tells a restored object from a stranger with its name.
	AnnotationStateID = "jetway.io/state-id"
	// AnnotationStateOf names a state Secret's resource, as
	// Kind.group/namespace/name.
	AnnotationStateOf = "jetway.io/state-of"
	// AnnotationStateFormat holds a state Secret's format version.
	AnnotationStateFormat = "jetway.io/state-format"
	// LabelState marks a state Secret. Its value is the provider's name.
	LabelState = "jetway.io/state"
)

// Annotations on every generated CRD of a resource or data source.
const (
	// AnnotationTerraformType holds the Terraform type, such as aws_vpc.
	AnnotationTerraformType = "jetway.io/terraform-type"
	// AnnotationTerraformMode holds "managed" or "data".
	AnnotationTerraformMode = "jetway.io/terraform-mode"
)
