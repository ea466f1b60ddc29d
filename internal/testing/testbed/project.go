package testbed

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// A Project is a generated provider that has been built.
type Project struct {
	// Name is the provider's name, such as random.
	Name string
	// Binary is its main program, and CRDs the folder of its CRDs.
	Binary, CRDs string
	// PluginDir is a mirror that holds its Terraform provider.
	PluginDir string
}

// BuildProject builds the generated provider in a folder of this module, such as
// generated/random. It keeps copies, so the folder is then free to change.
func BuildProject(t T, dir string) Project {
	t.Helper()
	copies, name := TempDir(t), filepath.Base(dir)
	p := Project{Name: name, Binary: filepath.Join(copies, "provider-"+name), CRDs: filepath.Join(copies, "crds"), PluginDir: PluginDir(t)}
	Copy(t, BuildProvider(t, "./"+filepath.Join(dir, "cmd", "provider")), p.Binary)
	check.Must(t, os.CopyFS(p.CRDs, os.DirFS(Root(dir, "package", "crds"))))
	return p
}

// Copy copies a file with its mode, and makes the folders that lead to it.
func Copy(t T, from, to string) {
	t.Helper()
	check.Must(t, os.MkdirAll(filepath.Dir(to), 0o755))
	// Were this process to write the file, a child forked meanwhile would hold
	// it open, and running it could fail with "text file busy".
	Run(t, "", "cp", from, to)
}

// Install installs a project's CRDs, and returns options that run it with only
// the permissions that Crossplane gives a provider. Its API groups must be the
// defaults of a flat provider.
func (c *Cluster) Install(t T, p Project) ProviderOptions {
	t.Helper()
	c.InstallCRDs(t, p.CRDs)
	c.Apply(t, "", fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: provider-%[1]s}
rules:
  - {apiGroups: [%[1]s.jetway.io, %[1]s.m.jetway.io], resources: ["*"], verbs: [get, list, watch, create, update, patch]}
  - {apiGroups: ["", coordination.k8s.io], resources: [secrets, configmaps, events, leases], verbs: ["*"]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: provider-%[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: provider-%[1]s}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: provider-%[1]s}]
`, p.Name))
	return ProviderOptions{Binary: p.Binary, PluginDir: p.PluginDir, Kubeconfig: c.KubeconfigFor("provider-" + p.Name)}
}
