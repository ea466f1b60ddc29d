package testbed

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/process"
)

// A Process is a long-running child, in a session of its own. It can be stopped
// and started again; its log accumulates.
type Process struct {
	t       T
	name    string
	log     string
	command func() *exec.Cmd
	// current is its latest life.
	current atomic.Pointer[process.Process]
}

// StartProcess starts the command that the function returns, and calls it again
// for each restart.
func StartProcess(t T, name string, command func() *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, name: name, log: filepath.Join(TempDir(t), "log"), command: command}
	p.Start()
	t.Cleanup(p.Kill)
	return p
}

// Start starts a stopped process again.
func (p *Process) Start() {
	p.t.Helper()
	cmd := p.command()
	tieToParent(cmd)
	started, err := process.StartUnguarded(cmd, p.log)
	if err != nil {
		p.t.Fatalf("%s: %v", p.name, err)
	}
	p.current.Store(started)
}

// PID returns the process ID of the current life.
func (p *Process) PID() int { return p.current.Load().PID() }

// Running reports whether the process has yet to exit.
func (p *Process) Running() bool { return p.current.Load().Running() }

// Signal sends a signal to the process alone, if it is running.
func (p *Process) Signal(sig syscall.Signal) { p.current.Load().Signal(sig) }

// PressCtrlC sends SIGINT to the process's whole group, as a terminal does.
func (p *Process) PressCtrlC() { check.Must(p.t, syscall.Kill(-p.PID(), syscall.SIGINT)) }

// AwaitLog waits until the log holds a text for the nth time.
func (p *Process) AwaitLog(text string, n int) {
	p.t.Helper()
	p.AwaitReady(func() error {
		if strings.Count(p.Log(), text) < n {
			return fmt.Errorf("it has not printed %q %d times", text, n)
		}
		return nil
	})
}

// Wait waits for the process to exit, and returns nil if its status was 0.
func (p *Process) Wait() error {
	p.t.Helper()
	life := p.current.Load()
	select {
	case <-life.Done():
	case <-time.After(Patience()):
		p.t.Fatalf("%s did not exit\n%s", p.name, p.Tail())
	}
	return life.Wait()
}

// Terminate sends SIGTERM and waits, as Wait does.
func (p *Process) Terminate() error {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Kill ends the process and all that it started with SIGKILL, as the end of a
// container does.
func (p *Process) Kill() {
	p.current.Load().Kill()
	for children := p.Children(); len(children) > 0; children = p.Children() {
		for _, c := range children {
			c.Kill()
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// A Child is a process that a [Process] started, directly or not.
type Child struct {
	PID  int
	Args []string
}

// Kill sends SIGKILL.
func (c Child) Kill() {
	_ = syscall.Kill(c.PID, syscall.SIGKILL) // It fails only if the child has just exited.
}

// Children lists the other live members of the process's session. That includes
// any that have outlived it.
func (p *Process) Children() []Child {
	leader := p.PID()
	entries, _ := os.ReadDir("/proc")
	var children []Child
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil || pid == leader {
			continue
		}
		stat, _ := os.ReadFile(filepath.Join("/proc", e.Name(), "stat"))
		// After the command's name come its state, parent, group and session.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 4 || fields[0] == "Z" || fields[3] != strconv.Itoa(leader) {
			continue
		}
		args, _ := os.ReadFile(filepath.Join("/proc", e.Name(), "cmdline"))
		children = append(children, Child{PID: pid, Args: strings.Split(strings.TrimSuffix(string(args), "\x00"), "\x00")})
	}
	return children
}

// Log returns all that the process has printed, in all its lives.
func (p *Process) Log() string {
	log, err := os.ReadFile(p.log)
	if err != nil {
		p.t.Fatalf("cannot read the log of %s: %v", p.name, err)
	}
	return string(log)
}

// Tail returns the last lines of the log that contain all the given words.
func (p *Process) Tail(words ...string) string {
	var lines []string
	for line := range strings.Lines(p.Log()) {
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) }) {
			lines = append(lines, line)
		}
	}
	return fmt.Sprintf("--- log of %s\n%s", p.name, strings.Join(lines[max(0, len(lines)-30):], ""))
}

// AwaitReady waits until check returns nil, and fails at once if the process exits.
func (p *Process) AwaitReady(check func() error) {
	p.t.Helper()
	err := Poll(func() error {
		if !p.Running() {
			return nil
		}
		return check()
	})
	if err == nil && !p.Running() {
		err = fmt.Errorf("it exited (%w)", p.current.Load().Wait())
	}
	if err != nil {
		p.t.Fatalf("%s did not become ready: %v\n%s", p.name, err, p.Tail())
	}
}

// FreeAddress returns an unused loopback address, which no client takes while its server restarts.
func FreeAddress(t T) string {
	t.Helper()
	port, err := process.FreePort()
	check.Must(t, err)
	return process.Loopback(port)
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }
