package queue

import (
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/testing/check"
)

// A crew has more workers than its queue allows. Each key's namespace is its config, and the one named capped limits its calls.
type crew struct {
	*testing.T
	queue *fairQueue
	begun chan cluster.Key
}

func withCrew(t *testing.T, workers int, test func(crew)) {
	synctest.Test(t, func(t *testing.T) {
		c := crew{t, newFairQueue("", workers, func(key cluster.Key) (cluster.Key, int) {
			if key.Namespace == "capped" {
				return cluster.Key{Name: key.Namespace}, workers
			}
			return cluster.Key{Name: key.Namespace}, math.MaxInt
		}), make(chan cluster.Key, 100)}
		defer c.queue.ShutDown()
		for range Goroutines(workers) {
			go func() {
				for key, _, shutdown := c.queue.GetWithPriority(); !shutdown; key, _, shutdown = c.queue.GetWithPriority() {
					c.begun <- key
				}
			}()
		}
		test(c)
	})
}

func (c crew) add(priority int, config string, names ...string) {
	for _, name := range names {
		c.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, cluster.Key{Namespace: config, Name: name})
		synctest.Wait()
	}
}

func (c crew) done(config, name string) { c.queue.Done(cluster.Key{Namespace: config, Name: name}) }

func (c crew) yield(config, name string) { c.queue.yield(cluster.Key{Namespace: config, Name: name}) }

func (c crew) expect(when, want string) {
	c.Helper()
	synctest.Wait()
	names := []string{}
	for len(c.begun) > 0 {
		names = append(names, (<-c.begun).Name)
	}
	check.Equal(c, "what begins "+when, fmt.Sprint(names), "["+want+"]")
}

func TestTheConfigWithTheFewestWorkersGoesNext(t *testing.T) {
	withCrew(t, 2, func(c crew) {
		c.add(priorityChange, "big", "b1", "b2", "b3", "b4")
		c.add(priorityPoll, "small", "s1", "s2")
		c.expect("at first", "b1 b2")
		c.done("big", "b1")
		c.expect("after one", "s1")
		c.done("small", "s1")
		c.expect("after that", "s2")
		c.done("small", "s2")
		c.expect("when one config is left", "b3")
	})
}

func TestAWaitingResourceMovesUpAndIsReconciledOnce(t *testing.T) {
	withCrew(t, 1, func(c crew) {
		c.add(priorityPoll, "a", "1", "2", "3")
		c.add(priorityChange, "a", "3")
		c.expect("at first", "1")
		for _, step := range [][2]string{{"1", "3"}, {"3", "2"}, {"2", ""}} {
			c.done("a", step[0])
			c.expect("after "+step[0], step[1])
		}
		check.Equal(c, "lanes left", len(c.queue.lanes), 0)
	})
}

func TestAResourceThatIsWokenDuringItsReconcileGetsAnother(t *testing.T) {
	withCrew(t, 2, func(c crew) {
		c.add(priorityPoll, "a", "1", "1")
		c.expect("at first", "1")
		c.done("a", "1")
		c.expect("afterwards", "1")
	})
}

func TestStalledWorkersKeepNoOtherConfigWaiting(t *testing.T) {
	withCrew(t, 2, func(c crew) {
		c.add(priorityPoll, "silent", "s1", "s2", "s3")
		c.add(priorityPoll, "healthy", "h1", "h2")
		c.expect("at first", "s1 s2")
		time.Sleep(stallAfter)
		c.expect("once they have stalled", "h1")
		c.done("healthy", "h1")
		c.expect("next", "h2")
		c.done("silent", "s1")
		time.Sleep(stallAfter)
		c.expect("while the silent config has its share", "")
		c.done("healthy", "h2")
		c.expect("when there is room", "s3")
	})
}

func TestAsManyReconcilesAsThereAreWorkersMayYield(t *testing.T) {
	withCrew(t, 2, func(c crew) {
		c.add(priorityChange, "a", "1", "2", "3", "4", "5", "6")
		c.expect("at first", "1 2")
		for _, step := range [][2]string{{"6", ""}, {"1", "3"}, {"1", ""}, {"2", "4"}, {"3", ""}} {
			c.yield("a", step[0])
			c.expect("when "+step[0]+" yields", step[1])
		}
		c.done("a", "1")
		c.expect("after one that had no worker", "")
		c.yield("a", "3")
		c.expect("when another takes its place", "5")
		c.done("a", "4")
		c.expect("after one that had a worker", "6")
		for _, name := range []string{"5", "6", "2", "3"} {
			c.done("a", name)
		}
		check.Equal(c, "what is left", []int{len(c.queue.lanes), c.queue.running, c.queue.yielded}, []int{0, 0, 0})
	})
}

func TestAReconcileThatHasYieldedIsNotStalled(t *testing.T) {
	withCrew(t, 2, func(c crew) {
		c.add(priorityChange, "a", "late")
		time.Sleep(stallAfter)
		c.add(priorityChange, "a", "early")
		c.expect("at first", "late early")
		c.yield("a", "late")
		c.yield("a", "early")
		time.Sleep(stallAfter)
		c.add(priorityChange, "b", "b1", "b2")
		c.add(priorityChange, "c", "c1")
		c.expect("afterwards", "b1 b2")
	})
}

func TestAConfigThatLimitsItsCallsDoesNotYield(t *testing.T) {
	withCrew(t, 2, func(c crew) {
		c.add(priorityChange, "capped", "1", "2", "3")
		c.yield("capped", "1")
		c.expect("at first", "1 2")
	})
}
