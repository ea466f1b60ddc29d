package engine

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestPace(t *testing.T) {
	creates, destroys := (*pace).awaitCreate, (*pace).awaitDestroy
	for purpose, c := range map[string]struct {
		await func(*pace, context.Context, func() error) (func(), error)
		// first is how long the first call takes, and others each of the 49 after it.
		first, others time.Duration
		// overlap is the most calls at once, and last when the last is sent.
		overlap int
		last    time.Duration
	}{
		"quick creates come one by one":                                     {creates, time.Millisecond, time.Millisecond, 1, 49 * time.Millisecond},
		"a slow one holds them for its head start":                          {creates, time.Hour, time.Millisecond, 2, headStart + 48*time.Millisecond},
		"where all are slow, only the first few do":                         {creates, time.Hour, time.Hour, 50, maxLinedUp * headStart},
		"quick destroys come eight at a time":                               {destroys, time.Second, time.Second, 8, 6 * time.Second},
		"a slow one takes only its own place":                               {destroys, time.Hour, time.Millisecond, 8, 6 * time.Millisecond},
		"where all destroys are slow, only the first eight hold the others": {destroys, time.Hour, time.Hour, 50, slowDestroy},
	} {
		t.Run(purpose, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var mu sync.Mutex
				var all sync.WaitGroup
				var sent, running, overlap int
				var last time.Duration
				p, began := newPace(), time.Now()
				for range 50 {
					all.Go(func() {
						done, _ := c.await(p, t.Context(), func() error { return nil })
						defer done()
						mu.Lock()
						defer mu.Unlock()
						takes := c.others
						if sent++; sent == 1 {
							takes = c.first
						}
						running++
						overlap, last = max(overlap, running), time.Since(began)
						mu.Unlock()
						time.Sleep(takes)
						mu.Lock()
						running--
					})
				}
				all.Wait()
				check.Equal(t, "the most calls at once", overlap, c.overlap)
				check.Equal(t, "when the last was sent", last, c.last)
			})
		})
	}
}

func TestADestroyThatIsRefusedFreesItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began, refusal := newPace(), time.Now(), errors.New("the claim is taken")
		for range 2 * maxDestroys {
			_, err := p.awaitDestroy(t.Context(), func() error { return refusal })
			check.Equal(t, "whether it is refused", errors.Is(err, refusal), true)
		}
		check.Equal(t, "the wait", time.Since(began), 0)
	})
}
