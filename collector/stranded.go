package collector

import (
	"strconv"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

var strandedFamilies = []family{{
	Metric: Metric{
		"taint_stranded_pods", "Pods that will not leave an unreachable or not-ready node, DaemonSet and mirror pods aside.",
		[]string{"namespace", "node", "reason"},
	},
	present: "where not zero",
	cap:     folded,
	fromReport: func(s *series, r *report.Report) {
		var pods tally[inNamespace]
		for _, n := range r.Strandings {
			for _, p := range n.Pods {
				pods.add(inNamespace{p.Namespace(), [2]string{n.Node.Name, string(p.Reason)}}, 1)
			}
		}
		for _, c := range foldNamespaces(s, &pods) {
			s.count(c.count, c.labels.namespace, c.labels.others[0], c.labels.others[1])
		}
	},
}, {
	Metric: Metric{
		"taint_node_stranded_since_timestamp_seconds",
		"Since when pods have been stranded on the node.",
		[]string{"node", "planned"},
	},
	present: "with `taint_stranded_pods`",
	fromReport: func(s *series, r *report.Report) {
		for _, n := range r.Strandings {
			s.timestamp(n.Since, n.Node.Name, strconv.FormatBool(n.Planned))
		}
	},
}}
