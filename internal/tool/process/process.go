// Package process runs the long-lived children of the command line.
//
// Each child has a process group of its own. So Ctrl-C, which a terminal sends to
// a whole group, reaches only the parent, and that can stop its children in order.
// If the parent dies, however that happens, every group is killed.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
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
	cmd       *exec.Cmd
	group     *group
	done      chan struct{}
	err       error // Set before done is closed.
}

// Start starts cmd, and writes all that it prints to a new file at log. If
// cmd.Stderr is set, that gets a copy.
func Start(cmd *exec.Cmd, log string) (*Process, error) {
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	var out io.Writer = file
	if cmd.Stderr != nil {
		out = io.MultiWriter(file, cmd.Stderr)
	}
	// A grandchild may hold the pipe open after the child has gone.
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, out, time.Second

	p := &Process{name: filepath.Base(cmd.Path), log: log, cmd: cmd, done: make(chan struct{})}
	if p.group, err = startInGroup(cmd); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start %s: %w", p.name, err), file.Close())
	}
	go func() {
		if p.err = cmd.Wait(); errors.Is(p.err, exec.ErrWaitDelay) {
			p.err = nil
		}
		p.group.kill()
		p.err = errors.Join(p.err, file.Close())
		close(p.done)
	}()
	return p, nil
}

// Run runs cmd to its end, or kills it when ctx ends. An error quotes the log.
func Run(ctx context.Context, cmd *exec.Cmd, log string) error {
	p, err := Start(cmd, log)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		p.Kill()
		return context.Cause(ctx)
	case <-p.done:
	}
	if p.err != nil {
		return p.Failure()
	}
	return nil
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
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It fails only if the child has exited.
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
	if p.err != nil {
		return p.Failure()
	}
	return nil
}

// Kill ends the child and its group at once.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the child has exited.
	<-p.done
}
