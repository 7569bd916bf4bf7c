package main

import "fmt"

// The tiles here appear on more than one dashboard.

func exporterTile() tile {
	return tile{
		title: "Exporter",
		help: "Whether the rest of this dashboard can be trusted: the worst state among the chosen clusters. " +
			"Missing: no replica is scraped. Not synced: no replica has a live view of the cluster. " +
			"Demo data and Saved dump: an exporter is not reading a cluster at all.",
		expr: worstState(),
		words: []word{
			{stateMissing, "Missing", red},
			{stateNotSynced, "Not synced", red},
			{stateDemo, "Demo data", purple},
			{stateDump, "Saved dump", purple},
			{stateSynced, "Synced", green},
		},
	}
}

func nextEvictionTile(matchers ...string) tile {
	// Zero would mean now.
	none := word{-1, "None", green}
	deadline := fmt.Sprintf("min(%s)", deadlines("taint_node_next_eviction_timestamp_seconds", matchers...))
	return tile{
		title: "Next eviction",
		help:  "Time until a NoExecute taint evicts the next pod. Due: a deadline has passed and the deletion has not begun.",
		expr:  fmt.Sprintf("%s or %s - 1", timeLeft(deadline), allClear()),
		unit:  unitCountdown,
		steps: urgency(),
		words: []word{none, due},
	}
}

func strandedTile(matchers ...string) tile {
	return tile{
		title: "Stranded pods",
		help:  "Pods that will not leave a node that is unreachable or not ready, DaemonSet and mirror pods aside.",
		expr:  total(once("node, namespace", whatever("reason", series("taint_stranded_pods", matchers...)))),
		steps: anyIs(red),
	}
}

func evictedTile(matchers ...string) tile {
	counter := series("taint_evictions_total", append([]string{`planned="false"`}, matchers...)...)
	return tile{
		title: "Evicted in the last hour",
		help: "Pods that the taint controller deleted, leaving out nodes that were being drained or scaled down. " +
			"It can be too low if every replica of the exporter was replaced in that hour.",
		expr:  total(once("namespace", whatever("key", growthInLastHour(counter)))),
		steps: anyIs(orange),
	}
}

// leftOutTile goes with every table of a per-pod metric, since those are capped.
func leftOutTile(metric, table string) tile {
	return tile{
		title: "Rows left out",
		help: fmt.Sprintf("Series that --max-pod-series keeps out of %s. The most urgent are kept, and the other tiles count every pod.",
			table),
		expr:  total(once("", series("taint_exporter_series_dropped", fmt.Sprintf("family=%q", metric)))),
		steps: anyIs(orange),
	}
}

func (t tile) opening(p page) tile {
	t.opens = p
	return t
}

func (t tile) wide(width uint32) tile {
	t.width = width
	return t
}
