package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/metrics"
	"github.com/jetway-io/jetway/internal/tf/proxy"
	"github.com/jetway-io/jetway/internal/tf/statefile"
)

const (
	// resourceName and localName are what each resource and the provider are called in the configuration.
	resourceName = "this"
	localName    = "plugin"
	planFile     = "plan"
	// killDelay is the time from the interrupt of a CLI to its kill. Nothing that it would still write is ever read.
	killDelay = time.Millisecond
)

// A slot is the right to run one CLI process at a time.
type slot struct {
	dir string
	// cli is kept from one use to the next, because each new handle runs the
	// CLI once more to learn its version.
	cli *tfexec.Terraform
}

// A workspace is a slot's private folder with the configuration and state of one run,
// and a proxy for the CLI to attach to.
type workspace struct {
	*slot
	proxy    *proxy.Proxy
	reattach *tfexec.ReattachOption
	// parallelism is enough that no resource waits for another's call.
	parallelism *tfexec.ParallelismOption
}

// fill prepares the workspace, which must be closed even if that fails.
func (w *workspace) fill(ctx context.Context, o Options, seats []*seat) (err error) {
	address, version := o.Address.String(), seats[0].job.client.plugin.Protocol()
	if err := errors.Join(os.RemoveAll(w.dir), os.Mkdir(w.dir, 0o700)); err != nil {
		return err
	}
	requirement := tf.Object{"terraform": tf.Object{"required_providers": tf.Object{localName: tf.Object{"source": address}}}}
	if err := w.write("main.tf.json")(tf.MarshalConfig(requirement)); err != nil {
		return err
	}
	var priors []statefile.Resource
	resources := map[string]proxy.Resource{}
	for _, s := range seats {
		resources[s.alias] = proxy.Resource{Type: s.job.client.typ, Answer: s.answer}
		if s.job.prior != nil {
			priors = append(priors, statefile.Managed(s.alias, resourceName, address, "", statefile.InstanceOf(s.job.prior)))
		}
		if s.job.body == nil {
			continue // So applying destroys it.
		}
		// Some errors of the CLI name only the file.
		if err := w.write(s.alias+".tf.json")(fmt.Appendf(nil, `{"resource":{%q:{%q:%s}}}`, s.alias, resourceName, s.job.body), nil); err != nil {
			return err
		}
	}
	if len(priors) > 0 {
		if err := w.write("terraform.tfstate")(json.Marshal(statefile.New("jetway", priors))); err != nil {
			return err
		}
	}
	socket := filepath.Join(w.dir, "socket")
	if w.proxy, err = proxy.Serve(ctx, socket, version, resources); err != nil {
		return err
	}
	// Without Test, the CLI would assume protocol 5 and kill the process afterwards.
	w.reattach = tfexec.Reattach(tfexec.ReattachInfo{address: {
		Protocol: "grpc", ProtocolVersion: version, Pid: os.Getpid(), Test: true,
		Addr: tfexec.ReattachConfigAddr{Network: "unix", String: socket},
	}})
	w.parallelism = tfexec.Parallelism(len(seats) + 1)
	if w.cli == nil {
		if w.cli, err = newCLI(ctx, o.CLI, w.dir); err != nil {
			return err
		}
	}
	return w.cli.SetEnv(cliEnvironment(w.dir, len(seats)))
}

// cliEnvironment has none of our own variables. A CLI lives for a moment and holds little, so it need hardly collect
// garbage, unless it has many resources. A second thread would mostly contend for its locks.
func cliEnvironment(dir string, seats int) map[string]string {
	env := map[string]string{"HOME": dir, "TMPDIR": dir, "PATH": os.Getenv("PATH"), "CHECKPOINT_DISABLE": "1", "GOGC": "400", "GOMAXPROCS": "1"}
	if seats > 1 {
		env["GOGC"] = "200"
	}
	return env
}

func newCLI(ctx context.Context, executable, dir string) (*tfexec.Terraform, error) {
	cli, err := tfexec.NewTerraform(dir, executable)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(cli.SetEnv(cliEnvironment(dir, 1)), cli.SetWaitDelay(killDelay)); err != nil {
		return nil, err
	}
	metrics.CLIRuns.WithLabelValues("version").Inc()
	if _, _, err := cli.Version(ctx, false); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", executable, printable(ctx, err))
	}
	return cli, nil
}

// write returns a function that saves what an encoder returned.
func (w *workspace) write(name string) func([]byte, error) error {
	return func(data []byte, err error) error {
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(w.dir, name), data, 0o600)
	}
}

// close removes the folder, whose files hold secrets.
func (w *workspace) close() error {
	if w.proxy != nil {
		w.proxy.Close()
	}
	return os.RemoveAll(w.dir)
}

// apply has the CLI plan, and then make the calls of that plan.
func (w *workspace) apply(ctx context.Context, log io.Writer) error {
	return w.command(ctx, "apply", func() error {
		return w.cli.ApplyJSON(ctx, log, w.reattach, w.parallelism, tfexec.Lock(false), tfexec.Backup("-"))
	})
}

// plan has the CLI only plan. With save, the plan can be shown afterwards.
func (w *workspace) plan(ctx context.Context, log io.Writer, save bool) error {
	options := []tfexec.PlanOption{w.reattach, w.parallelism, tfexec.Lock(false)}
	if save {
		options = append(options, tfexec.Out(planFile))
	}
	return w.command(ctx, "plan", func() error {
		_, err := w.cli.PlanJSON(ctx, log, options...)
		return err
	})
}

// show returns the changes in the saved plan, by the alias of their resource.
func (w *workspace) show(ctx context.Context) (map[string]*tfjson.Change, error) {
	changes := map[string]*tfjson.Change{}
	return changes, w.command(ctx, "show", func() error {
		shown, err := w.cli.ShowPlanFile(ctx, planFile, w.reattach, tfexec.JSONNumber(true))
		if err != nil {
			return err
		}
		for _, c := range shown.ResourceChanges {
			changes[c.Type] = c.Change
		}
		return nil
	})
}

// command counts a process of the CLI. Its error keeps the exit status, and drops the
// text output, which quotes the configuration.
func (w *workspace) command(ctx context.Context, name string, run func() error) error {
	metrics.CLIRuns.WithLabelValues(name).Inc()
	err := run()
	// The writer would stay attached, and get the unmasked output of the next command.
	w.cli.SetStdout(nil)
	if err == nil {
		return nil
	}
	exit, _, _ := strings.Cut(printable(ctx, err).Error(), "\n")
	return fmt.Errorf("the CLI's %s command failed: %s", name, exit)
}

// printable replaces an error of terraform-exec that comes after ctx has ended. Its Error method panics if the process has not failed.
func printable(ctx context.Context, err error) error { return cmp.Or(ctx.Err(), err) }
