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

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// An Object is a decoded JSON object.
type Object = map[string]any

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

// DecodeJSON decodes one JSON value, keeping numbers exact. No data is null.
func DecodeJSON(data []byte) (any, error) {
	if len(data) == 0 {
		return nil, nil
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var v any
	if err := dec.Decode(&v); err != nil {
		return nil, errNotJSON
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errNotJSON
	}
	return v, nil
}

// errNotJSON stands in for the decoder's errors, which quote their input.
var errNotJSON = errors.New("the value is not valid JSON")
