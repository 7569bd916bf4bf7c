package collector

import "github.com/taint-exporter/taint-exporter/internal/analysis"

var tolerationFamilies = []family{{
	Metric: Metric{
		"taint_node_pods", "Unfinished pods on the node that do or do not tolerate its taint.",
		[]string{"node", "key", "value", "effect", "tolerated"},
	},
	present: "for every taint on every node, zeros included",
	fromReport: func(s *series, r *analysis.Report) {
		for _, n := range r.Nodes {
			for _, t := range n.Taints {
				s.count(t.NotTolerating, n.Name, t.Key, t.Value, string(t.Effect), "false")
				s.count(t.Tolerating, n.Name, t.Key, t.Value, string(t.Effect), "true")
			}
		}
	},
}, {
	Metric: Metric{
		"taint_tolerating_pods", "Unfinished pods anywhere that tolerate the taint, by its key (explicit) or only by an empty key (wildcard).",
		[]string{"key", "value", "effect", "match"},
	},
	present: "for every taint, zeros included",
	fromReport: func(s *series, r *analysis.Report) {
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
	fromReport: func(s *series, r *analysis.Report) {
		for _, n := range r.Tolerating {
			s.count(n.Pods, n.Namespace, n.Taint.Key, n.Taint.Value, string(n.Taint.Effect))
		}
	},
}, {
	Metric: Metric{
		"taint_daemonset_excluded_nodes", "Nodes that the DaemonSet's selector wants and the taint denies.",
		[]string{"namespace", "daemonset", "key", "value", "effect", "class"},
	},
	present: "where not zero, given access to DaemonSets",
	fromReport: func(s *series, r *analysis.Report) {
		for _, e := range r.Exclusions {
			t := e.Taint
			s.count(e.Nodes, e.DaemonSet.Namespace, e.DaemonSet.Name, t.Key, t.Value, string(t.Effect), string(t.Class))
		}
	},
}}
