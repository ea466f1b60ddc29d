package testbed

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// ProviderNamespace is where providers keep their state, unless their options say otherwise.
const ProviderNamespace = "jetway-system"

// ProviderOptions say how to run a generated provider. Only Binary is required.
type ProviderOptions struct {
	// Binary is the provider's main program; see [BuildProvider].
	Binary string
	// CLI is "tofu", the default, or "terraform".
	CLI string
	// PluginDir defaults to the mirror that hack/tools.sh fills.
	PluginDir string
	// Kubeconfig defaults to the administrator's.
	Kubeconfig string
	// Namespace is where it keeps its state. Any but [ProviderNamespace] must exist.
	Namespace string
	// Args are further flags, such as --poll=1s.
	Args []string
	// Env holds further variables, as NAME=value. Of the test's own environment,
	// the provider gets only PATH.
	Env []string
}

// A Provider is a running generated provider. Each of its lives starts with an
// empty disk, as a new pod does.
type Provider struct {
	*Process
	// Options may be changed while the provider is stopped.
	Options ProviderOptions
	// Home and TmpDir are HOME and TMPDIR in the current life.
	Home, TmpDir string
	// KeepDisk makes the next life inherit Home and TmpDir, as a restarted
	// container inherits an emptyDir volume.
	KeepDisk bool

	metrics, probes string
}

// StartProvider runs a provider against the cluster until t ends, and waits until
// it is ready. Install its CRDs first. A data race in any of its lives fails t.
func (c *Cluster) StartProvider(t T, options ProviderOptions) *Provider {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ProviderNamespace}}
	check.Must(t, client.IgnoreAlreadyExists(c.Client.Create(context.Background(), ns)))

	p := &Provider{Options: options, metrics: FreeAddress(t), probes: FreeAddress(t)}
	disks := TempDir(t)
	p.Process = StartProcess(t, filepath.Base(options.Binary), func() *exec.Cmd {
		if !p.KeepDisk {
			p.Home, p.TmpDir = subDir(t, disks), subDir(t, disks)
		}
		o := p.Options
		cmd := exec.Command(o.Binary, append([]string{
			"--kubeconfig=" + cmp.Or(o.Kubeconfig, c.Kubeconfig),
			"--namespace=" + cmp.Or(o.Namespace, ProviderNamespace),
			"--terraform-binary=" + Program(t, cmp.Or(o.CLI, "tofu")),
			"--plugin-dir=" + cmp.Or(o.PluginDir, PluginDir(t)),
			"--metrics-bind-address=" + p.metrics,
			"--health-probe-bind-address=" + p.probes,
		}, o.Args...)...)
		cmd.Dir = p.Home
		cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.Home, "TMPDIR=" + p.TmpDir, "CHECKPOINT_DISABLE=1"}, o.Env...)
		return cmd
	})
	t.Cleanup(p.failOnRace)
	c.mu.Lock()
	c.providers = append(c.providers, p)
	c.mu.Unlock()
	t.Cleanup(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.providers = slices.DeleteFunc(c.providers, func(q *Provider) bool { return q == p })
	})
	p.awaitProbe()
	return p
}

func subDir(t T, parent string) string {
	dir, err := os.MkdirTemp(parent, "")
	check.Must(t, err)
	return dir
}

// Start starts a stopped provider again, and waits until it is ready.
func (p *Provider) Start() {
	p.t.Helper()
	p.Process.Start()
	p.awaitProbe()
}

func (p *Provider) awaitProbe() {
	p.t.Helper()
	p.AwaitReady(func() error { return p.Probe("/readyz") })
}

// Probe returns nil if a health endpoint, such as /healthz, answers 200.
func (p *Provider) Probe(path string) error {
	_, err := httpGet("http://" + p.probes + path)
	return err
}

// Metrics returns the metrics page.
func (p *Provider) Metrics() string {
	p.t.Helper()
	page, err := httpGet("http://" + p.metrics + "/metrics")
	check.Must(p.t, err)
	return page
}

// Metric sums the series of a metric that have all the labels, each written
// name="value".
func (p *Provider) Metric(name string, labels ...string) float64 {
	p.t.Helper()
	var sum float64
	for line := range strings.Lines(p.Metrics()) {
		if !strings.HasPrefix(line, name+" ") && !strings.HasPrefix(line, name+"{") ||
			slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
		check.Must(p.t, err)
		sum += value
	}
	return sum
}

// Plugins lists the provider's Terraform plugin processes.
func (p *Provider) Plugins() []Child {
	return slices.DeleteFunc(p.Children(), func(c Child) bool {
		return !strings.HasPrefix(filepath.Base(c.Args[0]), "terraform-provider-")
	})
}

// CLIs lists the provider's running OpenTofu or Terraform processes.
func (p *Provider) CLIs() []Child {
	return slices.DeleteFunc(p.Children(), func(c Child) bool {
		return filepath.Base(c.Args[0]) != cmp.Or(p.Options.CLI, "tofu")
	})
}

func httpGet(url string) (string, error) {
	response, err := (&http.Client{Timeout: Patience()}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}
