package reconcile

import (
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/queue"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/runtime/status"
)

// A memory is what this process remembers about a resource between reconciles.
// Losing it costs time and never correctness. It belongs to the background while
// applying is set, and the queue keeps two reconciles from overlapping.
type memory struct {
	uid      types.UID
	applying atomic.Bool

	schedule queue.Schedule
	claim    binding.ClaimWatch
	// awaitingReady is set from the first status until the resource is first Ready.
	awaitingReady bool
	// inSync is when the resource was last seen in sync.
	inSync time.Time
	// found is when a read last found it, and missing holds the reads that have not since.
	found   time.Time
	missing streak
	// held is since when its status has shown a hold, and zero while that shows none.
	held time.Time
	// revisited is when the resources that it has taken the place of were last read.
	revisited time.Time
	// probed is when the install that has the object was last asked whether it runs.
	probed time.Time
	// unheeded is since when that install has not taken note of an edit.
	unheeded time.Time
	// deletedByName is set once the object's deletion is known not to be that of its CRD.
	deletedByName bool
	// warnedOfDeletion is set once an event has told of an attempt to delete the state.
	warnedOfDeletion bool
	// candidates tells what an interrupted create may have made.
	candidates candidates
	// planned is the last plan that was not applied.
	planned *proposal
	// hurried is set once a create has been tried as [Reconciler.hurry] says.
	hurried bool
	// promise is that of the last apply, until the next plan.
	promise  promise
	fullPlan fullPlan
	// needlessPlans counts the polls in a row whose read differed and whose plan found nothing.
	needlessPlans int
	// reads and changes are the calls of reconciles and of applies that are failing.
	reads, changes failureRun
	// config is the one that it last asked to use.
	config cluster.Key
	// failedWith is the digest of the config with which a failure was last reported.
	failedWith string
	// timeouts counts the reconciles since the last quick one in which a call has timed out.
	timeouts int
	// crashed is when the plugin last died under the resource, and suspected is set if that may have been its doing.
	crashed   time.Time
	suspected bool
	// beforeDelete counts the updates that were tried to get a failing deletion through.
	beforeDelete state.Attempt
	// unreported is the status that announced the last change, if that may not have been written.
	unreported *status.Draft
	presumed   presumptions
	// released is set once the object has been let go, which the cache may not know yet.
	released bool
}

type memories struct {
	mu    sync.Mutex
	byKey map[cluster.Key]*memory
}

// of returns the resource's memory. A new object under an old name gets a new
// one, once the old object's apply has ended.
func (ms *memories) of(key cluster.Key, object *cluster.Managed) *memory {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	m := ms.byKey[key]
	if m == nil || m.uid != object.UID && !m.applying.Load() {
		if m = (&memory{uid: object.UID}); object.Held() != "" {
			m.held = time.Unix(0, 0) // Before all that this process has seen.
		}
		ms.byKey[key] = m
	}
	return m
}

// applying reports whether a change of the resource is running.
func (ms *memories) applying(key cluster.Key) bool {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	m := ms.byKey[key]
	return m != nil && m.applying.Load()
}

// secretsLinger is how long the log goes on hiding the secrets of a deleted
// resource, since a plugin's output arrives apart from its answers.
const secretsLinger = time.Minute

func (ms *memories) forget(key cluster.Key, secrets *redact.Log) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if m := ms.byKey[key]; m == nil || m.applying.Load() {
		return
	}
	delete(ms.byKey, key)
	time.AfterFunc(secretsLinger, func() {
		ms.mu.Lock()
		defer ms.mu.Unlock()
		if ms.byKey[key] == nil {
			secrets.Forget(key.ID())
			secrets.Forget(witnessesOf(key))
		}
	})
}
