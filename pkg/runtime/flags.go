package runtime

import (
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"time"

	"github.com/spf13/pflag"

	"github.com/jetway-io/jetway/internal/runtime/queue"
)

// settings are the provider's flags.
type settings struct {
	kubeconfig, namespace string
	cli, pluginDir        string

	poll, fullPlanInterval, drainTimeout, pluginIdleTimeout, absenceDelay time.Duration
	pluginMaxAge, readTimeout, applyTimeout                               time.Duration
	maxConcurrency, maxPlugins, maxReconcileRate, maxApplies              int
	shard                                                                 queue.Shard

	leaderElection, namespacedConfigs, debug   bool
	metricsAddress, probeAddress, pprofAddress string
}

// variables maps flags to the environment variables that stand in for them.
var variables = map[string]string{
	"namespace":          "POD_NAMESPACE",
	"terraform-binary":   "JETWAY_TERRAFORM_BINARY",
	"plugin-dir":         "JETWAY_PLUGIN_DIR",
	"leader-election":    "LEADER_ELECTION",
	"debug":              "DEBUG",
	"max-reconcile-rate": "MAX_RECONCILE_RATE",
}

func (s *settings) flags(program string) *pflag.FlagSet {
	f := pflag.NewFlagSet(program, pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&s.kubeconfig, "kubeconfig", "", "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's own identity)")
	f.StringVar(&s.namespace, "namespace", "", "the provider's own namespace, where state is kept")
	f.StringVar(&s.cli, "terraform-binary", "", "OpenTofu or Terraform CLI (default: tofu, then terraform, on PATH)")
	f.StringVar(&s.pluginDir, "plugin-dir", "", "filesystem mirror to take the Terraform provider from, instead of its registry")
	f.DurationVar(&s.poll, "poll", time.Minute, "how often each resource is checked for drift")
	f.DurationVar(&s.fullPlanInterval, "full-plan-interval", time.Hour, "how often a resource gets a full plan even though nothing has changed")
	f.DurationVar(&s.absenceDelay, "absence-delay", 15*time.Minute, "how long resources that vanish together must stay absent before they are created again or forgotten")
	f.DurationVar(&s.drainTimeout, "drain-timeout", 10*time.Minute, "how long running changes may go on after SIGTERM before they are interrupted")
	f.DurationVar(&s.readTimeout, "read-timeout", time.Minute, "how long a read or a login may take; a resource whose read runs out gets twice as long next time")
	f.DurationVar(&s.applyTimeout, "apply-timeout", 24*time.Hour, "how long a create, update or delete may take, if the Terraform provider does not give up first")
	f.IntVar(&s.maxConcurrency, "max-concurrency", max(4, goruntime.GOMAXPROCS(0)), "most CLI processes at once; a config that has none gets one more while others wait for a server")
	f.IntVar(&s.maxReconcileRate, "max-reconcile-rate", 32, "most resources being read or planned at once; a config gets an eighth more while others wait for a server")
	f.IntVar(&s.maxApplies, "max-applies", 2000, "most changes under way at once, of which one config gets a quarter")
	f.IntVar(&s.maxPlugins, "max-plugins", 32, "most processes of the Terraform provider, one for each distinct config, that take new work")
	f.DurationVar(&s.pluginIdleTimeout, "plugin-idle-timeout", 10*time.Minute, "how long an unused process of the Terraform provider is kept")
	f.DurationVar(&s.pluginMaxAge, "plugin-max-age", 10*time.Minute, "how long a process of the Terraform provider is used before a new one logs in again, or 0 for no limit")
	s.shard = queue.Shard{Count: 1}
	f.Var(&s.shard, "shard", "reconcile only part i of n, counted from 0")
	f.BoolVarP(&s.leaderElection, "leader-election", "l", false, "let only one replica of each shard work at a time")
	f.BoolVar(&s.namespacedConfigs, "namespaced-provider-configs", true, "let tenants use ProviderConfigs in their own namespaces")
	f.StringVar(&s.metricsAddress, "metrics-bind-address", ":8080", "address for Prometheus metrics, or 0 for none")
	f.StringVar(&s.probeAddress, "health-probe-bind-address", ":8081", "address for /healthz and /readyz, or 0 for none")
	f.StringVar(&s.pprofAddress, "pprof-bind-address", "0", "address for /debug/pprof, or 0 for none")
	f.BoolVarP(&s.debug, "debug", "d", false, "log more, including what the Terraform provider prints")

	// DeploymentRuntimeConfigs that were written for other providers pass these.
	f.DurationP("sync", "s", time.Hour, "accepted and ignored: watches need no resync, and --poll finds drift")
	f.Bool("enable-management-policies", true, "accepted and ignored: management policies are always on")

	for name, variable := range variables {
		f.Lookup(name).Usage += " ($" + variable + ")"
	}
	return f
}

// parseSettings returns pflag.ErrHelp after printing help.
func parseSettings(program string, args []string) (*settings, error) {
	s := &settings{}
	f := s.flags(program)
	if err := f.Parse(args); err != nil {
		return nil, err
	}
	var errs []error
	for name, variable := range variables {
		if value := os.Getenv(variable); value != "" && !f.Changed(name) {
			if err := f.Set(name, value); err != nil {
				errs = append(errs, fmt.Errorf("$%s: %w", variable, err))
			}
		}
	}
	require := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	require(f.NArg() == 0, "unexpected argument %q: the provider takes only flags", f.Arg(0))
	require(s.namespace != "", "--namespace or $POD_NAMESPACE must name the provider's own namespace, where state is kept")
	require(s.poll >= time.Second, "--poll must be at least 1s")
	require(s.fullPlanInterval >= 0 && s.drainTimeout >= 0 && s.pluginIdleTimeout >= 0,
		"--full-plan-interval, --drain-timeout and --plugin-idle-timeout cannot be negative")
	require(s.absenceDelay >= 0, "--absence-delay cannot be negative")
	require(s.pluginMaxAge >= 0, "--plugin-max-age cannot be negative")
	require(s.readTimeout >= time.Second && s.applyTimeout >= time.Second, "--read-timeout and --apply-timeout must be at least 1s")
	require(s.maxApplies > 0, "--max-applies must be at least 1")
	require(s.maxConcurrency > 0 && s.maxReconcileRate > 0 && s.maxPlugins > 0,
		"--max-concurrency, --max-reconcile-rate and --max-plugins must be at least 1")
	return s, errors.Join(errs...)
}
