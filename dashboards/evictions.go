package main

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

const (
	podDeadline         = "taint_pod_eviction_timestamp_seconds"
	lastReplicaDeadline = "taint_workload_last_replica_eviction_timestamp_seconds"
	lastEviction        = "taint_last_eviction_timestamp_seconds"
)

func evictions() board {
	return board{
		page:  evictionsPage,
		title: "Evictions and nodes",
		help:  "Which pods a taint is about to evict, which it has evicted, and each node's taints over time.",
		filters: []filter{
			namespaceFilter,
			{"node", "Node", []string{"taint_node_taints"}},
		},
		sections: []section{
			{panels: []panel{
				exporterTile(),
				nextEvictionTile(onNode),
				losingTile(inNamespace),
				tile{
					title: "Stranded pods",
					help:  strandedHelp + " Planned ones count too.",
					expr:  total(series("taint_stranded_pods", inNamespace, onNode)),
					steps: aboveZero(orange),
				},
				evictedTile(inNamespace),
				leftOutTile(podDeadline, "the countdown table"),
				downWorkloads(inNamespace), downZones(), countdowns(), losingWorkloads(), countdownsByPlace(), strandedPods(),
			}},
			{"History", historyPanels()},
			{"Nodes", []panel{heldDrains(onNode), taintTimeline(), nodeTaints(), taintedDevices()}},
		},
	}
}

func countdowns() list {
	// Replicas may disagree on a pod's basis, and with it on the key. Taking one
	// whole series keeps both columns without listing the pod twice.
	soonest := fmt.Sprintf("bottomk by (cluster, namespace, pod) (1, %s)", synced(series(podDeadline, inNamespace, onNode)))
	return list{
		title: "Countdowns",
		help: "Pods that a NoExecute taint will evict, soonest first: red under 4 minutes, orange under 15. " +
			"An estimated deadline began before the exporter looked, and can err either way. " +
			"Incomplete while Rows left out is above 0." + shortKeysHelp,
		columns: []column{
			timeLeftColumn(dedupEarliest("namespace, pod, node, key, basis", soonest), dueText),
			namespaceColumn, podColumn, nodeColumn, keyColumn.short(115),
			{title: "Basis", label: "basis", width: 85},
		},
		sortBy: "Time left",
	}
}

func losingWorkloads() list {
	deadline := dedupEarliest("namespace, workload", series(findingValue, ofKind(report.LosingAllReplicas), inNamespace))
	return list{
		title: "Workloads losing all replicas",
		help:  meaning(report.LosingAllReplicas) + " The time left is that of the last to go. What is planned is left out.",
		width: half, height: shortHeight,
		columns: []column{timeLeftColumn(deadline, valueText{0, "None", red}), namespaceColumn, workloadColumn},
		sortBy:  "Time left",
	}
}

func countdownsByPlace() list {
	pods := dedup("node", series(findingCause, ofKind(report.CountingDown), onNode))
	return list{
		title: "Countdowns by zone and pool",
		help:  "All pods that are counting down, whatever the cap. What is planned is left out.",
		width: half, height: shortHeight,
		columns: []column{
			countColumn("Pods", perCluster("sum", "zone, pool", withZoneAndPool(pods))),
			countColumn("Nodes", perCluster("count", "zone, pool", withZoneAndPool(pods))),
			zoneColumn, poolColumn,
		},
		sortBy: "Pods", descending: true,
	}
}

func strandedPods() list {
	return list{
		title:  "Stranded pods by node",
		help:   "Why pods stay on a node that is unreachable or not ready." + meaningsOf(terms.StrandReasons),
		height: shortHeight,
		columns: []column{
			countColumn("Pods", withZoneAndPool(dedup("node, namespace, reason", series("taint_stranded_pods", inNamespace, onNode)))),
			namespaceColumn, {title: "Reason", label: "reason", width: 140}, nodeColumn, zoneColumn, poolColumn,
		},
		sortBy: "Pods", descending: true,
	}
}

func historyPanels() []panel {
	// The exporter forgets an eviction after --counter-retention; Prometheus does not.
	latest := fmt.Sprintf("max_over_time(%s[$__range])", series(lastEviction, inNamespace))
	recentChanges := dedup("key, effect, change", busiest(series("taint_changes_last_5m")))
	changes := fmt.Sprintf(`label_join(%s, "event", " ", "key", "change")`, recentChanges)
	evicted := fmt.Sprintf(`label_replace(%s, "key", "unknown taint", "key", "")`,
		dedup("namespace, key", sumWithout("planned", busiest(series("taint_evictions_last_5m", inNamespace)))))
	return []panel{
		graph{
			title: "Evictions by taint",
			help:  "Pods that the taint controller deleted, planned or not." + busiestHelp,
			width: half,
			expr:  totalBy("key", evicted), legend: "{{key}}",
		},
		graph{
			title: "Taint changes",
			help:  "Taints added to and removed from nodes, even those that came and went between two scrapes." + busiestHelp,
			width: half,
			expr:  totalBy("event", changes), legend: "{{event}}",
		},
		list{
			title: "Latest evictions",
			help: "When each taint last evicted a pod in each namespace. Planned: the node was being drained or scaled down. " +
				"The key is empty where the exporter could not tell which taint it was.",
			height: shortHeight,
			columns: []column{
				{title: "When", expr: millis(dedup("namespace, key, planned", latest)), unit: unitDate, width: 170},
				namespaceColumn, keyColumn.unlinked(), plannedColumn,
			},
			sortBy: "When", descending: true,
		},
	}
}
