package runtime

import (
	"sync"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/metrics"
)

// reused returns a count that is made again only once the last is maxAge old.
func reused(count func() []metrics.Census, maxAge time.Duration) func() []metrics.Census {
	var mu sync.Mutex
	var last []metrics.Census
	var expires time.Time
	return func() []metrics.Census {
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); !now.Before(expires) {
			last, expires = count(), now.Add(maxAge)
		}
		return last
	}
}
