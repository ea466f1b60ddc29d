//go:build chaos

package chaos

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var seed = flag.Uint64("seed", 1, "fixes the order of edits and disruptions, though not their timing")

const (
	resources = 200
	// burst is how many resources are edited at once in half of the rounds.
	burst = 8
)

// A disruption is one way to hurt a fleet.
type disruption struct {
	name  string
	count int
	// strike reports false if its victim was not running.
	strike func(*fleet) bool
}

var disruptions = []disruption{
	{"provider killed", 30, func(f *fleet) bool {
		f.cutOff(func() bool { return f.disrupt(f.provider.Kill) })
		f.provider.Start()
		return true
	}},
	{"provider restarted", 10, func(f *fleet) bool {
		f.disrupt(func() { check.Must(f, f.provider.Terminate()) })
		f.provider.Start()
		return true
	}},
	{"plugin killed", 30, func(f *fleet) bool {
		return f.cutOff(func() bool { return f.killAll(f.provider.Plugins()) })
	}},
	{"CLI killed", 40, func(f *fleet) bool { return f.killAll(f.provider.CLIs()) }},
	{"API server killed", 10, func(f *fleet) bool {
		f.disrupt(f.cluster.StopAPIServer)
		f.cluster.StartAPIServer()
		return true
	}},
}

func TestChaos(t *testing.T) {
	cluster := testbed.StartCluster(t)
	fleets := []*fleet{startFleet(t, cluster, "sdk"), startFleet(t, cluster, "fw")}
	random := rand.New(rand.NewPCG(*seed, 0))
	start := time.Now()

	var schedule []disruption
	for _, d := range disruptions {
		schedule = append(schedule, slices.Repeat([]disruption{d}, d.count)...)
	}
	random.Shuffle(len(schedule), func(i, j int) { schedule[i], schedule[j] = schedule[j], schedule[i] })

	struck, inSharedRun, amidCalls, added := map[string]int{}, map[string]int{}, map[string]int{}, 0
	for round, d := range schedule {
		f := fleets[round%len(fleets)]
		before := f.writes()
		for ; added < resources*(round+1)/len(schedule); added++ {
			f.add([]string{"Thing", "Account"}[random.IntN(2)])
		}
		pick := func() *resource { return f.resources[random.IntN(len(f.resources))] }
		edited, rotated, refused := pick(), pick(), pick()
		rotated.password = f.plant(rotated.Name)
		refusal := f.out.Inject(outside.Fault{Op: outside.Update, Name: refused.Name, Error: "refused " + f.token})
		for _, r := range []*resource{edited, refused} {
			r.value = fmt.Sprint("round-", round)
			r.Patch("spec: {forProvider: {value: %s}}", r.value)
		}

		// Strike just before, during or just after one of this round's writes. Every other disruption of a
		// sort is aimed at a shared run instead: in turn at its calls, and at any point of it.
		begun, window := func() bool { return f.writes() > before }, 1200
		if turn := struck[d.name]; turn%2 == 0 {
			for _, r := range f.resources[max(0, len(f.resources)-burst):] {
				r.value = fmt.Sprint("burst-", round)
				r.Patch("spec: {forProvider: {value: %s}}", r.value)
			}
			if begun, window = f.sharesARun, 600; turn%4 == 0 {
				begun, window = func() bool { return f.now().calling }, 100
			}
		}
		for deadline := time.Now().Add(20 * time.Second); !begun() && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(time.Duration(random.IntN(window)) * time.Millisecond)
		testbed.Eventually(t, "a victim for: "+d.name, func() error {
			if d.strike(f) {
				return nil
			}
			for _, r := range f.resources[max(0, len(f.resources)-4):] {
				r.value += "+"
				r.Patch("spec: {forProvider: {value: %s}}", r.value)
			}
			return fmt.Errorf("none is running")
		})
		if struck[d.name]++; f.last.shared {
			inSharedRun[d.name]++
		}
		if f.last.calling {
			amidCalls[d.name]++
		}
		refusal.Lift()
		f.objects()
		time.Sleep(time.Second)
	}
	calm := time.Now()

	var total tally
	for _, f := range fleets {
		f.audit(&total)
	}
	t.Logf("seed %d: %d disruptions in %s, then %s to settle and audit", *seed, len(schedule), calm.Sub(start).Round(time.Second), time.Since(calm).Round(time.Second))
	for _, name := range slices.Sorted(maps.Keys(struck)) {
		t.Logf("%5d  %s, %d times in a shared run, of which %d with several calls under way", struck[name], name, inSharedRun[name], amidCalls[name])
		if amidCalls[name] == 0 {
			t.Errorf("the run proves nothing: it had no %s amid the calls of a shared run", name)
		}
	}
	total.print(t)
	if total.resources != resources || total.cutOff == 0 {
		t.Errorf("the run proves nothing: it had %d resources, and cut off %d creates", total.resources, total.cutOff)
	}
}
