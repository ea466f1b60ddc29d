//go:build scale

package scale

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A fleet is a contender at work, on resources that all change together.
type fleet struct {
	*deployment
	name string
	out  *outside.Server
	size int
	all  []*testbed.Object
	// created is when the last of them became Ready.
	created time.Time
	costs   map[string]cost
	// bursts holds the costs of which those of a change are the mean.
	bursts map[string][]cost
	// lone holds the seconds that each lone create took.
	lone []float64
}

// A cost is what one resource's part in a phase has used.
type cost struct {
	counters
	// configWrites is the part of the writes that keeps the config's count of users, which all resources share.
	configWrites float64
	// peak and seconds are those of the whole phase.
	peak    footprint
	seconds float64
}

func (c contender) start(t *testing.T, size int) *fleet {
	f := &fleet{deployment: c.subject.start(t, time.Hour), name: c.name, out: c.out, size: size, costs: map[string]cost{}, bursts: map[string][]cost{}}
	f.createAlone() // It starts the plugin.
	f.lone = nil
	return f
}

// await calls act, and returns once that many objects of a namespace are done.
func (f *fleet) await(namespace string, count int, act func(), done func(watch.EventType, *unstructured.Unstructured) bool) {
	objects := dynamic.NewForConfigOrDie(f.cluster.Config).Resource(f.resource).Namespace(namespace)
	// This only asks what version the API server's cache is at. A watch that falls behind is dropped, so it has to resume.
	cached, err := objects.List(f.t.Context(), metav1.ListOptions{ResourceVersion: "0", FieldSelector: "metadata.name=none"})
	check.Must(f.t, err)
	events, err := watchtools.NewRetryWatcherWithContext(f.t.Context(), cached.GetResourceVersion(), &cache.ListWatch{WatchFuncWithContext: objects.Watch})
	check.Must(f.t, err)
	defer events.Stop()
	finished := make(chan string, count)
	go func() {
		defer close(finished)
		seen := map[string]bool{}
		for event := range events.ResultChan() {
			if u, ok := event.Object.(*unstructured.Unstructured); ok && !seen[u.GetName()] && len(seen) < count && done(event.Type, u) {
				seen[u.GetName()] = true
				finished <- u.GetName()
			}
		}
	}()
	act()
	for i := range count {
		select {
		case _, open := <-finished:
			if !open {
				f.t.Fatalf("the watch of %s ended after %d of %d resources", f.name, i, count)
			}
		case <-time.After(testbed.Patience()):
			list, err := objects.List(f.t.Context(), metav1.ListOptions{})
			check.Must(f.t, err)
			if i := slices.IndexFunc(list.Items, func(u unstructured.Unstructured) bool { return !done(watch.Modified, &u) }); i >= 0 {
				f.t.Log(f.cluster.Object(f.t, f.resource.GroupVersion().String(), f.kind, namespace, list.Items[i].GetName()).Describe())
			}
			f.t.Fatalf("%s stopped after %d of %d resources\n%s", f.name, i, count, f.provider.Tail())
		}
	}
}

// is reports whether a condition is True, for whichever generation. Upjet's Ready names none.
func is(u *unstructured.Unstructured, conditionType string) bool {
	conditions, _, _ := unstructured.NestedSlice(u.Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(entry any) bool {
		c, _ := entry.(map[string]any)
		return c["type"] == conditionType && c["status"] == "True"
	})
}

func shows(team string) func(watch.EventType, *unstructured.Unstructured) bool {
	return func(_ watch.EventType, u *unstructured.Unstructured) bool {
		shown, _, _ := unstructured.NestedString(u.Object, "status", "atProvider", "tags", "team")
		return shown == team && is(u, "Ready") && is(u, "Synced")
	}
}

