// Package metrics declares the provider's Prometheus metrics.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	tfmetrics "github.com/jetway-io/jetway/internal/tf/metrics"
)

var factory = promauto.With(metrics.Registry)

// The runtime's own metrics.
var (
	SteadyStateHits = factory.NewCounter(prometheus.CounterOpts{
		Name: "jetway_steady_state_hits_total", Help: "Polls that found a resource in sync without running the CLI.",
	})
	Drift = factory.NewCounter(prometheus.CounterOpts{
		Name: "jetway_drift_total", Help: "Times that a resource in sync was changed or deleted from outside.",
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

// A Census counts the objects of one kind.
type Census struct {
	GVK                   string
	Exists, Ready, Synced int
	Reasons               Tally
	// Configs is set for a kind of provider config, of which only Reasons is served.
	Configs bool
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

// Register serves the metrics of the CLI and the plugins, and the gauges of
// objects, which are counted at each scrape.
func Register(count func() []Census) error {
	metrics.Registry.MustRegister(tfmetrics.Collectors()...)
	return metrics.Registry.Register(censusCollector(count))
}

func (censusCollector) Describe(out chan<- *prometheus.Desc) {
	out <- existsDesc
	out <- readyDesc
	out <- syncedDesc
	out <- resourcesByReason
	out <- configsByReason
}

func (count censusCollector) Collect(out chan<- prometheus.Metric) {
	var resources, configs []Tally
	for _, c := range count() {
		if c.Configs {
			configs = append(configs, c.Reasons)
			continue
		}
		resources = append(resources, c.Reasons)
		out <- prometheus.MustNewConstMetric(existsDesc, prometheus.GaugeValue, float64(c.Exists), c.GVK)
		out <- prometheus.MustNewConstMetric(readyDesc, prometheus.GaugeValue, float64(c.Ready), c.GVK)
		out <- prometheus.MustNewConstMetric(syncedDesc, prometheus.GaugeValue, float64(c.Synced), c.GVK)
	}
	collectReasons(out, resourcesByReason, resources)
	collectReasons(out, configsByReason, configs)
}
