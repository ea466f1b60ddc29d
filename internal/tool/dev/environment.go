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
	"k8s.io/client-go/tools/clientcmd"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/crds"
	"github.com/jetway-io/jetway/internal/tool/process"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// Namespace is the provider's own, where it keeps state.
const Namespace = "jetway-system"

// EnvironmentOptions say what an [Environment] runs.
type EnvironmentOptions struct {
	// Dir holds jetway.yaml.
	Dir                        string
	TerraformBinary, PluginDir string
	// Kubeconfig names an existing cluster. Without it the environment has a control plane of its own.
	Kubeconfig string
	// Progress is told what is going on.
	Progress io.Writer
}

// An Environment is one command's private folder in a project, with the cluster and the
// provider that run from it. Call Build, StartCluster and Deploy, in that order.
type Environment struct {
	// StartCluster sets Cluster, and Kubeconfig to the path of its kubeconfig.
	*crds.Cluster
	Kubeconfig string

	opts EnvironmentOptions
	// dir is absolute.
	dir      string
	lock     *flock.Flock
	programs map[controlplane.Program]string

	plane    *controlplane.ControlPlane
	provider *process.Process
	// webhookFlags are nil until the API needs the conversion webhook.
	webhookFlags []string
	// logCopy, if set, gets a copy of the provider's log.
	logCopy io.Writer
	// front, if set, takes the requests that people send to the control plane.
	front controlplane.Front
}

// OpenEnvironment takes the environment of a command, such as dev, and finds the programs that it needs.
func OpenEnvironment(ctx context.Context, command string, opts EnvironmentOptions) (_ *Environment, err error) {
	if _, err := config.Load(opts.Dir); err != nil {
		if _, mistakes := errors.AsType[*config.Errors](err); !mistakes {
			return nil, err // Make no folder in what is not a project.
		}
	}
	opts.Progress = zapcore.Lock(zapcore.AddSync(opts.Progress)) // The provider's log shares it.
	env := &Environment{opts: opts}
	if env.dir, err = filepath.Abs(filepath.Join(opts.Dir, project.LocalFolder, command)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(env.dir, 0o700); err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chmod(env.dir, 0o700), project.MakeLocalFolder(opts.Dir)); err != nil {
		return nil, err
	}
	env.lock = flock.New(env.path("lock"))
	if held, err := env.lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, fmt.Errorf("`jetway %s` is already running in %s; stop that one first", command, filepath.Dir(filepath.Dir(env.dir)))
	}
	if err := cmp.Or(env.findPrograms(ctx), env.clearLogs()); err != nil {
		return nil, errors.Join(err, env.lock.Close())
	}
	return env, nil
}

// clearLogs removes those of the last run. Within a run, a program that restarts adds to its log.
func (env *Environment) clearLogs() error {
	entries, err := os.ReadDir(env.dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".log" {
			err = errors.Join(err, os.Remove(env.path(entry.Name())))
		}
	}
	return err
}

func (env *Environment) path(elem ...string) string {
	return filepath.Join(append([]string{env.dir}, elem...)...)
}

// DataDir returns the folder of the environment's own cluster, which holds the state of its resources.
func (env *Environment) DataDir() string { return env.path("cluster") }

// Logf writes a line of progress.
func (env *Environment) Logf(format string, args ...any) {
	fmt.Fprintf(env.opts.Progress, format+"\n", args...)
}

func (env *Environment) findPrograms(ctx context.Context) (err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("cannot find go on PATH, and it builds the provider; see https://go.dev/doc/install")
	}
	if env.opts.PluginDir != "" {
		if env.opts.PluginDir, err = filepath.Abs(env.opts.PluginDir); err != nil {
			return err
		}
		if _, err := os.Stat(env.opts.PluginDir); err != nil {
			return fmt.Errorf("cannot use the plugin folder: %w", err)
		}
	}
	var needed []controlplane.Program
	if env.opts.Kubeconfig == "" {
		needed = append(needed, controlplane.Etcd, controlplane.APIServer)
	}
	cli, err := install.FindCLI(env.opts.TerraformBinary)
	if err != nil && env.opts.TerraformBinary != "" {
		return err
	} else if err != nil {
		needed = append(needed, controlplane.OpenTofu)
	}
	if env.programs, err = controlplane.Require(ctx, env.opts.Progress, needed...); err == nil && cli != "" {
		env.programs[controlplane.OpenTofu] = cli
	}
	return err
}

// StartCluster starts the environment's control plane, or connects to the existing cluster.
func (env *Environment) StartCluster(ctx context.Context) (err error) {
	if env.opts.Kubeconfig != "" {
		env.Kubeconfig = env.path(pinnedKubeconfig)
		if err := pinContext(env.opts.Kubeconfig, env.Kubeconfig); err != nil {
			return fmt.Errorf("cannot use the kubeconfig %s: %w", env.opts.Kubeconfig, err)
		}
	} else {
		env.Logf("Starting etcd and the API server.")
		env.plane, err = controlplane.Start(ctx, controlplane.Options{Data: env.DataDir(), Logs: env.dir, Programs: env.programs, Progress: env.opts.Progress, Front: env.front})
		if err != nil {
			return err
		}
		env.Kubeconfig = env.plane.Direct
	}
	access, err := clientcmd.BuildConfigFromFlags("", env.Kubeconfig)
	if err != nil {
		return fmt.Errorf("cannot use the kubeconfig %s: %w", cmp.Or(env.opts.Kubeconfig, env.Kubeconfig), err)
	}
	if env.Cluster, err = crds.NewCluster(access); err != nil {
		return err
	}
	if env.plane == nil {
		env.Logf("Using the cluster at %s.", access.Host)
	}
	return nil
}

// Close drains the provider, and only then stops the API server, where the
// provider stores the outcome of its last changes.
func (env *Environment) Close() error {
	return errors.Join(env.Stop(), env.lock.Close())
}

// Stop is Close, but keeps other commands out of the folder.
func (env *Environment) Stop() error {
	err := env.StopProvider()
	if env.plane != nil {
		env.plane.Stop()
		env.plane = nil
	}
	return errors.Join(err, os.RemoveAll(env.path(pinnedKubeconfig)))
}
