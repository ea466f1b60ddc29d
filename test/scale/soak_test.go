//go:build scale

package scale

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var soak = flag.Duration("soak", 30*time.Minute, "length of the soak")

// A gauge is something that must not grow.
type gauge struct {
	name string
	read func() float64
	// slack is the growth that passes for noise. For a count it is less than one
	// leak in ten cycles would add.
	slack   float64
	samples []float64
}

// TestSoak polls a fleet while resources and their configs come, change and go, logins expire,
// and bad resources crash the plugin. That is built on the plugin framework, and so leaks with every call.
func TestSoak(t *testing.T) {
	const n, poll, period = 100, 5 * time.Second, 20 * time.Second
	out, endpoint := faults.Serve(t)
	out.LimitLogins(30 * time.Second)
	s := faultyThing(endpoint).start(t, poll)
	s.seed(n)
	failures := s.watchFailures()
	s.crash(out, "culprit")
	pid := s.provider.PID()
	gauges := []*gauge{
		{name: "live heap, MiB", slack: 1, read: s.liveHeap},
		{name: "resident memory, MiB", slack: 8, read: func() float64 { return mebibytes(pid, resident) }},
		{name: "goroutines", slack: 3, read: func() float64 { return s.provider.Metric("go_goroutines") }},
		{name: "descriptors", slack: 2, read: func() float64 {
			entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
			check.Must(t, err)
			return float64(len(entries))
		}},
		{name: "temporary files", read: func() (count float64) {
			check.Must(t, filepath.WalkDir(s.provider.TmpDir, func(string, fs.DirEntry, error) error { count++; return nil }))
			return count
		}},
		{name: "child processes", read: func() float64 { return float64(len(s.provider.Children())) }},
	}

	var pluginMemory []float64
	plugins := map[int]bool{}
	cycles, start := 0, time.Now()
	for ticks := time.Tick(period); time.Since(start) < *soak; cycles++ {
		s.churn(cycles, endpoint)
		if cycles%2 == 0 {
			culprit, fault := s.crash(out, fmt.Sprint("culprit-", cycles))
			fault.Lift()
			culprit.Delete()
			culprit.AwaitGone()
		}
		<-ticks
		for _, g := range gauges {
			g.samples = append(g.samples, g.read())
		}
		if cycles == int(*soak/period)/4 {
			s.save("early.heap", "heap?gc=1")
		}
		for _, plugin := range s.provider.Plugins() {
			plugins[plugin.PID] = true
			pluginMemory = append(pluginMemory, mebibytes(plugin.PID, anonymous))
		}
	}

	used := s.counters()
	s.profile(poll)
	figure(t, "minutes", time.Since(start).Minutes())
	figure(t, "cycles of create, replace and delete", float64(cycles))
	figure(t, "polls", used.polls)
	figure(t, "cores used", used.cpu/float64(time.Since(start).Milliseconds()))
	figure(t, "plugin processes in turn", float64(len(plugins)))
	figure(t, "crashes", s.provider.Metric("jetway_plugin_crashes_total"))
	failed := failures()
	maps.DeleteFunc(failed, func(name, _ string) bool { return strings.HasPrefix(name, "culprit") })
	for name, message := range failed {
		t.Logf("%s: %s", name, message)
	}
	figure(t, "others that were ever not Synced", float64(len(failed)))
	atMost(t, "others that need a person", float64(n-s.count("Ready", "Synced")), 0)
	// The first sixth is the warm-up. The second is compared with the last.
	for _, g := range gauges {
		early, late := median(g.samples[cycles/6:cycles/3]), median(g.samples[cycles-cycles/6:])
		figure(t, g.name, early)
		atMost(t, "  growth", late-early, g.slack)
	}
	// Recycling makes this a sawtooth, so its peaks are compared.
	half := len(pluginMemory) / 2
	figure(t, "plugin, peak MiB", slices.Max(pluginMemory))
	atMost(t, "  second half / first half", slices.Max(pluginMemory[half:])/slices.Max(pluginMemory[:half]), 1.25)
}

// crash makes a resource whose reads crash the plugin, and waits until it is found out.
func (s *deployment) crash(out *outside.Server, name string) (*testbed.Object, *outside.Injection) {
	o := s.cluster.Apply(s.t, namespace, s.manifest(name, "default")).AwaitReady()
	fault := out.Inject(outside.Fault{Op: outside.Read, Name: name, Error: "nil map", Panic: true})
	o.Await("Isolated=True")
	return o, fault
}

// churn takes a resource with a connection Secret through its life. Every fourth
// has a config, and so a plugin, of its own.
func (s *deployment) churn(cycle int, endpoint string) {
	name, config := newName(), "default"
	if cycle%4 == 0 {
		config = name
		own := s.cluster.Apply(s.t, "", faultyConfig(name, endpoint+"/"+name))
		defer own.AwaitGone()
		defer own.Delete()
	}
	o := s.cluster.Apply(s.t, namespace, fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {forProvider: {name: %[3]s, zone: east},
		lifecycle: {replace: Allow}, writeConnectionSecretToRef: {name: %[3]s}, providerConfigRef: {kind: ClusterProviderConfig, name: %s}}}`,
		s.resource.GroupVersion(), s.kind, name, config))
	o.AwaitReady().Patch("spec: {forProvider: {zone: west}}")
	o.AwaitReady().Delete()
	o.AwaitGone()
}
