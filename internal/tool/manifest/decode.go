package manifest

import (
	"bytes"
	"fmt"

	kjson "sigs.k8s.io/json"
	kyaml "sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/text/yamlfault"
)

// A SyntaxError says where a file is not the YAML that it is meant to be.
type SyntaxError struct {
	File string
	yamlfault.Fault
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Decode returns the document's value as kubectl reads it, to which an unquoted no is false.
// If strict is set, it refuses a key that is set twice.
func (d Document) Decode(strict bool) (content any, _ *SyntaxError) {
	data, err := d.Text, error(nil)
	switch {
	case d.IsJSON: // The YAML parser is slower, and lacks some of JSON's escapes.
	case strict:
		data, err = kyaml.YAMLToJSONStrict(d.Text)
	default:
		data, err = kyaml.YAMLToJSON(d.Text)
	}
	var twice []error
	if err == nil {
		twice, err = kjson.UnmarshalStrict(data, &content, kjson.DisallowDuplicateFields)
	}
	if strict && len(twice) > 0 {
		return nil, &SyntaxError{d.File, yamlfault.Fault{Line: d.Offset + 1, Column: 1, Message: "invalid JSON: " + twice[0].Error()}}
	}
	if err != nil {
		fault := yamlfault.Explain(d.Text, err)
		if bytes.Contains(d.Text, []byte("{{")) {
			fault.Message += "; if this is a template, render it first"
		}
		return nil, d.syntaxError(fault)
	}
	if fault, misread := yamlfault.Misread(d.Text); misread {
		return nil, d.syntaxError(fault)
	}
	return content, nil
}

func (d Document) syntaxError(fault yamlfault.Fault) *SyntaxError {
	fault.Line, fault.Message = d.Offset+fault.Line, "invalid YAML: "+fault.Message
	return &SyntaxError{d.File, fault}
}
