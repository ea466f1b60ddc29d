package dev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
	"go.uber.org/zap/zapcore"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/crds"
	"github.com/jetway-io/jetway/internal/tool/process"
)

// Namespace is the provider's own, where it keeps state.
const Namespace = "jetway-system"

// dataFolder is the folder of a project that holds its sites.
const dataFolder = ".jetway"

// SiteOptions say what a [Site] runs.
type SiteOptions struct {
	// Dir holds jetway.yaml.
	Dir                        string
	TerraformBinary, PluginDir string
	// Kubeconfig names an existing cluster. Without it the site has a control plane of its own.
	Kubeconfig string
	// Progress is told what is going on.
	Progress io.Writer
}

// A Site is one command's private folder in a project, with the cluster and the
// provider that run from it. Call Build, StartCluster and Deploy, in that order.
type Site struct {
	// Objects is set by StartCluster.
	Objects dynamic.Interface

	opts SiteOptions
	// dir is absolute.
	dir      string
	lock     *flock.Flock
	programs map[controlplane.Program]string

	plane      *controlplane.ControlPlane
	kubeconfig string
	metadata   metadata.Interface
	crds       *crds.Cluster

	provider *process.Process
	// echo, if set, gets a copy of the provider's log.
	echo io.Writer
}

// OpenSite takes the site of a command, such as dev, and finds the programs that it needs.
func OpenSite(ctx context.Context, command string, opts SiteOptions) (_ *Site, err error) {
	if _, err := config.Load(opts.Dir); err != nil {
		if _, mistakes := errors.AsType[*config.Errors](err); !mistakes {
			return nil, err // Make no folder in what is not a project.
		}
	}
	opts.Progress = zapcore.Lock(zapcore.AddSync(opts.Progress)) // The provider's log shares it.
	s := &Site{opts: opts}
	if s.dir, err = filepath.Abs(filepath.Join(opts.Dir, dataFolder, command)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	// The folder ignores itself, so it is safe in a project whose .gitignore does not know it.
	if err := errors.Join(os.Chmod(s.dir, 0o700), os.WriteFile(s.path("..", ".gitignore"), []byte("*\n"), 0o600)); err != nil {
		return nil, err
	}
	s.lock = flock.New(s.path("lock"))
	if held, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, fmt.Errorf("`jetway %s` is already running in %s; stop that one first", command, filepath.Dir(filepath.Dir(s.dir)))
	}
	if err := s.findPrograms(ctx); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	return s, nil
}

func (s *Site) path(elem ...string) string { return filepath.Join(append([]string{s.dir}, elem...)...) }

// DataDir returns the folder of the site's own cluster, which holds the state of its resources.
func (s *Site) DataDir() string { return s.path("cluster") }

// Sayf writes a line of progress.
func (s *Site) Sayf(format string, args ...any) { fmt.Fprintf(s.opts.Progress, format+"\n", args...) }

func (s *Site) findPrograms(ctx context.Context) (err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("cannot find go on PATH, and it builds the provider; see https://go.dev/doc/install")
	}
	if s.opts.PluginDir != "" {
		if s.opts.PluginDir, err = filepath.Abs(s.opts.PluginDir); err != nil {
			return err
		}
		if _, err := os.Stat(s.opts.PluginDir); err != nil {
			return fmt.Errorf("cannot use the plugin folder: %w", err)
		}
	}
	var needed []controlplane.Program
	if s.opts.Kubeconfig == "" {
		needed = append(needed, controlplane.Etcd, controlplane.APIServer)
	}
	cli, err := install.FindCLI(s.opts.TerraformBinary)
	if err != nil && s.opts.TerraformBinary != "" {
		return err
	} else if err != nil {
		needed = append(needed, controlplane.OpenTofu)
	}
	if s.programs, err = controlplane.Require(ctx, s.opts.Progress, needed...); err == nil && cli != "" {
		s.programs[controlplane.OpenTofu] = cli
	}
	return err
}

// StartCluster starts the site's control plane, or connects to the existing cluster.
func (s *Site) StartCluster(ctx context.Context) (err error) {
	if s.opts.Kubeconfig != "" {
		s.kubeconfig = s.path(pinnedKubeconfig)
		if err := pinContext(s.opts.Kubeconfig, s.kubeconfig); err != nil {
			return fmt.Errorf("cannot use the kubeconfig %s: %w", s.opts.Kubeconfig, err)
		}
	} else {
		s.Sayf("Starting etcd and the API server.")
		s.plane, err = controlplane.Start(ctx, controlplane.Options{Data: s.DataDir(), Logs: s.dir, Programs: s.programs, Progress: s.opts.Progress})
		if err != nil {
			return err
		}
		s.kubeconfig = s.plane.Kubeconfig
	}
	access, err := clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	if err != nil {
		return fmt.Errorf("cannot use the kubeconfig %s: %w", cmp.Or(s.opts.Kubeconfig, s.kubeconfig), err)
	}
	access.QPS, access.WarningHandler = -1, rest.NoWarnings{}
	if s.Objects, err = dynamic.NewForConfig(access); err != nil {
		return err
	}
	if s.metadata, err = metadata.NewForConfig(access); err != nil {
		return err
	}
	if s.crds, err = crds.Connect(crds.Access{Kubeconfig: s.kubeconfig}); err != nil {
		return err
	}
	if s.plane == nil {
		s.Sayf("Using the cluster at %s.", access.Host)
	}
	return nil
}

// Kubeconfig returns the path of the cluster's kubeconfig.
func (s *Site) Kubeconfig() string { return s.kubeconfig }

// Close drains the provider, and only then stops the API server, where the
// provider stores the outcome of its last changes.
func (s *Site) Close() error {
	err := s.Stop()
	return errors.Join(err, s.lock.Close())
}

// Stop is Close, but keeps other commands out of the folder.
func (s *Site) Stop() error {
	err := s.StopProvider()
	if s.plane != nil {
		s.plane.Stop()
		s.plane = nil
	}
	return errors.Join(err, os.RemoveAll(s.path(pinnedKubeconfig)))
}
