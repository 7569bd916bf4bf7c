package main

import (
	"fmt"
	"strings"
)

const (
	podDeadline         = "taint_pod_eviction_timestamp_seconds"
	lastReplicaDeadline = "taint_workload_last_replica_eviction_timestamp_seconds"
)

func evictions() board {
	lastReplica := earliest("namespace, workload, workload_type", deadlines(lastReplicaDeadline, inNamespace))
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
				tile{
					title: "Losing every replica",
					help:  lastReplicaHelp,
					expr:  fmt.Sprintf("count(%s) or %s", lastReplica, allClear()),
					steps: anyIs(red),
				},
				strandedTile(inNamespace, onNode),
				evictedTile(inNamespace),
				leftOutTile(podDeadline, "the countdown table"),
				countdowns(),
				list{
					title:   "Workloads losing every replica",
					help:    lastReplicaHelp + " The time left is that of the last to go.",
					width:   half,
					columns: []column{timeLeftColumn(lastReplica), namespaceColumn, workloadColumn, typeColumn},
					sortBy:  "Time left",
				},
				list{
					title: "Stranded pods by node",
					help: "Why pods stay on a node that is unreachable or not ready. tolerates_forever: their toleration has no time limit. " +
						"no_eviction_taint: the node has only the NoSchedule taint. stuck_terminating: the node cannot confirm their deletion.",
					width: half,
					columns: []column{
						nodeColumn, namespaceColumn, {title: "Reason", label: "reason"},
						{title: "Pods", expr: once("node, namespace, reason", series("taint_stranded_pods", inNamespace, onNode)), width: 90},
					},
					sortBy: "Pods", descending: true,
				},
			}},
			{"History", historyPanels()},
			{"Nodes", []panel{taintTimeline(), nodeTaints()}},
		},
	}
}

const lastReplicaHelp = "Deployments, ReplicaSets and StatefulSets with two or more replicas, all of them counting down to eviction."

func timeLeftColumn(deadline string) column {
	return column{title: "Time left", expr: timeLeft(deadline), unit: unitCountdown, steps: urgency(), words: []word{due}, width: 120}
}

func countdowns() list {
	// Replicas may disagree on a pod's basis, and with it on the key. Taking one
	// whole series keeps both columns without listing the pod twice.
	soonest := fmt.Sprintf("bottomk by (cluster, namespace, pod) (1, %s)", deadlines(podDeadline, inNamespace, onNode))
	return list{
		title: "Countdowns",
		help: "Pods that a NoExecute taint will evict, soonest first: red under 4 minutes, orange under 15. " +
			"An estimated deadline began before the exporter looked, and can err either way. Incomplete while Rows left out is above 0.",
		columns: []column{
			timeLeftColumn(earliest("namespace, pod, workload, node, key, basis", soonest)),
			namespaceColumn, podColumn, workloadColumn, nodeColumn, keyColumn,
			{title: "Basis", label: "basis", width: 110},
		},
		sortBy: "Time left",
	}
}

func historyPanels() []panel {
	// The exporter forgets an eviction after --counter-retention; Prometheus does not.
	latest := fmt.Sprintf("max_over_time(%s[$__range])", series("taint_last_eviction_timestamp_seconds", inNamespace))
	changes := fmt.Sprintf(`label_join(%s, "event", " ", "key", "change")`, once("key, effect, change", recent(series("taint_changes_total"))))
	evicted := fmt.Sprintf(`label_replace(%s, "key", "unknown taint", "key", "")`,
		once("namespace, key", whatever("planned", recent(series("taint_evictions_total", inNamespace)))))
	return []panel{
		graph{
			title: "Evictions by taint",
			help:  "Pods that the taint controller deleted, planned or not." + recentHelp,
			width: half,
			expr:  totalBy("key", evicted), legend: "{{key}}", minStep: recentStep,
		},
		graph{
			title: "Taint changes",
			help:  "Taints added to and removed from nodes, even those that came and went between two scrapes." + recentHelp,
			width: half,
			expr:  totalBy("event", changes), legend: "{{event}}", minStep: recentStep,
		},
		list{
			title: "Latest evictions",
			help: "When each taint last evicted a pod in each namespace. Planned: the node was being drained or scaled down. " +
				"The key is empty where the exporter could not tell which taint it was.",
			columns: []column{
				{title: "When", expr: millis(once("namespace, key, planned", latest)), unit: unitDate, width: 180},
				namespaceColumn, {title: "Key", label: "key"}, plannedColumn,
			},
			sortBy: "When", descending: true,
		},
	}
}

func taintAdded(matchers ...string) string {
	return series("taint_node_taint_added_timestamp_seconds", append([]string{onNode}, matchers...)...)
}

func taintTimeline() timeline {
	const maxNodes = 20
	effects := []word{{3, "NoExecute", red}, {2, "NoSchedule", orange}, {1, "PreferNoSchedule", blue}}
	var strongest []string
	for _, e := range effects {
		strongest = append(strongest, fmt.Sprintf("%d * %s", e.value, perCluster("group", "node, key", taintAdded(fmt.Sprintf("effect=%q", e.text)))))
	}
	// Ranking at the end of the range picks the same nodes for every step.
	newest := fmt.Sprintf("topk(%d, %s)", maxNodes, once("node", fmt.Sprintf("max_over_time(%s[$__range] @ end())", taintAdded())))
	return timeline{
		title: "Taint timeline",
		help: fmt.Sprintf("When a node carried each taint key, coloured by its strongest effect. Choose a node above; "+
			"of many, the %d most recently tainted are shown.", maxNodes),
		expr:   fmt.Sprintf("(%s) and on (cluster, node) %s", strings.Join(strongest, " or "), newest),
		legend: "{{cluster}} {{node}} {{key}}",
		words:  effects,
	}
}

func nodeTaints() list {
	const labels = "node, " + taintLabels
	pods := func(tolerated bool) string {
		counted := series("taint_node_pods", onNode, fmt.Sprintf(`tolerated="%t"`, tolerated))
		return fmt.Sprintf("%s or 0 * %s", once(labels, counted), once(labels, taintAdded()))
	}
	return list{
		title: "Taints on nodes",
		help: "Each node's taints, newest first, and the unfinished pods on the node that do and do not tolerate them. " +
			"A taint that was there before the exporter looked, and has no timestamp, may be older than shown.",
		columns: []column{
			nodeColumn, keyColumn, valueColumn, effectColumn,
			{title: "Age", expr: age(earliest(labels, taintAdded())), unit: unitSeconds},
			{title: "Pods tolerating", expr: pods(true)},
			{title: "Pods not tolerating", expr: pods(false)},
		},
		sortBy: "Age",
	}
}
