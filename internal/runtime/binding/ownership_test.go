package binding

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestOwnership(t *testing.T) {
	full := &state.Stored{Record: state.Record{ID: "id", UID: "uid", Instance: &tf.Instance{}}}
	empty := &state.Stored{Record: state.Record{ID: "id", UID: "uid"}}
	creating := &state.Stored{Record: state.Record{ID: "id", UID: "uid", Creating: &state.Intent{}}}
	contested := &state.Stored{Record: full.Record, Contested: true}
	for _, c := range []struct {
		why     string
		stored  *state.Stored
		id, uid string
		want    Ownership
	}{
		{"a new object has neither state nor ID", nil, "", "uid", Unbound},
		{"an ID without state means that it was lost", nil, "id", "uid", Lost},
		{"both match", full, "id", "uid", Owned},
		{"a restored object has a new UID", full, "id", "new", Owned},
		{"a replaced object has lost its annotation", full, "", "uid", Owned},
		{"a namesake never gets the resource", full, "", "new", Foreign},
		{"nor one with another's ID", full, "other", "new", Foreign},
		{"nor one that may have been created", creating, "", "new", Foreign},
		{"state of no resource can be reused", empty, "", "new", Abandoned},
		{"but not by an object that has lost its own", empty, "other", "new", Foreign},
		{"another resource's manifest was applied over the object", full, "other", "uid", Overwritten},
		{"which does no harm while there is no resource", empty, "other", "uid", Owned},
		{"another resource's seed was applied over the Secret", contested, "id", "uid", Overwritten},
		{"which does not make a stranger the owner", contested, "", "new", Foreign},
	} {
		check.Equal(t, c.why, ownership(c.stored, c.id, c.uid), c.want)
	}
}

func TestAClaimExpiresOnlyWhileItStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		claimed := func(version string) *state.Stored {
			return &state.Stored{Record: state.Record{Claim: "theirs"}, Version: version}
		}
		var w ClaimWatch
		for _, step := range []struct {
			why    string
			after  time.Duration
			stored *state.Stored
			live   bool
		}{
			{"there is no claim", 0, &state.Stored{Version: "1"}, false},
			{"a claim appears", time.Hour, claimed("2"), true},
			{"it has stood for the timeout", state.ClaimTimeout, claimed("2"), true},
			{"a heartbeat starts the time anew", time.Second, claimed("3"), true},
			{"it has stood for longer", state.ClaimTimeout + time.Second, claimed("3"), false},
		} {
			time.Sleep(step.after)
			w = w.see(step.stored, time.Now())
			check.Equal(t, step.why, w.Live(), step.live)
		}
	})
}
