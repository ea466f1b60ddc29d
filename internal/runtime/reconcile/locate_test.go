package reconcile

import (
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestLocate(t *testing.T) {
	now := time.Now()
	type with = []func(*evidence)
	createdAgo := func(age time.Duration) func(*evidence) {
		return func(e *evidence) { e.record.Instance, e.record.CreatedAt = &tf.Instance{}, now.Add(-age) }
	}
	interrupted := func(importID string) func(*evidence) {
		return func(e *evidence) { e.record.Creating = &state.Intent{ID: "c1", Query: tf.Query{ImportID: importID}} }
	}
	retry := func(id string) func(*evidence) { return func(e *evidence) { e.retryCreate = id } }
	var (
		stored     = createdAgo(time.Hour)
		neverSeen  = func(e *evidence) { e.record.Attempt = &state.Attempt{Created: true} }
		moved      = func(e *evidence) { e.config.Name = "other" }
		named      = func(e *evidence) { e.requestedName = "x" }
		observer   = func(e *evidence) { e.specID = "x" }
		seeded     = func(e *evidence) { e.record.Unconfirmed = true }
		isDeleting = func(e *evidence) { e.deleting = true }
	)
	for _, c := range []struct {
		why  string
		with with
		want nextStep
	}{
		{"a new object has no resource", nil, absent},
		{"a new object may choose any config", with{moved}, absent},
		{"a resource was deleted from outside", with{stored}, absent},
		{"another config proves nothing", with{stored, moved, named}, wrongConfig},
		{"a replica may lag", with{createdAgo(9 * time.Second)}, notVisibleYet},
		{"but not for long", with{createdAgo(11 * time.Second)}, absent},
		{"one that no read has seen gets longer", with{createdAgo(29 * time.Second), neverSeen}, notVisibleYet},
		{"though not for ever", with{createdAgo(31 * time.Second), neverSeen}, absent},
		{"a clock far ahead holds nothing up", with{createdAgo(-time.Hour)}, absent},
		{"a deletion waits for it too", with{createdAgo(time.Second), isDeleting}, notVisibleYet},

		{"a user names a resource", with{named}, importByName},
		{"an observer's spec names one", with{observer}, importBySpec},
		{"but not in place of one that it had", with{observer, stored}, absent},
		{"a state file may be stale", with{stored, seeded}, staleSeed},
		{"and a user may correct it", with{stored, seeded, named}, importByName},

		{"an interrupted create can be looked for", with{interrupted("x")}, importByIntent},
		{"unless its ID was to be assigned", with{interrupted("")}, askPerson},
		{"or the config has changed", with{interrupted("x"), moved}, askPerson},
		{"a person says that it made nothing", with{interrupted(""), retry("c1")}, retryCreate},
		{"an answer about an earlier create does not count", with{interrupted(""), retry("c0")}, askPerson},
		{"a person says what it made", with{interrupted(""), named}, importByName},

		{"a deletion adopts nothing", with{isDeleting, named, observer}, absent},
		{"nor minds a stale state file", with{isDeleting, stored, seeded}, absent},
		{"it does not abandon an interrupted create", with{isDeleting, interrupted("")}, askPerson},
		{"it takes a person's word for what that made", with{isDeleting, interrupted(""), named}, importByName},
		{"only where it cannot look itself", with{isDeleting, interrupted("x"), named}, importByIntent},
		{"and the word that it made nothing comes first", with{isDeleting, interrupted(""), named, retry("c1")}, retryCreate},
	} {
		e := evidence{now: now}
		for _, change := range c.with {
			change(&e)
		}
		check.Equal(t, c.why, locate(e), c.want)
	}
}

func TestRemedyForLostState(t *testing.T) {
	for _, c := range []struct {
		why  string
		lost lostState
		want remedy
	}{
		{"an import loses nothing", lostState{externalName: "x", age: time.Hour}, reimport},
		{"there is nothing to import", lostState{age: time.Hour}, noName},
		{"a generated secret would be lost", lostState{externalName: "x", age: time.Hour, importLosesSecrets: true}, wouldLoseSecrets},
		{"a new object may be part of a restore", lostState{externalName: "x", age: time.Second}, awaitRestore},
		{"unless it had its state a moment ago", lostState{externalName: "x", age: time.Second, wasInSync: true}, reimport},
		{"a copy never gets the original's resource", lostState{externalName: "x", age: time.Hour, copied: true}, refuseCopy},
		{"nor destroys it", lostState{externalName: "x", age: time.Hour, copied: true, deleting: true}, releaseCopy},
	} {
		check.Equal(t, c.why, remedyFor(c.lost), c.want)
	}
}
