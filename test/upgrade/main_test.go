package upgrade

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var (
	cluster *testbed.Cluster
	program string
)

func TestMain(m *testing.M) {
	var suite testbed.Suite
	defer suite.Close()
	program, cluster = testbed.Build(&suite, "./cmd/jetway"), testbed.StartCluster(&suite)
	m.Run()
}

// jetway runs the command line against the cluster. It must end with the given status.
func jetway(t *testing.T, status int, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig, "CHECKPOINT_DISABLE=1")
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("jetway %s: got %v, want exit status %d\n%s", strings.Join(args, " "), err, status, out)
	}
	return string(out)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func definition(t *testing.T, name string) *testbed.Object {
	return cluster.Object(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name)
}
