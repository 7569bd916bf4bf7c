package main

import "fmt"

const blockedSince = "taint_pod_blocked_since_timestamp_seconds"

func scheduling() board {
	const width = 3
	verdict := func(title, name, colour, help string) tile {
		return tile{
			title: title, help: help, width: width,
			expr:  total(pending(inNamespace, fmt.Sprintf("verdict=%q", name))),
			steps: anyIs(colour),
		}
	}
	return board{
		page:  schedulingPage,
		title: "Scheduling",
		help:  "Why pods are Pending, which taints are to blame, and who tolerates them.",
		filters: []filter{
			namespaceFilter,
			{"key", "Taint key", []string{"taint_nodes"}},
		},
		sections: []section{
			{panels: []panel{
				exporterTile().wide(2 * width),
				verdict("Blocked", "blocked", red, "Pending pods that a taint keeps off every node that suits them."),
				verdict("Partly blocked", "partly_blocked", orange, "Pending pods whose open nodes are full, while a tainted node has room."),
				verdict("No matching node", "no_matching_node", blue, "Pending pods whose selector and affinity match no node. No taint is to blame."),
				verdict("No room", "no_room", blue, "Pending pods whose nodes are all too small or full. No taint is to blame."),
				verdict("Undetermined", "undetermined", blue,
					"Pending pods for which an open node has room. Look at volumes, device claims, pod affinity, spread and ports."),
				leftOutTile(blockedSince, "the tables of blocked workloads and pods").wide(width),
				graph{
					title: "Pending pods by verdict",
					help:  "Pods that wait for a node, each counted once.",
					width: half,
					expr:  totalBy("verdict", pending(inNamespace)), legend: "{{verdict}}",
					stacked: true, hues: verdictHues,
				},
				graph{
					title:  "Blocked pods by taint",
					help:   "Pending pods that each taint key is blamed for. A pod counts once for each taint that holds it back.",
					width:  half,
					expr:   totalBy("key", once("namespace, verdict, "+taintLabels, series("taint_blocked_pods", inNamespace, withKey))),
					legend: "{{key}}",
				},
			}},
			{"Who is blocked", blockedPanels()},
			{"Who tolerates", tolerationPanels()},
			{"DaemonSets", []panel{daemonSetGaps()}},
		},
	}
}

func pending(matchers ...string) string {
	return once("namespace, verdict", series("taint_pending_pods", matchers...))
}

func blockedPanels() []panel {
	const workload = "namespace, workload, workload_type, verdict, class, " + taintLabels
	since := series(blockedSince, inNamespace, withKey)
	return []panel{
		list{
			title: "Blocked workloads",
			help:  "Which taint blocks which workload, longest wait first. Incomplete while Rows left out is above 0.",
			columns: []column{
				namespaceColumn, workloadColumn, typeColumn, keyColumn, valueColumn, effectColumn, classColumn, verdictColumn,
				{title: "Pods", expr: perCluster("count", workload, earliest("pod, "+workload, since)), width: 90},
				{title: "Since", expr: millis(earliest(workload, since)), unit: unitDate, width: 180},
			},
			sortBy: "Since",
		},
		list{
			title: "Blocked pods",
			help: "One row for each pod and taint. Run taint-exporter explain pod NAMESPACE/NAME for the fix. " +
				"Incomplete while Rows left out is above 0.",
			columns: []column{
				namespaceColumn, podColumn, keyColumn, valueColumn, effectColumn, verdictColumn,
				{title: "Blocked for", expr: age(earliest("namespace, pod, verdict, "+taintLabels, since)), unit: unitSeconds, width: 130},
			},
			sortBy: "Blocked for", descending: true,
		},
	}
}

func tolerationPanels() []panel {
	tolerating := func(match string) string {
		return once(taintLabels, series("taint_tolerating_pods", withKey, fmt.Sprintf("match=%q", match)))
	}
	nodes := once(taintLabels, series("taint_nodes", withKey))
	return []panel{
		list{
			title: "Tolerations by taint",
			help: "Unfinished pods anywhere in the cluster that tolerate each taint: by its key, or only by a wildcard, " +
				"which is a toleration with no key. A toleration lets a pod onto a node; it does not send it there.",
			columns: []column{
				keyColumn, valueColumn, effectColumn,
				{title: "Nodes", expr: nodes},
				{title: "Pods, by key", expr: tolerating("explicit")},
				{title: "Pods, by wildcard", expr: tolerating("wildcard")},
			},
			sortBy: "Key",
		},
		list{
			title: "Tolerations by namespace",
			help:  "Unfinished pods in each namespace that tolerate each taint, by key or by wildcard.",
			columns: []column{
				keyColumn, valueColumn, effectColumn, namespaceColumn,
				{title: "Pods", expr: once("namespace, "+taintLabels, series("taint_namespace_tolerating_pods", inNamespace, withKey))},
			},
			sortBy: "Key",
		},
	}
}

func daemonSetGaps() list {
	excluded := series("taint_daemonset_excluded_nodes", inNamespace, withKey)
	return list{
		title: "DaemonSet gaps",
		help: "Nodes that a DaemonSet's selector wants and a taint denies. Such a gap creates no Pending pod. " +
			"Many are meant; look first at the class custom.",
		columns: []column{
			namespaceColumn, {title: "DaemonSet", label: "daemonset"}, keyColumn, valueColumn, effectColumn, classColumn,
			{title: "Nodes", expr: once("namespace, daemonset, class, "+taintLabels, excluded), width: 90},
		},
		sortBy: "Nodes", descending: true,
	}
}
