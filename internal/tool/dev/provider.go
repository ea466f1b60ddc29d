package dev

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/process"
)

const (
	// poll is shorter than the provider's default, since someone is watching.
	poll = 10 * time.Second
	// drainTimeout is how long the provider lets running changes go on once it is told to stop.
	drainTimeout = 10 * time.Minute

	// The site's binaries: the one that was built last, the one that runs, and the one before it.
	builtBinary   = "built"
	currentBinary = "provider"
	formerBinary  = "former"
)

// untidy matches the go command's complaints about go.mod and go.sum.
var untidy = regexp.MustCompile(`missing go\.sum entry|updates to go\.(mod|sum) needed|go mod (tidy|download)`)

// Build compiles the provider. One that is running is not disturbed.
func (s *Site) Build(ctx context.Context, api *API) error {
	main := filepath.Join(api.output, "cmd", "provider")
	if _, err := os.Stat(main); err != nil {
		return fmt.Errorf("the provider has no main package; `jetway init %s` adds it: %w", s.opts.Dir, err)
	}
	build := func(flags ...string) error {
		cmd := exec.Command("go", append(append([]string{"build", "-buildvcs=false", "-ldflags=-w", "-o", s.path(builtBinary)}, flags...), ".")...)
		cmd.Dir = main
		return process.Run(ctx, cmd, s.path("build.log"))
	}
	if _, err := os.Stat(s.path(builtBinary)); err == nil {
		s.Sayf("Building the provider.")
	} else {
		s.Sayf("Building the provider. With an empty Go cache, that takes some minutes.")
	}
	err := build()
	if err != nil && untidy.MatchString(err.Error()) {
		s.Sayf("Adding what go.mod and go.sum lack.")
		err = build("-mod=mod")
	}
	if err != nil {
		return fmt.Errorf("cannot build the provider: %w", err)
	}
	return os.Chmod(s.path(builtBinary), 0o700)
}

// Deploy installs the CRDs of the wanted kinds, and runs the provider that was
// built last. After an error, the provider that ran before is still running.
func (s *Site) Deploy(ctx context.Context, api *API, wanted []Kind) error {
	plan, err := s.planCRDs(ctx, api, wanted)
	if err != nil {
		return err
	}
	if err := s.EnsureNamespace(ctx, Namespace); err != nil {
		return err
	}
	replacing := s.provider != nil
	if replacing {
		s.Sayf("Restarting the provider, once its running changes have ended.")
		if err := s.StopProvider(); err != nil {
			s.Sayf("%v", err)
		}
		if err := os.Rename(s.path(currentBinary), s.path(formerBinary)); err != nil {
			return err
		}
		defer os.Remove(s.path(formerBinary))
	}
	if err = s.applyCRDs(ctx, plan); err == nil {
		err = s.promote()
	}
	if err == nil {
		err = s.StartProvider(ctx)
	}
	if err != nil && replacing && ctx.Err() == nil {
		return errors.Join(err, os.Rename(s.path(formerBinary), s.path(currentBinary)), s.StartProvider(ctx))
	}
	return err
}

// promote leaves the built binary in place, so that an unchanged one is not linked again.
// The go command replaces that file, and never writes into it.
func (s *Site) promote() error {
	if err := os.RemoveAll(s.path(currentBinary)); err != nil {
		return err
	}
	if os.Link(s.path(builtBinary), s.path(currentBinary)) == nil {
		return nil
	}
	return os.Rename(s.path(builtBinary), s.path(currentBinary)) // The file system has no hard links.
}

// StartProvider starts a deployed provider that has stopped, and waits until it is ready.
func (s *Site) StartProvider(ctx context.Context) error {
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	cmd := exec.Command(s.path(currentBinary), "--kubeconfig="+s.kubeconfig, "--namespace="+Namespace,
		"--terraform-binary="+s.programs[controlplane.OpenTofu], "--plugin-dir="+s.opts.PluginDir,
		"--poll="+poll.String(), "--drain-timeout="+drainTimeout.String(),
		"--leader-election=false", "--metrics-bind-address=0", "--health-probe-bind-address="+process.Loopback(port))
	cmd.Dir, cmd.Stderr = s.opts.Dir, s.echo
	cmd.Env = append(cmd.Environ(), "CHECKPOINT_DISABLE=1")
	p, err := process.Start(cmd, s.ProviderLog())
	if err != nil {
		return err
	}
	// There is no time limit: the provider may first have to download a gigabyte of plugin.
	if err := p.Await(ctx, func(ctx context.Context) error { return probe(ctx, "http://"+process.Loopback(port)+"/readyz") }); err != nil {
		_ = p.Stop(drainTimeout + time.Minute) // The first error says more.
		return err
	}
	s.provider = p
	return nil
}

// ProviderLog returns the path of the log of the provider's latest run.
func (s *Site) ProviderLog() string { return s.path("provider.log") }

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
func (s *Site) StopProvider() error {
	p := s.provider
	if s.provider = nil; p == nil {
		return nil
	}
	return p.Stop(drainTimeout + time.Minute)
}

// ProviderFailure returns an error, once, if the provider has exited by itself.
func (s *Site) ProviderFailure() error {
	p := s.provider
	if p == nil || p.Running() {
		return nil
	}
	s.provider = nil
	return p.Failure()
}

// ClusterFailure returns an error, once, if the site's etcd or API server has exited.
func (s *Site) ClusterFailure() error {
	if s.plane == nil {
		return nil
	}
	select {
	case err := <-s.plane.Failed():
		// With nowhere to store an outcome, a drain would only wait out its time.
		if s.provider != nil {
			s.provider.Kill()
			s.provider = nil
		}
		return err
	default:
		return nil
	}
}
