// Package install finds the OpenTofu or Terraform CLI and provider plugins, and
// asks a plugin for its schema. The command line and the runtime both use it.
package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// FindCLI returns the absolute path of the CLI: the given path or program name
// if there is one, else tofu, then terraform, on PATH.
func FindCLI(path string) (string, error) {
	if path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return "", fmt.Errorf("cannot use the Terraform binary: %w", err)
		}
		return filepath.Abs(found)
	}
	for _, name := range []string{"tofu", "terraform"} {
		if found, err := exec.LookPath(name); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", errors.New("neither tofu nor terraform is on PATH; install OpenTofu " +
		"(https://opentofu.org/docs/intro/install/), or name a binary with --terraform-binary or JETWAY_TERRAFORM_BINARY")
}

func initWorkspace(ctx context.Context, tf *tfexec.Terraform) error {
	if err := tf.Init(ctx, tfexec.Backend(false)); err != nil {
		return fmt.Errorf("%s init: %w", filepath.Base(tf.ExecPath()), err)
	}
	return nil
}

// newWorkspace makes dir a configuration that requires one provider. An empty
// version means the newest.
func newWorkspace(cli, dir, source, version string, env map[string]string) (*tfexec.Terraform, error) {
	requirement := map[string]string{"source": source}
	if version != "" {
		requirement["version"] = version
	}
	localName := source[strings.LastIndexByte(source, '/')+1:]
	configuration, err := json.Marshal(map[string]map[string]map[string]map[string]string{
		"terraform": {"required_providers": {localName: requirement}},
	})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "main.tf.json"), configuration, 0o600); err != nil {
		return nil, err
	}
	return newTerraform(cli, dir, env)
}

func newTerraform(cli, dir string, env map[string]string) (*tfexec.Terraform, error) {
	tf, err := tfexec.NewTerraform(dir, cli)
	if err != nil {
		return nil, err
	}
	env["CHECKPOINT_DISABLE"] = "1"
	return tf, tf.SetEnv(env)
}
