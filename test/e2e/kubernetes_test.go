package e2e

import (
	"fmt"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// kubernetes is a real provider on protocol 6, whose outside system is the test's own cluster.
var kubernetes = sync.OnceValue(func() testbed.Project {
	return testbed.Generate(&suite, "kubernetes", testbed.PluginDir(&suite, "hashicorp/kubernetes"), `
apiVersion: jetway.io/v1alpha1
kind: Provider
name: kubernetes
terraform: {source: hashicorp/kubernetes, version: 3.1.0}
api: {grouping: Flat}
include: [kubernetes_service_v1, kubernetes_manifest]
dataSources: {exclude: ["*"]}
resources:
  kubernetes_service_v1: {kind: Service}`)
})

// A manifest is dynamically typed, so its state has to keep its type as well.
func TestKubernetesManifest(t *testing.T) {
	c := lend(t).cluster
	options := c.Install(t, kubernetes())
	p, ns := c.StartProvider(t, options), c.Namespace(t, "manifest")
	o := c.Apply(t, ns, fmt.Sprintf(`
apiVersion: kubernetes.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {config: {configPath: %q}}
---
apiVersion: kubernetes.m.jetway.io/v1alpha1
kind: Manifest
metadata: {name: settings}
spec:
  forProvider:
    manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: %s}, data: {some_Key: one}}`, c.Kubeconfig, ns)).AwaitReady()
	settings := c.Object(t, "v1", "ConfigMap", ns, "settings")
	settings.AwaitField("data.some_Key", "one")

	t.Log("after a restart, full plans find nothing to do")
	p.Kill()
	p.Options.Args = []string{"--poll=1s", "--full-plan-interval=1s"}
	p.Start()
	o.Eventually("two plans", func() error { return differ(p.Metric("jetway_cli_runs_total", `command="plan"`) >= 2, true) })
	o.Await("Drifted=False", "Synced=True")
	if n := p.Metric("jetway_cli_runs_total", `command="apply"`); n != 0 {
		t.Errorf("%v changes were applied", n)
	}

	o.Patch("spec: {forProvider: {manifest: {data: {some_Key: two}}}}")
	settings.AwaitField("data.some_Key", "two")
	o.Delete()
	o.AwaitGone()
	settings.AwaitGone()
}
