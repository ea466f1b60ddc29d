package install

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/mod/semver"
)

// OpenTofu carries on Terraform's numbering from 1.6, so one bound serves both.
const (
	// oldestCLI is the first whose plan and apply write JSON.
	oldestCLI = "0.15.3"
	// oldestWriteOnlyCLI is the first release of each that knows write-only arguments.
	oldestWriteOnlyCLI = "1.11"
)

// A CLI is a release of OpenTofu or Terraform.
type CLI struct {
	Path string
	// Version is such as 1.11.5. A prerelease counts as the release that it leads to.
	Version string
}

// CheckCLI asks a CLI for its version, and refuses one that no provider can use.
func CheckCLI(ctx context.Context, path string) (CLI, error) {
	// The command reads the configuration of the folder that it runs in.
	dir, err := os.MkdirTemp("", "jetway-version-")
	if err != nil {
		return CLI{}, fmt.Errorf("cannot make a folder for the CLI; it needs a writable TMPDIR: %w", err)
	}
	defer os.RemoveAll(dir)
	tf, err := newTerraform(path, dir, installEnv(dir))
	if err != nil {
		return CLI{}, err
	}
	version, _, err := tf.Version(ctx, true)
	if err != nil {
		return CLI{}, fmt.Errorf("cannot get the version of %s: %w", path, err)
	}
	cli := CLI{Path: path, Version: version.Core().String()}
	if !cli.atLeast(oldestCLI) {
		return CLI{}, fmt.Errorf("%s is version %s, and Jetway needs OpenTofu 1.6 or Terraform %s, or newer", path, cli.Version, oldestCLI)
	}
	return cli, nil
}

func (c CLI) atLeast(version string) bool { return semver.Compare("v"+c.Version, "v"+version) >= 0 }

// KnowsWriteOnly reports whether the CLI can send a write-only argument, and marks one in a schema.
func (c CLI) KnowsWriteOnly() bool { return c.atLeast(oldestWriteOnlyCLI) }

// TooOldFor returns the error for a write-only argument, such as
// aws_db_instance.password_wo, that the CLI cannot send.
func (c CLI) TooOldFor(argument string) error {
	return fmt.Errorf("%s is version %s, and the write-only argument %s needs OpenTofu %s or Terraform %[4]s, or newer; "+
		"use a newer CLI, or omit the provider's write-only fields in jetway.yaml", c.Path, c.Version, argument, oldestWriteOnlyCLI)
}
