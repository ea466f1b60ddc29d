//go:build dev

package dev

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestAnOlderVersionWorks(t *testing.T) {
	t.Parallel()
	const project = "_build/providers/dev-kin"
	defer testbed.Lock(t, "test-dev-kin")()
	mirror, dir := faults.InitKin(t, project), testbed.Root(project)
	out, url := faults.Serve(t)
	manifests := fmt.Sprintf(`{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: default}, spec: {config: {endpoint: %q}}}
---
apiVersion: %s
kind: Thing
metadata: {name: a, annotations: {conformance.jetway.io/update: "scaling: [{count: 3}]"}}
spec: {forProvider: {name: a, scaling: [{count: 2}]}}
`, faults.KinConfigs, url, faults.KinOldThings)

	write(t, filepath.Join(dir, "examples", "thing.yaml"), manifests)
	expectExit(t, start(t, "test", dir, "--plugin-dir", mirror), 0)
	check.Equal(t, "the updates that `jetway test` made", len(out.Calls(outside.Update, "a")), 1)

	run := func() (*testbed.Process, *testbed.Cluster) {
		kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
		dev := start(t, "dev", dir, "--plugin-dir", mirror, "--kubeconfig-out", kubeconfig)
		dev.AwaitLog(ready, 1)
		return dev, testbed.Connect(t, kubeconfig)
	}
	dev, cluster := run()
	cluster.Apply(t, "default", manifests).AwaitReady()
	check.Equal(t, "the replicas outside", out.Things("a")[0].Scaling.Replicas, 2)
	dev.PressCtrlC()
	expectExit(t, dev, 0)

	t.Log("A CRD that has changed meanwhile is checked while no webhook runs yet.")
	config := filepath.Join(dir, "jetway.yaml")
	write(t, config, strings.Replace(read(t, config), "version: v1beta2}", "version: v1beta2, fields: {value: {references: {resource: sdk_note}}}}", 1))
	dev, cluster = run()
	contains(t, dev.Log(), "1 changed")
	check.Equal(t, "the older version", cluster.Object(t, faults.KinOldThings, "Thing", "default", "a").Field("spec.forProvider.scaling"), `[{"count":2}]`)
	dev.PressCtrlC()
	expectExit(t, dev, 0)
}
