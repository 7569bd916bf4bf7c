package collector

import "github.com/taint-exporter/taint-exporter/internal/facts/report"

var outageFamilies = []family{{
	Metric: Metric{
		"taint_workload_lost_timestamp_seconds", "When the workload's last replica was or will be evicted, once the first has been.",
		[]string{"namespace", "workload", "workload_type"},
	},
	present: "from the first eviction after all of two or more replicas counted down, unplanned, until one is bound or safe",
	fromReport: func(s *series, r *report.Report) {
		for _, l := range r.LosingAll {
			if w := l.Workload; !l.Planned {
				s.timestamp(l.Deadline, w.Namespace, w.Name, w.Type)
			}
		}
	},
}, {
	Metric: Metric{
		"taint_workload_down_since_timestamp_seconds", "Since when the workload has had no replica, and the taint has blocked its replacements.",
		[]string{"namespace", "workload", "workload_type", "key"},
	},
	present: "after a taint took the last live replica of a Deployment, ReplicaSet or StatefulSet; not for a node that is starting. `key` is empty once the tainted nodes are deleted",
	fromReport: func(s *series, r *report.Report) {
		for _, o := range r.Outages {
			s.timestamp(o.Since, o.Workload.Namespace, o.Workload.Name, o.Workload.Type, o.BlockedBy)
		}
	},
}}
