package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/jetway-io/jetway/internal/resource/family"
	"github.com/jetway-io/jetway/internal/runtime/queue"
)

// settings are the provider's flags.
type settings struct {
	kubeconfig, namespace, stateNamespace string
	cli, pluginDir                        string
	member                                string
	webhookService                        service
	certsDir, webhookHost, webhookURL     string
	webhookPort                           uint16

	poll, fullPlanInterval, drainTimeout, pluginIdleTimeout, absenceDelay time.Duration
	pluginMaxAge, readTimeout, applyTimeout, censusAge                    time.Duration
	maxConcurrency, maxPlugins, maxReconcileRate, maxApplies              int
	shard                                                                 queue.Shard

	leaderElection, namespacedConfigs, debug   bool
	podIdentity, openReferences, skipOwnerTags bool
	metricsAddress, probeAddress, pprofAddress string

	changeLog       bool
	changeLogSocket string
}

// variables maps flags to the environment variables that stand in for them. The first that is set counts.
// Upjet's providers make up those that start with PROVIDER_ from the name of their program.
var variables = map[string][]string{
	"namespace":                 {podNamespace},
	"terraform-binary":          {"JETWAY_TERRAFORM_BINARY"},
	"plugin-dir":                {"JETWAY_PLUGIN_DIR"},
	"member":                    {family.Variable},
	"leader-election":           {"LEADER_ELECTION"},
	"debug":                     {"DEBUG", "PROVIDER_DEBUG"},
	"max-reconcile-rate":        {"MAX_RECONCILE_RATE", "PROVIDER_MAX_RECONCILE_RATE"},
	"poll":                      {"PROVIDER_POLL"},
	"poll-state-metric":         {"PROVIDER_POLL_STATE_METRIC"},
	"skip-default-tags":         {"PROVIDER_SKIP_DEFAULT_TAGS"},
	"enable-changelogs":         {"ENABLE_CHANGE_LOGS"},
	"changelogs-socket-path":    {"CHANGELOGS_SOCKET_PATH"},
	"metrics-bind-address":      {"METRICS_BIND_ADDRESS"},
	"health-probe-bind-address": {"HEALTH_PROBE_BIND_ADDRESS"},
	"webhook-port":              {"WEBHOOK_PORT"},
	"certs-dir":                 {"CERTS_DIR", "TLS_SERVER_CERTS_DIR", "WEBHOOK_TLS_CERT_DIR"},
}

const (
	podNamespace           = "POD_NAMESPACE"
	defaultChangeLogSocket = "/var/run/changelogs/changelogs.sock"
)

