package e2e

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// The providers under test. The first two inject faults.
const (
	sdk        = "sdk" // SDKv2, protocol 5
	fw         = "fw"  // plugin framework, protocol 6
	random     = "random"
	postgresql = "postgresql"
	hashiVault = "vault"
	// These two inject faults too, and follow Upjet's conventions.
	peer    = "peer"
	fwUpjet = "fwupjet"
)

// ambient is a credential in the environment of every provider.
const ambient = "POD_IDENTITY=ambient-credential"

// The parts that tests share. Each starts on first use.
var (
	suite testbed.Suite

	postgres = sync.OnceValue(func() *testbed.Postgres { return testbed.StartPostgres(&suite) })

	project = memo(func(name string) testbed.Project {
		switch name {
		case random:
			testbed.PluginDir(&suite, "hashicorp/random")
		case postgresql:
			testbed.PluginDir(&suite, "cyrilgdn/postgresql")
		case hashiVault:
			return testbed.Generate(&suite, name, testbed.PluginDir(&suite, "hashicorp/vault"), vaultProject)
		case fwUpjet:
			return testbed.Generate(&suite, name, faults.Mirror(&suite, fw), fwUpjetProject)
		default:
			return faults.Generate(&suite, name)
		}
		return testbed.BuildProject(&suite, "generated/"+name)
	})

	// sharedDeployment returns the running provider of a name, in the cluster for a CLI.
	sharedDeployment = memo(func(cli string) func(name string) *deployment {
		h := newHost()
		return memo(func(name string) *deployment { return h.start(&suite, name, cli, "--max-concurrency=16") })
	})
)

// Tests spend most of their time waiting, so more run at once than there are cores.
var (
	// sharedSlots bounds the tests that run against shared providers.
	sharedSlots = make(chan struct{}, 10)
	// privateHosts lends clusters, each to one test at a time.
	privateHosts = make(chan func() *host, 3)
)

func TestMain(m *testing.M) {
	// The two channels above do the limiting.
	if err := flag.Set("test.parallel", "1000"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	for range cap(privateHosts) {
		privateHosts <- sync.OnceValue(newHost)
	}
	defer suite.Close()
	m.Run()
}

// memo calls f at most once for each key.
func memo[V any](f func(key string) V) func(string) V {
	var values sync.Map
	return func(key string) V {
		value, _ := values.LoadOrStore(key, sync.OnceValue(func() V { return f(key) }))
		return value.(func() V)()
	}
}

// A host is a cluster that installs each provider's CRDs when first asked.
type host struct {
	cluster *testbed.Cluster
	install func(name string) testbed.ProviderOptions
}

func newHost() *host {
	c := testbed.StartCluster(&suite)
	return &host{c, memo(func(name string) testbed.ProviderOptions { return c.Install(&suite, project(name)) })}
}

// start runs a provider that hardly ever polls, so that whatever a test sees was
// caused by a watch, unless the test asks for polls.
func (h *host) start(t testbed.T, name, cli string, args ...string) *deployment {
	options := h.install(name)
	options.CLI, options.Env = cli, []string{ambient}
	options.Args = slices.Concat([]string{"--poll=1h"}, args)
	return &deployment{name: name, cluster: h.cluster, provider: h.cluster.StartProvider(t, options)}
}

// A deployment is one provider, running in one cluster.
type deployment struct {
	name     string
	cluster  *testbed.Cluster
	provider *testbed.Provider
}

// shared returns a namespace that a shared provider serves, with OpenTofu.
func shared(t *testing.T, name string) *env { return sharedWith(t, name, "tofu") }

func sharedWith(t *testing.T, name, cli string) *env { return share(t, name, cli).env(t) }

// share waits for its turn at a shared provider.
func share(t *testing.T, name, cli string) *deployment {
	t.Parallel()
	sharedSlots <- struct{}{}
	t.Cleanup(func() { <-sharedSlots })
	return sharedDeployment(cli)(name)
}

// private starts a provider in a cluster that the test has to itself, and may disrupt.
func private(t *testing.T, name string, args ...string) *deployment {
	return lend(t).start(t, name, "tofu", slices.Concat([]string{"--max-concurrency=16"}, args)...)
}

// lend waits for a cluster in which no provider is running.
func lend(t *testing.T) *host {
	t.Parallel()
	return lendAlone(t)
}

// lendAlone is lend for a test that no other runs beside.
func lendAlone(t *testing.T) *host {
	lent := <-privateHosts
	t.Cleanup(func() { privateHosts <- lent })
	return lent()
}

// bothProtocols runs a test against each of the fault-injecting providers.
func bothProtocols(t *testing.T, test func(*env)) {
	t.Parallel()
	for _, name := range []string{sdk, fw} {
		t.Run(name, func(t *testing.T) { test(shared(t, name)) })
	}
}

// bothCLIs runs a test against each of the providers, under OpenTofu and Terraform.
func bothCLIs(t *testing.T, names []string, test func(*env)) {
	t.Parallel()
	for _, cli := range []string{"tofu", "terraform"} {
		for _, name := range names {
			t.Run(cli+"/"+name, func(t *testing.T) { test(sharedWith(t, name, cli)) })
		}
	}
}

// An outage lets several scenarios share one disruption.
type outage struct {
	// begin returns once every scenario has called it, and the disruption has begun.
	begin func()
	// end returns once every scenario has called it, and the disruption is over.
	end func()
}

// happen is begin and end, for a scenario with nothing to do in between.
func (o outage) happen() {
	o.begin()
	o.end()
}

// during runs each scenario as a subtest in its own namespace. It calls disrupt
// when all have reached begin, and restore when all have reached end.
func (d *deployment) during(t *testing.T, disrupt, restore func(), scenarios map[string]func(*env, outage)) {
	var atBegin, atEnd, finished sync.WaitGroup
	begun, ended := make(chan struct{}), make(chan struct{})
	for name, scenario := range scenarios {
		atBegin.Add(1)
		atEnd.Add(1)
		reachBegin, reachEnd := sync.OnceFunc(atBegin.Done), sync.OnceFunc(atEnd.Done)
		finished.Go(func() {
			defer reachBegin()
			defer reachEnd()
			t.Run(name, func(t *testing.T) {
				scenario(d.env(t), outage{func() { reachBegin(); <-begun }, func() { reachEnd(); <-ended }})
			})
		})
	}
	defer finished.Wait()
	defer close(ended)
	func() {
		defer close(begun)
		atBegin.Wait()
		disrupt()
	}()
	atEnd.Wait()
	restore()
}
