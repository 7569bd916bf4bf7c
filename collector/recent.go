package collector

import (
	"strconv"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const recentWindow = 5 * time.Minute

// recentFamilies say how far the counters have just risen. PromQL cannot, in a few lines: increase() misses
// the increment at which a counter appears, and extrapolates whole pods into fractions.
var recentFamilies = []family{{
	Metric: Metric{
		"taint_changes_last_5m",
		"Taints added to and removed from nodes in the last 5 minutes.",
		[]string{"key", "effect", "change"},
	},
	present: "where not zero",
	fromReport: func(s *series, r *report.Report) {
		for _, c := range r.Snapshot.ChangeCounts {
			if n := c.Since(s.now.Add(-recentWindow)); n > 0 {
				s.count(n, c.Cause.Key, string(c.Cause.Effect), string(c.Cause.Kind))
			}
		}
	},
}, {
	Metric:     Metric{"taint_evictions_last_5m", "Pods that the taint controller deleted in the last 5 minutes.", evictionLabels},
	present:    "where not zero",
	cap:        folded,
	fromReport: evictionsWithin(recentWindow),
}, {
	Metric:     Metric{"taint_evictions_last_hour", "Pods that the taint controller deleted in the last hour.", evictionLabels},
	present:    "where not zero",
	cap:        folded,
	fromReport: evictionsWithin(state.Remembered),
}}

func evictionsWithin(window time.Duration) func(*series, *report.Report) {
	return func(s *series, r *report.Report) {
		var pods tally[inNamespace]
		for _, e := range r.Snapshot.EvictionCounts {
			if n := e.Since(s.now.Add(-window)); n > 0 {
				pods.add(inNamespace{e.Cause.Namespace, [2]string{e.Cause.Key, strconv.FormatBool(e.Cause.Planned)}}, n)
			}
		}
		for _, c := range foldNamespaces(s, &pods) {
			s.count(c.count, c.labels.namespace, c.labels.others[0], c.labels.others[1])
		}
	}
}
