//go:build dev

package dev

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// Vault's provider has over 200 kinds.
func TestDevInstallsAKindWhenItIsAskedFor(t *testing.T) {
	t.Parallel()
	defer testbed.Lock(t, "test-dev-vault")()
	dir, mirror := testbed.Root("_build", "providers", "dev-vault"), testbed.PluginDir(t, "hashicorp/vault")
	check.Must(t, os.RemoveAll(dir))
	write(t, filepath.Join(dir, "jetway.yaml"),
		"{apiVersion: jetway.io/v1alpha1, kind: Provider, name: vault, terraform: {source: hashicorp/vault, version: 5.9.0}, api: {grouping: Service}, "+
			"resources: {vault_policy: {group: acl, kind: Policy}, vault_mount: {group: sys, kind: Mount}}}")
	testbed.Run(t, dir, jetway(), "init", ".", "--plugin-dir", mirror)
	vault, work := testbed.StartVault(t), t.TempDir()
	front := httptest.NewServer(vault.Proxy())
	defer front.Close()
	vault.Call(t, http.MethodPut, "sys/policies/acl/admin", `{"policy": %q}`, `path "*" {capabilities = ["create", "read", "update", "delete", "list"]}`)
	token := vault.Token(t, "admin")
	kubeconfig := filepath.Join(work, "kubeconfig")
	dev := testbed.StartProcess(t, "jetway dev", func() *exec.Cmd {
		cmd := exec.Command(jetway(), "dev", dir, "--plugin-dir", mirror, "--kubeconfig-out", kubeconfig)
		cmd.Env = append(cmd.Environ(), "KUBECACHEDIR="+filepath.Join(work, "cache"))
		return cmd
	})
	dev.AwaitLog(ready, 1)
	contains(t, dev.Log(), "each CRD is installed when you first apply")

	flags := []string{"--kubeconfig", kubeconfig, "--cache-dir", filepath.Join(work, "cache")}
	kubectl := func(args ...string) string { return testbed.Run(t, work, "kubectl", append(args, flags...)...) }
	crds := func() []string { return strings.Fields(kubectl("get", "crds", "--output=name")) }
	eager := crds()
	check.Equal(t, "CRDs at first: two configs, Previews and the suggestion", len(eager), 4)

	t.Log("To look at kinds installs none.")
	contains(t, kubectl("api-resources"), "acl.vault.m.jetway.io/v1alpha1")
	kubectl("get", "managed", "--all-namespaces")
	testbed.Run(t, work, jetway(), "status", "--kubeconfig", kubeconfig)
	watch := testbed.StartProcess(t, "kubectl get --watch", func() *exec.Cmd {
		return exec.Command("kubectl", append([]string{"get", "policies.acl.vault.m.jetway.io", "--watch"}, flags...)...)
	})
	stranger := exec.Command("kubectl", append([]string{"get", "policies.acl.vault.m.jetway.io", "a", "--token=wrong"}, flags...)...)
	out, _ := stranger.CombinedOutput() // Its words say how it has failed.
	contains(t, string(out), "logged in")
	check.Equal(t, "CRDs", crds(), eager)

	t.Log("An apply of a kind that is absent works at the first try, and is validated as strictly as ever.")
	const policy = "{apiVersion: acl.vault.m.jetway.io/v1alpha1, kind: Policy, metadata: {name: asked}, spec: {forProvider: {name: asked, policy: 'path \"a\" {policy = \"read\"}'}}}"
	write(t, filepath.Join(work, "policy.yaml"), policy)
	write(t, filepath.Join(work, "typo.yaml"), "{apiVersion: sys.vault.m.jetway.io/v1alpha1, kind: Mount, metadata: {name: m}, spec: {forProvider: {path: m, type: kv, summary: x}}}")
	write(t, filepath.Join(work, "config.yaml"), "{apiVersion: v1, kind: Secret, metadata: {name: root}, stringData: {token: '"+token+"'}}\n---\n"+
		"{apiVersion: vault.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, "+
		"spec: {config: {address: '"+front.URL+"', skipChildToken: true, tokenSecretRef: {namespace: default, name: root, key: token}}}}")
	kubectl("apply", "-f", "config.yaml", "-f", "policy.yaml")
	kubectl("wait", "-f", "policy.yaml", "--for=condition=Ready", "--timeout=3m")
	contains(t, string(vault.Call(t, http.MethodGet, "sys/policies/acl/asked", "")), `read`)
	contains(t, kubectl("get", "managed"), "asked")
	watch.AwaitLog("asked", 1)
	check.Equal(t, "CRDs", len(crds()), len(eager)+1)
	out, _ = exec.Command("kubectl", append([]string{"apply", "-f", filepath.Join(work, "typo.yaml")}, flags...)...).CombinedOutput() // As above.
	contains(t, string(out), `unknown field "spec.forProvider.summary"`)

	t.Log("crds apply takes several paths, which may overlap.")
	files, err := filepath.Glob(filepath.Join(dir, "package", "crds", "transit.*"))
	check.Must(t, err)
	before := len(crds())
	testbed.Run(t, work, jetway(), append([]string{"crds", "apply", "--kubeconfig", kubeconfig, files[0]}, files...)...)
	check.Equal(t, "CRDs added, of which there are several", []int{len(crds()) - before, min(len(files), 2)}, []int{len(files), 2})

	kubectl("delete", "-f", "policy.yaml")
	dev.PressCtrlC()
	expectExit(t, dev, 0, "Installing the CRD policies.acl.vault.m.jetway.io, since it was asked for.")
}