// createAlone times one create until it is Ready. The resource is then left out of the bursts.
func (f *fleet) createAlone() {
	name, namespace := newName(), "alone"
	f.cluster.Apply(f.t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
	var start time.Time
	f.await(namespace, 1, func() {
		start = time.Now()
		f.cluster.Apply(f.t, namespace, f.manifest(name, "default"))
	}, func(_ watch.EventType, u *unstructured.Unstructured) bool {
		return u.GetName() == name && is(u, "Ready")
	})
	f.lone = append(f.lone, time.Since(start).Seconds())
}

// settle waits until the provider has made no write and started no CLI for a while.
func (f *fleet) settle() {
	const quiet = 2500 * time.Millisecond
	last := f.counters()
	testbed.Eventually(f.t, f.name+" to come to rest", func() error {
		time.Sleep(quiet)
		now := f.counters()
		used := now.since(last)
		if last = now; used.writes+used.cliRuns > 0 || len(f.provider.CLIs()) > 0 {
			return fmt.Errorf("in %s it has used %+v", quiet, used)
		}
		return nil
	})
}

// watchConfig counts the changes of the config until count is called.
func (f *fleet) watchConfig() (count func() float64) {
	configs := f.defaultConfig.GVK.GroupVersion().WithResource("clusterproviderconfigs")
	events, err := dynamic.NewForConfigOrDie(f.cluster.Config).Resource(configs).Watch(f.t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	check.Must(f.t, err)
	result := make(chan float64, 1)
	go func() {
		var n float64
		for event := range events.ResultChan() {
			if event.Type == watch.Modified {
				n++
			}
		}
		result <- n
	}()
	return func() float64 {
		events.Stop()
		return <-result
	}
}

// burst measures a change of all resources, one request after another as kubectl makes them, until the provider is at rest.
func (f *fleet) burst(phase string, act func(), done func(watch.EventType, *unstructured.Unstructured) bool) {
	f.settle()
	defer f.profileUntilStopped(f.name + "-" + phase)()
	peak, configWrites := f.watchMemory(), f.watchConfig()
	before, start := f.counters(), time.Now()
	f.await(namespace, f.size, act, done)
	seconds := time.Since(start).Seconds()
	f.settle()
	used := f.counters().since(before)
	if used.writes == 0 || used.servers == 0 || used.cpu == 0 {
		f.t.Fatalf("the %s of %s is not being counted: %+v", phase, f.name, used)
	}
	f.bursts[phase] = append(f.bursts[phase], cost{used.per(float64(f.size)), configWrites() / float64(f.size), peak(), seconds})
	f.costs[phase] = meanOf(f.bursts[phase])
}

// meanOf keeps the highest peak.
func meanOf(costs []cost) (sum cost) {
	for _, c := range costs {
		sum.counters, sum.configWrites, sum.seconds = sum.plus(c.counters), sum.configWrites+c.configWrites, sum.seconds+c.seconds
		if c.peak.total > sum.peak.total {
			sum.peak = c.peak
		}
	}
	n := float64(len(costs))
	return cost{sum.per(n), sum.configWrites / n, sum.peak, sum.seconds / n}
}

func (f *fleet) createAll() {
	f.burst(create, func() {
		for range f.size {
			f.all = append(f.all, f.cluster.Apply(f.t, namespace, f.manifest(newName(), "default")))
		}
	}, shows("a"))
	f.created = time.Now()
	f.expectOutside("a")
	for _, o := range f.all {
		if f.out != nil && f.cluster.Secret(f.t, namespace, o.Name)["attribute.token"] == "" {
			f.t.Fatalf("%s has published no token for %s", f.name, o)
		}
	}
}

func (f *fleet) updateAll(team string) {
	f.burst(update, func() {
		for _, o := range f.all {
			o.Patch("spec: {forProvider: {tags: {team: %s}}}", team)
		}
	}, shows(team))
	f.expectOutside(team)
}

func (f *fleet) deleteAll() {
	if f.name == upjet {
		// For this long after a create, Crossplane's reconciler takes an absence for a delay, and tries again.
		time.Sleep(time.Until(f.created.Add(30 * time.Second)))
	}
	f.burst(remove, func() {
		for _, o := range f.all {
			o.Delete()
		}
	}, func(event watch.EventType, _ *unstructured.Unstructured) bool { return event == watch.Deleted })
	f.expectOutside()
	f.all = nil
}

// expectOutside checks that each resource has one thing of each team in the outside system.
func (f *fleet) expectOutside(teams ...string) {
	if f.out == nil {
		return // The status shows what a read of moto has found.
	}
	for _, o := range f.all {
		var found []string
		for _, thing := range f.out.Things(o.Name) {
			found = append(found, thing.Tags["team"])
		}
		if !slices.Equal(found, teams) {
			f.t.Fatalf("the things that %s has made for %s have the teams %q, want %q", f.name, o, found, teams)
		}
	}
}

// reads counts the polls. Upjet has no such metric, and reads once in each.
func (f *fleet) reads() float64 {
	if f.name == upjet {
		return float64(len(f.out.Calls(outside.Read, "")))
	}
	return f.provider.Metric("jetway_steady_state_hits_total")
}

func (f *fleet) plans() float64 {
	return f.provider.Metric("jetway_operations_total", `operation="plan"`)
}

// awaitMore waits until a count has grown by n.
func (f *fleet) awaitMore(count func() float64, n int) {
	want := count() + float64(n)
	testbed.Eventually(f.t, "the polls or plans of "+f.name, func() error {
		time.Sleep(500 * time.Millisecond)
		return reached(count(), want)
	})
}

// restartWith returns once the new process has read every resource.
func (f *fleet) restartWith(poll, fullPlans time.Duration) {
	check.Must(f.t, f.provider.Terminate())
	// Of a flag that is given twice, the last counts.
	f.provider.Options.Args = append(f.provider.Options.Args, "--poll="+poll.String(), "--full-plan-interval="+fullPlans.String())
	var want float64
	if f.name == upjet {
		want = f.reads()
	}
	f.restart()
	testbed.Eventually(f.t, f.name+" to read every resource", func() error { return reached(f.reads(), want+float64(f.size)) })
}

// pollInterval gives every fleet 50 polls a second, so that the cost of idling favours none.
func (f *fleet) pollInterval() time.Duration {
	return max(time.Second, time.Duration(f.size)*time.Second/50)
}

func (f *fleet) pollAll() {
	f.restartWith(f.pollInterval(), 24*time.Hour)
	f.awaitMore(f.reads, f.size)
	defer f.profileUntilStopped(f.name + "-" + poll)()
	before, reads := f.counters(), f.reads()
	f.awaitMore(f.reads, 600)
	f.costs[poll] = cost{counters: f.counters().since(before).per(f.reads() - reads)}
}

// planAll measures the second round of the plans that are due once an hour, here after every six polls. It subtracts the cost of those.
func (f *fleet) planAll() {
	f.restartWith(f.pollInterval(), 6*f.pollInterval())
	round := f.size + 1 + len(f.lone)
	f.awaitMore(f.plans, round)
	defer f.profileUntilStopped(f.name + "-" + plan)()
	before, plans := f.counters(), f.plans()
	f.awaitMore(f.plans, round)
	used := f.counters().since(before)
	polling := f.costs[poll].per(1 / used.polls)
	f.costs[plan] = cost{counters: used.since(polling).per(f.plans() - plans)}
}
