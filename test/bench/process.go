package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// A usage is what a process took, with its children.
type usage struct {
	cpu float64
	mib int64
}

func (u usage) print(what string) {
	fmt.Printf("%-52s %8.1f %9d\n", what, u.cpu, u.mib)
}

func run(dir string, env []string, program string, args ...string) usage {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, out[max(0, len(out)-4000):])
	}
	state := cmd.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10 // It counts bytes, where Linux counts KiB.
	}
	return usage{cpu: (state.UserTime() + state.SystemTime()).Seconds(), mib: peak}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func write(path, text string) {
	check(os.WriteFile(path, []byte(text), 0o644))
}

func countFiles(dir string) int {
	entries, err := os.ReadDir(dir)
	check(err)
	return len(entries)
}
