// Package tf holds the values that every part of Jetway exchanges with Terraform.
//
// The packages beneath it deal with Terraform's schemas, plugins and CLI. None of
// them knows of Kubernetes, or imports another area of Jetway.
package tf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// A Mode says what a block of configuration describes.
type Mode string

// Modes, spelled as Terraform spells them.
const (
	Managed  Mode = "managed"
	Data     Mode = "data"
	Provider Mode = "provider"
)

// An Instance is a whole Terraform resource instance. It is part of the stored
// state record, so its JSON names never change.
type Instance struct {
	// ProviderVersion is the release of the Terraform provider that wrote it.
	ProviderVersion string          `json:"providerVersion"`
	SchemaVersion   int64           `json:"schemaVersion"`
	Attributes      json.RawMessage `json:"attributes"`
	Private         []byte          `json:"private,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
	IdentityVersion int64           `json:"identityVersion,omitempty"`
	// Tainted marks what a failed create left behind.
	Tainted bool `json:"tainted,omitempty"`
}

// A Query says which external resource to look for. It is part of the stored
// state record too. The zero value can find nothing.
type Query struct {
	// Identity, unless it is nil, is used in place of ImportID.
	ImportID string            `json:"importId,omitempty"`
	Identity map[string]string `json:"identity,omitzero"`
	// Direct is set if ImportID is the id in the resource's state, and is read without an import.
	Direct bool `json:"direct,omitempty"`
	// Scope holds the arguments, such as a region, that say where to look.
	Scope map[string]string `json:"scope,omitempty"`
	// Name is the part that tells the resource from its neighbours, and NameField
	// the attribute that holds it, where those are known.
	Name      string `json:"name,omitempty"`
	NameField string `json:"nameField,omitempty"`
}

// Empty reports whether the query names no resource.
func (q Query) Empty() bool { return q.ImportID == "" && q.Identity == nil }

// An Object is a decoded JSON object.
type Object = map[string]any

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

// MarshalConfig returns the text of a configuration file, in ASCII. Terraform's JSON
// scanner reads grapheme clusters, so a character such as U+0600 would swallow
// the quote or backslash after it.
func MarshalConfig(config Object) ([]byte, error) {
	data, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	out := make([]byte, 0, len(data))
	for _, r := range string(data) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out, nil
}
