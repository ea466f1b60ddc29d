package state

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestTransitions(t *testing.T) {
	var (
		at           = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		here         = ConfigRef{Name: "here"}
		old, current = &tf.Instance{Attributes: []byte(`{"v":1}`)}, &tf.Instance{Attributes: []byte(`{"v":2}`)}
		tainted      = &tf.Instance{Attributes: old.Attributes, Tainted: true}
		intent       = &Intent{ID: "c1", Query: tf.Query{ImportID: "x"}}
		sent         = map[string]WriteOnly{"key": {Version: 1}}

		create  = Change{Inputs: "i", Config: here, Creates: true}
		update  = Change{Inputs: "i", Config: here}
		replace = Change{Inputs: "i", Config: here, Replaces: true}
	)
	for _, c := range []struct {
		why    string
		before Record
		t      Transition
		want   Record
	}{
		{"an empty record follows the spec's config", Record{}, Assigned(here), Record{Config: here}},
		{"a resource keeps the one that made it", Record{Instance: old}, Assigned(here), Record{Instance: old}},
		{"a read replaces the instance", Record{Instance: old}, Refreshed(current), Record{Instance: current}},
		{"a read that finds nothing does not", Record{Instance: old}, Refreshed(nil), Record{Instance: old}},
		{"finding the resource settles a create, a move and a seed",
			Record{Instance: old, Creating: intent, Unconfirmed: true, ExternalName: "a"}, Found(here, "b", true),
			Record{Instance: old, Config: here, ExternalName: "a"}},
		{"an adoption starts afresh, and remembers the name that the object may still have",
			Record{Instance: old, CreatedAt: at, Creating: intent, Replacing: "i", Attempt: &Attempt{}, WriteOnly: sent, ExternalName: "a"},
			Adopted(Adoption{Instance: current, Config: here, Names: Names{External: "b", Bound: "b"}, Recovered: true}),
			Record{Instance: current, Config: here, ExternalName: "b", FormerExternalName: "a", BoundName: "b", Recovered: true}},
		{"settling voids the pending plan, and clears the taint and the attempts",
			Record{Instance: tainted, Attempt: &Attempt{Count: 2}, Replacing: "i", ExternalName: "b", FormerExternalName: "a"},
			Settled(Settlement{Baseline: Baseline{Inputs: "i"}, AnnotatedName: "b"}),
			Record{Instance: old, Serial: 1, Settled: &Baseline{Inputs: "i"}, ExternalName: "b"}},
		{"settling again keeps the serial, and a former name that the object still has",
			Record{Instance: old, Settled: &Baseline{}, ExternalName: "b", FormerExternalName: "a"}, Settled(Settlement{AnnotatedName: "a"}),
			Record{Instance: old, Settled: &Baseline{}, ExternalName: "b", FormerExternalName: "a"}},
		{"a new resource that was read is no longer awaited",
			Record{Settled: &Baseline{}, Attempt: &Attempt{Created: true}}, Unsettled(true, nil), Record{Attempt: &Attempt{}}},

		{"what was said to be gone stays on record during a create",
			Record{Instance: old}, Calling(create, nil, intent), Record{Instance: old, Creating: intent, Config: here}},
		{"what a replacement has destroyed does not",
			Record{Instance: old}, Calling(replace, nil, intent), Record{Creating: intent, Config: here, Replacing: "i"}},
		{"a create succeeds",
			Record{Instance: old, Creating: intent, Recovered: true},
			Applied(create, Result{Instance: current, Created: true, At: at, Names: &Names{External: "a"}, WriteOnly: sent}),
			Record{Instance: current, CreatedAt: at, Serial: 1, ExternalName: "a", WriteOnly: sent, Attempt: &Attempt{Inputs: "i", Count: 1, At: at, Created: true}}},
		{"a create that gets no answer keeps its intent",
			Record{Instance: old, Creating: intent}, Applied(create, Result{Unknown: true, Error: "boom"}),
			Record{Instance: old, Creating: intent, Attempt: &Attempt{Inputs: "i", Count: 1, Error: "boom"}}},
		{"a failed retry keeps the intent of an earlier create, which may still take effect",
			Record{Creating: &Intent{ID: "c2"}}, Applied(create, Result{Error: "boom", Interrupted: intent}),
			Record{Creating: intent, Attempt: &Attempt{Inputs: "i", Count: 1, Error: "boom"}}},
		{"failures add up, and send no write-only value",
			Record{Instance: old, Attempt: &Attempt{Inputs: "i", Count: 2, Error: "bang"}}, Applied(update, Result{Instance: old, Error: "boom", WriteOnly: sent}),
			Record{Instance: old, Attempt: &Attempt{Inputs: "i", Count: 3, Error: "boom"}}},
		{"a success does not add to them",
			Record{Instance: old, Attempt: &Attempt{Inputs: "i", Count: 2, Error: "bang"}}, Applied(update, Result{Instance: current}),
			Record{Instance: current, Serial: 1, Attempt: &Attempt{Inputs: "i", Count: 1}}},
		{"half a replacement permits the other half, and counts for nothing",
			Record{Instance: old, Replacing: "i"}, Applied(replace, Result{}),
			Record{Replacing: "i", Serial: 1, Attempt: &Attempt{Inputs: "i"}}},
	} {
		text, err := json.Marshal(c.before)
		check.Must(t, err)
		check.Equal(t, c.why, c.before.After(c.t), c.want)
		after, err := json.Marshal(c.before)
		check.Must(t, err)
		check.Equal(t, c.why+": the record that it started from", string(after), string(text))
	}
}
