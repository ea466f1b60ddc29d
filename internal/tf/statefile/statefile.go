// Package statefile has the form in which Terraform and OpenTofu store state.
//
// terraform-json's State is what `show` prints: the CLI does not read that format, and it lacks the private data.
package statefile

import (
	"encoding/json"
	"fmt"

	"github.com/jetway-io/jetway/internal/tf"
)

// A File is a whole state, in format 4.
type File struct {
	Version    int        `json:"version"`
	CLIVersion string     `json:"terraform_version"`
	Serial     int        `json:"serial"`
	Lineage    string     `json:"lineage"`
	Resources  []Resource `json:"resources"`
}

// New returns the first state of a lineage, with a CLI version that is old enough for every CLI to accept.
func New(lineage string, resources []Resource) File {
	return File{Version: 4, CLIVersion: "1.0.0", Serial: 1, Lineage: lineage, Resources: resources}
}

// A Resource is what one block of the root module manages.
type Resource struct {
	Mode      tf.Mode    `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Provider  string     `json:"provider"`
	Instances []Instance `json:"instances"`
}

// Managed returns a resource with one instance. source is the address of its provider, and alias is empty for the default provider block.
func Managed(typeName, name, source, alias string, i Instance) Resource {
	provider := fmt.Sprintf("provider[%q]", source)
	if alias != "" {
		provider += "." + alias
	}
	return Resource{Mode: tf.Managed, Type: typeName, Name: name, Provider: provider, Instances: []Instance{i}}
}

// An Instance is a [tf.Instance] with the CLI's own notes on it.
type Instance struct {
	Status          string          `json:"status,omitempty"`
	SchemaVersion   int64           `json:"schema_version"`
	Attributes      json.RawMessage `json:"attributes"`
	Sensitive       [][]Step        `json:"sensitive_attributes,omitempty"`
	Private         []byte          `json:"private,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
	IdentityVersion int64           `json:"identity_schema_version,omitempty"`
	Dependencies    []string        `json:"dependencies,omitempty"`
}

// InstanceOf returns an instance with no sensitive paths and no dependencies.
func InstanceOf(i *tf.Instance) Instance {
	instance := Instance{SchemaVersion: i.SchemaVersion, Attributes: i.Attributes, Private: i.Private, Identity: i.Identity, IdentityVersion: i.IdentityVersion}
	if i.Tainted {
		instance.Status = "tainted"
	}
	return instance
}

// A Step of a path holds the name of an attribute, or an index with its type.
type Step struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}
