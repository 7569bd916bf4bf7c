package collector

import (
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// The values of taint_exporter_state rise with trust, so that max finds the best replica and min the worst cluster.
const (
	// StateMissing is never served. It is for queries, to stand for an exporter that is not scraped.
	StateMissing = iota
	StateNotSynced
	StateDemo
	StateFile
	StateLive
)

var syncedStates = map[state.SourceKind]int{state.SourceDemo: StateDemo, state.SourceFile: StateFile, state.SourceCluster: StateLive}

var healthFamilies = []family{{
	Metric:  Metric{"taint_exporter_synced", "1 while the node and pod watches are synced and alive.", nil},
	present: "always",
	fromScrape: func(s *series, of *scrape) {
		if of.Synced {
			s.add(1)
		} else {
			s.add(0)
		}
	},
}, {
	Metric:  Metric{"taint_exporter_state", "1 while not synced, else 2 for the demo, 3 for a file and 4 for a live cluster.", nil},
	present: "always",
	fromScrape: func(s *series, of *scrape) {
		if of.Synced {
			s.count(syncedStates[of.Source])
		} else {
			s.count(StateNotSynced)
		}
	},
}, {
	Metric: Metric{
		"taint_exporter_last_contact_timestamp_seconds",
		"When the last list, event, bookmark or orderly end of a watch arrived.",
		[]string{"resource"},
	},
	present: "from the first contact",
	fromScrape: func(s *series, of *scrape) {
		for _, resource := range slices.Sorted(maps.Keys(of.LastContact)) {
			s.timestamp(of.LastContact[resource], resource)
		}
	},
}, {
	Metric: Metric{
		"taint_exporter_series_dropped",
		"Series that a cap left out of this scrape, or folded into others.",
		[]string{"family"},
	},
	present: "for each capped family",
	fromScrape: func(s *series, of *scrape) {
		for _, capped := range of.capped {
			s.count(capped.dropped, capped.name)
		}
	},
}, {
	Metric:  Metric{"taint_exporter_resource_available", "1 while an optional kind can be read, else 0.", []string{"resource"}},
	present: "for each optional kind, unless the cluster does not serve it",
	fromScrape: func(s *series, of *scrape) {
		for _, resource := range slices.Sorted(maps.Keys(of.Resources)) {
			switch of.Resources[resource] {
			case state.Available:
				s.add(1, resource)
			case state.Unreadable:
				s.add(0, resource)
			}
		}
	},
}, {
	Metric: Metric{
		"taint_exporter_source_info",
		"Always 1. The source is a live cluster, the demo or a file.",
		[]string{"source"},
	},
	present:    "always",
	fromScrape: func(s *series, of *scrape) { s.add(1, string(of.Source)) },
}, {
	Metric:  Metric{"taint_exporter_notifications_total", "Posts to an Alertmanager that were tried.", []string{"alertmanager"}},
	present: "for each Alertmanager of the sidecar",
}, {
	Metric:  Metric{"taint_exporter_notifications_failed_total", "Posts to an Alertmanager that failed.", []string{"alertmanager"}},
	present: "for each Alertmanager of the sidecar",
}, {
	Metric:  Metric{"taint_exporter_events_written_total", "Events that were written or renewed.", nil},
	present: "with `--events`",
}, {
	Metric:  Metric{"taint_exporter_events_failed_total", "Writes of Events that failed or were refused.", nil},
	present: "with `--events`",
}, {
	Metric: Metric{
		"taint_exporter_events_left_out_pods",
		"Pods that are blocked or counting down and have no Event. The reason is workload, rate or refused.",
		[]string{"reason"},
	},
	present: "with `--events`, once synced",
}, {
	Metric: Metric{
		"taint_exporter_config_last_reload_successful",
		"1 if the last attempt to read the configuration file succeeded, else 0.",
		nil,
	},
	present: "always",
}, {
	Metric: Metric{
		"taint_exporter_config_last_reload_success_timestamp_seconds",
		"When the configuration that is in use was read.",
		nil,
	},
	present: "always",
}, {
	Metric: Metric{
		"taint_exporter_build_info", "Always 1. The labels describe the build.",
		[]string{"version", "revision", "branch", "goversion", "goos", "goarch", "tags"},
	},
	present: "always",
}}
