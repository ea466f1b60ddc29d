package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A Program is one that Jetway can fetch.
type Program struct {
	Name string
	// pkg and version are those on conda-forge that Jetway is tested with.
	pkg, version string
	// release, if set, has the program for a machine with no conda client.
	release *release
	// elsewhere says how else to get it.
	elsewhere string
}

const fromEnvtest = "export KUBEBUILDER_ASSETS=\"$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@latest use -p path)\""

// The programs.
var (
	Etcd              = Program{"etcd", "etcd", "3.4.16", envtestRelease, fromEnvtest}
	APIServer         = Program{"kube-apiserver", "kubernetes-server", "1.34.3", envtestRelease, fromEnvtest}
	ControllerManager = Program{"kube-controller-manager", "kubernetes-server", "1.34.3", nil, "download it from https://kubernetes.io/releases/download/"}
	Kubectl           = Program{"kubectl", "kubernetes-client", "1.34.3", envtestRelease, "see https://kubernetes.io/docs/tasks/tools/"}
	OpenTofu          = Program{"tofu", "opentofu", "1.11.5", openTofuRelease, "`brew install opentofu`, or see https://opentofu.org/docs/intro/install/"}
)

var thisMachine = platform{runtime.GOOS, runtime.GOARCH}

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
	if p.release != nil {
		if dir, err := p.release.folder(thisMachine); err == nil {
			candidates = append(candidates, filepath.Join(dir, p.Name))
		}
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
	tried := map[*release]bool{nil: true}
	for _, p := range programs {
		if p.Find() == "" {
			errs = append(errs, p.fetchWithConda(ctx, progress))
		}
		if p.Find() == "" && !tried[p.release] {
			tried[p.release] = true
			errs = append(errs, p.release.download(ctx, thisMachine, progress))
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

// OpenTofuForLinux returns the path of OpenTofu's own build for an architecture, which need not be this machine's.
func OpenTofuForLinux(ctx context.Context, arch string, progress io.Writer) (string, error) {
	on := platform{"linux", arch}
	dir, err := openTofuRelease.folder(on)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, OpenTofu.Name), openTofuRelease.download(ctx, on, progress)
}

// HowToGet explains that programs are missing, and what to do about that.
func HowToGet(programs ...Program) string {
	var names, specs, ways []string
	for _, p := range programs {
		names, specs = append(names, p.Name), append(specs, p.pkg+"="+p.version)
		ways = append(ways, "\n  "+p.Name+": "+p.elsewhere)
	}
	return fmt.Sprintf("cannot find %s on PATH or in KUBEBUILDER_ASSETS. With a conda client (https://mamba.readthedocs.io):\n"+
		"  micromamba create --yes --prefix ~/jetway-programs --override-channels --channel conda-forge %s\n"+
		"  export PATH=~/jetway-programs/bin:\"$PATH\"\nOr without one:%s",
		strings.Join(names, " or "), strings.Join(specs, " "), strings.Join(ways, ""))
}

// cachePath returns the place of something that is fetched.
func cachePath(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to fetch programs into: %w", err)
	}
	return filepath.Join(cache, "jetway", "programs", name), nil
}

// exclusively calls fill while no other command fills dir.
func exclusively(ctx context.Context, dir string, fill func() error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return fill()
}
