package collector

import (
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// subjectFamilies say what the findings are about.
var subjectFamilies = []family{{
	Metric: Metric{
		"taint_subject_findings", "What taint_findings counts, by subject: TYPE/WORKLOAD, node/NODE, bare pods or cluster.",
		[]string{"kind", "severity", "namespace", "subject", "key"},
	},
	present:    "where not zero",
	cap:        folded,
	fromReport: findingsBySubject,
}, {
	Metric: Metric{
		"taint_node_stuck_since_timestamp_seconds", "When a taint was added that is now a finding: startup_stuck, disruption_stuck or cordoned_long.",
		[]string{"node", "key", "value", "effect", "class"},
	},
	present:    "for each such taint that is not accepted",
	fromReport: stuckTaints,
}}

// subjectOf names no pod, since only the per-pod families may.
func subjectOf(f *report.Finding) string {
	switch {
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
	type entry struct {
		labels [5]string
		count  int
	}
	entries, places := make([]entry, 0, len(r.Findings)), make(map[[5]string]int, len(r.Findings))
	for i := range r.Findings {
		f := &r.Findings[i]
		if !f.Counts() {
			continue
		}
		labels := [5]string{string(f.Kind), string(f.Severity), f.Workload.Namespace, subjectOf(f), f.Key}
		at, known := places[labels]
		if !known {
			at, entries = len(entries), append(entries, entry{labels: labels})
			places[labels] = at
		}
		entries[at].count += f.Count
	}
	ranked := func(_, _ entry) int { return 0 } // the report has the most urgent first
	blank := func(e entry) (entry, [5]string) {
		clear(e.labels[2:])
		return e, e.labels
	}
	for _, e := range fold(s, entries, ranked, blank, func(into *entry, e entry) { into.count += e.count }) {
		s.count(e.count, e.labels[:]...)
	}
}

func stuckTaints(s *series, r *report.Report) {
	found := map[report.Subject]bool{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Pod == "" && f.Counts() {
			found[f.Subject] = true
		}
	}
	for _, t := range r.Stuck {
		if found[report.Subject{Node: t.Node.Name, Key: t.Key}] {
			s.timestamp(t.Since, t.Node.Name, t.Key, t.Value, string(t.Effect), string(t.Class))
		}
	}
}
