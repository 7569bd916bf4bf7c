package collector

import (
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

func routingNames(keys map[string][]string) []string { return slices.Sorted(maps.Keys(keys)) }

// routingAdder returns the function that adds an object's series.
func (s *series) routingAdder(keys map[string][]string) func(name string, labels record.Labels) {
	names := routingNames(keys)
	var values []string
	return func(name string, labels record.Labels) {
		values = append(values[:0], name)
		for _, label := range names {
			values = append(values, labels.First(keys[label]))
		}
		s.add(1, values...)
	}
}

var routingFamilies = []family{{
	Metric: Metric{
		"taint_node_info", "Always 1. The labels after node are those of labels.node in the configuration.",
		append([]string{"node"}, routingNames(state.DefaultNodeLabels())...),
	},
	present:   "for each node that is tainted, or has a countdown or a rejected pod",
	labelsFor: func(o *state.Options) []string { return append([]string{"node"}, routingNames(o.NodeLabels)...) },
	fromReport: func(s *series, r *report.Report) {
		troubled := map[string]bool{}
		for _, d := range r.Deadlines {
			troubled[d.Node.Name] = true
		}
		for _, p := range r.Rejected {
			troubled[p.Node()] = true
		}
		add := s.routingAdder(r.Snapshot.NodeLabels)
		for _, n := range r.Snapshot.Nodes {
			if len(n.Taints) > 0 || troubled[n.Name] {
				add(n.Name, n.Record.Labels)
			}
		}
	},
}, {
	Metric: Metric{
		"taint_namespace_info",
		"Always 1. The labels after namespace are those of labels.namespace in the configuration.",
		[]string{"namespace"},
	},
	present: "for each namespace, if any such label is configured, given access to namespaces",
	labelsFor: func(o *state.Options) []string {
		return append([]string{"namespace"}, routingNames(o.NamespaceLabels)...)
	},
	fromReport: func(s *series, r *report.Report) {
		if len(r.Snapshot.NamespaceLabels) == 0 {
			return
		}
		namespaces, _ := record.Namespaces.In(r.Snapshot.Objects)
		inOrder := slices.SortedFunc(maps.Values(namespaces), func(a, b *record.Namespace) int { return a.Compare(b.Key) })
		add := s.routingAdder(r.Snapshot.NamespaceLabels)
		for _, ns := range state.ReportedBy(r.Snapshot, inOrder, func(ns *record.Namespace) string { return ns.Name }) {
			add(ns.Name, ns.Labels)
		}
	},
}}
