// Package conformance takes a provider's examples through the life of a resource,
// on a control plane of its own and against the real outside system.
//
// All the examples take each step together, since they may refer to each other.
// Meanwhile a watch checks every status that the provider writes.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/jetway-io/jetway/internal/tool/dev"
	"github.com/jetway-io/jetway/internal/tool/project"
)

const (
	// DefaultTimeout is enough for a database or a cluster at a cloud.
	DefaultTimeout = 30 * time.Minute
	// defaultErrorTimeout covers the provider's first four retries.
	defaultErrorTimeout = 40 * time.Second
)

// Options configure [Run].
type Options struct {
	// Dir holds jetway.yaml.
	Dir string
	// Examples are files and folders to use in place of the project's own examples.
	Examples                   []string
	TerraformBinary, PluginDir string
	// Timeout bounds each step, and ErrorTimeout one in which all that it waits for reports an error.
	Timeout, ErrorTimeout time.Duration
	Progress              io.Writer
}

type run struct {
	Options
	env      *dev.Environment
	api      *dev.API
	examples *examples
	tracker  *tracker
	// abort ends the run, for a cause that is no resource's fault.
	abort context.CancelCauseFunc
	// lost is set once the control plane or the provider is gone for good.
	lost error
}

// Run runs the suite. It deletes what it created, also if ctx ends. There is a
// report whenever a resource may have been created, even beside an error.
func Run(ctx context.Context, opts Options) (_ *Report, err error) {
	opts.Timeout, opts.ErrorTimeout = cmp.Or(opts.Timeout, DefaultTimeout), cmp.Or(opts.ErrorTimeout, defaultErrorTimeout)
	r := &run{Options: opts}
	ctx, r.abort = context.WithCancelCause(ctx)
	defer r.abort(nil)
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	r.env, err = dev.OpenEnvironment(ctx, "test", dev.EnvironmentOptions{
		Dir: opts.Dir, TerraformBinary: opts.TerraformBinary, PluginDir: opts.PluginDir, Progress: opts.Progress,
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.env.Close()) }()

	r.env.Logf("This test creates, changes and deletes real resources, with the credentials in the examples or in your environment.")
	if err := r.env.Build(ctx, r.api); err != nil {
		return nil, err
	}
	report := &Report{Provider: r.api.Name, Results: []Result{}, Leftovers: []string{}}
	// The state of an earlier run gets a session to itself, so that its configs play no part in this test.
	if _, err := os.Stat(r.env.DataDir()); err == nil {
		r.env.Logf("An earlier run did not finish its clean-up, so that comes first, with the provider configs of that run.")
		report.State = r.env.DataDir()
		if err := r.session(ctx, report, r.renewSupport, func(context.Context) {}); err != nil || report.State != "" {
			return report, err
		}
	}
	err = r.session(ctx, report, r.applySupport, func(cleanupCtx context.Context) {
		report.State = r.env.DataDir()
		r.live(ctx)
		if ctx.Err() != nil {
			r.env.Logf("Deleting what was created. A second Ctrl-C leaves that to the next run.")
		}
		r.delete(cleanupCtx, ctx)
		r.checkConditions()
		report.add(r.examples.cases)
	})
	if len(report.Results) == 0 {
		return nil, err
	}
	report.Passed = err == nil && report.State == "" && report.count(Failed) == 0
	return report, err
}

// session starts the cluster and the provider, calls prepare and work, and cleans up.
// work gets a context that outlasts ctx. The cluster's data is removed unless
// report.State is still set: work sets it, and a complete clean-up clears it.
func (r *run) session(ctx context.Context, report *Report, prepare func(context.Context) error, work func(cleanupCtx context.Context)) error {
	cleanupCtx, stopWatches := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatches()
	err := r.setUp(ctx, cleanupCtx)
	if err == nil {
		err = prepare(ctx)
	}
	if err == nil {
		work(cleanupCtx)
		var leftovers []string
		leftovers, err = r.deleteAll(cleanupCtx)
		if report.Leftovers = append(report.Leftovers, leftovers...); err == nil && len(leftovers) == 0 {
			report.State = ""
		}
	}
	stopWatches()
	report.Interrupted = ctx.Err() != nil
	if err = errors.Join(cmp.Or(err, context.Cause(ctx)), r.env.Stop()); report.State != "" {
		return err
	}
	return errors.Join(err, os.RemoveAll(r.env.DataDir()))
}

// read finds the mistakes in the project and the examples before anything starts.
func (r *run) read(ctx context.Context) error {
	p, err := project.Open(ctx, r.Dir)
	if err != nil {
		return err
	}
	check, err := p.Check(ctx, project.Options{})
	if err != nil {
		return err
	}
	if len(check.Changes.Stale()) > 0 {
		fmt.Fprintln(r.Progress, "The generated code is stale, and is tested as it is. `jetway generate` brings it up to date.")
	}
	if r.api, err = dev.ReadAPI(ctx, r.Dir, p); err != nil {
		return err
	}
	r.examples, err = loadExamples(r.api, r.Options)
	return err
}

func (r *run) setUp(ctx, cleanupCtx context.Context) error {
	if err := r.env.StartCluster(ctx); err != nil {
		return err
	}
	if err := r.env.Deploy(ctx, r.api, r.examples.kinds); err != nil {
		return err
	}
	// An earlier run may have left resources of other kinds.
	kinds, dropped, err := r.env.Installed(ctx, r.api)
	if err != nil {
		return err
	}
	if len(dropped) > 0 {
		return fmt.Errorf("an earlier run kept its state, and used kinds that the provider no longer has: %s. "+
			"Bring them back for one run, or delete their resources yourself and remove .jetway/test", strings.Join(dropped, ", "))
	}
	log, err := os.Open(r.env.ProviderLog())
	if err != nil {
		return err
	}
	context.AfterFunc(cleanupCtx, func() { _ = log.Close() }) // It is only read.
	r.tracker = startTracker(cleanupCtx, r.env.Objects, kinds, log)
	if !cache.WaitForCacheSync(ctx.Done(), r.tracker.synced...) {
		return context.Cause(ctx)
	}
	r.env.Logf("To look on: kubectl --kubeconfig %q get managed --all-namespaces", r.env.Kubeconfig)
	return nil
}

// live takes the steps that come before the deletion.
func (r *run) live(ctx context.Context) {
	for _, step := range []struct {
		name Step
		take func(context.Context, []*testCase)
	}{
		{Create, r.create}, {Poll, r.poll}, {Update, r.update}, {Restart, r.restart}, {Import, r.adopt},
	} {
		var cases []*testCase
		for _, c := range r.examples.cases {
			switch c.begin(step.name); {
			case c.halted != "":
				c.skip(c.halted)
			case ctx.Err() != nil:
				c.skip(interrupted)
			default:
				cases = append(cases, c)
			}
		}
		if len(cases) > 0 {
			r.env.Logf("Step: %s", step.name)
			step.take(ctx, cases)
		}
	}
}
