package main

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// The tiles here appear on more than one dashboard.

var stateTexts = []valueText{
	{collector.StateNotSynced, "Not synced", red},
	{collector.StateDemo, "Demo data", purple},
	{collector.StateFile, "Saved dump", purple},
	{collector.StateLive, "Synced", green},
}

func exporterTile() tile {
	return tile{
		title: "Exporter",
		help: "Whether the rest of this dashboard can be trusted: the worst state among the chosen clusters. " +
			"Missing: no replica is scraped. Not synced: no replica has a live view of the cluster. " +
			"Demo data and Saved dump: an exporter is not reading a cluster at all.",
		expr:       worstState(),
		valueTexts: append([]valueText{{collector.StateMissing, "Missing", red}}, stateTexts...),
	}
}

func nextEvictionTile(matchers ...string) tile {
	// Zero would mean now.
	none := valueText{-1, "None", green}
	deadline := fmt.Sprintf("min(%s)", series(findingValue, append([]string{ofKind(report.CountingDown)}, matchers...)...))
	return tile{
		title: "Next eviction",
		help: "Time until a NoExecute taint evicts the next pod. What is planned is left out. " +
			"Due: a deadline has passed and the deletion has not begun.",
		expr:       fmt.Sprintf("%s or %s - 1", timeLeft(deadline), zeroIfAllSynced()),
		unit:       unitCountdown,
		steps:      urgency(),
		valueTexts: []valueText{none, dueText},
	}
}

const strandedHelp = "Pods that will not leave a node that is unreachable or not ready, DaemonSet and mirror pods aside."

// evictedTile asks Prometheus for each replica's last count, so that a restart does not wipe the hour.
// It is never green: no exporter can vouch for the time before it started.
func evictedTile(matchers ...string) tile {
	count := series("taint_evictions_last_hour", append([]string{`planned="false"`}, matchers...)...)
	recent := fmt.Sprintf("last_over_time(%s[1h]) and last_over_time(%s[1h]) > time() - 3600", count, series(lastEviction))
	return tile{
		title: "Evicted in 1 h",
		help: "Pods that the taint controller deleted in the last hour, leaving out nodes that were being drained or scaled down. " +
			"For an hour after an exporter is replaced, the number is an estimate.",
		expr:       fmt.Sprintf("sum(%s) or %s", dedup("namespace", sumWithout("key", recent)), zeroIfAnySynced()),
		steps:      []step{{1, orange}},
		valueTexts: []valueText{{0, "None seen", blue}},
	}
}

// leftOutTile goes with every table of a per-pod metric, since those are capped.
func leftOutTile(metric, table string) tile {
	dropped := series("taint_exporter_series_dropped", fmt.Sprintf("family=%q", metric))
	return tile{
		title: "Rows left out",
		help: fmt.Sprintf("Series that --max-pod-series keeps out of %s. The most urgent are kept, and the other tiles count every pod.",
			table),
		expr:  fmt.Sprintf("sum(%s) > 0 or %s", dedup("", dropped), zeroIfAllSynced()),
		steps: aboveZero(orange),
	}
}

func (t tile) opening(p page) tile {
	t.opens = p
	return t
}
