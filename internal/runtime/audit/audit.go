// Package audit describes each change of an external resource, for the provider's
// log and for Crossplane's change log service.
package audit

import (
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// A Result is how a change ended.
type Result string

// Results.
const (
	Succeeded Result = "success"
	Failed    Result = "error"
	// Unknown is for a create that got no answer.
	Unknown Result = "unknown"
)

// A Change is one apply that reached the plugin. Its JSON is the member "change" of a
// log record. It holds no value of the resource, and its texts have been masked.
type Change struct {
	Action engine.Action `json:"action"`
	Cause  state.Cause   `json:"cause"`
	Result Result        `json:"result"`
	Error  string        `json:"error,omitempty"`

	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	UID        string `json:"uid"`
	Generation int64  `json:"generation"`

	TerraformType string `json:"terraformType"`
	Config        string `json:"providerConfig"`
	ExternalName  string `json:"externalName,omitempty"`
	// FormerExternalName is that of the resource whose place a new one has taken.
	FormerExternalName string `json:"formerExternalName,omitempty"`

	// Fields are those that the plan changes, and Drifted those among them that were changed from outside.
	Fields  []string `json:"fields,omitempty"`
	Drifted []string `json:"drifted,omitempty"`
	// Plan is the plan's ID, if it had one. Approved is set if a person had named it.
	Plan     string `json:"plan,omitempty"`
	Approved bool   `json:"approved"`

	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`

	// Destroyed and Created say which halves of a replacement took effect.
	Destroyed bool `json:"destroyed,omitempty"`
	Created   bool `json:"created,omitempty"`
}
