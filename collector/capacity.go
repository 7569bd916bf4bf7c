package collector

import (
	"regexp"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

var capacityFamilies = []family{{
	Metric: Metric{
		"taint_allocatable", "Allocatable capacity, each node once: under the first class of its blocking taints, or as open.",
		[]string{"resource", "unit", "class"},
	},
	present: "for each resource, as `open` and under each class that has nodes with it",
	fromReport: func(s *series, r *report.Report) {
		// Two resources may be spelt alike once their punctuation is gone.
		type labelValues struct{ resource, unit, class string }
		var inOrder []labelValues
		sums := map[labelValues]float64{}
		for _, c := range r.Capacity {
			name := string(c.Resource)
			labels := labelValues{punctuation.ReplaceAllString(name, "_"), unit(name), string(c.Class)}
			if _, known := sums[labels]; !known {
				inOrder = append(inOrder, labels)
			}
			sums[labels] += c.Amount
		}
		for _, labels := range inOrder {
			s.add(sums[labels], labels.resource, labels.unit, labels.class)
		}
	},
}, {
	Metric: Metric{
		"taint_closed_nodes_ratio",
		"Of the nodes with no blocking dedicated or custom taint, the share closed by a condition or startup taint over 10 minutes old.",
		nil,
	},
	present:    "always",
	fromReport: func(s *series, r *report.Report) { s.add(r.ClosedRatio) },
}}

// Resources and units are spelt as kube-state-metrics spells them, so that the two can be joined.
var punctuation = regexp.MustCompile(`[^a-zA-Z0-9_]`)

func unit(resource string) string {
	switch {
	case resource == "cpu":
		return "core"
	case resource == "memory", resource == "storage", resource == "ephemeral-storage", strings.HasPrefix(resource, "hugepages-"):
		return "byte"
	}
	return "integer"
}
