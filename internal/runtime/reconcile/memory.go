package reconcile

import (
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// A memory is what this process remembers about a resource between passes.
// Losing it costs time and never correctness. Only busy is shared with the
// resource's operation; the queue keeps two passes from overlapping.
type memory struct {
	uid types.UID
	// busy is set while an operation runs.
	busy atomic.Bool

	// failures counts the passes in a row that ended in an error.
	failures int
	// awaitingReady is set from the first status until the resource is first Ready.
	awaitingReady bool
	// scheduled is set once this process has scheduled a poll.
	scheduled bool
	// inSync is when the resource was last seen in sync.
	inSync time.Time
	// planned is the last plan that was not applied.
	planned *proposal
	// restless counts the polls in a row whose read differed and whose plan found nothing.
	restless int

	// claimVersion is the version of the state in which another process's claim
	// has been seen, without a break, since claimSince.
	claimVersion string
	claimSince   time.Time

	// beforeDelete counts the updates that were tried to get a failing deletion through.
	beforeDelete state.Attempt
}

// memoryOf returns the resource's memory. A new object under an old name gets a
// new one, once the old object's operation has ended.
func (r *Reconciler) memoryOf(key cluster.Key, uid types.UID) *memory {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.memories[key]
	if m == nil || m.uid != uid && !m.busy.Load() {
		m = &memory{uid: uid}
		r.memories[key] = m
	}
	return m
}

// secretsLinger is how long the log goes on hiding the secrets of a deleted
// resource, since a plugin's output arrives apart from its answers.
const secretsLinger = time.Minute

func (r *Reconciler) forget(key cluster.Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.memories[key]; m == nil || m.busy.Load() {
		return
	}
	delete(r.memories, key)
	time.AfterFunc(secretsLinger, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.memories[key] == nil {
			r.Secrets.Forget(key.ID())
		}
	})
}
