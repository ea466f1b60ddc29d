package metrics

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/jetway-io/jetway/internal/runtime/problem"
)

// Values of the label reason, beside those of [problem.Reasons].
const (
	reasonNone  xpv2.ConditionReason = "None"
	reasonOther xpv2.ConditionReason = "Other"
)

// A Tally counts objects by the reason that most needs attention. Its zero value is empty.
type Tally map[xpv2.ConditionReason]int

// Add counts one object. Others may write to a status too, so an unknown reason gets no series of its own.
func (t *Tally) Add(conditions *xpv2.ConditionedStatus) {
	reason := problem.Foremost(conditions).Reason
	if reason == "" {
		reason = reasonNone
	} else if !slices.Contains(problem.Reasons, reason) {
		reason = reasonOther
	}
	if *t == nil {
		*t = Tally{}
	}
	(*t)[reason]++
}

var (
	resourcesByReason = prometheus.NewDesc("jetway_resources_by_reason", "Managed resources, by the reason that most needs attention.", []string{"reason"}, nil)
	configsByReason   = prometheus.NewDesc("jetway_provider_configs_by_reason", "Provider configs, by the reason that most needs attention.", []string{"reason"}, nil)
)

// collectReasons sends the sum of the tallies. Every reason has a series, so that one that clears is seen to be zero.
func collectReasons(out chan<- prometheus.Metric, desc *prometheus.Desc, tallies []Tally) {
	for _, reason := range slices.Concat(problem.Reasons, []xpv2.ConditionReason{reasonNone, reasonOther}) {
		sum := 0
		for _, t := range tallies {
			sum += t[reason]
		}
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(sum), string(reason))
	}
}
