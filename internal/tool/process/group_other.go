//go:build !unix

package process

import (
	"errors"
	"os/exec"
)

func newGroup(*exec.Cmd) (kill func(), _ error) {
	return nil, errors.New("this command needs Linux or macOS; on Windows, use WSL")
}
