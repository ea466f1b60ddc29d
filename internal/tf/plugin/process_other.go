//go:build !linux

package plugin

import "os/exec"

// Elsewhere than on Linux, a plugin outlives a provider that is killed, and is
// recycled by its count of calls alone.

func tieToParent(*exec.Cmd) {}

func killGroup(*exec.Cmd) {}

func memory(*exec.Cmd) int64 { return 0 }
