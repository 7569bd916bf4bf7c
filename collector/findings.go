package collector

import "github.com/taint-exporter/taint-exporter/internal/facts/report"

var findingFamilies = []family{{
	Metric: Metric{
		"taint_findings",
		"The report's findings that are neither planned nor accepted, by the configured thresholds.",
		[]string{"kind", "severity"},
	},
	present:    "for every kind, under its own severity and under `info`, zeros included",
	fromReport: findingsByKind,
}, {
	Metric: Metric{
		"taint_subject_findings",
		"What taint_findings counts, by subject: TYPE/WORKLOAD, node/NODE, zone/ZONE, bare pods or cluster.",
		[]string{"kind", "severity", "namespace", "subject", "key"},
	},
	present:    "where not zero",
	cap:        folded,
	fromReport: findingsBySubject,
}, {
	Metric: Metric{
		"taint_workload_down_since_timestamp_seconds",
		"Since when the workload has been down. The key is that of a taint that blocked its replacements, if one did.",
		[]string{"namespace", "workload", "workload_type", "key"},
	},
	present: "until a pod of the workload serves",
	fromReport: func(s *series, r *report.Report) {
		for _, o := range r.Outages {
			s.timestamp(o.Since, o.Workload.Namespace, o.Workload.Name, o.Workload.Type, o.BlockedBy)
		}
	},
}}

func findingsByKind(s *series, r *report.Report) {
	counts := report.CountBySeverity(r.Findings)
	for _, k := range report.Kinds {
		s.count(counts[k], string(k.Kind), string(k.Severity))
		if k.Severity != report.Info {
			notYetDue := report.KindInfo{Kind: k.Kind, Severity: report.Info}
			s.count(counts[notYetDue], string(k.Kind), string(report.Info))
		}
	}
}

// subjectOf names no pod, since only the per-pod families may.
func subjectOf(f *report.Finding) string {
	switch {
	case f.Kind == report.ZoneDown:
		return "zone/" + f.Zone
	case f.Workload.Name != "":
		return f.Workload.Type + "/" + f.Workload.Name
	case f.Pod != "":
		return "bare pods"
	case f.Node != "":
		return "node/" + f.Node
	}
	return "cluster"
}

func findingsBySubject(s *series, r *report.Report) {
	type labels struct{ kind, severity, namespace, subject, key string }
	findings := newTally[labels](len(r.Findings))
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Counts() {
			findings.add(labels{string(f.Kind), string(f.Severity), f.Workload.Namespace, subjectOf(f), f.Key}, f.Count)
		}
	}
	asReported := func(_, _ counted[labels]) int { return 0 } // the report has the most urgent first
	withoutSubject := func(l labels) labels { return labels{kind: l.kind, severity: l.severity} }
	for _, c := range findings.folded(s, asReported, withoutSubject) {
		l := c.labels
		s.count(c.count, l.kind, l.severity, l.namespace, l.subject, l.key)
	}
}
