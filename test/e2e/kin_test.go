package e2e

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
)

var kinProject = sync.OnceValue(func() testbed.Project {
	p, _ := faults.GenerateKin(&suite)
	return p
})

// A kin is a cluster with the CRDs of the project kin, and a default config for an outside system. No other test
// gets the cluster, since a CRD whose webhook has gone would stall its garbage collector.
type kin struct {
	*testing.T
	*testbed.Cluster
	out    *outside.Server
	config *testbed.Object
}

func startKin(t *testing.T) *kin {
	t.Parallel()
	sharedSlots <- struct{}{}
	t.Cleanup(func() { <-sharedSlots })
	crds := kinProject().CRDs
	k := &kin{T: t, Cluster: testbed.StartCluster(t)}
	k.InstallCRDs(t, crds)
	var endpoint string
	k.out, endpoint = faults.Serve(t)
	k.config = k.Apply(t, "", fmt.Sprintf("{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: default}, spec: {config: {endpoint: %q}}}", faults.KinConfigs, endpoint))
	return k
}

// run starts the provider as an administrator, unless a kubeconfig is given.
func (k *kin) run(kubeconfig string, args ...string) *testbed.Provider {
	k.Helper()
	p := kinProject()
	return k.StartProvider(k, testbed.ProviderOptions{
		Binary: p.Binary, PluginDir: p.PluginDir, Kubeconfig: kubeconfig, Args: slices.Concat([]string{"--poll=1h"}, args),
	})
}

// webhook returns the flags that serve conversions on a new port, and its URL.
func (k *kin) webhook(certificates string) (flags []string, url string) {
	k.Helper()
	address := testbed.FreeAddress(k)
	host, port, err := net.SplitHostPort(address)
	check.Must(k, err)
	return []string{"--certs-dir=" + certificates, "--webhook-host=" + host, "--webhook-port=" + port}, "https://" + address
}

func (k *kin) certificate() string {
	dir := k.TempDir()
	check.Must(k, controlplane.WriteLoopbackCertificate(dir))
	return dir
}

func kinManifest(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {forProvider: {name: %[3]s, %s}}}", apiVersion, kind, name, fields)
}

func (k *kin) apply(apiVersion, kind, name, fields string) *testbed.Object {
	k.Helper()
	return k.Apply(k, "default", kinManifest(apiVersion, kind, name, fields))
}

// thing returns the one outside thing of a name.
func (k *kin) thing(name string) outside.Thing {
	k.Helper()
	things := k.out.Things(name)
	if len(things) != 1 {
		k.Fatalf("the outside system has %d things named %s, want 1", len(things), name)
	}
	return things[0]
}

func (k *kin) contains(text, part string) {
	k.Helper()
	if !strings.Contains(text, part) {
		k.Errorf("%q lacks %q", text, part)
	}
}
