package main

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

const blockedSince = "taint_pod_blocked_since_timestamp_seconds"

func scheduling() board {
	return board{
		page:  schedulingPage,
		title: "Scheduling",
		help:  "Why pods are Pending, which taints are to blame, and who tolerates them.",
		filters: []filter{
			namespaceFilter,
			{"key", "Taint key", []string{"taint_nodes", "taint_pool_taints", "taint_devices", podDeadline}},
		},
		sections: []section{
			{panels: append([]panel{
				exporterTile(),
				verdictTile(blame.Blocked, orange),
				verdictTile(blame.PartlyBlocked, orange),
				rejectedTile(inNamespace),
				verdictTile(blame.Undetermined, blue),
				leftOutTile(blockedSince, "the tables of blocked workloads and pods"),
			}, pendingPanels()...)},
			{"Who is blocked", blockedPanels()},
			{"Who tolerates", append(tolerationPanels(), toleratingClaims())},
			{"DaemonSets and pools", []panel{daemonSetGaps(), poolTaints()}},
		},
	}
}

func verdictTile(verdict blame.Verdict, colour string) tile {
	term := terms.Verdicts.Of(verdict)
	return tile{
		title: term.Label,
		help:  "Pending pods with this verdict. " + term.Meaning,
		expr:  total(series("taint_pending_pods", inNamespace, fmt.Sprintf("verdict=%q", verdict))),
		steps: aboveZero(colour),
	}
}

func pendingPanels() []panel {
	pending := dedup("namespace, verdict", series("taint_pending_pods", inNamespace))
	const help = "Pods that wait for a node, each under one verdict. Only blocked and partly_blocked blame a taint."
	return []panel{
		list{
			title:   "Pending pods now",
			help:    help + " One that begins with unmet_ names what rules out the last nodes.",
			width:   third,
			columns: []column{countColumn("Pods", pending), verdictColumn, namespaceColumn},
			sortBy:  "Pods", descending: true,
		},
		graph{
			title: "Pending pods by verdict",
			help:  help,
			width: third,
			expr:  totalBy("verdict", pending), legend: "{{verdict}}",
			stacked: true, hues: verdictHues,
		},
		graph{
			title:  "Blocked pods by taint",
			help:   "Pending pods that each taint key is blamed for. A pod counts once for each taint that holds it back.",
			width:  third,
			expr:   totalBy("key", dedup("namespace, verdict, "+taintLabels, series("taint_blocked_pods", inNamespace, withKey))),
			legend: "{{key}}",
		},
	}
}

func blockedPanels() []panel {
	const workload = "namespace, workload, verdict, key, value"
	since := series(blockedSince, inNamespace, withKey)
	return []panel{
		list{
			title: "Blocked workloads",
			help:  "Which taint blocks which workload, longest wait first. Incomplete while Rows left out is above 0.",
			columns: []column{
				countColumn("Pods", perCluster("count", workload, dedupEarliest("pod, "+workload, since))),
				ageColumn("Longest", dedupEarliest(workload, since)),
				namespaceColumn, workloadColumn, keyColumn, valueColumn, verdictColumn,
			},
			sortBy: "Longest", descending: true,
		},
		list{
			title: "Blocked pods",
			help: "One row for each pod and taint. Run taint-exporter explain pod NAMESPACE/NAME for the fix. " +
				"Incomplete while Rows left out is above 0.",
			columns: []column{
				ageColumn("Waiting", dedupEarliest("namespace, pod, "+taintLabels, since)),
				namespaceColumn, podColumn, keyColumn, valueColumn, effectColumn,
			},
			sortBy: "Waiting", descending: true,
		},
		list{
			title: "Pods that a kubelet rejected",
			help: "Failed pods that were bound to a node whose taint they do not tolerate. " +
				"They are listed until deleted, even once the taint has gone.",
			height: shortHeight,
			columns: []column{
				countColumn("Pods", withZoneAndPool(dedup("namespace, node", series("taint_rejected_pods", inNamespace)))),
				namespaceColumn, nodeColumn, zoneColumn, poolColumn,
			},
			sortBy: "Pods", descending: true,
		},
	}
}

func tolerationPanels() []panel {
	tolerating := func(match string) string {
		return dedup(taintLabels, series("taint_tolerating_pods", withKey, fmt.Sprintf("match=%q", match)))
	}
	return []panel{
		list{
			title: "Tolerations by taint",
			help: "Unfinished pods anywhere in the cluster that tolerate each taint: by its key, or only by a wildcard, " +
				"which is a toleration with no key. A toleration lets a pod onto a node; it does not send it there.",
			columns: []column{
				countColumn("Nodes", dedup(taintLabels, series("taint_nodes", withKey))),
				countColumn("Pods, by key", tolerating("explicit")),
				countColumn("Pods, by wildcard", tolerating("wildcard")),
				keyColumn, valueColumn, effectColumn,
			},
			sortBy: "Key",
		},
		list{
			title: "Tolerations by namespace",
			help:  "Unfinished pods in each namespace that tolerate each taint, by key or by wildcard.",
			columns: []column{
				countColumn("Pods", dedup("namespace, "+taintLabels, series("taint_namespace_tolerating_pods", inNamespace, withKey))),
				namespaceColumn, keyColumn, valueColumn, effectColumn,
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
			countColumn("Nodes", dedup("namespace, daemonset, class, "+taintLabels, excluded)),
			namespaceColumn, {title: "DaemonSet", label: "daemonset", minWidth: 245},
			keyColumn, valueColumn, strictEffectColumn, classColumn,
		},
		sortBy: "Nodes", descending: true,
	}
}

func poolTaints() list {
	return list{
		title:  "Taints of node pools",
		help:   "The taints that each Karpenter NodePool or machine set gives its nodes. A pool can block a pod while it has no node.",
		height: shortHeight,
		rows:   dedup("pool, kind, class, "+taintLabels, series("taint_pool_taints", withKey)),
		columns: []column{
			{title: "Pool", label: "pool", minWidth: 260}, {title: "Kind", label: "kind", width: 155},
			keyColumn, valueColumn, effectColumn, classColumn,
		},
		sortBy: "Pool",
	}
}
