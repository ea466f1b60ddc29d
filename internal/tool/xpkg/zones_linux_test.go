//go:build !unit

package xpkg

import (
	"archive/tar"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const zonePrinter = `package main

import (
	"fmt"
	"time"
)

func main() {
	for _, name := range []string{"Europe/Berlin", "America/Argentina/Buenos_Aires", "US/Pacific"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			panic(err)
		}
		fmt.Print(time.Date(2025, 7, 1, 12, 0, 0, 0, time.UTC).In(zone).Format("15:04 "))
	}
}
`

// The plugin runs with the image's files alone and no environment, as under a namespaced config.
func TestAPluginFindsTimeZones(t *testing.T) {
	f, source, root := newFixture(t), t.TempDir(), t.TempDir()
	write(t, filepath.Join(source, "main.go"), zonePrinter)
	testbed.Run(t, source, "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", "plugin", "main.go")
	f.Platforms = []string{"linux/" + runtime.GOARCH}
	plugin, err := filepath.Rel(f.PluginDir, f.setPlugin(runtime.GOARCH, read(t, filepath.Join(source, "plugin"))))
	check.Must(t, err)
	for name, file := range unpack(t, mutate.Extract(f.image())) {
		if file.Typeflag == tar.TypeReg {
			write(t, filepath.Join(root, name), file.content)
		}
	}

	cmd := &exec.Cmd{Path: filepath.Join(pluginFolder, plugin), Dir: "/", Env: []string{}, SysProcAttr: &syscall.SysProcAttr{
		Chroot: root, Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}}
	out, err := cmd.CombinedOutput()
	check.Equal(t, "the local times of noon UTC", string(out), "14:00 09:00 05:00 ")
	check.Must(t, err)
}

func TestTheTimeZonesOfABaseAreKept(t *testing.T) {
	f := newFixture(t)
	f.Base = save(t, imageOf(t, "amd64", tarOf(t, "usr/share/zoneinfo/Europe/Berlin", "the base's")))
	files := unpack(t, mutate.Extract(f.image()))
	check.Equal(t, "a zone that the base has", files["/usr/share/zoneinfo/Europe/Berlin"].content, "the base's")
	tokyo := files["/usr/share/zoneinfo/Asia/Tokyo"].content
	check.Equal(t, "the start of one that it lacks", tokyo[:min(4, len(tokyo))], "TZif")
}
