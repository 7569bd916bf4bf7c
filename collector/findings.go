package collector

import "github.com/taint-exporter/taint-exporter/internal/facts/report"

var findingFamilies = []family{{
	Metric:  Metric{"taint_findings", "The report's findings that are neither planned nor accepted, by the configured thresholds.", []string{"kind", "severity"}},
	present: "for every kind, under its own severity and under `info`, zeros included",
	fromReport: func(s *series, r *report.Report) {
		counts := map[report.KindInfo]int{}
		for i := range r.Findings {
			if f := &r.Findings[i]; f.Counts() {
				counts[report.KindInfo{Kind: f.Kind, Severity: f.Severity}] += f.Count
			}
		}
		for _, k := range report.Kinds {
			if s.count(counts[k], string(k.Kind), string(k.Severity)); k.Severity != report.Info {
				k.Severity = report.Info
				s.count(counts[k], string(k.Kind), string(k.Severity))
			}
		}
	},
}}
