package collector

import (
	"strconv"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

var (
	countdownLabels = []string{"namespace", "pod", "workload", "workload_type", "node", "key", "basis"}
	evictionLabels  = []string{"namespace", "key", "planned"}
)

func countdownValues(c *report.Countdown) []string {
	return []string{c.Workload.Namespace, c.Name, c.Workload.Name, c.Workload.Type, c.Node(), c.Key, string(c.Basis)}
}

var evictionFamilies = []family{{
	Metric:  Metric{"taint_pod_eviction_timestamp_seconds", "When the taint controller will delete the pod.", countdownLabels},
	present: "for each pod with a timer, until its deletion begins",
	cap:     perPod,
	fromReport: func(s *series, r *report.Report) {
		for _, c := range withinCap(s, r.Countdowns) {
			s.timestamp(c.Deadline(), countdownValues(&c)...)
		}
	},
}, {
	Metric: Metric{
		"taint_pod_eviction_remaining_seconds",
		"Time until the taint controller deletes the pod, never below 0.",
		countdownLabels,
	},
	present: "with `taint_pod_eviction_timestamp_seconds`",
	cap:     perPod,
	fromReport: func(s *series, r *report.Report) {
		for _, c := range withinCap(s, r.Countdowns) {
			remaining := max(c.Deadline().Sub(s.now), 0)
			s.add(float64(remaining.Milliseconds())/1000, countdownValues(&c)...)
		}
	},
}, {
	Metric: Metric{
		"taint_node_next_eviction_timestamp_seconds",
		"The earliest deadline on the node, but no earlier than the exporter learnt of it.",
		[]string{"node", "planned"},
	},
	present: "while a pod on the node has a timer",
	fromReport: func(s *series, r *report.Report) {
		for _, d := range r.Deadlines {
			s.timestamp(d.Deadline, d.Node.Name, strconv.FormatBool(d.Planned))
		}
	},
}, {
	Metric: Metric{
		"taint_workload_last_replica_eviction_timestamp_seconds", "When the workload's last replica will be evicted.",
		[]string{"namespace", "workload", "workload_type", "planned"},
	},
	present: "while all of two or more bound, live replicas of a workload have timers",
	fromReport: func(s *series, r *report.Report) {
		for _, l := range r.LastReplicas {
			s.timestamp(l.Deadline, l.Workload.Namespace, l.Workload.Name, l.Workload.Type, strconv.FormatBool(l.Planned))
		}
	},
}, {
	Metric:  Metric{"taint_evictions_total", "Pods that the taint controller deleted.", evictionLabels},
	present: "from the first such eviction",
	fromReport: func(s *series, r *report.Report) {
		for _, e := range r.Snapshot.EvictionCounts {
			s.count(e.Count, e.Cause.Namespace, e.Cause.Key, strconv.FormatBool(e.Cause.Planned))
		}
	},
}, {
	Metric:  Metric{"taint_last_eviction_timestamp_seconds", "When the taint controller last deleted a pod.", evictionLabels},
	present: "with `taint_evictions_total`, whose first step `increase()` would miss",
	fromReport: func(s *series, r *report.Report) {
		for _, e := range r.Snapshot.EvictionCounts {
			s.timestamp(e.Last.At, e.Cause.Namespace, e.Cause.Key, strconv.FormatBool(e.Cause.Planned))
		}
	},
}}