func (s *settings) flags(program string) *pflag.FlagSet {
	f := pflag.NewFlagSet(program, pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&s.kubeconfig, "kubeconfig", "", "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's own identity)")
	f.StringVar(&s.namespace, "namespace", "", "the provider's own namespace, where state is kept; under Upjet's conventions, the variable wins over this flag")
	f.StringVar(&s.stateNamespace, "state-namespace", "", "where state is kept, whatever --namespace and its variable say")
	f.StringVar(&s.cli, "terraform-binary", "", "OpenTofu or Terraform CLI (default: tofu, then terraform, on PATH)")
	f.StringVar(&s.pluginDir, "plugin-dir", "", "filesystem mirror to take the Terraform provider from, instead of its registry")
	f.DurationVar(&s.poll, "poll", time.Minute, "how often each resource is checked for drift")
	f.DurationVar(&s.fullPlanInterval, "full-plan-interval", time.Hour, "how often a resource gets a full plan even though nothing has changed")
	f.DurationVar(&s.absenceDelay, "absence-delay", 15*time.Minute, "how long resources that vanish together must stay absent before they are created again or forgotten")
	f.DurationVar(&s.drainTimeout, "drain-timeout", 10*time.Minute, "how long running changes may go on after SIGTERM before they are interrupted")
	f.DurationVar(&s.readTimeout, "read-timeout", time.Minute, "how long a read or a login may take; a resource whose read runs out gets twice as long next time")
	f.DurationVar(&s.applyTimeout, "apply-timeout", 24*time.Hour, "how long a create, update or delete may take, if the Terraform provider does not give up first")
	f.IntVar(&s.maxConcurrency, "max-concurrency", max(4, goruntime.GOMAXPROCS(0)), "most CLI processes that make changes at once; there are several only while some wait for a server")
	f.IntVar(&s.maxReconcileRate, "max-reconcile-rate", 32, "most resources being read at once; as many again may wait for the CLI, and a config gets an eighth more while others wait for a server")
	f.IntVar(&s.maxApplies, "max-applies", 2000, "most changes under way at once, of which one config gets a quarter")
	f.IntVar(&s.maxPlugins, "max-plugins", 32, "most processes of the Terraform provider, one for each distinct config, that take new work")
	f.DurationVar(&s.pluginIdleTimeout, "plugin-idle-timeout", 10*time.Minute, "how long an unused process of the Terraform provider is kept")
	f.DurationVar(&s.pluginMaxAge, "plugin-max-age", 10*time.Minute, "how long a process of the Terraform provider is used before a new one logs in again, or 0 for no limit")
	s.shard = queue.Shard{Count: 1}
	f.Var(&s.shard, "shard", "reconcile only part i of n, counted from 0")
	f.StringVar(&s.member, "member", "", "reconcile only the API group that starts with this label, or the provider configs and their group for \""+family.Root+"\"")
	f.BoolVarP(&s.leaderElection, "leader-election", "l", false, "let only one replica of each shard work at a time")
	f.BoolVar(&s.namespacedConfigs, "namespaced-provider-configs", true, "let tenants use ProviderConfigs in their own namespaces")
	f.BoolVar(&s.podIdentity, "namespaced-pod-identity", false, "let namespaced ProviderConfigs use the pod's identity, files and environment, so that whoever writes one can act as the provider")
	f.BoolVar(&s.openReferences, "cross-namespace-references", false, "let references and selectors name any namespace, whether or not that allows it")
	f.BoolVar(&s.skipOwnerTags, "skip-default-tags", false, "do not add the tags that name a resource's object; those that a resource already has stay")
	f.StringVar(&s.certsDir, "certs-dir", "", "folder with tls.crt and tls.key for the conversion webhook, which is not served without one")
	f.StringVar(&s.webhookHost, "webhook-host", "", "address that the conversion webhook listens on (default: all)")
	f.Uint16Var(&s.webhookPort, "webhook-port", 9443, "port of the conversion webhook")
	f.Var(&s.webhookService, "webhook-service", "keep the CRDs pointing at this Service for conversions, on the webhook's port; Crossplane does that by itself")
	f.StringVar(&s.webhookURL, "webhook-url", "", "keep the CRDs pointing at this https://HOST:PORT for conversions, instead of at a Service")
	f.DurationVar(&s.censusAge, "poll-state-metric", 0, "how long a count of resources is reused in the metrics, or 0 to count at each scrape")
	f.StringVar(&s.metricsAddress, "metrics-bind-address", ":8080", "address for Prometheus metrics, or 0 for none")
	f.StringVar(&s.probeAddress, "health-probe-bind-address", ":8081", "address for /healthz and /readyz, or 0 for none")
	f.StringVar(&s.pprofAddress, "pprof-bind-address", "0", "address for /debug/pprof, or 0 for none")
	f.BoolVar(&s.changeLog, "enable-changelogs", false, "also send each change to Crossplane's change log service")
	f.StringVar(&s.changeLogSocket, "changelogs-socket-path", defaultChangeLogSocket, "Unix socket of that service")
	f.BoolVarP(&s.debug, "debug", "d", false, "log more, including what the Terraform provider prints")

	acceptUpjetFlags(f)

	for name, names := range variables {
		f.Lookup(name).Usage += " ($" + strings.Join(names, ", $") + ")"
	}
	return f
}

// parseSettings returns pflag.ErrHelp after printing help. upjet is set if the provider follows Upjet's conventions.
func parseSettings(program string, args []string, upjet bool) (*settings, error) {
	s := &settings{}
	f := s.flags(program)
	if err := f.Parse(withoutNegations(f, args)); err != nil {
		return nil, err
	}
	var errs []error
	for name, names := range variables {
		for _, variable := range names {
			// Kubernetes sets WEBHOOK_PORT=tcp://... in each pod beside a Service called webhook.
			if value := os.Getenv(variable); value != "" && !f.Changed(name) && !strings.HasPrefix(value, "tcp://") {
				if err := f.Set(name, value); err != nil {
					errs = append(errs, fmt.Errorf("$%s: %w", variable, err))
				}
			}
		}
	}
	if upjet {
		// There --namespace is the scope of a secret store, and a leftover one must not move the state.
		s.namespace = cmp.Or(os.Getenv(podNamespace), s.namespace)
	}
	s.namespace, s.changeLogSocket = cmp.Or(s.stateNamespace, s.namespace), cmp.Or(s.changeLogSocket, defaultChangeLogSocket)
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
	require(s.censusAge >= 0, "--poll-state-metric cannot be negative")
	require(s.webhookPort > 0, "--webhook-port must be from 1 to 65535")
	byURL, byService := s.webhookURL != "", s.webhookService != service{}
	require(!byURL || isOrigin(s.webhookURL), "--webhook-url must be https://HOST:PORT, with no path")
	require(!byURL || !byService, "--webhook-url and --webhook-service cannot both be given")
	require(!byURL && !byService || s.certsDir != "", "--webhook-url and --webhook-service need --certs-dir")
	require(s.maxApplies > 0, "--max-applies must be at least 1")
	require(s.maxConcurrency > 0 && s.maxReconcileRate > 0 && s.maxPlugins > 0,
		"--max-concurrency, --max-reconcile-rate and --max-plugins must be at least 1")
	return s, errors.Join(errs...)
}
