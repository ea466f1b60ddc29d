//go:build !unit

package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A wrapped is a fixture whose CLI is behind a script, so that its processes can be found and signalled.
type wrapped struct {
	*fixture
	dir string
}

func withWrappedCLI(t *testing.T, cli string) wrapped {
	dir := testbed.TempDir(t)
	script := fmt.Sprintf(`#!/bin/sh
if [ $1 = apply ]; then
	echo $$ >>'%[1]s/pids'
	if signal=$(cat '%[1]s/doom') && rm '%[1]s/doom'; then kill -$signal $$; fi
fi
exec '%[2]s' "$@"
`, dir, cli)
	check.Must(t, os.WriteFile(filepath.Join(dir, "cli"), []byte(script), 0o700))
	return wrapped{withTestPlugin(t, filepath.Join(dir, "cli")), dir}
}

// doom has the next apply command send itself a signal as it starts. await returns when it has.
func (w wrapped) doom(signal string) (await func()) {
	path := filepath.Join(w.dir, "doom")
	check.Must(w, os.WriteFile(path, []byte(signal), 0o600))
	return func() {
		w.await("the signal", func() bool {
			_, err := os.Stat(path)
			return errors.Is(err, os.ErrNotExist)
		})
	}
}

// lastCLI returns the process of the latest apply command.
func (w wrapped) lastCLI() int {
	data, err := os.ReadFile(filepath.Join(w.dir, "pids"))
	check.Must(w, err)
	pids := strings.Fields(string(data))
	pid, err := strconv.Atoi(pids[len(pids)-1])
	check.Must(w, err)
	return pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func (f *fixture) await(what string, done func() bool) {
	f.Helper()
	testbed.Eventually(f, what, func() error {
		if !done() {
			return errors.New("it has not happened")
		}
		return nil
	})
}

// begin starts a change, and returns when the plugin has had a call of the stage.
func (f *fixture) begin(r Request, stage, name string) <-chan Outcome {
	c, outcome := f.client(), make(chan Outcome, 1)
	check.Must(f, os.WriteFile(filepath.Join(f.folder, "calls"), nil, 0o600))
	go func() {
		_, o := f.change(c, r)
		outcome <- o
	}()
	f.await("the call", func() bool { return f.calls(stage, name) > 0 })
	return outcome
}

// passTime makes it seem that nothing has happened in the current runs for so long.
func (f *fixture) passTime(d time.Duration) {
	f.changes.update(func() {
		for _, r := range f.changes.running {
			r.mu.Lock()
			r.active = r.active.Add(-d)
			r.mu.Unlock()
		}
	})
}

func (f *fixture) expectCreated(o Outcome) {
	f.Helper()
	if o.Err != nil || !o.Created || o.Instance.Tainted {
		f.Errorf("the create came to %+v", o)
	}
}

func TestASharedRunThatDiesOrHangsIsRepeated(t *testing.T) {
	for _, signal := range []string{"KILL", "STOP"} {
		t.Run(signal, func(t *testing.T) {
			w := withWrappedCLI(t, testbed.Program(t, "tofu"))
			functions, done := w.bystanders()
			awaitSignal := w.doom(signal)
			w.together(w.changes, functions...)
			if awaitSignal(); signal == "STOP" {
				hung := w.lastCLI()
				w.passTime(hangAfter)
				w.await("the CLI to be killed", func() bool { return !alive(hung) })
			}
			done()
		})
	}
}

func TestAnAnswerDoesNotWaitForACLIThatHangs(t *testing.T) {
	w := withWrappedCLI(t, testbed.Program(t, "tofu"))
	outcome, cli := w.begin(Request{Body: ordered("a", "wait to apply")}, "apply", "a"), w.lastCLI()
	check.Must(t, syscall.Kill(cli, syscall.SIGSTOP))
	w.proceed()
	w.await("the CLI to be killed", func() bool {
		w.passTime(hangAfter)
		return !alive(cli)
	})
	w.expectCreated(<-outcome)
}

func TestAnInterruptedCLIDoesNotSpoilACreate(t *testing.T) {
	bothCLIs(t, func(t *testing.T, program string) {
		w := withWrappedCLI(t, program)
		outcome, cli := w.begin(Request{Body: ordered("a", "wait to apply")}, "apply", "a"), w.lastCLI()
		w.await("the CLI to give up", func() bool { return syscall.Kill(cli, syscall.SIGINT) != nil })
		w.changes.ends.Wait()
		w.proceed()
		w.expectCreated(<-outcome)
	})
}

func TestAWaitingCLIMakesWayUnlessItHasCallsLeft(t *testing.T) {
	w := withWrappedCLI(t, testbed.Program(t, "tofu"))
	w.changes.update(func() { w.changes.limit = 3 })
	prior := w.create(ordered("old", "wait to destroy")).Instance
	replaced, replacing := w.begin(Request{Body: ordered("new", ""), Prior: prior}, "destroy", "old"), w.lastCLI()
	created, creating := w.begin(Request{Body: ordered("slow", "wait to apply")}, "apply", "slow"), w.lastCLI()
	w.create(ordered("later", ""))
	check.Equal(t, "whether the CLIs of the replacement and of the create are alive", []bool{alive(replacing), alive(creating)}, []bool{true, false})
	w.proceed()
	w.expectCreated(<-replaced)
	w.expectCreated(<-created)
}
