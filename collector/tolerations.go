package collector

import (
	"cmp"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// exclusions keeps the custom taints, which an alert is about, and then those on the most nodes.
func exclusions(s *series, r *report.Report) []report.Exclusion {
	type remainingLabels struct {
		record.Workload
		taint.Taint
	}
	onNodes := slice.Filter(r.Exclusions, func(e report.Exclusion) bool { return e.Nodes > 0 })
	return folding[report.Exclusion, remainingLabels]{
		importance: func(a, b report.Exclusion) int {
			return cmp.Or(order.Bools(b.Class == taint.Custom, a.Class == taint.Custom), b.Nodes-a.Nodes)
		},
		blank: func(e report.Exclusion) (report.Exclusion, remainingLabels) {
			e.Taint = &taint.Taint{Effect: e.Effect, Class: e.Class}
			return e, remainingLabels{e.DaemonSet, *e.Taint}
		},
		merge: func(into *report.Exclusion, e report.Exclusion) { into.Nodes += e.Nodes },
	}.apply(s, onNodes)
}

var tolerationFamilies = []family{{
	Metric: Metric{
		"taint_node_pods", "Unfinished pods on the node that do or do not tolerate its taint.",
		[]string{"node", "key", "value", "effect", "tolerated"},
	},
	present: "for every taint on every node, zeros included",
	fromReport: func(s *series, r *report.Report) {
		for _, n := range r.Nodes {
			for _, t := range n.Taints {
				s.count(t.NotTolerating, n.Name, t.Key, t.Value, string(t.Effect), "false")
				s.count(t.Tolerating, n.Name, t.Key, t.Value, string(t.Effect), "true")
			}
		}
	},
}, {
	Metric: Metric{
		"taint_tolerating_pods",
		"Unfinished pods anywhere that tolerate the taint, by its key (explicit) or only by an empty key (wildcard).",
		[]string{"key", "value", "effect", "match"},
	},
	present: "for every taint, zeros included",
	fromReport: func(s *series, r *report.Report) {
		for _, t := range r.Taints {
			s.count(t.Explicit, t.Key, t.Value, string(t.Effect), "explicit")
			s.count(t.Wildcard, t.Key, t.Value, string(t.Effect), "wildcard")
		}
	},
}, {
	Metric: Metric{
		"taint_namespace_tolerating_pods", "Unfinished pods in the namespace that tolerate the taint.",
		[]string{"namespace", "key", "value", "effect"},
	},
	present: "where not zero",
	cap:     folded,
	fromReport: func(s *series, r *report.Report) {
		s.dropped = r.Tolerating.Dropped
		for _, n := range r.Tolerating.Counts {
			s.count(n.Pods, n.Namespace, n.Taint.Key, n.Taint.Value, string(n.Taint.Effect))
		}
	},
}, {
	Metric: Metric{
		"taint_daemonset_excluded_nodes", "Nodes that the DaemonSet's selector wants and the taint denies.",
		[]string{"namespace", "daemonset", "key", "value", "effect", "class"},
	},
	present: "where not zero, given access to DaemonSets",
	cap:     folded,
	fromReport: func(s *series, r *report.Report) {
		for _, e := range exclusions(s, r) {
			t := e.Taint
			s.count(e.Nodes, e.DaemonSet.Namespace, e.DaemonSet.Name, t.Key, t.Value, string(t.Effect), string(t.Class))
		}
	},
}}
