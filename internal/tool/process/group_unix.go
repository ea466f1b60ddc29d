//go:build unix

package process

import (
	"io"
	"os/exec"
	"syscall"
)

// A group is a process group whose leader is a guard: a shell that waits for the
// end of a pipe from this process, and then kills the group. Unlike Linux's
// parent-death signal, that covers grandchildren, and works on macOS.
type group struct {
	guard    *exec.Cmd
	lifeline io.Closer
}

func startInGroup(cmd *exec.Cmd) (_ *group, err error) {
	g := &group{guard: exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0")}
	g.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if g.lifeline, err = g.guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.guard.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) kill() {
	_ = g.lifeline.Close()
	_ = g.guard.Wait() // It kills itself with the rest.
}
