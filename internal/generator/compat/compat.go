// Package compat tells what a change of API breaks.
//
// It has two views of an API. [Locks] compares two jetway.lock files, which is
// quick and knows Terraform's side, so generation uses it. [CRDs] compares
// CustomResourceDefinitions from anywhere, and sees what the API server sees.
package compat

import (
	"cmp"
	"slices"
)

// A Severity says what a change means to the users of an API.
type Severity string

// The severities, gravest first.
const (
	// Breaking changes can stop a manifest or a stored object from working.
	Breaking Severity = "breaking"
	// Absorbed changes are upstream's, and leave the API as it was.
	Absorbed Severity = "absorbed"
	// Compatible changes add to the API, or loosen it.
	Compatible Severity = "compatible"
)

var severities = []Severity{Breaking, Absorbed, Compatible}

// A Category is a sort of change. Scripts match on these, so they never change.
type Category string

// The categories.
const (
	KindAdded            Category = "KindAdded"
	KindRemoved          Category = "KindRemoved"
	NameChanged          Category = "NameChanged"
	ScopeChanged         Category = "ScopeChanged"
	VersionAdded         Category = "VersionAdded"
	VersionRemoved       Category = "VersionRemoved"
	StorageChanged       Category = "StorageChanged"
	TerraformTypeChanged Category = "TerraformTypeChanged"
	ExternalNameChanged  Category = "ExternalNameChanged"
	ConnectionKeyChanged Category = "ConnectionKeyChanged"
	FieldAdded           Category = "FieldAdded"
	FieldRemoved         Category = "FieldRemoved"
	FieldRenamed         Category = "FieldRenamed"
	FieldDeprecated      Category = "FieldDeprecated"
	FieldRequired        Category = "FieldRequired"
	TypeChanged          Category = "TypeChanged"
	SensitivityChanged   Category = "SensitivityChanged"
	ReferenceChanged     Category = "ReferenceChanged"
	DefaultChanged       Category = "DefaultChanged"
	Tightened            Category = "Tightened"
	Loosened             Category = "Loosened"
)

// A Change is one difference between two APIs.
type Change struct {
	Severity Severity `json:"severity"`
	Category Category `json:"category"`

	// Group and Kind are the old names, where there were any. Kind is empty for a
	// change to the whole API.
	Group string `json:"group"`
	Kind  string `json:"kind,omitempty"`
	// Field is a path from the top of an object, such as spec.forProvider.rule[*].name.
	Field string `json:"field,omitempty"`

	// These name the same on Terraform's side, as far as it is known.
	TerraformType string `json:"terraformType,omitempty"`
	TerraformMode string `json:"terraformMode,omitempty"`
	TerraformPath string `json:"terraformPath,omitempty"`

	// Message continues a sentence that starts with the field, or else the kind.
	Message string `json:"message"`
	// Remedy, if set, says how to avoid the change, or how to make it in full.
	Remedy string `json:"remedy,omitempty"`

	// BeyondCRDs marks a change that no CRD shows.
	BeyondCRDs bool `json:"-"`
}

// Changes are all the differences between two APIs.
type Changes []Change

// Of returns the changes of one severity.
func (cs Changes) Of(s Severity) Changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c Change) bool { return c.Severity != s })
}

// Break reports whether any change is breaking.
func (cs Changes) Break() bool { return len(cs.Of(Breaking)) > 0 }

// Sort orders the changes by severity, and then by place.
func (cs Changes) Sort() {
	slices.SortStableFunc(cs, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity)),
			cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Field, b.Field),
		)
	})
}
