package state

import (
	"bytes"
	"slices"
	"time"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A Transition is one named change of a [Record]. Those of a resource's life are in
// this file and presumption.go, those that weigh what is known of it in evidence.go, and those that take it from Upjet in handover.go.
//
// Records share what they point to, so a transition replaces such a value and
// never changes it in place.
type Transition struct{ apply func(*Record) }

// After returns the record as the transitions leave it.
func (r Record) After(transitions ...Transition) Record {
	for _, t := range transitions {
		t.apply(&r)
	}
	return r
}

// Started begins a new record for the object with the given UID.
func Started(id, uid string) Transition {
	return Transition{func(r *Record) { *r = Record{ID: id, UID: uid, Salt: NewID()} }}
}

// Detached leaves the record for the next object of its name.
func Detached() Transition { return Transition{func(r *Record) { r.Detached = true }} }

// Restored passes the record to an object that was restored, or applied again, under a new UID.
func Restored(uid string) Transition {
	return Transition{func(r *Record) {
		if r.UID = uid; r.Detached {
			r.Detached, r.Unmatched, r.Settled = false, r.Instance != nil, nil
		}
	}}
}

// claimed gives one process the right to change the resource, after which no seed may replace the record.
func claimed(id string) Transition { return Transition{func(r *Record) { r.Claim, r.Seeded = id, 0 }} }

func released() Transition { return Transition{func(r *Record) { r.Claim = "" }} }

// ClaimExpired drops the claim of a process that has died, and what that had begun of binding the object or letting it go.
func ClaimExpired() Transition {
	return Transition{func(r *Record) { r.Claim, r.Tentative, r.Leaving = "", false, false }}
}

// Tentative says whether the object may yet go without waiting for the provider.
func Tentative(tentative bool) Transition {
	return Transition{func(r *Record) { r.Tentative = tentative }}
}

// Leaving says that the object is about to be let go.
func Leaving() Transition { return Transition{func(r *Record) { r.Leaving = true }} }

// lingering takes that back for a destroy that is slow, and may yet fail.
func lingering() Transition { return Transition{func(r *Record) { r.Leaving = false }} }

// Assigned names the config of a record that stands for no resource yet.
func Assigned(config ConfigRef) Transition {
	return Transition{func(r *Record) {
		if r.Empty() {
			r.Config = config
		}
	}}
}

// Upgraded notes the attributes that the first read after an upgrade filled in.
func Upgraded(readable []string) Transition {
	return Transition{func(r *Record) {
		r.Readable = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Readable, readable))))
	}}
}

// Found says that the stored resource was read through config. That also ends an
// interrupted create, which may have made a second one unless both have the same
// name. With confirm, a seeded resource counts as confirmed.
func Found(config ConfigRef, externalName string, confirm bool) Transition {
	return Transition{func(r *Record) {
		if r.Creating != nil && r.Creating.Empty() {
			addUntracked(r, Untracked{Absence: Absence{At: r.Creating.At}})
		}
		r.Config, r.Creating, r.Gone, r.Unconfirmed = config, nil, nil, r.Unconfirmed && !confirm
		if r.ExternalName == "" {
			r.ExternalName = externalName
		}
	}}
}

// Refreshed stores what was read. An instance that was not found stays until
// another takes its place: it may hold secrets that nothing else has, and the
// resource may turn up again.
func Refreshed(read *tf.Instance) Transition {
	return Transition{func(r *Record) {
		if read != nil && (!SameApartFromValues(read, r.Instance) || !bytes.Equal(read.Attributes, r.Instance.Attributes)) {
			r.Instance = read
		}
	}}
}

// SameApartFromValues reports whether two instances differ in their attributes at most.
func SameApartFromValues(a, b *tf.Instance) bool {
	return a.ProviderVersion == b.ProviderVersion && a.SchemaVersion == b.SchemaVersion && a.Tainted == b.Tainted &&
		a.IdentityVersion == b.IdentityVersion && bytes.Equal(a.Identity, b.Identity) && bytes.Equal(a.Private, b.Private)
}

