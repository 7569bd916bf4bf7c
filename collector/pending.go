package collector

import (
	"cmp"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

var blockageLabels = []string{"namespace", "verdict", "key", "value", "effect", "class"}

func blockageValues(b *report.Blockage) []string {
	return []string{b.Namespace, string(b.Verdict), b.Taint.Key, b.Taint.Value, string(b.Taint.Effect), string(b.Taint.Class)}
}

// blockages keeps under their namespaces those that can alert, and then the oldest.
func blockages(s *series, r *report.Report) []report.Blockage {
	type cause struct {
		verdict string
		taint   taint.Taint
	}
	return folding[report.Blockage, cause]{
		importance: func(a, b report.Blockage) int {
			return cmp.Or(order.Bools(a.UrgentPods == 0, b.UrgentPods == 0), a.Oldest.Compare(b.Oldest))
		},
		blank: func(b report.Blockage) (report.Blockage, cause) {
			b.Namespace = ""
			return b, cause{string(b.Verdict), b.Taint}
		},
		merge: func(into *report.Blockage, b report.Blockage) {
			into.Pods += b.Pods
			into.Oldest = order.Earlier(into.Oldest, b.Oldest)
		},
	}.apply(s, r.Blockages)
}

var pendingFamilies = []family{{
	Metric:  Metric{"taint_pending_pods", "Pods that wait for a node, each under one verdict.", []string{"namespace", "verdict"}},
	present: "where not zero",
	fromReport: func(s *series, r *report.Report) {
		type labels struct{ namespace, verdict string }
		var pods tally[labels]
		for _, p := range r.Pending {
			pods.add(labels{p.Workload.Namespace, string(p.Verdict)}, 1)
		}
		for _, c := range pods.entries {
			s.count(c.count, c.labels.namespace, c.labels.verdict)
		}
	},
}, {
	Metric: Metric{
		"taint_blocked_pods",
		"Pending pods that the taint is blamed for. A pod may blame several taints.",
		blockageLabels,
	},
	present: "where not zero",
	cap:     folded,
	fromReport: func(s *series, r *report.Report) {
		for _, b := range blockages(s, r) {
			s.count(b.Pods, blockageValues(&b)...)
		}
	},
}, {
	Metric: Metric{
		"taint_oldest_blocked_timestamp_seconds",
		"Since when the taint has blocked the pod that it has blocked longest.",
		blockageLabels,
	},
	present: "with `taint_blocked_pods`",
	cap:     folded,
	fromReport: func(s *series, r *report.Report) {
		for _, b := range blockages(s, r) {
			s.timestamp(b.Oldest, blockageValues(&b)...)
		}
	},
}, {
	Metric: Metric{
		"taint_pod_blocked_since_timestamp_seconds", "Since when the taint has blocked the pod.",
		[]string{"namespace", "pod", "workload", "workload_type", "verdict", "key", "value", "effect", "class"},
	},
	present: "for each pending pod and taint blamed",
	cap:     perPod,
	fromReport: func(s *series, r *report.Report) {
		for _, p := range r.Pending {
			w := p.Workload
			for _, b := range p.Taints {
				s.timestamp(p.BlockedSince(&b),
					w.Namespace, p.Name, w.Name, w.Type, string(p.Verdict), b.Key, b.Value, string(b.Effect), string(b.Class))
			}
		}
	},
}, {
	Metric:  Metric{"taint_rejected_pods", "Failed pods that the kubelet refused over a taint.", []string{"namespace", "node"}},
	present: "where not zero",
	cap:     folded,
	fromReport: func(s *series, r *report.Report) {
		var pods tally[inNamespace]
		for _, p := range r.Rejected {
			pods.add(inNamespace{p.Namespace(), [2]string{p.Node()}}, 1)
		}
		for _, c := range foldNamespaces(s, &pods) {
			s.count(c.count, c.labels.namespace, c.labels.others[0])
		}
	},
}}
