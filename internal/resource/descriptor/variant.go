package descriptor

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Variant is a served version whose fields differ from those of the stored version.
type Variant struct {
	Version    string `json:"version"`
	Namespaced bool   `json:"namespaced,omitempty"`

	// Differences lists each object before the fields in it.
	Differences []Difference `json:"differences"`
}

// A Difference is how a variant has one field of forProvider, initProvider and atProvider.
type Difference struct {
	// Path is the field's dotted API path in the stored version, without indexes or keys.
	Path string `json:"path"`

	// Name is the field's name in the variant, if that is another.
	Name string `json:"name,omitempty"`
	// Listed marks an object that the variant has as a list of one, and Single the reverse.
	Listed bool `json:"listed,omitempty"`
	Single bool `json:"single,omitempty"`
	// Kind is the kind of scalar in the variant, if that is not Stored.
	Kind   Kind `json:"kind,omitempty"`
	Stored Kind `json:"stored,omitempty"`
}

// DecodeVariants reads only the variants of what [Encode] wrote. They are in its first line, so that is quick.
func DecodeVariants(data string) ([]Variant, error) {
	head, _, _ := strings.Cut(data, "\n")
	var r Resource
	if err := json.Unmarshal([]byte(strings.TrimSpace(head)+"]}"), &r); err != nil {
		return nil, fmt.Errorf("cannot decode a descriptor: %w", err)
	}
	return r.Variants, nil
}
