package main

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// meaningsOf explains the values of a column, for a panel's description.
func meaningsOf[K ~string](table terms.Table[K]) string {
	var text strings.Builder
	for _, term := range table {
		fmt.Fprintf(&text, " %s: %s", term.Name, term.Meaning)
	}
	return text.String()
}

// withBecause adds to each finding's time the label that says why, from one replica.
func withBecause(subject, times, causes string) string {
	return fmt.Sprintf("%s + on (cluster, %s) group_left (because) 0 * topk by (cluster, %[2]s) (1, %[3]s)",
		dedupEarliest(subject, times), subject, causes)
}

func downWorkloads(matchers ...string) list {
	kinds := ofKind(report.WorkloadDown, report.QuorumLost)
	since := withBecause("kind, namespace, workload", series(findingValue, append([]string{kinds}, matchers...)...), series(findingCause))
	return list{
		title: "Workloads that are down",
		help: "Workloads in which no pod serves, or no majority does, and that will not recover by themselves. " +
			"Run taint-exporter report for the fix.",
		width: 2 * third, height: shortHeight,
		columns: []column{
			ageColumn("Down for", since), namespaceColumn, workloadColumn.withMinWidth(190),
			{title: "Finding", label: "kind", width: 125, shown: labelsOf(terms.Table[report.Kind]{
				terms.FindingKinds.Of(report.WorkloadDown), terms.FindingKinds.Of(report.QuorumLost),
			})},
			{title: "Why", label: "because", minWidth: 215, shown: labelsOf(terms.Becauses)},
		},
		sortBy: "Down for", descending: true,
	}
}

func heldDrains(matchers ...string) list {
	kind := ofKind(report.DrainStuck)
	since := withBecause("node", series(findingValue, append([]string{kind}, matchers...)...), series(findingCause, kind))
	return list{
		title: "Drains that are held",
		help: "Nodes that are cordoned or marked for removal, with only pods left that cannot go, however briefly. " +
			"Run taint-exporter explain node NAME for the way out.",
		height: shortHeight,
		columns: []column{
			ageColumn("Held for", since),
			nodeColumn,
			{title: "Held by", label: "because", minWidth: 200, shown: labelsOf(terms.HolderKinds)},
		},
		sortBy: "Held for", descending: true,
	}
}

func downZones() list {
	kind := ofKind(report.ZoneDown)
	zone := zoneColumn
	zone.label = collector.DownZoneLabel
	return list{
		title: "Zones that are down",
		help:  meaning(report.ZoneDown) + " Nodes that are parked or went down as planned are left out.",
		width: third, height: shortHeight,
		columns: []column{
			ageColumn("Down for", dedupEarliest(zone.label, series(findingValue, kind))),
			countColumn("Dead nodes", dedup(zone.label, series(findingCause, kind))),
			zone,
		},
		sortBy: "Zone",
	}
}
