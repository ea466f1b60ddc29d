package dev

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/process"
)

const (
	// poll is shorter than the provider's default, since someone is watching.
	poll = 10 * time.Second
	// drainTimeout is how long the provider lets running changes go on once it is told to stop.
	drainTimeout = 10 * time.Minute

	// The environment's binaries: the one that was built last, the one that runs, and the one before it.
	builtBinary   = "built"
	currentBinary = "provider"
	formerBinary  = "former"
)

// untidy matches the go command's complaints about go.mod and go.sum.
var untidy = regexp.MustCompile(`missing go\.sum entry|updates to go\.(mod|sum) needed|go mod (tidy|download)`)

// Build compiles the provider. One that is running is not disturbed.
func (env *Environment) Build(ctx context.Context, api *API) error {
	main := filepath.Join(api.output, "cmd", "provider")
	if _, err := os.Stat(main); err != nil {
		return fmt.Errorf("the provider has no main package; `jetway init %s` adds it: %w", env.opts.Dir, err)
	}
	build := func(flags ...string) error {
		cmd := exec.Command("go", append(append([]string{"build", "-buildvcs=false", "-ldflags=-w", "-o", env.path(builtBinary)}, flags...), ".")...)
		cmd.Dir = main
		return process.Run(ctx, cmd, env.path("build.log"))
	}
	if _, err := os.Stat(env.path(builtBinary)); err == nil {
		env.Logf("Building the provider.")
	} else {
		env.Logf("Building the provider. With an empty Go cache, that takes some minutes.")
	}
	err := build()
	if err != nil && untidy.MatchString(err.Error()) {
		env.Logf("Adding what go.mod and go.sum lack.")
		err = build("-mod=mod")
	}
	if err != nil {
		return fmt.Errorf("cannot build the provider: %w", err)
	}
	return os.Chmod(env.path(builtBinary), 0o700)
}

// Deploy installs the CRDs of the wanted kinds, and runs the provider that was
// built last. After an error, the provider that ran before is still running.
func (env *Environment) Deploy(ctx context.Context, api *API, wanted []Kind) error {
	plan, err := env.planCRDs(ctx, api, wanted)
	if err != nil {
		return err
	}
	if err := env.EnsureNamespace(ctx, Namespace); err != nil {
		return err
	}
	if err := env.prepareWebhook(api); err != nil {
		return err
	}
	replacing := env.provider != nil
	if replacing {
		env.Logf("Restarting the provider, once its running changes have ended.")
		if err := env.StopProvider(); err != nil {
			env.Logf("%v", err)
		}
		if err := os.Rename(env.path(currentBinary), env.path(formerBinary)); err != nil {
			return err
		}
		defer os.Remove(env.path(formerBinary))
	}
	if err = env.applyCRDs(ctx, plan); err == nil {
		err = env.promote()
	}
	if err == nil {
		err = env.StartProvider(ctx)
	}
	if err != nil && replacing && ctx.Err() == nil {
		return errors.Join(err, os.Rename(env.path(formerBinary), env.path(currentBinary)), env.StartProvider(ctx))
	}
	return err
}

// promote leaves the built binary in place, so that an unchanged one is not linked again.
// The go command replaces that file, and never writes into it.
func (env *Environment) promote() error {
	if err := os.RemoveAll(env.path(currentBinary)); err != nil {
		return err
	}
	if os.Link(env.path(builtBinary), env.path(currentBinary)) == nil {
		return nil
	}
	return os.Rename(env.path(builtBinary), env.path(currentBinary)) // The file system has no hard links.
}

// StartProvider starts a deployed provider that has stopped, and waits until it is ready.
func (env *Environment) StartProvider(ctx context.Context) error {
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	cmd := exec.Command(env.path(currentBinary), "--kubeconfig="+env.Kubeconfig, "--namespace="+Namespace,
		"--terraform-binary="+env.programs[controlplane.OpenTofu], "--plugin-dir="+env.opts.PluginDir,
		"--poll="+poll.String(), "--drain-timeout="+drainTimeout.String(),
		"--leader-election=false", "--metrics-bind-address=0", "--health-probe-bind-address="+process.Loopback(port))
	cmd.Args = append(cmd.Args, env.webhookFlags...)
	cmd.Dir, cmd.Stderr = env.opts.Dir, env.logCopy
	cmd.Env = append(cmd.Environ(), "CHECKPOINT_DISABLE=1")
	p, err := process.Start(cmd, env.ProviderLog())
	if err != nil {
		return err
	}
	// There is no time limit: the provider may first have to download a gigabyte of plugin.
	if err := p.Await(ctx, func(ctx context.Context) error { return probe(ctx, "http://"+process.Loopback(port)+"/readyz") }); err != nil {
		_ = p.Stop(drainTimeout + time.Minute) // The first error says more.
		return err
	}
	env.provider = p
	return nil
}

// ProviderLog returns the file to which each process of the provider appends its log.
func (env *Environment) ProviderLog() string { return env.path("provider.log") }

func probe(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

// StopProvider returns once the provider has finished its running changes, and exited.
func (env *Environment) StopProvider() error {
	p := env.provider
	if env.provider = nil; p == nil {
		return nil
	}
	return p.Stop(drainTimeout + time.Minute)
}

// ProviderFailure returns an error, once, if the provider has exited by itself.
func (env *Environment) ProviderFailure() error {
	p := env.provider
	if p == nil || p.Running() {
		return nil
	}
	env.provider = nil
	return p.Failure()
}

// ClusterFailure returns an error, once, if the environment's etcd or API server has exited.
func (env *Environment) ClusterFailure() error {
	if env.plane == nil {
		return nil
	}
	select {
	case err := <-env.plane.Failed():
		// With nowhere to store an outcome, a drain would only wait out its time.
		if env.provider != nil {
			env.provider.Kill()
			env.provider = nil
		}
		return err
	default:
		return nil
	}
}

// A logPrinter shows the lines of the provider's JSON log that concern an author.
// The file keeps all of them.
type logPrinter struct {
	out     io.Writer
	partial []byte
}

// Write never fails, or a closed terminal would cut off the provider's log file too.
func (l *logPrinter) Write(p []byte) (int, error) {
	l.partial = append(l.partial, p...)
	for {
		line, rest, complete := bytes.Cut(l.partial, []byte("\n"))
		if !complete {
			return len(p), nil
		}
		l.print(line)
		l.partial = rest
	}
}

func (l *logPrinter) print(line []byte) {
	var entry struct {
		Level, Msg, Error, Warning, Resource string
		Paths                                []string
	}
	if json.Unmarshal(line, &entry) != nil {
		fmt.Fprintf(l.out, "%s provider: %s\n", time.Now().Format(time.TimeOnly), line)
		return
	}
	if entry.Resource == "" && entry.Warning == "" && entry.Level == "info" {
		return // The controllers are starting or stopping.
	}
	text := entry.Msg
	if detail := cmp.Or(entry.Error, entry.Warning, strings.Join(entry.Paths, ", ")); detail != "" {
		text += ": " + detail
	}
	fmt.Fprintf(l.out, "%s %s: %s\n", time.Now().Format(time.TimeOnly), cmp.Or(entry.Resource, "provider"), text)
}
