// Package stock runs OpenTofu through terraform-exec with no part of Jetway
// involved. It is the benchmarks' baseline and the differential tests' oracle.
package stock

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"testing/fstest"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A Provider is a Terraform provider and its configuration.
type Provider struct {
	// Source is its address, such as hashicorp/random.
	Source string
	// Block is the inside of its provider block, in HCL.
	Block string
	// Env holds further variables for the CLI and the plugin.
	Env map[string]string
}

// Address returns the full address under which the mirror files the provider.
func (p Provider) Address() string { return "registry.terraform.io/" + p.Source }

// Random returns the random provider.
func Random() Provider { return Provider{Source: "hashicorp/random"} }

// Postgres returns the PostgreSQL provider, configured for a server.
func Postgres(pg *testbed.Postgres) Provider {
	return Provider{Source: "cyrilgdn/postgresql", Block: fmt.Sprintf(`
		host     = %q
		port     = %s
		username = %q
		password = %q
		sslmode  = "disable"`, pg.Host, pg.Port, pg.User, pg.Password)}
}

// AWS returns the AWS provider, configured as [testbed.Moto.ProviderConfig] does.
func AWS(moto testbed.Moto, region string) Provider {
	return Provider{Source: "hashicorp/aws", Env: moto.Env(), Block: fmt.Sprintf(`
		region                      = %q
		access_key                  = "testing"
		secret_key                  = "testing"
		skip_metadata_api_check     = true
		skip_credentials_validation = true
		s3_use_path_style           = true
		max_retries                 = 5`, region)}
}

// A Workspace is a folder with a configuration in it.
type Workspace struct {
	// Dir is the folder.
	Dir string

	t   testbed.T
	cli *tfexec.Terraform
	// address is that of the only resource, if there is only one.
	address string
	jetway  string
}

// Init writes a resource, whose body is given in HCL, to a new folder, and runs init there.
func (p Provider) Init(t testbed.T, resourceType, body string) *Workspace {
	t.Helper()
	w := InitStack(t, fstest.MapFS{"main.tf": {Data: fmt.Appendf(nil, "resource %q \"this\" {\n%s\n}\n", resourceType, body)}}, p)
	w.address = resourceType + ".this"
	return w
}

// InitStack copies a configuration to a new folder, adds the providers to it, and runs init there.
func InitStack(t testbed.T, files fs.FS, providers ...Provider) *Workspace {
	t.Helper()
	w := &Workspace{Dir: testbed.TempDir(t), t: t}
	check.Must(w.t, os.CopyFS(w.Dir, files))
	env := map[string]string{"PATH": os.Getenv("PATH"), "HOME": w.Dir, "TMPDIR": w.Dir, "CHECKPOINT_DISABLE": "1"}
	var required, blocks string
	var sources []string
	for _, p := range providers {
		required += fmt.Sprintf("%s = { source = %q }\n", path.Base(p.Source), p.Address())
		blocks += fmt.Sprintf("provider %q {\n%s\n}\n", path.Base(p.Source), p.Block)
		sources = append(sources, p.Source)
		maps.Copy(env, p.Env)
	}
	check.Must(w.t, os.WriteFile(filepath.Join(w.Dir, "providers.tf"), []byte("terraform {\nrequired_providers {\n"+required+"}\n}\n"+blocks), 0o600))

	var err error
	w.cli, err = tfexec.NewTerraform(w.Dir, testbed.Program(t, "tofu"))
	check.Must(w.t, err)
	check.Must(w.t, w.cli.SetEnv(env))
	check.Must(w.t, w.cli.Init(context.Background(), tfexec.PluginDir(testbed.PluginDir(t, sources...))))
	return w
}

// StateFile returns the path of the state.
func (w *Workspace) StateFile() string { return filepath.Join(w.Dir, "terraform.tfstate") }

// Apply runs apply.
func (w *Workspace) Apply(options ...tfexec.ApplyOption) {
	w.t.Helper()
	check.Must(w.t, w.cli.Apply(context.Background(), options...))
}

// Import runs import.
func (w *Workspace) Import(id string) {
	w.t.Helper()
	check.Must(w.t, w.cli.Import(context.Background(), w.address, id))
}

// Plan runs plan, and reports whether it found something to do.
func (w *Workspace) Plan(options ...tfexec.PlanOption) bool {
	w.t.Helper()
	changes, err := w.cli.Plan(context.Background(), options...)
	check.Must(w.t, err)
	return changes
}
