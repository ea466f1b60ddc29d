//go:build scale

package scale

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// counters are what a provider has done and used.
type counters struct {
	// cpu covers the provider, its CLIs and its plugins. Of that, own is the provider's, and plugins that of the running ones.
	cpu, own, plugins millis
	// servers is the CPU of kube-apiserver and etcd.
	servers                      millis
	polls, cliRuns, writes, gets float64
}

func (s *deployment) counters() counters {
	log, err := os.ReadFile(s.cliLog)
	check.Must(s.t, err)
	n := counters{cliRuns: float64(bytes.Count(log, []byte("\n")))}
	for line := range strings.Lines(s.provider.Metrics()) {
		var value float64
		_, _ = fmt.Sscan(line[strings.LastIndexByte(line, ' ')+1:], &value) // Comments have none.
		switch {
		case strings.HasPrefix(line, "jetway_steady_state_hits_total "):
			n.polls = value
		case strings.HasPrefix(line, "rest_client_requests_total{") && !strings.Contains(line, `method="GET"`):
			n.writes += value
		case strings.HasPrefix(line, "rest_client_requests_total{"):
			n.gets += value
		}
	}
	n.own, n.cpu = processCPU(s.provider.PID())
	n.cpu += n.own
	for _, child := range s.provider.Children() {
		own, ended := processCPU(child.PID)
		if n.cpu += own + ended; isPlugin(child) {
			n.plugins += own
		}
	}
	for _, pid := range s.cluster.PIDs() {
		own, _ := processCPU(pid)
		n.servers += own
	}
	return n
}

// runsAfterStart counts the CLI's runs, other than the check of its version with which a provider starts.
func (s *deployment) runsAfterStart() float64 {
	log, err := os.ReadFile(s.cliLog)
	check.Must(s.t, err)
	return float64(bytes.Count(bytes.TrimPrefix(log, []byte("version\n")), []byte("\n")))
}

func (n counters) since(before counters) counters {
	return counters{
		n.cpu - before.cpu, n.own - before.own, n.plugins - before.plugins, n.servers - before.servers,
		n.polls - before.polls, n.cliRuns - before.cliRuns, n.writes - before.writes, n.gets - before.gets,
	}
}

func (n counters) plus(more counters) counters { return n.since(more.per(-1)) }

func (n counters) per(d float64) counters {
	return counters{n.cpu / d, n.own / d, n.plugins / d, n.servers / d, n.polls / d, n.cliRuns / d, n.writes / d, n.gets / d}
}

// awaitPolls waits for that many steady polls since the provider started.
func (s *deployment) awaitPolls(want int) {
	for last, progress := 0.0, time.Now(); last < float64(want); time.Sleep(time.Second) {
		if now := s.counters().polls; now > last {
			last, progress = now, time.Now()
		} else if time.Since(progress) > testbed.Patience() {
			s.t.Fatalf("steady polls stopped at %v of %d\n%s", last, want, s.provider.Tail())
		}
	}
}

// A footprint is the PSS of a provider and its children, in MiB.
type footprint struct {
	total float64
	// own and plugins are parts of the total, and the CLI has the rest.
	own, plugins float64
	// anonymous is the part that is not mapped from the programs' files.
	anonymous float64
}

func isPlugin(c testbed.Child) bool {
	return strings.HasPrefix(filepath.Base(c.Args[0]), "terraform-provider-")
}

func (s *deployment) footprint() (f footprint) {
	f.own, f.anonymous = proportional(s.provider.PID())
	f.total = f.own
	for _, child := range s.provider.Children() {
		if child.Args[0] == s.provider.Options.Binary {
			continue // Until it has started its own program, a child shows the memory of its parent.
		}
		all, anonymous := proportional(child.PID)
		if f.total, f.anonymous = f.total+all, f.anonymous+anonymous; isPlugin(child) {
			f.plugins += all
		}
	}
	return f
}

// watchMemory samples the footprint until peak is called.
func (s *deployment) watchMemory() (peak func() footprint) {
	ctx, stop := context.WithCancel(s.t.Context())
	result := make(chan footprint, 1)
	go func() {
		var most footprint
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			if now := s.footprint(); now.total > most.total {
				most = now
			}
		}
		result <- most
	}()
	return func() footprint {
		stop()
		return <-result
	}
}
