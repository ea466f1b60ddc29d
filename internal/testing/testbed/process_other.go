//go:build !linux

package testbed

import (
	"os/exec"
	"syscall"
)

// These stand-ins keep the module compiling on other Unix systems.

func tieToParent(*exec.Cmd) {}

func inUserNamespace(int) *syscall.SysProcAttr { return nil }

func withFileAccess(attributes *syscall.SysProcAttr) *syscall.SysProcAttr { return attributes }
