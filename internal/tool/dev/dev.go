// Package dev runs a project's provider on the author's machine.
//
// An [Environment] is the machinery: a private folder in the project, a cluster, and the
// provider's process. [Run] is `jetway dev`, which keeps an environment in step with
// jetway.yaml. The conformance suite has an environment of its own.
package dev

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/project"
)

const (
	// maxEagerKinds is the most CRDs that are all installed unasked. Each costs the
	// API server megabytes, so the thousands of a whole cloud would not fit a laptop.
	maxEagerKinds = 200
	// restartDelay spaces out the restarts of a provider that keeps exiting.
	restartDelay = 5 * time.Second
)

// Options configure [Run].
type Options struct {
	EnvironmentOptions
	// KubeconfigOut, if set, receives a copy of the kubeconfig once all is ready.
	KubeconfigOut string
}

type session struct {
	*Environment
	// api is the one that was generated last, and deployed the one that runs.
	api, deployed *API
	first         Example
	watcher       watcher
	demand        *demand
}

// Run runs the provider until ctx ends, which is no error once it has started.
func Run(ctx context.Context, opts Options) error {
	if err := checkKubeconfigOut(opts.KubeconfigOut); err != nil {
		return err
	}
	env, err := OpenEnvironment(ctx, "dev", opts.EnvironmentOptions)
	if err != nil {
		return err
	}
	env.logCopy = &logPrinter{out: env.opts.Progress}
	s := &session{Environment: env, watcher: watcher{dir: opts.Dir}, demand: newDemand()}
	env.front = s.demand.serve
	if err := s.start(ctx, opts.KubeconfigOut); err != nil {
		return errors.Join(err, s.Close())
	}
	err = s.follow(ctx)
	s.Logf("Stopping, once the running changes have ended. A second Ctrl-C cuts them off.")
	kept := "the cluster"
	if s.plane != nil {
		kept = s.DataDir()
	}
	if err := errors.Join(err, s.Close()); err != nil {
		return err
	}
	s.Logf("Stopped. Any external resources still exist, and %s keeps their state.", kept)
	return nil
}

func (s *session) start(ctx context.Context, kubeconfigOut string) error {
	if err := s.generate(ctx); err != nil {
		return err
	}
	// An existing cluster can be out of reach, which is worth knowing before a long build.
	if err := s.StartCluster(ctx); err != nil {
		return err
	}
	if err := s.checkAlone(ctx, s.api); err != nil {
		return err
	}
	if err := s.deploy(ctx); err != nil {
		return err
	}
	if s.plane != nil {
		// The garbage collector is slow to notice new kinds, so it comes after the CRDs.
		if found, err := s.plane.StartControllers(); err != nil {
			return err
		} else if !found {
			s.Logf("Owner references will do nothing, and a deleted namespace will stay Terminating: %s", controlplane.HowToGet(controlplane.ControllerManager))
		}
	}
	return s.printInstructions(ctx, kubeconfigOut)
}

// generate brings the generated code up to date, unless that would break the API.
func (s *session) generate(ctx context.Context) error {
	s.watcher.noteInputs()
	p, err := project.Open(ctx, s.opts.Dir)
	if err != nil {
		return err
	}
	report, err := p.Generate(ctx, project.Options{})
	if err != nil {
		return err
	}
	s.watcher.noteLock()
	if report.Refused {
		return fmt.Errorf("the change was %w, because it would break the API that jetway.lock records:\n%s"+
			"Undo it, or accept it with `jetway generate %s --accept-breaking`", ErrRefused, report.API.Of(compat.Breaking).Text(), quote(s.opts.Dir))
	}
	if report.API.Break() {
		s.Logf("%s%s", report.API.Of(compat.Breaking).Text(), strings.Join(report.Notes, "\n"))
	}
	if c := report.Changes; len(c.Stale()) > 0 {
		s.Logf("Generated files: %d added, %d changed, %d removed.", len(c.Added), len(c.Changed), len(c.Removed))
	}
	if s.api, err = ReadAPI(ctx, s.opts.Dir, p); err != nil {
		return err
	}
	s.first, err = s.api.firstExample()
	return err
}

func (s *session) deploy(ctx context.Context) error {
	if err := s.Build(ctx, s.api); err != nil {
		return err
	}
	wanted := slices.Collect(maps.Values(s.api.Kinds))
	if len(wanted) > maxEagerKinds {
		examples, err := s.api.WrittenExamples()
		if err != nil {
			s.Logf("Cannot tell which kinds the examples use: %v", err)
		}
		if s.first.Unstructured != nil {
			examples = slices.Concat(examples, []Example{s.first})
		}
		wanted = s.api.KindsOf(examples)
	}
	if err := s.Deploy(ctx, s.api, wanted); err != nil || s.plane == nil {
		// In a shared cluster, a default config would lend this machine's credentials to all its users.
		return err
	}
	s.deployed = s.api
	return errors.Join(s.offerTheRest(ctx), s.EnsureDefaultConfigs(ctx, s.api))
}

// offerTheRest lets clients ask for the kinds that are not installed.
func (s *session) offerTheRest(ctx context.Context) error {
	installed, _, err := s.Installed(ctx, s.deployed)
	if err == nil {
		s.demand.offer(s.deployed, installed)
	}
	return err
}

// installAsked installs the CRD that a request waits for, unless an earlier request has had that done.
func (s *session) installAsked(ctx context.Context, kind Kind) error {
	absent, _ := s.demand.now()
	if _, isAbsent := absent[kind.Resource.GroupResource()]; !isAbsent {
		return nil
	}
	s.Logf("Installing the CRD %s, since it was asked for.", kind.Resource.GroupResource())
	if err := s.installOne(ctx, s.deployed, kind); err != nil {
		return err
	}
	if err := s.offerTheRest(ctx); err != nil {
		return err
	}
	if err := forgetDiscovery(s.plane.Kubeconfig); err != nil {
		s.Logf("`kubectl get managed` may leave that kind out until you run `kubectl api-resources`: %v", err)
	}
	return nil
}

// follow redeploys after each edit, and restarts a provider that exits.
func (s *session) follow(ctx context.Context) error {
	var restartAt time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case asked := <-s.demand.asks:
			asked.done <- s.installAsked(ctx, asked.kind)
		case <-time.After(watchInterval):
		}
		if err := s.ClusterFailure(); err != nil {
			return err
		}
		err := s.ProviderFailure()
		if file := s.watcher.changed(); file != "" {
			s.reload(ctx, file)
		} else if s.provider == nil && err == nil && time.Now().After(restartAt) {
			err = s.StartProvider(ctx)
		}
		if err != nil && ctx.Err() == nil {
			s.Logf("%v\nIt starts again in %s.", err, restartDelay)
			restartAt = time.Now().Add(restartDelay)
		}
	}
}

func (s *session) reload(ctx context.Context, file string) {
	s.Logf("%s has changed.", file)
	err := s.generate(ctx)
	if err == nil {
		err = s.deploy(ctx)
	}
	switch {
	case ctx.Err() != nil:
	case err == nil:
		s.Logf("Ready, with the change.")
	case s.provider != nil:
		s.Logf("%v\nThe provider keeps running as it was.", err)
	default:
		s.Logf("%v", err)
	}
}
