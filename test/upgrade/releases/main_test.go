//go:build upgrade

// Package releases tests upgrades between real releases of real providers.
package releases

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var (
	program string
	// scratch lasts for the whole suite.
	scratch string
)

func TestMain(m *testing.M) {
	var suite testbed.Suite
	testbed.Isolate(&suite, "./cmd/jetway", "./generated/aws/cmd/provider")
	defer suite.Close()
	if _, err := os.Stat(olderPlugins()); err != nil {
		suite.Fatalf("the older releases are missing; fetch them with: hack/tools.sh upgrade")
	}
	program, scratch = testbed.Build(&suite, "./cmd/jetway"), testbed.TempDir(&suite)
	m.Run()
}

func olderPlugins() string { return testbed.Root(".tools", "older-plugins") }

// A report is what init, generate, upgrade and diff print as JSON.
type report struct {
	Added, Changed, Removed []string
	Breaking                bool
	Changes                 compat.Changes
}

// jetway runs the command line, which must end with the given status.
func jetway(t *testing.T, status int, args ...string) (r report) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, append(args, "--output=json")...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CHECKPOINT_DISABLE=1"), &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("jetway %s: got %v, want exit status %d\n%s%.4000s", strings.Join(args, " "), err, status, &stderr, out)
	}
	check.Must(t, json.Unmarshal(out, &r))
	return r
}
