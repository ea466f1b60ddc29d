package testbed

import (
	"os/exec"
	"syscall"
)

// tieToParent puts the command in a new session, and has the kernel kill it
// when this process dies.
func tieToParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

// inUserNamespace makes root look like the given user, while it keeps the access
// that root has to its own files.
func inUserNamespace(id int) *syscall.SysProcAttr {
	mapping := []syscall.SysProcIDMap{{ContainerID: id, HostID: 0, Size: 1}}
	return &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: mapping, GidMappings: mapping}
}

// withFileAccess lets another user keep root's access to files.
func withFileAccess(attributes *syscall.SysProcAttr) *syscall.SysProcAttr {
	const capDACOverride = 1
	attributes.AmbientCaps = []uintptr{capDACOverride}
	return attributes
}
