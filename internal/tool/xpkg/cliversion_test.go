//go:build !unit

package xpkg

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// withWriteOnly gives the fixture's provider a write-only argument in a block, and further text for its jetway.yaml.
func (f *fixture) withWriteOnly(rules string) {
	write(f.t, filepath.Join(f.Dir, "jetway.yaml"), read(f.t, filepath.Join(f.Dir, "jetway.yaml"))+rules)
	write(f.t, filepath.Join(f.Dir, "schema.json"), `{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/hashicorp/random": {"resource_schemas": {
		"random_pet": {"block": {"block_types": {"collar": {"nesting_mode": "list", "block": {"attributes": {
			"name": {"type": "string", "optional": true}, "pin_wo": {"type": "string", "optional": true, "write_only": true}}}}}}}}}}}`)
	report, err := project.Upgrade(f.t.Context(), project.UpgradeOptions{
		Dir: f.Dir, Version: "3.9.0", SchemaFile: filepath.Join(f.Dir, "schema.json"), Options: project.Options{AcceptBreaking: true},
	})
	check.Must(f.t, err)
	check.Equal(f.t, "resources", report.Summary.Resources, 1)
}

func TestWriteOnlyArgumentsNeedANewerOpenTofu(t *testing.T) {
	const refusal = "is version 1.10.7, and the write-only argument random_pet.collar.pin_wo needs OpenTofu 1.11"
	foreign := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	newBuild := func(t *testing.T, version, rules string) *fixture {
		f := newFixture(t)
		f.withWriteOnly(rules)
		f.Platforms = []string{"linux/" + foreign}
		f.CLIs = []string{write(t, f.CLIs[0], fake{arch: foreign, module: openTofuModule, version: version}.String())}
		return f
	}
	t.Run("an older one is refused", func(t *testing.T) { newBuild(t, "v1.10.7", "").refuses(refusal) })
	t.Run("1.11 is enough", func(t *testing.T) {
		check.Equal(t, "warnings", newBuild(t, "v1.11.0", "").build().Warnings, []string{})
	})
	t.Run("an older one serves an API that omits them", func(t *testing.T) {
		f := newBuild(t, "v1.10.7", "resources: {random_pet: {fields: {collar.pin_wo: {omit: true}}}}\n")
		check.Equal(t, "warnings", f.build().Warnings, []string{})
	})
	t.Run("one whose version cannot be had gives a warning", func(t *testing.T) {
		if warnings := newBuild(t, "", "").build().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "needs OpenTofu 1.11") {
			t.Errorf("got the warnings %q, want one that names the minimum", warnings)
		}
	})
	t.Run("one for this machine is asked", func(t *testing.T) {
		f, source := newBuild(t, "", ""), t.TempDir()
		write(t, filepath.Join(source, "go.mod"), "module "+openTofuModule+"\n\ngo 1.26.0\n")
		write(t, filepath.Join(source, "main.go"), "package main\n\nimport \"os\"\n\nfunc main() { os.Stdout.WriteString(`{\"terraform_version\": \"1.10.7\"}`) }\n")
		testbed.Run(t, source, "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", "tofu")
		f.Platforms, f.CLIs = []string{"linux/" + runtime.GOARCH}, []string{filepath.Join(source, "tofu")}
		f.refuses(refusal)
	})
}
