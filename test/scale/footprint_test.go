//go:build scale

package scale

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/discovery"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestAllOfAWS(t *testing.T) {
	project := testbed.Generate(t, "aws", testbed.PluginDir(t, "hashicorp/aws"),
		"{apiVersion: jetway.io/v1alpha1, kind: Provider, name: aws, terraform: {source: hashicorp/aws, version: 6.46.0}, api: {grouping: Service}}")
	all := awsUser
	all.project = func() testbed.Project { return project }
	others := []string{"iam.aws.m.jetway.io_roles", "iam.aws.m.jetway.io_policies", "s3.aws.m.jetway.io_buckets", "sqs.aws.m.jetway.io_queues"}
	s := all.start(t, time.Hour, others...)
	for range 3 {
		s.create()
	}
	atMost(t, "provider, peak MiB", mebibytes(s.provider.PID(), peakResident), 150)
	for _, plugin := range s.provider.Plugins() {
		figure(t, "plugin, MiB", mebibytes(plugin.PID, resident))
		figure(t, "plugin without its program text, MiB", mebibytes(plugin.PID, anonymous))
	}

	check.Must(t, s.provider.Terminate())
	start := time.Now()
	s.restart()
	atMost(t, "start until ready to reconcile, s", time.Since(start).Seconds(), 5)
	own, ended := processCPU(s.provider.PID())
	figure(t, "start until ready to reconcile, CPU s", (own+ended)/1000)
	testbed.Eventually(t, "the first poll", func() error { return reached(s.counters().polls, 1) })
	figure(t, "start until the first poll has ended, s", time.Since(start).Seconds())
	figure(t, "start until the first poll has ended, CPU s", s.counters().cpu/1000)

	five, apiServer := s.liveHeap(), s.apiServerMemory()
	files, err := filepath.Glob(filepath.Join(project.CRDs, "*.aws.m.jetway.io_*.yaml"))
	check.Must(t, err)
	figure(t, "kinds in the binary", float64(len(files)))
	// The files are in order of service, so a stride takes some of each.
	const added = 200
	files = slices.DeleteFunc(files, func(file string) bool {
		return slices.Contains(append(others, "iam.aws.m.jetway.io_users"), strings.TrimSuffix(filepath.Base(file), ".yaml"))
	})
	var more []string
	for i := range added {
		more = append(more, files[i*len(files)/added])
	}
	s.cluster.InstallCRDs(t, more...)
	testbed.Eventually(t, "the new kinds to be watched", func() error { return reached(s.kindsWatched(), 5+added) })
	figure(t, "provider, live heap KiB per added kind", (s.liveHeap()-five)*1024/added)
	figure(t, "provider with 205 kinds, peak MiB", mebibytes(s.provider.PID(), peakResident))
	figure(t, "API server, MiB per added kind", (s.apiServerMemory()-apiServer)/added)
}

func (s *deployment) kindsWatched() float64 {
	return float64(strings.Count(s.provider.Metrics(), "\ncrossplane_managed_resource_exists{"))
}

func (s *deployment) apiServerMemory() (mebibytes float64) {
	page, err := discovery.NewDiscoveryClientForConfigOrDie(s.cluster.Config).RESTClient().Get().AbsPath("/metrics").DoRaw(s.t.Context())
	check.Must(s.t, err)
	_, rest, _ := strings.Cut(string(page), "\nprocess_resident_memory_bytes ")
	_, err = fmt.Sscan(rest, &mebibytes)
	check.Must(s.t, err)
	return mebibytes / (1 << 20)
}
