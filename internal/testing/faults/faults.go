// Package faults turns the fault-injecting Terraform providers in its subfolders,
// sdk, fw and peer, into Crossplane providers for tests to run.
package faults

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// Generate builds the Terraform provider of that name, runs jetway on it as an
// author would, and builds the result.
func Generate(t testbed.T, name string) testbed.Project {
	t.Helper()
	defer testbed.Lock(t, "faults-"+name)()

	dir := filepath.Join("_build", "providers", name)
	mirror := Init(t, name, dir)
	project := testbed.BuildProject(t, dir)
	project.PluginDir = mirror
	return project
}

// Init is Generate without the build, in a folder of this module that the caller
// has to itself. It returns the mirror that holds the Terraform provider.
func Init(t testbed.T, name, dir string) (mirror string) {
	t.Helper()
	mirror = Mirror(t, name)
	check.Must(t, os.RemoveAll(testbed.Root(dir)))
	testbed.Copy(t, testbed.Root("internal", "testing", "faults", name, "jetway.yaml"), testbed.Root(dir, "jetway.yaml"))
	testbed.Run(t, testbed.Root(), testbed.Build(t, "./cmd/jetway"), "init", dir,
		"--plugin-dir="+mirror, "--terraform-binary="+testbed.Program(t, "tofu"))
	return mirror
}

// Mirror builds the Terraform provider of that name, and returns a filesystem
// mirror that holds it.
func Mirror(t testbed.T, name string) string {
	t.Helper()
	mirror := testbed.TempDir(t)
	release := filepath.Join(mirror, "registry.terraform.io", "jetway-io", name, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	testbed.Copy(t, testbed.Build(t, "./internal/testing/faults/"+name), filepath.Join(release, "terraform-provider-"+name+"_v1.0.0"))
	return mirror
}

// served holds the addresses that outside systems have had.
var served sync.Map

// Serve runs an empty outside system until t ends, and returns it with its URL. That is one
// which no other has had, or the objects that an earlier test left would claim its things.
func Serve(t testbed.T) (*outside.Server, string) {
	system := &outside.Server{}
	server := httptest.NewServer(system)
	for _, taken := served.LoadOrStore(server.URL, true); taken; _, taken = served.LoadOrStore(server.URL, true) {
		defer server.Close() // Till then the port is not given out again.
		server = httptest.NewServer(system)
	}
	t.Cleanup(func() {
		_ = server.Listener.Close() // First, so that no call slips in and is held.
		server.CloseClientConnections()
		server.Close()
	})
	return system, server.URL
}