// Names are what a resource is known by. See [Record] for each.
type Names struct {
	External, Bound string
	// Former, if set, stands in for the external name that the record had.
	Former string
}

func rename(r *Record, n Names) {
	if n.External != r.ExternalName {
		r.FormerExternalName, r.ExternalName, r.NameHidden, r.NameSecret = r.ExternalName, n.External, false, false
	}
	if r.BoundName = n.Bound; n.Former != "" {
		r.FormerExternalName = n.Former
	}
}

// An Adoption is a resource that was imported.
type Adoption struct {
	Instance *tf.Instance
	Config   ConfigRef
	Names    Names
	// Recovered is set if the import stands in for lost state.
	Recovered bool
	// Requested is set if a user has said which resource it is.
	Requested      bool
	SecretPatterns []string
}

// Adopted makes an imported resource the record's own.
func Adopted(a Adoption) Transition {
	return Transition{func(r *Record) {
		supersede(r, a.Instance)
		r.Unmatched, r.Replaced, r.Drift, r.Moved = a.Requested, "", nil, nil
		r.Instance, r.Config, r.Recovered, r.SecretPatterns = a.Instance, a.Config, a.Recovered, a.SecretPatterns
		r.CreatedAt, r.Creating, r.Replacing, r.Settled, r.Attempt, r.WriteOnly = time.Time{}, nil, "", nil, nil, nil
		rename(r, a.Names)
	}}
}

// CreateRetried drops an interrupted create that a person says made nothing.
func CreateRetried() Transition {
	return Transition{func(r *Record) { r.Creating, r.Attempt = nil, nil }}
}

// CreateExpired drops an interrupted create that is too old to take effect still.
func CreateExpired() Transition { return Transition{func(r *Record) { r.Creating = nil }} }

// NameHidden keeps the external name off the object and, if it is secret, out of messages.
func NameHidden(secret bool) Transition {
	return Transition{func(r *Record) { r.NameHidden, r.NameSecret = true, secret }}
}

// Respelled takes up another external name for the same resource.
func Respelled(name string) Transition {
	return Transition{func(r *Record) { r.ExternalName, r.FormerExternalName = name, "" }}
}

// NameForgotten drops the external name.
func NameForgotten() Transition {
	return Transition{func(r *Record) { r.ExternalName, r.FormerExternalName = "", "" }}
}

// A Settlement is what held when a plan found nothing to do.
type Settlement struct {
	Baseline       Baseline
	WriteOnly      map[string]WriteOnly
	SecretPatterns []string
	References     []apis.ResolvedReference
	// AnnotatedName is the external name on the object.
	AnnotatedName string
}

// Settled records that the resource matches its spec. A baseline that was presumed rightly stays.
func Settled(s Settlement) Transition {
	return Transition{func(r *Record) {
		baseline := &s.Baseline
		if r.Reopened != nil && r.Reopened.Inputs == baseline.Inputs && r.Reopened.Observed == baseline.Observed {
			baseline = r.Reopened
		} else if r.Settled == nil {
			r.Serial++ // The plan that was pending, if any, can no longer be approved.
		}
		r.Instance = new(*r.Instance)
		r.Instance.Tainted = false
		reviewed(r)
		r.Settled, r.Reopened, r.Attempt, r.Replacing, r.Replaced, r.Unmatched = baseline, nil, nil, "", "", false
		if r.WriteOnly = s.WriteOnly; !slices.Equal(r.SecretPatterns, s.SecretPatterns) || !slices.Equal(r.References, s.References) {
			r.SecretPatterns, r.References = s.SecretPatterns, s.References
		}
		if s.AnnotatedName == r.ExternalName {
			r.FormerExternalName = ""
		}
	}}
}

// Unsettled records that the resource differs from its spec, or does not exist.
func Unsettled(exists bool, secretPatterns []string) Transition {
	return Transition{func(r *Record) {
		if r.Settled, r.Reopened = nil, nil; !slices.Equal(r.SecretPatterns, secretPatterns) {
			r.SecretPatterns = secretPatterns
		}
		if exists && r.Attempt != nil && r.Attempt.Created {
			r.Attempt = new(*r.Attempt)
			r.Attempt.Created = false
		}
	}}
}

