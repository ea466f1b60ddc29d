package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/jetway-io/jetway/internal/tool/process"
)

// A Program is one that Jetway can fetch from conda-forge.
type Program struct {
	Name string
	// pkg and version are those that Jetway is tested with.
	pkg, version string
	// elsewhere says how to get it without a conda client.
	elsewhere string
}

const fromEnvtest = "export KUBEBUILDER_ASSETS=\"$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@latest use -p path)\""

// The programs.
var (
	Etcd              = Program{"etcd", "etcd", "3.4.16", fromEnvtest}
	APIServer         = Program{"kube-apiserver", "kubernetes-server", "1.34.3", fromEnvtest}
	ControllerManager = Program{"kube-controller-manager", "kubernetes-server", "1.34.3", "download it from https://kubernetes.io/releases/download/"}
	Kubectl           = Program{"kubectl", "kubernetes-client", "1.34.3", "see https://kubernetes.io/docs/tasks/tools/"}
	OpenTofu          = Program{"tofu", "opentofu", "1.11.5", "`brew install opentofu`, or see https://opentofu.org/docs/intro/install/"}
)

// Find returns the program's path, or "". It looks in KUBEBUILDER_ASSETS, on PATH,
// and among the programs that were fetched earlier.
func (p Program) Find() string {
	candidates := []string{p.Name}
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		candidates = []string{assets + string(filepath.Separator) + p.Name, p.Name}
	}
	if prefix, err := p.prefix(); err == nil && fetched(prefix) {
		candidates = append(candidates, filepath.Join(prefix, "bin", p.Name))
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			if path, err = filepath.Abs(path); err == nil {
				return path
			}
		}
	}
	return ""
}

// Require returns the paths of the programs, and fetches those that it does not
// find. Its error says how to get all that are still missing.
func Require(ctx context.Context, progress io.Writer, programs ...Program) (map[Program]string, error) {
	paths := map[Program]string{}
	var missing []Program
	var errs []error
	for _, p := range programs {
		if p.Find() == "" {
			errs = append(errs, p.fetch(ctx, progress))
		}
		if paths[p] = p.Find(); paths[p] == "" {
			missing = append(missing, p)
		}
	}
	if len(missing) > 0 {
		return nil, errors.Join(append(errs, errors.New(HowToGet(missing...)))...)
	}
	return paths, nil
}

// HowToGet explains that programs are missing, and what to do about that.
func HowToGet(programs ...Program) string {
	var names []string
	for _, p := range programs {
		names = append(names, p.Name)
	}
	return fmt.Sprintf("cannot find %s on PATH or in KUBEBUILDER_ASSETS. %s", strings.Join(names, " or "), InstallCommands(programs...))
}

// InstallCommands gives the commands that install programs.
func InstallCommands(programs ...Program) string {
	var specs, ways []string
	for _, p := range programs {
		specs = append(specs, p.pkg+"="+p.version)
		ways = append(ways, "\n  "+p.Name+": "+p.elsewhere)
	}
	return fmt.Sprintf("With a conda client (https://mamba.readthedocs.io):\n"+
		"  micromamba create --yes --prefix ~/jetway-programs --override-channels --channel conda-forge %s\n"+
		"  export PATH=~/jetway-programs/bin:\"$PATH\"\nOr without one:%s",
		strings.Join(specs, " "), strings.Join(ways, ""))
}

// prefix is the conda environment that holds the program once it is fetched.
func (p Program) prefix() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "jetway", "programs", p.pkg+"-"+p.version), err
}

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

// fetch does nothing if there is no conda client.
func (p Program) fetch(ctx context.Context, progress io.Writer) error {
	client := condaClient()
	if client == "" {
		return nil
	}
	prefix, err := p.prefix()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(prefix), 0o750); err != nil {
		return err
	}
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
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
}
