//go:build !unit

package engine

import (
	"errors"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestAnEagerCreateIsSentOnlyAfterItsJournal(t *testing.T) {
	bothCLIs(t, func(t *testing.T, cli string) {
		f := withTestPlugin(t, cli)
		for name, verdict := range map[string]error{"admitted": nil, "refused": errors.New("the claim is taken")} {
			var o Outcome
			testbed.Eventually(t, "a CLI that is in time", func() error {
				p, err := f.client().Plan(t.Context(), Request{Body: ordered(name, ""), EagerWithin: time.Hour})
				check.Must(t, err)
				o = p.Apply(t.Context(), func(*tf.Instance) error {
					_, _ = p.first() // The CLI has made its call, or is late.
					check.Equal(t, "the calls before the journal has returned", f.calls("apply", name), 0)
					return verdict
				})
				if errors.Is(o.Err, ErrNotAsked) {
					return o.Err
				}
				return nil
			})
			check.Equal(t, "whether the error is the journal's", errors.Is(o.Err, verdict), true)
			check.Equal(t, "whether it was sent", f.calls("apply", name) == 1, verdict == nil)
		}
	})
}

func TestOnlyAQuickLoneCreateIsEager(t *testing.T) {
	for purpose, c := range map[string]struct {
		action Action
		seats  int
		within time.Duration
		want   int
	}{
		"such a create":          {Create, 1, time.Hour, 1},
		"one that has not asked": {Create, 1, 0, 0},
		"a slow one":             {Create, 1, time.Second, 0},
		"one in company":         {Create, 2, time.Hour, 0},
		"a replacement":          {Replace, 1, time.Hour, 0},
	} {
		waiting := &ticket{job: &job{eagerWithin: c.within}}
		r := newRun([]*ticket{waiting, waiting}[:c.seats], true, func() {})
		r.began = r.began.Add(-time.Minute)
		r.seats[0].notePlan(c.action)
		check.Equal(t, "the signals for "+purpose, len(r.seats[0].creating), c.want)
	}
}

func TestAnEagerCreateWithoutItsCallIsKnownToBeUnsent(t *testing.T) {
	f := withTestPlugin(t, testbed.Program(t, "tofu"))
	for fault, happen := range map[string]func(*seat){"the CLI ends": (*seat).leave, "the CLI hangs": func(*seat) {}} {
		j, err := f.client().newJob(Request{Body: ordered("unsent", "")})
		check.Must(t, err)
		j.seat = newRun([]*ticket{{job: j}}, true, func() {}).seats[0]
		p := &Plan{Action: Create, job: j, first: j.expectCreate(t.Context())}
		o := p.Apply(t.Context(), func(*tf.Instance) error {
			happen(j.seat)
			return nil
		})
		check.Equal(t, "whether the outcome has only that error, if "+fault, o == Outcome{Err: ErrNotAsked}, true)
	}
}
