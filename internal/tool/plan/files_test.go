package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// None of these gets as far as a cluster.
func TestBadInput(t *testing.T) {
	kustomized := t.TempDir()
	check.Must(t, os.WriteFile(filepath.Join(kustomized, "kustomization.yaml"), []byte("resources: [a.yaml]"), 0o600))
	for want, tc := range map[string]struct {
		Options
		stdin string
	}{
		"--prune needs --selector":            {Options: Options{Prune: true, Paths: []string{"-"}}},
		"the files hold no objects":           {Options{Paths: []string{"-", t.TempDir()}}, "# Nothing was built.\n---\n"},
		"missing.yaml":                        {Options: Options{Paths: []string{filepath.Join(t.TempDir(), "missing.yaml")}}},
		"standard input:3:1: invalid YAML":    {Options{Paths: []string{"-"}}, "{apiVersion: v1, kind: Secret}\n---\na: [\n"},
		"it has no apiVersion or no kind":     {Options{Paths: []string{"-"}}, "replicas: 3"},
		"pipe `kustomize build` to `jetway p": {Options: Options{Paths: []string{kustomized}}},
	} {
		tc.Stdin, tc.Access.Kubeconfig = strings.NewReader(tc.stdin), filepath.Join(t.TempDir(), "absent")
		if _, err := Run(t.Context(), tc.Options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
