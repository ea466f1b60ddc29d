package plugin

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// tieToParent makes the plugin die with this process, and gives it a process
// group of its own, which a Ctrl-C meant for us does not reach.
func tieToParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// killGroup ends the programs that a stopped plugin left running.
func killGroup(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Most often there are none.
	}
}

// memory returns the bytes of the process that are resident and backed by no
// file, or 0 if that is not known.
func memory(cmd *exec.Cmd) int64 {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", cmd.Process.Pid))
	if err != nil {
		return 0
	}
	var size, resident, shared int64
	if _, err := fmt.Sscan(string(data), &size, &resident, &shared); err != nil {
		return 0
	}
	return (resident - shared) * int64(os.Getpagesize())
}
