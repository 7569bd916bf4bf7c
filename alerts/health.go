package alerts

import (
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// healthCheck is the condition of an alert about the exporter itself. Prometheus sees every replica from
// outside and the sidecar only its own from inside, so each has its own test.
type healthCheck struct {
	// expr is empty if only the sidecar can tell. It has the placeholders of rules.go.
	expr string
	// failing is nil if only Prometheus can tell. It returns one name for each alert, which may be "".
	failing func(health) []string
	// nameLabel is the label that has that name in the result of expr.
	nameLabel string
	describe  func(name string) string
	// hasSource is true if the result of expr has the exporter's source. The other rules never fire for the demo or a file.
	hasSource bool
	// needsContact is true if the sidecar cannot tell without a view of the cluster.
	needsContact bool
	// watchesSidecar is true if the sidecar cannot be relied on to send the alert.
	watchesSidecar bool
}

// health is what the sidecar knows of itself.
type health struct {
	state.View
	// failingAlertmanagers have failed a post within failureWindow.
	failingAlertmanagers []string
}

const (
	findExporter = " Run: kubectl get pods --all-namespaces --selector app.kubernetes.io/name=taint-exporter"

	// failureWindow is the range in failedPostsRule.
	failureWindow = 5 * time.Minute

	// leases only sharpen countdowns, and the chart offers to do without them.
	leases = "leases"
)

func healthAlerts() []definition {
	return []definition{{
		name: "TaintExporterDown", severity: warning, hold: 5 * time.Minute,
		summary: "No taint-exporter can be scraped.",
		health: &healthCheck{
			// absent() alone would miss one lost cluster among several.
			expr: `group by (%%cluster%%) (max_over_time(up{%%job%%}[1d]) or absent_over_time(up{%%job%%}[1d]))
unless on (%%cluster%%) (up{%%job%%} == 1)`,
			watchesSidecar: true,
			describe: func(string) string {
				return "Prometheus reaches no replica of taint-exporter, so taint problems may go unreported." + findExporter
			},
		},
	}, {
		name: "TaintExporterStale", severity: warning, hold: 5 * time.Minute,
		summary: "taint-exporter has no current view of the cluster.",
		health: &healthCheck{
			expr:    `max by (%%cluster%%) (taint_exporter_synced{%%job%%}) < 1`,
			failing: notSynced,
			describe: func(string) string {
				return "taint-exporter cannot list and watch nodes and pods, so new taint problems go unreported. " +
					"Its log and /readyz say why." + findExporter
			},
		},
	}, {
		name: "TaintExporterBlind", severity: warning, hold: 15 * time.Minute,
		summary: "taint-exporter cannot read a kind of object that it needs.",
		health: &healthCheck{
			// The ranges bridge a restart. The state 4 is that of a live cluster: a dump may lack any kind.
			expr: `topk by (%%cluster%%) (1, max by (%%cluster%%, resource) ` +
				`(last_over_time(taint_exporter_resource_available{%%direct%%, resource!="` + leases + `"}[5m])%%join%%) == 0)
and on (%%cluster%%) max_over_time(taint_exporter_state{%%job%%}[5m]) == 4`,
			failing:      firstUnreadable,
			nameLabel:    "resource",
			needsContact: true,
			describe: func(resource string) string {
				return "taint-exporter cannot read " + resource + ", so alerts that depend on them are neither raised nor resolved. " +
					"Its log names every such kind, and says why." + findExporter
			},
		},
	}, {
		name: "TaintExporterNotificationsFailing", severity: warning, onePer: []string{"alertmanager"},
		// One failure keeps the condition true for the whole window, so the hold must be well beyond it.
		hold:    15 * time.Minute,
		summary: "taint-exporter cannot deliver alerts to an Alertmanager.",
		health: &healthCheck{
			expr:           failedPostsSeries + " > 0",
			failing:        func(h health) []string { return h.failingAlertmanagers },
			nameLabel:      "alertmanager",
			hasSource:      true,
			watchesSidecar: true,
			describe: func(alertmanager string) string {
				return "Posts from taint-exporter to the Alertmanager " + alertmanager + " keep failing. Its log says why." + findExporter
			},
		},
	}, {
		name: "TaintExporterHeartbeat", severity: "none", off: true,
		summary: "taint-exporter is running and reaches Alertmanager.",
		health: &healthCheck{
			failing: func(health) []string { return []string{""} },
			describe: func(string) string {
				return "This alert always fires. Route it to a service that raises the alarm when it stops arriving." + findExporter
			},
		},
	}}
}

func notSynced(h health) []string {
	if h.Synced {
		return nil
	}
	return []string{""}
}

func firstUnreadable(h health) []string {
	if h.Source != state.SourceCluster {
		return nil
	}
	for _, resource := range slices.Sorted(maps.Keys(h.Resources)) {
		if h.Resources[resource] == state.Unreadable && resource != leases {
			return []string{resource}
		}
	}
	return nil
}