// A Change is one apply of a plan.
type Change struct {
	// Inputs is the digest by which attempts are counted.
	Inputs string
	Config ConfigRef
	// Via is the digest of that config.
	Via string
	// Creates is set for a plain create, Replaces for a replacement, and Deletes for a deletion.
	Creates, Replaces, Deletes bool
	// Difference stands for what forces the replacement.
	Difference string
}

// setInstance keeps a resource that a read said was gone until a create succeeds: that
// read may have looked in the wrong place, and the state may hold secrets that nothing else has.
func setInstance(r *Record, c Change, current *tf.Instance) {
	if current != nil || !c.Creates {
		r.Instance = current
	}
}

// Calling records, just before each call of a change, what a later process would
// need to know if this one died. intent is set if the call creates the resource.
func Calling(c Change, current *tf.Instance, intent *Intent) Transition {
	return Transition{func(r *Record) {
		setInstance(r, c, current)
		if reach(r, c.Via); !c.Deletes {
			reviewed(r)
		}
		if intent != nil && intent.Marked {
			createMarked(r, intent.At)
		}
		r.Leaving = c.Deletes && r.Creating == nil
		if r.Creating, r.Config = intent, c.Config; c.Replaces {
			r.Replacing = c.Inputs
		}
	}}
}

// Withdrawn undoes [Calling] for a first call that was not sent after all. The object
// may already carry the mark of the create, which must still be known as ours.
func Withdrawn(before Record) Transition {
	return Transition{func(r *Record) {
		intent := r.Creating
		if *r = before; intent != nil && intent.Marked {
			createMarked(r, intent.At)
		}
	}}
}

// A Result is what came of a [Change].
type Result struct {
	// Instance is the resource now, or nil if there is none.
	Instance *tf.Instance
	// Names and Sighting are nil if the plugin returned no values.
	Names    *Names
	Sighting *Sighting
	// Created is set if Instance is new, and Unknown if a create got no answer.
	Created, Unknown bool
	// Error is the redacted failure, if the change failed.
	Error string
	// Excused is set for a failure that is to be tried again at once, and so counts as no attempt.
	Excused bool
	At      time.Time

	// Interrupted is the record's intent from before the change.
	Interrupted *Intent
	WriteOnly   map[string]WriteOnly
	References  []apis.ResolvedReference
}

// Applied records the result of a change.
func Applied(c Change, res Result) Transition {
	return Transition{func(r *Record) {
		if res.Created && c.Creates {
			supersede(r, res.Instance)
		}
		setInstance(r, c, res.Instance)
		if r.Settled, r.References = nil, res.References; res.Created {
			r.CreatedAt, r.Recovered, r.Unmatched, r.Moved = res.At, false, false, nil
		}
		if c.Replaces && (res.Created || res.Instance == nil) {
			r.Replaced = c.Difference
		}
		if res.Sighting != nil {
			see(r, *res.Sighting)
		}
		switch {
		case res.Unknown:
		case res.Instance == nil && res.Interrupted != nil && !res.Interrupted.Empty():
			r.Creating = res.Interrupted // The earlier create may still take effect.
		default:
			r.Creating = nil
		}
		if r.Leaving = c.Deletes && r.Instance == nil && r.Creating == nil; res.Instance != nil {
			r.Replacing = ""
		}
		if res.Names != nil {
			rename(r, *res.Names)
		}
		if res.Excused {
			return
		}

		attempt := Attempt{Inputs: c.Inputs, Count: 1, At: res.At, Created: res.Created, Error: res.Error}
		if earlier := r.AttemptWith(c.Inputs); earlier != nil && (earlier.Error == "") == (res.Error == "") {
			attempt.Count += earlier.Count
		}
		if res.Error == "" {
			if r.Serial++; res.Instance == nil {
				attempt.Count-- // Half a replacement is not yet an apply.
			} else {
				r.WriteOnly = res.WriteOnly
			}
		}
		r.Attempt = &attempt
	}}
}
