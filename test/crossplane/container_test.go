//go:build crossplane

package crossplane

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// containerVariable makes the test binary turn into the container that it describes.
const containerVariable = "JETWAY_TEST_CONTAINER"

// A container is a process that sees one folder, and its own processes and network.
type container struct {
	Root, Dir string
	Args, Env []string
	UID, GID  int
	// ReadOnly leaves only the Volumes, which are paths within Root, to write to.
	ReadOnly bool
	Volumes  []string
}

func (c container) command(t testbed.T, n network) *exec.Cmd {
	spec, err := json.Marshal(c)
	check.Must(t, err)
	cmd := exec.Command("/proc/self/exe")
	cmd.Env = []string{containerVariable + "=" + string(spec)}
	cmd.ExtraFiles = []*os.File{n.namespace}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID}
	return cmd
}

// becomeContainer returns only if it fails.
func becomeContainer(spec string) error {
	const networkFile = 3
	var c container
	if err := json.Unmarshal([]byte(spec), &c); err != nil {
		return err
	}
	runtime.LockOSThread()
	if err := errors.Join(unix.Setns(networkFile, unix.CLONE_NEWNET), unix.Close(networkFile)); err != nil {
		return err
	}
	// Nothing is mounted until mounts are sure to stay in this namespace.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := c.mount(); err != nil {
		return err
	}
	err := errors.Join(
		unix.Chroot(c.Root), unix.Chdir(filepath.Join("/", c.Dir)),
		syscall.Setgroups(nil), syscall.Setgid(c.GID), syscall.Setuid(c.UID),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0), // A change of user clears it.
	)
	if err != nil {
		return err
	}
	return unix.Exec(c.Args[0], c.Args, c.Env)
}

func (c container) mount() error {
	in := func(path string) string { return filepath.Join(c.Root, path) }
	bind := func(from, to string) error { return unix.Mount(from, to, "", unix.MS_BIND, "") }
	errs := []error{
		bind(c.Root, c.Root),
		os.MkdirAll(in("dev"), 0o755), os.MkdirAll(in("proc"), 0o755),
		unix.Mount("proc", in("proc"), "proc", 0, ""),
	}
	for _, device := range []string{"/dev/null", "/dev/urandom"} {
		errs = append(errs, os.WriteFile(in(device), nil, 0o644), bind(device, in(device)))
	}
	for _, volume := range c.Volumes {
		errs = append(errs, bind(in(volume), in(volume)))
	}
	if c.ReadOnly {
		errs = append(errs, unix.Mount("", c.Root, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	}
	return errors.Join(errs...)
}

// A network is a pod's network namespace. It has loopback alone, so the pod keeps
// its own ports, and reaches only what is forwarded.
type network struct{ namespace *os.File }

func newNetwork(t testbed.T) (n network) {
	check.Must(t, onOwnThread(func() (err error) {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return err
		}
		if n.namespace, err = os.Open("/proc/thread-self/ns/net"); err != nil {
			return err
		}
		return testbed.RaiseLoopback()
	}))
	t.Cleanup(func() { _ = n.namespace.Close() })
	return n
}

// onOwnThread runs f on a thread that ends with it, so f may change namespaces.
func onOwnThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- f()
	}()
	return <-done
}

func (n network) within(f func() error) error {
	return onOwnThread(func() error {
		if err := unix.Setns(int(n.namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			return err
		}
		return f()
	})
}

func (n network) dial(address string) (conn net.Conn, err error) {
	err = n.within(func() error {
		conn, err = net.Dial("tcp", address)
		return err
	})
	return conn, err
}

// forward leads connections to an address inside the network to one of the suite's.
func (n network) forward(t testbed.T, inside, outside string) {
	var listener net.Listener
	check.Must(t, n.within(func() (err error) {
		listener, err = net.Listen("tcp", inside)
		return err
	}))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(conn, outside)
		}
	}()
}

// relay tells of a failure as a network does, by closing the connection.
func relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
