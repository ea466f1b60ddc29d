package queue

import (
	"slices"
	"testing"
	"time"
)

func TestPollsAreSpread(t *testing.T) {
	const poll = 100 * time.Second
	var first, later []time.Duration
	for range 1000 {
		var s Schedule
		first = append(first, s.Next(0, poll, true).RequeueAfter)
		later = append(later, s.Next(0, poll, true).RequeueAfter)
	}
	if lo, hi := slices.Min(first), slices.Max(first); lo <= 0 || lo > poll/10 || hi < poll*9/10 || hi > poll {
		t.Errorf("after a restart, polls fall from %v to %v; want the whole interval", lo, hi)
	}
	if lo, hi := slices.Min(later), slices.Max(later); lo < poll*9/10 || hi > poll*11/10 || hi-lo < poll/10 {
		t.Errorf("later polls fall from %v to %v; want the interval, give or take a tenth", lo, hi)
	}
}
