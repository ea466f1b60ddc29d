package testbed

import (
	"os"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// Generate runs jetway on the text of a jetway.yaml, as an author would, and
// builds the result. mirror holds the Terraform provider.
func Generate(t T, name, mirror, config string) Project {
	t.Helper()
	defer Lock(t, "generate-"+name)()
	dir := filepath.Join("_build", "providers", name)
	check.Must(t, os.RemoveAll(Root(dir)))
	check.Must(t, os.MkdirAll(Root(dir), 0o755))
	check.Must(t, os.WriteFile(Root(dir, "jetway.yaml"), []byte(config), 0o644))
	Run(t, Root(), Build(t, "./cmd/jetway"), "init", dir, "--plugin-dir="+mirror, "--terraform-binary="+Program(t, "tofu"))
	project := BuildProject(t, dir)
	project.PluginDir = mirror
	return project
}
