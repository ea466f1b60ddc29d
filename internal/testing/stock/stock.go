// Package stock runs OpenTofu through terraform-exec with no part of Jetway
// involved. It is the benchmarks' baseline and the differential tests' oracle.
package stock

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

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

// A Workspace is a folder with one resource in it.
type Workspace struct {
	// Dir is the folder.
	Dir string

	t       testbed.T
	cli     *tfexec.Terraform
	address string
}

// Init writes a resource, whose body is given in HCL, to a new folder, and runs init there.
func (p Provider) Init(t testbed.T, resourceType, body string) *Workspace {
	t.Helper()
	w := &Workspace{Dir: testbed.TempDir(t), t: t, address: resourceType + ".this"}
	w.must(os.WriteFile(filepath.Join(w.Dir, "main.tf"), fmt.Appendf(nil, `
		terraform {
		  required_providers {
		    %[1]s = { source = %[2]q }
		  }
		}
		provider %[1]q {
		  %[3]s
		}
		resource %[4]q "this" {
		  %[5]s
		}
	`, path.Base(p.Source), p.Address(), p.Block, resourceType, body), 0o600))

	var err error
	w.cli, err = tfexec.NewTerraform(w.Dir, testbed.Program(t, "tofu"))
	w.must(err)
	env := map[string]string{"PATH": os.Getenv("PATH"), "HOME": w.Dir, "TMPDIR": w.Dir, "CHECKPOINT_DISABLE": "1"}
	maps.Copy(env, p.Env)
	w.must(w.cli.SetEnv(env))
	w.must(w.cli.Init(context.Background(), tfexec.PluginDir(testbed.PluginDir(t, p.Source))))
	return w
}

// Apply runs apply.
func (w *Workspace) Apply() {
	w.t.Helper()
	w.must(w.cli.Apply(context.Background()))
}

// Import runs import.
func (w *Workspace) Import(id string) {
	w.t.Helper()
	w.must(w.cli.Import(context.Background(), w.address, id))
}

// Plan runs plan, and reports whether it found something to do.
func (w *Workspace) Plan(options ...tfexec.PlanOption) bool {
	w.t.Helper()
	changes, err := w.cli.Plan(context.Background(), options...)
	w.must(err)
	return changes
}

func (w *Workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("stock CLI on %s: %v", w.address, err)
	}
}
