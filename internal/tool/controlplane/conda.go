package controlplane

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/tool/process"
)

// prefix is the conda environment that holds the program once it is fetched.
func (p Program) prefix() (string, error) { return cachePath(p.pkg + "-" + p.version) }

// fetched tells a complete environment from one that was cut short. An
// environment holds its own path, so it cannot be made elsewhere and moved.
func fetched(prefix string) bool {
	_, err := os.Stat(filepath.Join(prefix, "fetched"))
	return err == nil
}

func condaClient() string {
	// A shell that has activated one of them may know it only as a function.
	for _, name := range []string{"micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// fetchWithConda does nothing if there is no conda client.
func (p Program) fetchWithConda(ctx context.Context, progress io.Writer) error {
	client := condaClient()
	if client == "" {
		return nil
	}
	prefix, err := p.prefix()
	if err != nil {
		return err
	}
	return exclusively(ctx, prefix, func() error {
		if fetched(prefix) && p.Find() != "" {
			return nil
		}
		fmt.Fprintf(progress, "Fetching %s %s from conda-forge into %s.\n", p.pkg, p.version, prefix)
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
		create := exec.Command(client, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", p.pkg+"="+p.version)
		if err := process.Run(ctx, create, prefix+".log"); err != nil {
			return fmt.Errorf("cannot fetch %s: %w", p.Name, err)
		}
		return os.WriteFile(filepath.Join(prefix, "fetched"), nil, 0o600)
	})
}
