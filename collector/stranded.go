package collector

import (
	"strconv"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

var strandedFamilies = []family{{
	Metric: Metric{
		"taint_stranded_pods", "Pods that will not leave an unreachable or not-ready node, DaemonSet and mirror pods aside.",
		[]string{"node", "namespace", "reason"},
	},
	present: "where not zero",
	fromReport: func(s *series, r *analysis.Report) {
		for _, n := range r.Strandings {
			var pods tally[[2]string]
			for _, p := range n.Pods {
				pods.add([2]string{p.Workload.Namespace, string(p.Reason)})
			}
			for _, labels := range pods.keys {
				s.count(pods.counts[labels], n.Node, labels[0], labels[1])
			}
		}
	},
}, {
	Metric:  Metric{"taint_node_stranded_since_timestamp_seconds", "Since when pods have been stranded on the node.", []string{"node", "planned"}},
	present: "with `taint_stranded_pods`",
	fromReport: func(s *series, r *analysis.Report) {
		for _, n := range r.Strandings {
			s.timestamp(n.Since, n.Node, strconv.FormatBool(n.Planned))
		}
	},
}}
