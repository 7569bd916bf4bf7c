package collector

import "github.com/taint-exporter/taint-exporter/internal/facts/report"

var deviceFamilies = []family{{
	Metric: Metric{
		"taint_devices",
		"Devices that carry the taint, from their ResourceSlice or a DeviceTaintRule. The node is empty for those that several share.",
		[]string{"node", "driver", "key", "value", "effect"},
	},
	present: "where not zero",
	fromReport: func(s *series, r *report.Report) {
		for _, t := range r.Devices.ByNode {
			s.count(len(t.Devices), t.Node, t.Driver, t.Key, t.Value, string(t.Effect))
		}
	},
}, {
	Metric: Metric{
		"taint_tolerating_claims",
		"ResourceClaims that tolerate the device taint, by its key (explicit) or only by an empty key (wildcard).",
		[]string{"key", "value", "effect", "match"},
	},
	present: "for every device taint, zeros included",
	fromReport: func(s *series, r *report.Report) {
		for _, t := range r.Devices.Taints {
			s.count(t.Explicit, t.Key, t.Value, string(t.Effect), "explicit")
			s.count(t.Wildcard, t.Key, t.Value, string(t.Effect), "wildcard")
		}
	},
}}
