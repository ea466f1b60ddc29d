package stock

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// Jetway returns the path of the command line, which is built once for each workspace.
func (w *Workspace) Jetway() string {
	w.t.Helper()
	if w.jetway == "" {
		w.jetway = testbed.Build(w.t, "./cmd/jetway")
	}
	return w.jetway
}

// Export runs `jetway import` on the workspace's state for one of the shipped
// providers, and returns the documents that it prints and its standard error.
func (w *Workspace) Export(provider, namespace string, flags ...string) (documents []string, remarks string) {
	w.t.Helper()
	cmd := exec.Command(w.Jetway(), slices.Concat([]string{
		"import", "--dir", testbed.Root("config", provider), "--namespace", namespace, "--provider-namespace", testbed.ProviderNamespace,
	}, flags, []string{w.StateFile()})...)
	var stderr strings.Builder
	cmd.Stderr, cmd.Env = &stderr, []string{"TMPDIR=" + w.Dir} // The plugin is to be found beside the state.
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("jetway import: %v\n%s", err, &stderr)
	}
	return strings.Split(strings.TrimPrefix(string(out), "---\n"), "\n---\n"), stderr.String()
}

// Stream joins documents again.
func Stream(documents []string) string { return strings.Join(documents, "\n---\n") }
