// Package metrics counts the work of the CLI and the plugins.
package metrics

import "github.com/prometheus/client_golang/prometheus"

// The metrics, which are served once someone registers [Collectors].
var (
	Operations = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "jetway_operations_total", Help: "Reads, imports, plans and changes of external resources.",
	}, []string{"operation", "result"})
	CLIRuns = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "jetway_cli_runs_total", Help: "Processes of the OpenTofu or Terraform CLI that were started.",
	}, []string{"command"})
	Plugins = prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "jetway_plugin_processes", Help: "Processes of the Terraform provider that are running.",
	})
	Crashes = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "jetway_plugin_crashes_total", Help: "Processes of the Terraform provider that died under a call.",
	})
	QueueWait = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "jetway_queue_wait_seconds", Help: "Time that an operation waited for its turn to run the CLI.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
	})
)

// Collectors returns all the metrics of this package.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{Operations, CLIRuns, Plugins, Crashes, QueueWait}
}

// CountOperation counts one operation by how it ended.
func CountOperation(operation string, err error) {
	result := "success"
	if err != nil {
		result = "error"
	}
	Operations.WithLabelValues(operation, result).Inc()
}
