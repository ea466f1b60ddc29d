package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func withID(id int) *tf.Instance {
	return &tf.Instance{Attributes: fmt.Appendf(nil, `{"id":"%d"}`, id)}
}

func TestEvidence(t *testing.T) {
	var (
		before, at = time.Date(2029, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		one, two   = withID(1), withID(2)
		gone       = &Absence{Name: "one", At: before}
		seen       = Seen(Sighting{Via: "b", Place: "p", Fingerprint: "f", At: at})
		created    = func(i *tf.Instance) Transition {
			return Applied(Change{Creates: true}, Result{Instance: i, Created: true})
		}
		attempt = &Attempt{Count: 1, Created: true}
	)
	for _, c := range []struct {
		why    string
		before Record
		t      Transition
		want   Record
	}{
		{"a tenure begins", Record{Via: []string{"a"}}, seen, Record{Via: []string{"a", "b"}, Place: "p", Tenure: &Tenure{"f", at}}},
		{"and outlasts a change of config", Record{Via: []string{"b"}, Tenure: &Tenure{"old", before}}, seen, Record{Via: []string{"b"}, Place: "p", Tenure: &Tenure{"f", before}}},
		{"what an older release created has had one since", Record{CreatedAt: before}, seen, Record{CreatedAt: before, Via: []string{"b"}, Place: "p", Tenure: &Tenure{"f", before}}},
		{"what it adopted and never had in sync may be the wrong resource", Record{}, seen, Record{Unmatched: true, Via: []string{"b"}, Place: "p", Tenure: &Tenure{"f", at}}},
		{"giving up keeps the instance", Record{Instance: one, ExternalName: "one", Tenure: &Tenure{}}, GivenUp(before), Record{Instance: one, ExternalName: "one", Gone: gone}},
		{"and so does its successor", Record{Instance: one, Gone: gone}, created(two),
			Record{Instance: two, Serial: 1, Attempt: attempt, Untracked: []Untracked{{Absence: *gone, Instance: one}}}},
		{"unless that has the same ID", Record{Instance: one, Gone: gone}, created(one), Record{Instance: one, Serial: 1, Attempt: attempt}},
		{"finding the old resource does not say what a cut-off create made", Record{Instance: one, Gone: gone, Creating: &Intent{At: at}}, Found(ConfigRef{}, "", false),
			Record{Instance: one, Untracked: []Untracked{{Absence: Absence{At: at}}}}},
		{"a person dismisses only what was shown", Record{Untracked: []Untracked{{}, {Instance: one}, {Instance: two, Found: true}}}, Dismissed(),
			Record{Untracked: []Untracked{{Instance: one}}}},
		{"the object that follows a deleted CRD has to fit", Record{Instance: one, Detached: true, Settled: &Baseline{}}, Restored("u"), Record{Instance: one, UID: "u", Unmatched: true}},
	} {
		check.Equal(t, c.why, c.before.After(c.t), c.want)
	}
}

func TestWhatIsLikelyToExistIsNeverDropped(t *testing.T) {
	r := Record{Instance: withID(1), Untracked: []Untracked{{Instance: withID(0), Found: true}}}
	for id := 2; id < 30; id++ {
		r = r.After(Applied(Change{Creates: true}, Result{Instance: withID(id), Created: true}))
	}
	check.Equal(t, "the number kept", len(r.Untracked), maxUntracked)
	check.Equal(t, "the first and the last", []*tf.Instance{r.Untracked[0].Instance, r.Untracked[maxUntracked-1].Instance}, []*tf.Instance{withID(0), withID(28)})
}

func TestEvidenceKeepsItsStoredNames(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1-evidence.json")
	check.Must(t, err)
	var r Record
	check.Must(t, json.Unmarshal(stored, &r))
	again, err := json.Marshal(r)
	check.Must(t, err)
	var got, want tf.Object
	check.Must(t, errors.Join(json.Unmarshal(again, &got), json.Unmarshal(stored, &want)))
	check.Equal(t, "the record, read and written", got, want)
}
