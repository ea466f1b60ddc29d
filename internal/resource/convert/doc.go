// Package convert translates values between the Kubernetes API and Terraform,
// led by a descriptor.
//
// Values on both sides are decoded JSON: nil, string, json.Number, bool, []any
// and map[string]any. Their shape is known only from the descriptor, hence any.
// The two sides differ in the names of members, in blocks of one item (an
// object in the API, a list in Terraform), and in how secrets and references
// are given.
//
// No error of this package quotes a value, since any value may be a secret.
package convert

import "fmt"

// A FieldError is a fault at one place in a spec.
type FieldError struct {
	// Path is in the API's spelling, such as spec.forProvider.rule[0].name.
	Path    string
	Problem string
}

func (e *FieldError) Error() string { return e.Path + ": " + e.Problem }

func fieldErrorf(path, format string, args ...any) error {
	return &FieldError{Path: path, Problem: fmt.Sprintf(format, args...)}
}
