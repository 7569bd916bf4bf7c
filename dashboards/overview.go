package main

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

func overview() board {
	attention := findingList("Critical findings and warnings",
		"What has passed its configured threshold, and is neither planned nor accepted.", `severity!="info"`)
	attention.height = panelHeight + 2
	return board{
		page:  overviewPage,
		title: "Overview",
		help:  "Is a taint causing trouble now?",
		sections: []section{
			{panels: overviewTiles()},
			{"Needs attention", []panel{attention, downWorkloads(), downZones(), blockingTaints(), stuckTaints()}},
			{"Worth a look", []panel{
				findingList("Other findings", "What has not reached its threshold yet, long cordons and risky tolerations.",
					`severity="info"`),
				heldDrains(),
			}},
			{"Taints", taintPanels()},
			{"Capacity", capacityPanels()},
			{"Exporter health", healthPanels()},
		},
	}
}

func overviewTiles() []panel {
	count := func(title, help string, kinds ...report.Kind) tile { return findingTile(title, help, kinds) }
	return []panel{
		exporterTile(),
		severityTile("Critical", report.Critical, red),
		severityTile("Warnings", report.Warning, orange),
		count("Workloads down", meaning(report.WorkloadDown), report.WorkloadDown).opening(evictionsPage),
		losingTile().opening(evictionsPage),
		nextEvictionTile().opening(evictionsPage),

		count("Blocked pods", "Pending pods that a taint keeps off every node that suits them, or off the only ones with room.",
			report.PodsBlocked, report.PodsPartlyBlocked).opening(schedulingPage),
		rejectedTile().opening(schedulingPage),
		count("Stuck taints", stuckHelp, report.StartupStuck, report.DisruptionStuck, report.CordonedLong),
		count("Stranded pods", strandedHelp, report.PodsStranded).opening(evictionsPage),
		count("Overdue pods", "Pods that outlive their deadline by more than the configured threshold.",
			report.EvictionOverdue).opening(evictionsPage),
		evictedTile().opening(evictionsPage),
	}
}

func blockingTaints() list {
	const labels = "namespace, verdict, " + taintLabels
	return list{
		title: "Taints that block pods",
		help:  "Each taint that is blamed for pending pods, by namespace. A pod held back by two taints is in two rows.",
		columns: []column{
			countColumn("Pods", dedup(labels, series("taint_blocked_pods"))),
			ageColumn("Longest", dedupEarliest(labels, series("taint_oldest_blocked_timestamp_seconds"))),
			namespaceColumn, keyColumn, valueColumn, effectColumn, verdictColumn,
		},
		sortBy: "Longest", descending: true,
	}
}

func taintPanels() []panel {
	nodes := dedup("class, "+taintLabels, series("taint_nodes"))
	keys := perCluster("group", "node, key, class", series(taintAdded))
	return []panel{
		graph{
			title: "Taints by class",
			help:  "Taints on nodes. A node with two taints counts twice.",
			width: third,
			expr:  totalBy("class", nodes), legend: "{{class}}",
			stacked: true, hues: classHues,
		},
		list{
			title:   "Taints in use",
			help:    "Every taint, and how many nodes carry it.",
			width:   2 * third,
			columns: []column{countColumn("Nodes", nodes), keyColumn, valueColumn, effectColumn, classColumn},
			sortBy:  "Nodes", descending: true,
		},
		list{
			title: "Tainted nodes by zone and pool",
			help:  "Where each taint key is. Zone and pool come from the node labels that labels.node names in the configuration.",
			columns: []column{
				countColumn("Nodes", perCluster("count", "zone, pool, key, class", withZoneAndPool(keys))),
				zoneColumn, poolColumn, keyColumn, classColumn,
			},
			sortBy: "Nodes", descending: true,
		},
	}
}

func capacityPanels() []panel {
	allocatable := func(matchers ...string) string {
		return dedup("resource, class", series("taint_allocatable", matchers...))
	}
	byClass := func(name, resource, unit string) graph {
		return graph{
			title: name + " by class",
			help:  "Allocatable capacity, used or not. Each node counts once: as open, or under the class of the taint that closes it.",
			width: quarter,
			expr:  sumBy("class", allocatable(fmt.Sprintf("resource=%q", resource))), legend: "{{class}}", unit: unit,
			stacked: true, hues: classHues,
		}
	}
	all := sumBy("resource", allocatable())
	return []panel{
		barGauge{
			title:  "Open capacity",
			help:   "The share of each resource that is on nodes with no NoSchedule or NoExecute taint, used or not.",
			width:  quarter,
			expr:   fmt.Sprintf("(%s or 0 * %s) / (%[2]s > 0)", sumBy("resource", allocatable(`class="open"`)), all),
			legend: "{{resource}}",
		},
		byClass("CPU cores", "cpu", unitCount),
		byClass("Memory", "memory", unitBytes),
		graph{
			title: "General nodes closed",
			help: "Of the nodes that no dedicated or custom taint reserves, the share that a condition or startup taint has closed " +
				"for over 10 minutes, in the worst cluster. TaintClusterMostlyClosed fires above a half by default.",
			width: quarter,
			expr:  fmt.Sprintf("max(%s)", series("taint_closed_nodes_ratio")), legend: "closed", unit: unitShare,
		},
	}
}
