package collector

import "github.com/taint-exporter/taint-exporter/internal/analysis"

var blockageLabels = []string{"namespace", "verdict", "key", "value", "effect", "class"}

func blockageValues(b *analysis.Blockage) []string {
	return []string{b.Namespace, string(b.Verdict), b.Taint.Key, b.Taint.Value, string(b.Taint.Effect), string(b.Taint.Class)}
}

var pendingFamilies = []family{{
	Metric:  Metric{"taint_pending_pods", "Pods that wait for a node, each under one verdict.", []string{"namespace", "verdict"}},
	present: "where not zero",
	fromReport: func(s *series, r *analysis.Report) {
		var pods tally[[2]string]
		for _, p := range r.Pending {
			pods.add([2]string{p.Workload.Namespace, string(p.Verdict)})
		}
		for _, labels := range pods.keys {
			s.count(pods.counts[labels], labels[:]...)
		}
	},
}, {
	Metric:  Metric{"taint_blocked_pods", "Pending pods that the taint is blamed for. A pod may blame several taints.", blockageLabels},
	present: "where not zero",
	fromReport: func(s *series, r *analysis.Report) {
		for _, b := range r.Blockages {
			s.count(b.Pods, blockageValues(&b)...)
		}
	},
}, {
	Metric:  Metric{"taint_oldest_blocked_timestamp_seconds", "Since when the taint has blocked the pod that it has blocked longest.", blockageLabels},
	present: "with `taint_blocked_pods`",
	fromReport: func(s *series, r *analysis.Report) {
		for _, b := range r.Blockages {
			s.timestamp(b.Oldest, blockageValues(&b)...)
		}
	},
}, {
	Metric: Metric{
		"taint_pod_blocked_since_timestamp_seconds", "Since when the taint has blocked the pod.",
		[]string{"namespace", "pod", "workload", "workload_type", "verdict", "key", "value", "effect", "class"},
	},
	present: "for each pending pod and taint blamed",
	capped:  true,
	fromReport: func(s *series, r *analysis.Report) {
		for _, p := range r.Pending {
			w := p.Workload
			for _, b := range p.Blame {
				s.timestamp(p.BlockedSince(&b), w.Namespace, p.Name, w.Name, w.Type, string(p.Verdict), b.Key, b.Value, string(b.Effect), string(b.Class))
			}
		}
	},
}}
