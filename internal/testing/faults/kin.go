package faults

import (
	"os"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// The project kin divides some of sdk's kinds among the groups store, net and memo. Its Thing
// is served in two shapes, and a Link refers to Things and Notes.
const (
	KinConfigs   = "kin.m.jetway.io/v1alpha1"
	KinThings    = "store.kin.m.jetway.io/v1beta2"
	KinOldThings = "store.kin.m.jetway.io/v1beta1"
	KinLinks     = "net.kin.m.jetway.io/v1alpha1"
	KinNotes     = "memo.kin.m.jetway.io/v1alpha1"
	// KinThingsCRD is the one CRD that needs the conversion webhook.
	KinThingsCRD = "things.store.kin.m.jetway.io"
)

// InitKin is [Init] for the project kin.
func InitKin(t testbed.T, dir string) (mirror string) {
	t.Helper()
	mirror = Mirror(t, "sdk")
	check.Must(t, os.RemoveAll(testbed.Root(dir)))
	check.Must(t, os.CopyFS(testbed.Root(dir), os.DirFS(testbed.Root("internal", "testing", "faults", "kin"))))
	testbed.Run(t, testbed.Root(), testbed.Build(t, "./cmd/jetway"), "init", dir,
		"--plugin-dir="+mirror, "--terraform-binary="+testbed.Program(t, "tofu"))
	return mirror
}

// GenerateKin is [Generate] for the project kin. It also returns a copy of its chart.
func GenerateKin(t testbed.T) (_ testbed.Project, chart string) {
	t.Helper()
	defer testbed.Lock(t, "faults-kin")()

	dir := filepath.Join("_build", "providers", "kin")
	mirror := InitKin(t, dir)
	project := testbed.BuildProject(t, dir)
	project.PluginDir, chart = mirror, filepath.Join(testbed.TempDir(t), "provider-kin")
	check.Must(t, os.CopyFS(chart, os.DirFS(testbed.Root(dir, "charts", "provider-kin"))))
	return project, chart
}
