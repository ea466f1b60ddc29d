//go:build aws

package aws

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/conformance"
)

func TestConformance(t *testing.T) {
	// The other tests count what their moto holds.
	config := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(config, []byte(testbed.StartMoto(t).ProviderConfig("default", homeRegion)), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBEBUILDER_ASSETS", filepath.Dir(testbed.Program(t, "kube-apiserver")))
	dir := testbed.Root("config", "aws")
	// State that a failed run kept would be that of a moto which is gone.
	if err := os.RemoveAll(filepath.Join(dir, ".jetway", "test", "cluster")); err != nil {
		t.Fatal(err)
	}
	report, err := conformance.Run(t.Context(), conformance.Options{
		Dir: dir, Examples: []string{filepath.Join(dir, "examples"), config}, Timeout: testbed.Patience(), Progress: t.Output(),
		TerraformBinary: testbed.Program(t, "tofu"), PluginDir: testbed.PluginDir(t, "hashicorp/aws"),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Log(report.Text(false))
	if !report.Passed {
		t.Error("the provider does not conform")
	}
	for _, r := range report.Results {
		if r.Outcome == conformance.Skipped && r.Resource != "CallerIdentityLookup default/me" {
			t.Errorf("%s skipped the step %s: %s", r.Resource, r.Step, r.Message)
		}
	}
}
