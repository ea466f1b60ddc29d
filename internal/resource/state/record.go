// Package state keeps each resource's Terraform state, and the runtime's
// bookkeeping about it, in a Secret in the provider's namespace.
//
// A [Record] is a stored format: every later release must read what an earlier
// one wrote. Add fields whose zero value is right for old records; for anything
// else raise the format, migrate on load, and add a fixture to testdata.
//
// A record changes only through a [Transition].
package state

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A Record is all that is stored about one managed resource.
type Record struct {
	// ID is also in the jetway.io/state-id annotation of the object and the Secret.
	ID string `json:"id"`
	// UID is that of the object which last held the record. It lets the same
	// object keep the record when its annotation is missing.
	UID string `json:"uid"`
	// Salt keys the digests that users see, so that they reveal nothing.
	Salt string `json:"salt"`
	// Config is the provider config through which the resource was made or found.
	Config ConfigRef `json:"config"`

	// Instance is the external resource as last seen. It is nil if there never was
	// one, or if we destroyed it.
	Instance *tf.Instance `json:"instance,omitempty"`

	// CreatedAt is when Instance was created. It is zero for one that was imported.
	CreatedAt time.Time `json:"createdAt,omitzero"`
	// Recovered is set if Instance was imported in place of lost state, and so may lack secrets.
	Recovered bool `json:"recovered,omitempty"`
	// Seeded is set while Instance comes from a Terraform state file, and the
	// runtime has changed nothing. It is that file's serial, plus one.
	Seeded uint64 `json:"seeded,omitempty"`
	// Unconfirmed is set until such an Instance has been found under policies that
	// allow a change. Till then its absence says that the file is stale.
	Unconfirmed bool `json:"unconfirmed,omitempty"`

	// Unmatched is set from an adoption until a plan shows that the resource can
	// meet the spec without being replaced. Till then it may be the wrong one.
	Unmatched bool `json:"unmatched,omitempty"`
	// Detached is set if the object went with its CRD, and the next of its name may take over.
	Detached bool `json:"detached,omitempty"`
	// Leaving is set while the object is about to be let go. The Secret then has no
	// finalizer, so that one request removes it, and it is of no use once the object is gone.
	Leaving bool `json:"leaving,omitempty"`
	// Tentative is set if the record was written before its object had the finalizer. No call is sent
	// without that, so the record is of no use if the object has gone and its claim has expired.
	Tentative bool `json:"tentative,omitempty"`
	// Moved is nil unless Instance has come from an object of another name, namespace or scope.
	Moved *Origin `json:"moved,omitempty"`
	// Upjet is nil unless the object has come from an Upjet provider, or has been marked for one.
	Upjet *Handover `json:"upjet,omitempty"`

	// Via holds the digests of the last few configurations through which the
	// resource was reached, newest last. Place stands for where the newest leads.
	Via   []string `json:"via,omitempty"`
	Place string   `json:"place,omitempty"`
	// Tenure is nil unless the object manages the resource, and does not only observe it.
	Tenure *Tenure `json:"tenure,omitempty"`
	// Gone is set once the resource's absence is confirmed.
	Gone *Absence `json:"gone,omitempty"`
	// Untracked lists what else the object may have left outside, oldest first.
	Untracked []Untracked `json:"untracked,omitempty"`

	// ExternalName is what the object's annotation should hold.
	ExternalName string `json:"externalName,omitempty"`
	// FormerExternalName is what it may still hold after the name changed.
	FormerExternalName string `json:"formerExternalName,omitempty"`
	// NameHidden keeps ExternalName off the object, because it is secret or cannot be imported.
	NameHidden bool `json:"nameHidden,omitempty"`
	// NameSecret keeps it out of messages too.
	NameSecret bool `json:"nameSecret,omitempty"`
	// BoundName is the value of the field that is bound to the external name.
	BoundName string `json:"boundName,omitempty"`

	// Serial rises whenever a plan is done with, so that its ID is never valid again.
	Serial int64 `json:"serial,omitempty"`
	// Claim is set while a process is changing the external resource.
	Claim string `json:"claim,omitempty"`
	// Creating is set from just before a create until its outcome is known.
	Creating *Intent `json:"creating,omitempty"`
	// Replacing holds the digest of the inputs for which a replacement began.
	// It permits the second half.
	Replacing string `json:"replacing,omitempty"`

	// Settled describes the last plan that found nothing to do.
	Settled *Baseline `json:"settled,omitempty"`
	// Reopened holds a presumed baseline while the change behind it is being checked. It is never stored.
	Reopened *Baseline `json:"-"`
	// Attempt describes the changes that were tried since then.
	Attempt *Attempt `json:"attempt,omitempty"`
	// Replaced stands for the difference that a replacement since then was to close.
	Replaced string `json:"replaced,omitempty"`
	// Drift describes the last change from outside.
	Drift *Drift `json:"drift,omitempty"`
	// Departure says why the resource is out of sync. It is nil if it is in sync, or only an edit took it out.
	Departure *Departure `json:"departure,omitempty"`

	// Initial lists the places that initProvider has set, which stay ignored when it no longer does.
	Initial []tf.Path `json:"initial,omitempty"`
	// WriteOnly holds, by path, what was last sent for each write-only input.
	WriteOnly map[string]WriteOnly `json:"writeOnly,omitempty"`
	// Readable lists the attributes, by dotted path, that a read filled in after an
	// upgrade. An older release may drop them from Instance.
	Readable []string `json:"readable,omitempty"`
	// SecretPatterns are the unmarked places in Instance that Secrets filled.
	SecretPatterns []string `json:"secretPatterns,omitempty"`
	// References repeats the status's, since a restore does not bring that back.
	References []apis.ResolvedReference `json:"references,omitempty"`
}

