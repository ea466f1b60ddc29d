package apis

import xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

// A ReplacePolicy says whether a resource may be destroyed and made anew.
//
// +kubebuilder:validation:Enum=Block;Allow
type ReplacePolicy string

// Replace policies.
const (
	// ReplaceBlock holds a replacement until its plan is approved.
	ReplaceBlock ReplacePolicy = "Block"
	// ReplaceAllow replaces the resource whenever a change needs it.
	ReplaceAllow ReplacePolicy = "Allow"
)

// An ApprovalPolicy says whether changes wait for a person.
//
// +kubebuilder:validation:Enum=Automatic;Manual
type ApprovalPolicy string

// Approval policies.
const (
	// ApprovalAutomatic applies a change as soon as it is planned.
	ApprovalAutomatic ApprovalPolicy = "Automatic"
	// ApprovalManual holds each change until its plan is approved.
	ApprovalManual ApprovalPolicy = "Manual"
)

// Lifecycle controls how changes reach the external resource.
type Lifecycle struct {
	// Replace says whether a change may destroy the resource and create it anew. The default is Block.
	// +optional
	Replace ReplacePolicy `json:"replace,omitempty"`

	// Approval, when Manual, holds each change until the annotation jetway.io/approve names its plan ID.
	// +optional
	Approval ApprovalPolicy `json:"approval,omitempty"`

	// IgnoreChanges lists paths under forProvider that are set at creation and then left alone.
	// +optional
	IgnoreChanges []string `json:"ignoreChanges,omitempty"`
}

// A PlanAction is what a plan would do.
type PlanAction string

// Plan actions.
const (
	PlanCreate  PlanAction = "Create"
	PlanUpdate  PlanAction = "Update"
	PlanReplace PlanAction = "Replace"
)

// A Plan is a change that has not been applied.
type Plan struct {
	// ID identifies this very change, for the annotation jetway.io/approve.
	ID string `json:"id"`

	// Action is Create, Update or Replace.
	Action PlanAction `json:"action"`

	// Cause says why, where the changes do not.
	// +optional
	Cause string `json:"cause,omitempty"`

	// Changes lists the fields that differ.
	// +optional
	Changes []Change `json:"changes,omitempty"`

	// Omitted counts further changes that did not fit in the list.
	// +optional
	Omitted int32 `json:"omitted,omitempty"`
}

// A Change is one field that differs.
type Change struct {
	// Path of the field under forProvider.
	Path string `json:"path"`

	// Before is the value now; absent when it is null.
	// +optional
	Before *string `json:"before,omitempty"`

	// After is the value to be; absent when it is null.
	// +optional
	After *string `json:"after,omitempty"`

	// Diff compares long values, in lines marked @ (where), - (removed) and + (added).
	// +optional
	Diff string `json:"diff,omitempty"`

	// ForcesReplacement is true when the field cannot change in place.
	ForcesReplacement bool `json:"forcesReplacement"`
}

// ResourceStatus is the part of the status that all generated kinds share.
type ResourceStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// Reason is that of the condition that most needs attention.
	// +optional
	Reason xpv2.ConditionReason `json:"reason,omitempty"`

	// Plan shows what differs between the spec and the external resource.
	// +optional
	Plan *Plan `json:"plan,omitempty"`

	// References shows what each reference and selector resolved to.
	// +optional
	References []ResolvedReference `json:"references,omitempty"`

	// ConnectionEntry is NAMESPACE/NAME of the entry in the config's connection store.
	// +optional
	ConnectionEntry string `json:"connectionEntry,omitempty"`
}
