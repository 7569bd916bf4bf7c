package collector

import (
	"strconv"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

var strandedFamilies = []family{{
	Metric: Metric{
		"taint_stranded_pods", "Pods that will not leave an unreachable or not-ready node, DaemonSet and mirror pods aside.",
		[]string{"node", "namespace", "reason"},
	},
	present: "where not zero",
	cap:     folded,
	fromReport: func(s *series, r *report.Report) {
		var pods tally[[3]string]
		for _, n := range r.Strandings {
			for _, p := range n.Pods {
				pods.add([3]string{n.Node.Name, p.Namespace(), string(p.Reason)})
			}
		}
		countByNamespace(s, pods, 1, func(labels *[3]string) []string { return labels[:] })
	},
}, {
	Metric:  Metric{"taint_node_stranded_since_timestamp_seconds", "Since when pods have been stranded on the node.", []string{"node", "planned"}},
	present: "with `taint_stranded_pods`",
	fromReport: func(s *series, r *report.Report) {
		for _, n := range r.Strandings {
			s.timestamp(n.Since, n.Node.Name, strconv.FormatBool(n.Planned))
		}
	},
}}