// A ConfigRef names a provider config, as seen from the resource's namespace.
type ConfigRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func (c ConfigRef) String() string { return c.Kind + "/" + c.Name }

// An Intent says that a create may have been sent.
type Intent struct {
	ID string `json:"id"`
	// Query, unless it is empty, finds the resource, and found no other's before the create.
	tf.Query
	At time.Time `json:"at"`
	// Marked is set if At is put on the object too, for an Upjet provider to see.
	Marked bool `json:"marked,omitempty"`
}

// A Tenure says since when an object manages a resource. Of two, the earlier holds.
type Tenure struct {
	// Fingerprint is equal for records that may stand for the same external resource.
	Fingerprint string    `json:"fingerprint"`
	Since       time.Time `json:"since"`
}

// An Absence says when a resource was given up as gone, what it was called, and where it had been.
type Absence struct {
	Name  string    `json:"name,omitempty"`
	Place string    `json:"place,omitempty"`
	At    time.Time `json:"at"`
}

// An Untracked is a resource that another has taken the place of. Without an
// Instance, it is whatever an interrupted create made.
type Untracked struct {
	Absence
	Instance *tf.Instance `json:"instance,omitempty"`
	// Found is set while reads find it after all.
	Found bool `json:"found,omitempty"`
}

// Likely reports whether there is reason to think that the resource exists.
func (u Untracked) Likely() bool { return u.Found || u.Instance == nil }

// A Drift counts the times in a row that the same fields were changed from outside.
type Drift struct {
	// Inputs is the digest of the inputs that the resource was in sync with.
	Inputs string    `json:"inputs"`
	Paths  []string  `json:"paths"`
	Count  int       `json:"count"`
	At     time.Time `json:"at"`
	// Gap is the time since the one before.
	Gap time.Duration `json:"gap,omitempty"`
}

// A Baseline lets a poll conclude, without a plan, that there is nothing to do.
type Baseline struct {
	// Inputs is a digest of the inputs, the provider's configuration and its version.
	Inputs string `json:"inputs"`
	// Observed is a digest of the values that were read.
	Observed string    `json:"observed"`
	At       time.Time `json:"at"`
	// Presumed is set if the baseline was stored with the result of a change, before any plan had
	// checked that. It holds the attempt, which counts again if the check fails. See presumption.go.
	Presumed *Attempt `json:"presumed,omitempty"`
}

// An Attempt counts the applies, with the same inputs, that have not yet led to
// a plan with nothing to do.
type Attempt struct {
	Inputs string    `json:"inputs"`
	Count  int       `json:"count"`
	At     time.Time `json:"at"`
	// Created is set if the last one created the resource, and no read has seen it yet.
	Created bool `json:"created,omitempty"`
	// Error is the redacted failure of the last one, if it failed.
	Error string `json:"error,omitempty"`
}

// WriteOnly ties a write-only value to the version that its companion field was given.
type WriteOnly struct {
	Digest  string `json:"digest"`
	Version int64  `json:"version"`
}

// Empty reports whether the record stands for no external resource, not even a possible one.
func (r Record) Empty() bool {
	return r.Instance == nil && r.Creating == nil && r.Claim == "" && !r.Handover().Unread
}

// SameResource reports whether nothing tells two instances apart as resources.
func SameResource(a, b *tf.Instance) bool {
	if a.Identity != nil && b.Identity != nil && !bytes.Equal(a.Identity, b.Identity) {
		return false
	}
	var x, y map[string]json.RawMessage
	_, _ = json.Unmarshal(a.Attributes, &x), json.Unmarshal(b.Attributes, &y) // We stored both.
	_, hasID := x["id"]
	for name := range x {
		if (name == "id" || !hasID && identifier.MatchString(name)) && !bytes.Equal(x[name], y[name]) {
			return false
		}
	}
	return true
}

// identifier matches the attributes that stand in for the ID of a type that has none.
var identifier = regexp.MustCompile(`(^|_)(id|arn|name)$`)

// NewID returns a random identifier.
func NewID() string { return strings.ToLower(rand.Text()) }

// AttemptWith returns the earlier applies of the given inputs, or nil.
func (r Record) AttemptWith(inputs string) *Attempt {
	if r.Attempt != nil && r.Attempt.Inputs == inputs {
		return r.Attempt
	}
	return nil
}
