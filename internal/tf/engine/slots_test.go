package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestSlotsGoToUrgentWorkFirstAndThenInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots("", 1)
		held, err := s.acquire(t.Context(), "a", false)
		if err != nil || s.wanted() {
			t.Fatalf("the first to ask got the error %v; wanted is %t", err, s.wanted())
		}
		var order []string
		for _, name := range []string{"routine 1", "urgent 1", "routine 2", "urgent 2"} {
			go func() {
				granted, _ := s.acquire(t.Context(), "a", name[0] == 'u')
				order = append(order, name)
				s.release(granted)
			}()
			synctest.Wait()
		}
		if !s.wanted() || len(order) > 0 {
			t.Errorf("while the slot is held, wanted is %t and %v have run", s.wanted(), order)
		}
		s.release(held)
		synctest.Wait()
		if want := []string{"urgent 1", "urgent 2", "routine 1", "routine 2"}; !slices.Equal(order, want) {
			t.Errorf("the order was %v, want %v", order, want)
		}
	})
}

// Deadlines fall on the same instants as releases, so grants race with cancellations.
func TestSlotsAreNeitherSharedNorLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 3
		s := newSlots("", n)
		var inUse sync.Map
		var granted, refused atomic.Int64
		var all sync.WaitGroup
		for i := range 600 {
			all.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(1+i/6)*time.Second)
				defer cancel()
				got, err := s.acquire(ctx, "a", i%5 == 0)
				if errors.Is(err, context.DeadlineExceeded) {
					refused.Add(1)
					return
				}
				granted.Add(1)
				if _, taken := inUse.LoadOrStore(got.dir, true); taken {
					t.Errorf("slot %s was granted twice", got.dir)
				}
				time.Sleep(time.Second)
				inUse.Delete(got.dir)
				s.release(got)
			})
		}
		all.Wait()
		if len(s.free) != n || s.wanted() || granted.Load() == 0 || refused.Load() == 0 {
			t.Errorf("after %d grants and %d refusals, %d of %d slots are free; wanted is %t", granted.Load(), refused.Load(), len(s.free), n, s.wanted())
		}
	})
}

func TestSlotsAreSharedAmongConfigs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots("", 2)
		granted := make(chan *grant, 10)
		ask := func(owner string, urgent bool) {
			go func() {
				if g, err := s.acquire(t.Context(), owner, urgent); err == nil {
					granted <- g
				}
			}()
			synctest.Wait()
		}
		expect := func(when, owner string) (g *grant) {
			t.Helper()
			synctest.Wait()
			got := ""
			if len(granted) > 0 {
				g = <-granted
				got = g.owner
			}
			check.Equal(t, "who gets a slot "+when, got, owner)
			return g
		}
		for range 5 {
			ask("greedy", true)
		}
		first, second := expect("first", "greedy"), expect("second", "greedy")
		ask("modest", false)
		expect("while all are working", "")
		s.release(first)
		s.release(expect("when one is freed", "modest"))
		third := expect("when nobody else asks", "greedy")

		defer second.awaitPlugin()()
		defer third.awaitPlugin()()
		ask("modest", false)
		ask("modest", false)
		expect("before the calls have stalled", "")
		time.Sleep(stallAfter)
		extra := expect("once they have", "modest")
		expect("beside that one", "")
		s.release(extra)
		expect("after it", "modest")
	})
}
