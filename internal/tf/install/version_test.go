//go:build !unit

package install

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestCLIVersions(t *testing.T) {
	reporting := func(output string) string {
		path := filepath.Join(t.TempDir(), "cli")
		write(t, path, fmt.Sprintf("#!/bin/sh\necho '%s'\n", output))
		return path
	}
	release := func(version string) string { return reporting(`{"terraform_version": "` + version + `"}`) }
	for purpose, c := range map[string]struct {
		path      string
		writeOnly bool
		refusal   string
	}{
		"the pinned OpenTofu":         {path: testbed.Program(t, "tofu"), writeOnly: true},
		"the pinned Terraform":        {path: testbed.Program(t, "terraform"), writeOnly: true},
		"a prerelease of 1.11":        {path: release("1.11.0-rc1"), writeOnly: true},
		"the release before it":       {path: release("1.10.7")},
		"1.9, which sorts after 1.11": {path: release("1.9.1")},
		"the oldest":                  {path: release("0.15.3")},
		"one that plans only as text": {path: release("0.15.2"), refusal: "is version 0.15.2, and Jetway needs OpenTofu 1.6 or Terraform 0.15.3, or newer"},
		"one with no JSON at all":     {path: reporting("Terraform v0.12.31"), refusal: "is version 0.12.31"},
		"another program":             {path: reporting("hello"), refusal: "cannot get the version of"},
	} {
		t.Run(purpose, func(t *testing.T) {
			cli, err := CheckCLI(t.Context(), c.path)
			if c.refusal != "" {
				wantError(t, err, c.refusal)
				return
			}
			check.Must(t, err)
			check.Equal(t, "whether it knows write-only arguments", cli.KnowsWriteOnly(), c.writeOnly)
		})
	}
}
