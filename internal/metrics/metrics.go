// Package metrics declares the provider's Prometheus metrics.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var factory = promauto.With(metrics.Registry)

// The runtime's own metrics.
var (
	Operations = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "jetway_operations_total", Help: "Reads, imports, plans and changes of external resources.",
	}, []string{"operation", "result"})
	CLIRuns = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "jetway_cli_runs_total", Help: "Processes of the OpenTofu or Terraform CLI that were started.",
	}, []string{"command"})
	SteadyStateHits = factory.NewCounter(prometheus.CounterOpts{
		Name: "jetway_steady_state_hits_total", Help: "Polls that found a resource in sync without running the CLI.",
	})
	Drift = factory.NewCounter(prometheus.CounterOpts{
		Name: "jetway_drift_total", Help: "Times that a resource in sync was changed or deleted from outside.",
	})
	Plugins = factory.NewGauge(prometheus.GaugeOpts{
		Name: "jetway_plugin_processes", Help: "Processes of the Terraform provider that are running.",
	})
	QueueWait = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "jetway_queue_wait_seconds", Help: "Time that an operation waited for its turn to run the CLI.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
	})
)

// Crossplane's standard histograms, by group, version and kind.
var (
	FirstReconcile = crossplaneHistogram("first_time_to_reconcile", "Time from a resource's creation until it was first reconciled.")
	FirstReady     = crossplaneHistogram("first_time_to_readiness", "Time from a resource's creation until it was first ready.")
	Deletion       = crossplaneHistogram("deletion", "Time that a resource's deletion took.")
	DriftAge       = crossplaneHistogram("drift", "Time from when a resource was last seen in sync until its drift was found.")
)

func crossplaneHistogram(name, help string) *prometheus.HistogramVec {
	return factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "crossplane_managed_resource_" + name + "_seconds", Help: help,
		Buckets: []float64{1, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600},
	}, []string{"gvk"})
}

// CountOperation counts one operation by how it ended.
func CountOperation(operation string, err error) {
	result := "success"
	if err != nil {
		result = "error"
	}
	Operations.WithLabelValues(operation, result).Inc()
}

// A Census counts the resources of one kind.
type Census struct {
	GVK                   string
	Exists, Ready, Synced int
}

var (
	existsDesc = censusDesc("exists", "Managed resources that exist.")
	readyDesc  = censusDesc("ready", "Managed resources that are ready.")
	syncedDesc = censusDesc("synced", "Managed resources that are synced.")
)

func censusDesc(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("crossplane_managed_resource_"+name, help, []string{"gvk"}, nil)
}

type censusCollector func() []Census

// RegisterCensus serves Crossplane's standard gauges, counted at each scrape.
func RegisterCensus(count func() []Census) error {
	return metrics.Registry.Register(censusCollector(count))
}

func (censusCollector) Describe(out chan<- *prometheus.Desc) {
	out <- existsDesc
	out <- readyDesc
	out <- syncedDesc
}

func (count censusCollector) Collect(out chan<- prometheus.Metric) {
	for _, c := range count() {
		out <- prometheus.MustNewConstMetric(existsDesc, prometheus.GaugeValue, float64(c.Exists), c.GVK)
		out <- prometheus.MustNewConstMetric(readyDesc, prometheus.GaugeValue, float64(c.Ready), c.GVK)
		out <- prometheus.MustNewConstMetric(syncedDesc, prometheus.GaugeValue, float64(c.Synced), c.GVK)
	}
}
