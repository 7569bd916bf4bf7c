package main

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// meanings explains the values of a column, for a panel's description.
func meanings[K ~string](table terms.Table[K]) string {
	var text strings.Builder
	for _, term := range table {
		fmt.Fprintf(&text, " %s: %s", term.Name, term.Meaning)
	}
	return text.String()
}

// withCause adds to each finding's time the labels of its cause, from one replica.
func withCause(subject, causeLabels string, matchers ...string) string {
	return fmt.Sprintf("%s + on (cluster, %s) group_left (%s) 0 * topk by (cluster, %[2]s) (1, %[4]s)",
		earliest(subject, series(findingValue, matchers...)), subject, causeLabels, series(findingCause))
}

func downWorkloads(matchers ...string) list {
	kinds := ofKind(report.WorkloadDown, report.QuorumLost)
	since := withCause("kind, namespace, workload", "because", append([]string{kinds}, matchers...)...)
	return list{
		title:  "Workloads that are down",
		help:   "Workloads in which no pod serves, or no majority does, and that will not recover by themselves. Run taint-exporter report for the fix.",
		height: shortHeight,
		columns: []column{
			ageColumn("Down for", since), namespaceColumn, workloadColumn,
			{title: "Finding", label: "kind", width: 130, shown: labelsOf(terms.Table[report.Kind]{
				terms.FindingKinds.Of(report.WorkloadDown), terms.FindingKinds.Of(report.QuorumLost),
			})},
			{title: "Why", label: "because", least: 300, shown: labelsOf(terms.Becauses)},
		},
		sortBy: "Down for", descending: true,
	}
}

func downZones() list {
	kind := ofKind(report.ZoneDown)
	return list{
		title:  "Zones that are down",
		help:   meaning(report.ZoneDown) + " Nodes that are parked or went down as planned are left out.",
		height: shortHeight - 2,
		columns: []column{
			ageColumn("Down for", earliest("zone", series(findingValue, kind))),
			countColumn("Dead nodes", once("zone", series(findingCause, kind))),
			zoneColumn,
		},
		sortBy: "Zone",
	}
}
