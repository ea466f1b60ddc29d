//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// newGroup gives cmd a process group whose leader is a guard: a shell that waits for
// the end of a pipe from this process, and then kills the group. Unlike Linux's
// parent-death signal, that covers grandchildren, and works on macOS.
func newGroup(cmd *exec.Cmd) (kill func(), _ error) {
	guard := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	return func() { _, _ = pipe.Close(), guard.Wait() }, nil // It kills itself with the rest.
}
