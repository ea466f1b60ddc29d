// Package conformance runs the suite of `jetway test` from a Go test:
//
//	func TestConformance(t *testing.T) {
//		conformance.Run(t, ".")
//	}
//
// The suite creates, changes and deletes real resources. Like the command, it
// follows JETWAY_TERRAFORM_BINARY and JETWAY_PLUGIN_DIR, and the provider inherits
// the test's environment.
package conformance

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/tool/conformance"
)

// Run tests the provider whose jetway.yaml is in dir, with a subtest for each
// step of each resource. A step that does not apply is skipped. If examples names
// files or folders, they take the place of the project's own.
//
// Run stops in time to clean up before the test's deadline, and cleans up after
// Ctrl-C. If it cannot, it keeps the state for the next run, and fails.
func Run(t *testing.T, dir string, examples ...string) {
	t.Helper()
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process.
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Until(deadline)*3/4, errDeadline)
		defer cancel()
	}
	report, err := conformance.Run(ctx, conformance.Options{
		Dir: dir, Examples: examples, Progress: t.Output(),
		TerraformBinary: os.Getenv("JETWAY_TERRAFORM_BINARY"), PluginDir: os.Getenv("JETWAY_PLUGIN_DIR"),
	})
	if err != nil {
		t.Error(err)
	}
	if report == nil {
		return
	}
	for _, result := range report.Results {
		ran := false
		t.Run(result.Resource+"/"+string(result.Step), func(t *testing.T) {
			switch ran = true; result.Outcome {
			case conformance.Failed:
				t.Errorf("%s: %s", result.File, result.Message)
			case conformance.Skipped:
				t.Skip(result.Message)
			case conformance.Passed:
			}
		})
		if !ran && result.Outcome == conformance.Failed { // -run must not hide a step that was taken, and failed.
			t.Errorf("%s: %s: %s", result.Resource, result.Step, result.Message)
		}
	}
	if unfinished := report.Unfinished(); unfinished != "" {
		t.Error(unfinished)
	}
}

var errDeadline = errors.New("the rest of the test's time is kept for the clean-up; give go test a longer -timeout")
