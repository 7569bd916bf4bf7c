package alerts_test

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// findingsOf has the kinds of findings behind each alert. A kind that follows another takes its place, where an alert stays.
var findingsOf = map[string]struct{ kinds, orLater []report.Kind }{
	"TaintWorkloadLosingAllReplicas": {[]report.Kind{report.LosingAllReplicas}, []report.Kind{report.WorkloadDown}},
	"TaintWorkloadDown":              {kinds: []report.Kind{report.WorkloadDown}},
	"TaintPodsBlocked":               {kinds: []report.Kind{report.PodsBlocked, report.PodsPartlyBlocked}},
	"TaintEvictionImminent":          {kinds: []report.Kind{report.CountingDown, report.EvictionOverdue}},
	"TaintEvictionOverdue":           {kinds: []report.Kind{report.EvictionOverdue}},
	"TaintPodsEvicted":               {kinds: []report.Kind{report.PodsEvicted}},
	"TaintPodsStranded":              {kinds: []report.Kind{report.PodsStranded}},
	"TaintStartupStuck":              {kinds: []report.Kind{report.StartupStuck}},
	"TaintDisruptionStuck":           {kinds: []report.Kind{report.DisruptionStuck}},
	"TaintNodeCordonedLong":          {kinds: []report.Kind{report.CordonedLong}},
	"TaintClusterMostlyClosed":       {kinds: []report.Kind{report.ClusterMostlyClosed}},
}

// checkFindings fails if the report and the alerts that are on disagree about what is due.
func (w *world) checkFindings(firing []alerts.Notice) {
	findings := report.Of(w.view().Snapshot(), w.now).Findings
	due := func(kinds []report.Kind) bool {
		return slices.ContainsFunc(findings, func(f report.Finding) bool {
			return f.Counts() && slices.Contains(kinds, f.Kind) && slices.Contains(report.Kinds, report.KindInfo{Kind: f.Kind, Severity: f.Severity})
		})
	}
	for alert, of := range findingsOf {
		fires := slices.ContainsFunc(firing, func(n alerts.Notice) bool { return string(n.Labels["alertname"]) == alert })
		if alerts.IsOn(w.config.Alerts, alert) && fires != due(of.kinds) && (!fires || !due(of.orLater)) {
			w.t.Errorf("at %s: %s firing is %t, unlike the findings %+v", w.now.Sub(epoch), alert, fires, findings)
		}
	}
}
