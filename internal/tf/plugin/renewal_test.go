package plugin

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// aged returns a released lease on a process that seems to be of the given age.
func (f *fixture) aged(c Config, age time.Duration) *Lease {
	f.Helper()
	l, err := f.pool.Acquire(f.Context(), c)
	check.Must(f, err)
	defer l.Release()
	f.pool.mu.Lock()
	defer f.pool.mu.Unlock()
	l.entry.started = l.acquired.Add(-age)
	return l
}

func TestFailuresRenewAYoungProcessOnlyNowAndThen(t *testing.T) {
	f := newFixture(t, 1, time.Hour)
	c := f.config("a", "1")
	for i, step := range []struct {
		age, minAge time.Duration
		renewed     bool
	}{
		{0, 0, false},
		{5 * time.Second, time.Hour, false},
		{5 * time.Second, 0, true},
		{5 * time.Second, 0, true},
		{5 * time.Second, 0, false},
		{renewableAge, 0, true},
	} {
		check.Equal(t, fmt.Sprint("whether step ", i, " renews"), f.aged(c, step.age).Renew(step.minAge), step.renewed)
	}
}

func TestTwoExpiredLoginsShortenTheLife(t *testing.T) {
	f := newFixture(t, 1, time.Hour)
	c := f.config("a", "1")
	for _, want := range []time.Duration{0, 4 * time.Minute} {
		f.aged(c, 5*time.Minute).Renew(0)
		f.aged(c, 0).Cured()
		f.aged(c, 0).Cured()
		check.Equal(t, "the life", f.aged(c, 0).entry.life.Round(time.Minute), want)
	}
	first := f.pid(c)
	f.aged(c, 270*time.Second)
	check.Equal(t, "whether an older process is replaced", f.pid(c) != first, true)
	check.Equal(t, "the life of another configuration", f.aged(f.config("a", "2"), 0).entry.life, 0)
}

func TestDrainingProcessesAreBounded(t *testing.T) {
	f := newFixture(t, 16, time.Hour)
	var err error
	leases := 0
	for ; err == nil && leases < 16; leases++ {
		var l *Lease
		if l, err = f.pool.Acquire(t.Context(), f.config("a", fmt.Sprint(leases))); err == nil {
			defer l.Release()
		}
	}
	if !errors.Is(err, ErrFull) || leases != maxDraining+2 {
		t.Errorf("lease %d gave the error %v", leases, err)
	}
	f.pid(f.config("b", "other"))
}
