// Package process runs the long-lived children of the command line and the tests.
//
// Each child has a process group of its own. So Ctrl-C, which a terminal sends to
// a whole group, reaches only the parent, and that can stop its children in order.
// If the parent dies, however that happens, every group is killed.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	tailLines = 15
	tailBytes = 8 << 10
)

// A Process is one life of a child.
type Process struct {
	name, log string
	// logStart is where this life's part of the log starts.
	logStart int64
	cmd      *exec.Cmd
	done     chan struct{}
	err      error // Set before done is closed.
}

// Start starts cmd, and adds all that it prints to the file at log. If
// cmd.Stderr is set, that gets a copy.
func Start(cmd *exec.Cmd, log string) (*Process, error) { return startInGroup(cmd, log, os.O_APPEND) }

func startInGroup(cmd *exec.Cmd, log string, logFlag int) (*Process, error) {
	killGroup, err := newGroup(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", filepath.Base(cmd.Path), err)
	}
	return start(cmd, log, logFlag, killGroup)
}

// StartUnguarded is [Start] for a caller that sets cmd.SysProcAttr itself, and
// wants to see what outlives the child.
func StartUnguarded(cmd *exec.Cmd, log string) (*Process, error) {
	return start(cmd, log, os.O_APPEND, func() {})
}

func start(cmd *exec.Cmd, log string, logFlag int, killGroup func()) (*Process, error) {
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|logFlag, 0o600)
	if err != nil {
		killGroup()
		return nil, err
	}
	var out io.Writer = file
	if cmd.Stderr != nil {
		out = io.MultiWriter(file, cmd.Stderr)
	}
	// A grandchild may hold the pipe open after the child has gone.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, out, time.Second

	p := &Process{name: filepath.Base(cmd.Path), log: log, cmd: cmd, done: make(chan struct{})}
	if info, err := file.Stat(); err == nil {
		p.logStart = info.Size()
	}
	started := make(chan error)
	go func() {
		// Linux sends a parent-death signal when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		started <- cmd.Start()
		if p.err = cmd.Wait(); errors.Is(p.err, exec.ErrWaitDelay) {
			p.err = nil
		}
		killGroup()
		p.err = cmp.Or(p.err, file.Close())
		close(p.done)
	}()
	if err := <-started; err != nil {
		<-p.done
		return nil, fmt.Errorf("cannot start %s: %w", p.name, err)
	}
	return p, nil
}

// Run runs cmd to its end, or kills it when ctx ends. An error quotes the log, which starts afresh.
func Run(ctx context.Context, cmd *exec.Cmd, log string) error {
	p, err := startInGroup(cmd, log, os.O_TRUNC)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		p.Kill()
		return context.Cause(ctx)
	case <-p.done:
		return p.outcome()
	}
}

func (p *Process) outcome() error {
	if p.err != nil {
		return p.Failure()
	}
	return nil
}

// PID returns the child's process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Running reports whether [Process.Done] is still open.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait waits for the child to exit, and returns nil if its status was 0.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Signal sends a signal to the child alone.
func (p *Process) Signal(sig os.Signal) {
	_ = p.cmd.Process.Signal(sig) // It fails only if the child has exited.
}

// Done is closed once the child has exited, and its group is gone.
func (p *Process) Done() <-chan struct{} { return p.done }

// Failure describes a child that is done, and should not be.
func (p *Process) Failure() error {
	return fmt.Errorf("%s ended (%s). The end of %s:\n%s", p.name, p.cmd.ProcessState, p.log, p.tail())
}

func (p *Process) tail() string {
	log, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	log = log[min(p.logStart, int64(len(log))):]
	lines := strings.Split(strings.TrimSpace(string(log[max(0, len(log)-tailBytes):])), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n  ")
}

// Await calls ready until it returns nil. It gives up if the child exits, or ctx ends.
func (p *Process) Await(ctx context.Context, ready func(context.Context) error) error {
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.done:
			return p.Failure()
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready (%w): %w. The end of %s:\n%s", p.name, err, context.Cause(ctx), p.log, p.tail())
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// Stop sends SIGTERM, and kills a child that outlasts the grace. It returns an
// error unless the child exited with status 0.
func (p *Process) Stop(grace time.Duration) error {
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
	return p.outcome()
}

// Kill ends the child and its group at once.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.done
}
