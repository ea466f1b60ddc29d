package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestShardsShareTheWork(t *testing.T) {
	e := private(t, sdk, "--leader-election", "--shard=0/2").env(t)
	options := e.provider.Options
	options.Args = append(slices.Clone(options.Args), "--shard=1/2")
	second := e.cluster.StartProvider(e, options)

	// Each link refers to the first, which half of them find in the other shard.
	first := e.apply("Link", "first", "forProvider: {name: first}").AwaitReady()
	var links []*testbed.Object
	for i := range 16 {
		name := fmt.Sprint("link-", i)
		links = append(links, e.apply("Link", name, "forProvider: {name: "+name+", targetIdRef: {kind: Link, name: first}}"))
	}
	for _, o := range links {
		check.Equal(e, "the target", e.thing(o.AwaitReady()).Value, e.thing(first).ID)
	}
	creates := func(p *testbed.Provider) float64 { return p.Metric("jetway_operations_total", `operation="create"`) }
	if a, b := creates(e.provider), creates(second); a == 0 || b == 0 || a+b != 17 {
		e.Errorf("the shards made %v and %v of 17 creates", a, b)
	}

	e.Log("back to one shard, which starts before the others stop")
	options.Args = append(slices.Clone(options.Args), "--shard=0/1")
	e.cluster.StartProvider(e, options)
	check.Must(e, e.provider.Terminate())
	check.Must(e, second.Terminate())
	first.Delete()
	first.Await("Applied=False/InUse")
	for _, o := range links {
		o.Delete()
	}
	for _, o := range append(links, first) {
		o.AwaitGone()
		e.expectWrites(o, writes{Creates: 1, Deletes: 1})
	}
}

func TestSlowCreatesStarveNothing(t *testing.T) {
	e := private(t, sdk, "--max-concurrency=4").env(t)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	var slow []*testbed.Object
	for i := range 6 {
		name := fmt.Sprint("slow-", i)
		slow = append(slow, e.apply("Thing", name, "forProvider: {name: "+name+"}"))
	}
	for _, s := range slow {
		s.Await("Applied=False/InProgress")
	}
	testbed.Consistently(e, quiet, "at most 4 CLIs", func() error { return differ(max(len(e.provider.CLIs()), 4), 4) })

	e.poll(o, 2)
	o.Patch("spec: {forProvider: {value: two}}")
	e.awaitValue(o, "two")

	hold.Lift()
	for _, s := range slow {
		e.expectWrites(s.AwaitReady(), writes{Creates: 1})
	}
}

func TestIdlePluginStops(t *testing.T) {
	e := private(t, fw, "--plugin-idle-timeout=1s").env(t)
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	o := e.apply("Thing", "a", "forProvider: {name: a}")
	e.awaitHit(o, hold)
	testbed.Consistently(e, 2*quiet, "a busy plugin to stay", func() error { return differ(len(e.provider.Plugins()), 1) })
	hold.Lift()
	o.AwaitReady()
	e.awaitNoChildren()

	o.Patch("spec: {forProvider: {value: two}}")
	e.expectWrites(o.AwaitReady(), writes{Creates: 1, Updates: 1})
}

func TestControllersStartWhenTheirCRDsAppear(t *testing.T) {
	h := lend(t)
	// No other test runs this provider in a private cluster, so it has no CRDs yet.
	partial := project(random)
	all := partial.CRDs
	partial.CRDs = filepath.Join(all, "random.m.jetway.io_providerconfigs.yaml")
	d := &deployment{name: random, cluster: h.cluster, provider: h.cluster.StartProvider(t, h.cluster.Install(t, partial))}
	e := d.env(t)

	h.cluster.InstallCRDs(t, all)
	o := e.apply("Pet", "a", "forProvider: {prefix: late}").AwaitReady()
	e.contains(o.Field("status.atProvider.id"), "late-")
}
