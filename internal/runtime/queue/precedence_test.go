package queue

import (
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// endless always has a resource ready, of the priority that it is set to.
type endless struct {
	priorityqueue.PriorityQueue[cluster.Key]
	priority int
}

func (e *endless) GetWithPriority() (cluster.Key, int, bool) { return cluster.Key{}, e.priority, false }

func (*endless) Done(cluster.Key) {}

// waited returns how long it takes to get ten resources.
func waited(q *precedenceQueue) time.Duration {
	start := time.Now()
	for range 10 {
		q.GetWithPriority()
	}
	return time.Since(start)
}

func TestPollsTrickleWhileAChangeIsWorkedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner := &endless{priority: priorityChange}
		q := newPrecedenceQueue(inner)
		expect := func(what string, priority int, want time.Duration) {
			t.Helper()
			inner.priority = priority
			if got := waited(q); got != want {
				t.Errorf("%s waited %s, want %s", what, got, want)
			}
		}
		key, _, _ := q.GetWithPriority()
		expect("polls during a change", priorityPoll, 10*trickle)
		expect("dependents during a change", priorityDependency, 0)
		q.Done(key)
		expect("polls after it", priorityPoll, 0)

		q.holdPolls()
		time.Sleep(maxHold)
		synctest.Wait()
		expect("polls during a slow change", priorityPoll, 0)
	})
}

func TestEndlessChangesLeavePollsHalfOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const changes = 1000
		q, held := newPrecedenceQueue(&endless{priority: priorityPoll}), 0
		for range changes {
			release := q.holdPolls()
			d := waited(q)
			if d > 0 {
				held++
			}
			time.Sleep(time.Second - d)
			release()
		}
		if held < changes*45/100 || held > changes*52/100 {
			t.Errorf("%d of %d changes in a row held polls back, want about half", held, changes)
		}
	})
}
