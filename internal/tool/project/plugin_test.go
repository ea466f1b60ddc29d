//go:build !unit

package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// The older CLI is the pinned one, with the version and the schema output of 1.10.
func TestAnOlderCLIGivesTheSameSnapshot(t *testing.T) {
	tofu, older := testbed.Program(t, "tofu"), filepath.Join(t.TempDir(), "tofu")
	check.Must(t, os.WriteFile(older, fmt.Appendf(nil, `#!/bin/sh
'%s' "$@" | sed -e 's/,"write_only":true//g' -e 's/"terraform_version": "[^"]*"/"terraform_version": "1.10.7"/'
`, tofu), 0o700))
	snapshot := func(cli string) string {
		enter(t, files{"go.mod": elsewhere})
		_, err := project.Init(t.Context(), project.InitOptions{
			Dir: ".", Source: "cyrilgdn/postgresql", Include: []string{"postgresql_role"},
			TerraformBinary: cli, PluginDir: testbed.PluginDir(t, "cyrilgdn/postgresql"),
		})
		check.Must(t, err)
		expectIn(t, "package/crds/postgresql.m.jetway.io_roles.yaml", "Write-only.")
		return read(t, "schema.json.gz")
	}
	check.Equal(t, "whether the snapshots are equal", snapshot(older) == snapshot(tofu), true)
}

func TestInitAndUpgradeShowWarningsAboutThePlugin(t *testing.T) {
	tofu, mirror := testbed.Program(t, "tofu"), testbed.PluginDir(t, "hashicorp/random")
	enter(t, files{"go.mod": elsewhere})
	first, err := project.Init(t.Context(), project.InitOptions{Dir: ".", Source: "registry.opentofu.org/hashicorp/random", TerraformBinary: tofu, PluginDir: mirror})
	check.Must(t, err)
	second, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", TerraformBinary: tofu, PluginDir: mirror})
	check.Must(t, err)
	for _, report := range []*project.Report{first, second} {
		if want := "Warning: The plugin folder has no registry.opentofu.org/hashicorp/random 3.9.0"; !strings.Contains(strings.Join(report.Notes, "\n"), want) {
			t.Errorf("the notes %q lack %q", report.Notes, want)
		}
	}
}
