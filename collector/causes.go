package collector

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// zoneOf is written as node_zone, which neither a target's labels nor an alert's own can be taken for.
func zoneOf(r *report.Report, node string) string {
	if n := r.Snapshot.Node(node); n != nil && n.Record != nil {
		return n.Record.Labels.First(r.Snapshot.NodeLabels["zone"])
	}
	return ""
}

// classOf is empty once the taint has left the node and every device.
func classOf(r *report.Report, node, key string) string {
	if n := r.Snapshot.Node(node); n != nil {
		if i := slices.IndexFunc(n.Taints, func(t taint.Applied) bool { return t.Key == key }); i >= 0 {
			return string(n.Taints[i].Class)
		}
	}
	if slices.ContainsFunc(r.Devices.Taints, func(t *report.DeviceTaint) bool { return t.Key == key }) {
		return string(taint.Device)
	}
	return ""
}

// causeFamilies give the alerts' descriptions their facts. Each has at most one series for an alert.
var causeFamilies = []family{{
	Metric: Metric{
		"taint_node_countdown_pods", "Pods with a timer on the node. The key is that of the earliest deadline.",
		[]string{"node", "planned", "key", "class"},
	},
	present: "with `taint_node_next_eviction_timestamp_seconds`",
	fromReport: func(s *series, r *report.Report) {
		for _, d := range r.Deadlines {
			s.count(d.Pods, d.Node.Name, strconv.FormatBool(d.Planned), d.Key, classOf(r, d.Node.Name, d.Key))
		}
	},
}, {
	Metric:  Metric{"taint_node_stranded_pods", "Pods stranded on the node, and the taint that marks it as down.", []string{"node", "key"}},
	present: "with `taint_node_stranded_since_timestamp_seconds`",
	fromReport: func(s *series, r *report.Report) {
		for _, n := range r.Strandings {
			s.count(len(n.Pods), n.Node.Name, n.Key)
		}
	},
}, {
	Metric: Metric{
		"taint_workload_affected_pods", "Replicas that are counting down or lost, with the taint and the node of the last, and the key that blocks replacements.",
		[]string{"namespace", "workload", "workload_type", "key", "class", "node", "node_zone", "blocked_by"},
	},
	present:    "with any `taint_workload_*_timestamp_seconds`",
	fromReport: affectedReplicas,
}, {
	Metric: Metric{
		"taint_recently_evicted_pods", "Pods evicted within the threshold of TaintPodsEvicted, with the workload and the node of the last.",
		append(slices.Clone(evictionLabels), "class", "workload", "workload_type", "node", "node_zone"),
	},
	present:    "where not zero, among the latest 10,000 evictions",
	fromReport: recentEvictions,
}, {
	Metric: Metric{
		"taint_urgently_blocked_pods", "Pending pods that count towards TaintPodsBlocked, with the workload that has waited longest and a node or else a pool that has the taint.",
		[]string{"namespace", "key", "value", "effect", "class", "workload", "workload_type", "node", "node_zone", "node_pool"},
	},
	present:    "where a taint blocks a pod, or a passing or fresh one partly does",
	fromReport: urgentBlockages,
}, {
	Metric:  Metric{"taint_node_taint_setter_info", "Always 1. The field manager that added the taint to the node.", []string{"node", "key", "set_by"}},
	present: "for each stuck taint whose manager is known",
	fromReport: func(s *series, r *report.Report) {
		seen := map[[2]string]bool{}
		for _, t := range r.Stuck {
			if id := [2]string{t.Node.Name, t.Key}; t.SetBy != "" && !seen[id] {
				seen[id] = true
				s.add(1, t.Node.Name, t.Key, t.SetBy)
			}
		}
	},
}, {
	Metric:  Metric{"taint_node_parked", "Always 1. No taint counts as stuck on such a node.", []string{"node"}},
	present: "for each node that is shut down and has no pods but DaemonSets'",
	fromReport: func(s *series, r *report.Report) {
		for _, n := range r.Snapshot.Nodes {
			if n.Parked() {
				s.add(1, n.Name)
			}
		}
	},
}, {
	Metric:     Metric{"taint_closed_nodes", "Closed general-purpose nodes with the commonest key among them, and one such node.", []string{"key", "node", "node_zone"}},
	present:    "while `taint_closed_nodes_ratio` is above 0",
	fromReport: closedNodes,
}}

func affectedReplicas(s *series, r *report.Report) {
	done := map[record.Workload]bool{}
	add := func(w record.Workload, pods int, key, node, blockedBy string) {
		if !done[w] {
			done[w] = true
			s.count(pods, w.Namespace, w.Name, w.Type, key, classOf(r, node, key), node, zoneOf(r, node), blockedBy)
		}
	}
	for _, o := range r.Outages {
		add(o.Workload, o.Of, o.LostTo, o.Node, o.BlockedBy)
	}
	for _, l := range r.LosingAll {
		add(l.Workload, l.Replicas, l.Key, l.Node, "")
	}
}

func recentEvictions(s *series, r *report.Report) {
	var pods tally[state.EvictionCause]
	last := map[state.EvictionCause]*state.Change{}
	for _, e := range r.Evicted {
		cause := state.EvictionCause{Namespace: e.Workload.Namespace, Key: e.Taint.Key, Planned: e.Planned}
		pods.add(cause)
		last[cause] = cmp.Or(last[cause], e)
	}
	for _, cause := range pods.keys {
		e := last[cause]
		s.count(pods.counts[cause], cause.Namespace, cause.Key, strconv.FormatBool(cause.Planned),
			string(e.Taint.Class), e.Workload.Name, e.Workload.Type, e.Node, zoneOf(r, e.Node))
	}
}

// urgentBlockages adds up the two verdicts, as the alert does.
func urgentBlockages(s *series, r *report.Report) {
	type cause struct {
		namespace string
		taint.Taint
	}
	var causes tally[cause]
	sums := map[cause]report.Blockage{}
	for _, b := range blockages(s, r) {
		if b.OldestUrgent.IsZero() {
			continue
		}
		c := cause{b.Namespace, b.Taint}
		pods := b.Pods + sums[c].Pods
		if causes.add(c); causes.counts[c] > 1 && sums[c].OldestUrgent.Before(b.OldestUrgent) {
			b = sums[c]
		}
		b.Pods = pods
		sums[c] = b
	}
	for _, c := range causes.keys {
		b, pool := sums[c], ""
		node, w := b.Blamed.ExampleNode, b.Example.Workload
		if node == "" && len(b.Blamed.Pools) > 0 {
			pool = b.Blamed.Pools[0]
		}
		s.count(b.Pods, c.namespace, c.Key, c.Value, string(c.Effect), string(c.Class), w.Name, w.Type, node, zoneOf(r, node), pool)
	}
}

func closedNodes(s *series, r *report.Report) {
	if len(r.Closed) == 0 {
		return
	}
	var keys tally[string]
	for _, t := range r.Closed {
		keys.add(t.Key)
	}
	t := slices.MaxFunc(r.Closed, func(a, b report.NodeTaint) int { return keys.counts[a.Key] - keys.counts[b.Key] })
	s.count(keys.counts[t.Key], t.Key, t.Node.Name, zoneOf(r, t.Node.Name))
}
