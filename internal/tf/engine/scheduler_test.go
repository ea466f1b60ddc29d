package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestWhenARunStarts(t *testing.T) {
	const ms = time.Millisecond
	zero := time.Now()
	for purpose, c := range map[string]struct {
		arrivals       []time.Duration
		patience, want time.Duration
	}{
		"a lone change does not wait":          {[]time.Duration{0}, 0, 0},
		"several wait for a pause":             {[]time.Duration{0, 20 * ms}, 0, 20*ms + gatherPause},
		"but not for ever":                     {[]time.Duration{0, maxGather - ms}, 0, maxGather},
		"a patient one waits for company":      {[]time.Duration{0}, time.Minute, time.Minute},
		"and no longer because it has got any": {[]time.Duration{0, time.Second}, time.Minute, time.Minute},
		"a full run waits for nothing":         {make([]time.Duration, maxSeats), time.Minute, 0},
	} {
		var waiting []*ticket
		for _, at := range c.arrivals {
			waiting = append(waiting, &ticket{arrived: zero.Add(at), due: zero.Add(at + c.patience)})
		}
		check.Equal(t, purpose, max(0, startOf(waiting).Sub(zero)), c.want)
	}
}

func TestWhoSharesARun(t *testing.T) {
	busy, pair := job{owner: "busy", maxSeats: maxSeats}, job{maxSeats: 2}
	crowd := slices.Repeat([]job{busy}, 2*maxSeats)
	for purpose, c := range map[string]struct {
		jobs []job
		// first are the places in the queue of the first that are chosen.
		first []int
		size  int
	}{
		"another config does not wait behind a crowd": {append(slices.Clone(crowd), job{owner: "other", maxSeats: maxSeats}), []int{0, len(crowd), 1}, maxSeats},
		"nor does an urgent job":                      {append(slices.Clone(crowd), job{owner: "busy", urgent: true, maxSeats: maxSeats}), []int{len(crowd), 0}, maxSeats},
		"a heavy job runs alone":                      {[]job{{weight: 2 * maxWeight, maxSeats: maxSeats}, busy}, []int{0}, 1},
		"and is passed over by light ones":            {[]job{busy, {owner: "busy", weight: 2 * maxWeight, maxSeats: maxSeats}, busy}, []int{0, 2}, 2},
		"those of a failed run keep to themselves":    {[]job{pair, busy, pair, pair}, []int{0, 2}, 2},
	} {
		var waiting []*ticket
		for i := range c.jobs {
			waiting = append(waiting, &ticket{job: &c.jobs[i]})
		}
		var places []int
		for _, chosen := range company(waiting, time.Now()) {
			places = append(places, slices.Index(waiting, chosen))
		}
		check.Equal(t, purpose+": the size", len(places), c.size)
		check.Equal(t, purpose, places[:len(c.first)], c.first)
	}
}

func TestWhoWaitsForABusyRun(t *testing.T) {
	waiting, now := []*ticket{{job: &job{large: true}}, {job: &job{}}}, time.Now()
	for purpose, c := range map[string]struct {
		running *run
		want    []*ticket
	}{
		"all wait for an ordinary run":             {&run{began: now}, nil},
		"only a large job waits for a large one":   {&run{began: now, large: true}, waiting[1:]},
		"none waits for one that has had its turn": {&run{began: now.Add(-2 * longestTurn)}, waiting},
	} {
		check.Equal(t, purpose, slices.Equal(unblocked(waiting, []*run{c.running}), c.want), true)
	}
}
