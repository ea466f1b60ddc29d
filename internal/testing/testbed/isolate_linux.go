package testbed

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// isolatedVariable marks the second run of a program that isolates itself.
const isolatedVariable = "JETWAY_TEST_ISOLATED"

// Isolate runs this program again in a network namespace that has loopback alone,
// so that no mistake can reach a cloud or a metadata service. It returns only in
// that second run. First it downloads the modules that the given packages need, so
// that they can be built there.
func Isolate(t T, packages ...string) {
	t.Helper()
	if os.Getenv(isolatedVariable) == "" {
		Run(t, Root(), "go", append([]string{"list", "-deps"}, packages...)...)
		unshare, err := exec.LookPath("unshare")
		check.Must(t, err)
		self, err := os.Executable()
		check.Must(t, err)
		args := []string{"unshare", "--net"}
		if os.Geteuid() != 0 {
			args = append(args, "--map-root-user")
		}
		err = syscall.Exec(unshare, slices.Concat(args, []string{self}, os.Args[1:]), append(os.Environ(), isolatedVariable+"=1"))
		t.Fatalf("cannot leave the network: %v", err)
	}

	interfaces, err := net.Interfaces()
	check.Must(t, err)
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the interface %s is up; this suite runs with loopback alone", i.Name)
		}
	}
	check.Must(t, RaiseLoopback())
}

// RaiseLoopback brings up lo in the calling thread's network namespace.
func RaiseLoopback() error {
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
}
