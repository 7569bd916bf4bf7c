package collector

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

var taintFamilies = []family{{
	Metric:  Metric{"taint_node_taints", "Taints on the node.", []string{"node", "effect"}},
	present: "for every node and all three effects",
	fromReport: func(s *series, r *report.Report) {
		for _, n := range r.Nodes {
			for _, effect := range taint.Effects {
				taints := slice.Count(n.Taints, func(t report.NodeTaintReport) bool { return t.Effect == effect })
				s.count(taints, n.Name, string(effect))
			}
		}
	},
}, {
	Metric:  Metric{"taint_nodes", "Nodes that carry the taint.", []string{"key", "value", "effect", "class"}},
	present: "for every taint",
	fromReport: func(s *series, r *report.Report) {
		for _, t := range r.Taints {
			s.count(len(t.Nodes), t.Key, t.Value, string(t.Effect), string(t.Class))
		}
	},
}, {
	Metric: Metric{
		"taint_node_taint_added_timestamp_seconds", "When the taint was added to the node.",
		[]string{"node", "key", "value", "effect", "class", "source"},
	},
	present: "for every taint on every node",
	fromReport: func(s *series, r *report.Report) {
		for _, n := range r.Nodes {
			for _, t := range n.Taints {
				s.timestamp(t.Since, n.Name, t.Key, t.Value, string(t.Effect), string(t.Class), string(t.Source))
			}
		}
	},
}, {
	Metric: Metric{
		"taint_pool_taints",
		"Always 1. The pool gives its nodes the taint, for good or until they have started.",
		[]string{"pool", "kind", "key", "value", "effect", "class"},
	},
	present: "for each taint of each Karpenter NodePool and machine set",
	fromReport: func(s *series, r *report.Report) {
		var all tally[[6]string] // namesakes of two API groups may agree in every label
		for _, pool := range r.Snapshot.Pools {
			for _, t := range slices.Concat(pool.Taints, slice.Map(pool.StartupTaints, r.Snapshot.Describe)) {
				all.add([6]string{pool.String(), pool.Kind, t.Key, t.Value, string(t.Effect), string(t.Class)}, 1)
			}
		}
		for _, c := range all.entries {
			s.add(1, c.labels[:]...)
		}
	},
}, {
	Metric: Metric{
		"taint_changes_total",
		"Taints added to and removed from nodes since the first list.",
		[]string{"key", "effect", "change"},
	},
	present: "from the first such change",
	fromReport: func(s *series, r *report.Report) {
		for _, c := range r.Snapshot.ChangeCounts {
			s.count(c.Count, c.Cause.Key, string(c.Cause.Effect), string(c.Cause.Kind))
		}
	},
}}
