//go:build !unix

package process

import (
	"errors"
	"os/exec"
)

type group struct{}

func startInGroup(*exec.Cmd) (*group, error) {
	return nil, errors.New("this command needs Linux or macOS; on Windows, use WSL")
}

func (*group) kill() {}
