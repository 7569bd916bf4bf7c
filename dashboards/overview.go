package main

import "fmt"

func overview() board {
	return board{
		page:  overviewPage,
		title: "Overview",
		help:  "Is a taint causing trouble now?",
		sections: []section{
			{panels: []panel{
				exporterTile(),
				tile{
					title: "Blocked pods",
					help:  "Pending pods that a taint keeps off every node that suits them, or off the only ones with room. Each pod counts once.",
					expr:  total(once("namespace", whatever("verdict", series("taint_pending_pods", `verdict=~"blocked|partly_blocked"`)))),
					steps: anyIs(red),
					opens: schedulingPage,
				},
				nextEvictionTile().opening(evictionsPage),
				tile{
					title: "Stuck taints",
					help:  stuckHelp,
					expr:  fmt.Sprintf("count(%s) or %s", stuck(), allClear()),
					steps: anyIs(red),
				},
				strandedTile().opening(evictionsPage),
				evictedTile().opening(evictionsPage),
			}},
			{"Needs attention", []panel{blockingTaints(), stuckTaints()}},
			{"Taints", taintPanels()},
			{"Capacity", capacityPanels()},
			{"Exporter health", healthPanels()},
		},
	}
}

const stuckHelp = "Startup taints over 10 minutes old and blocking disruption taints over an hour old, on each node. " +
	"These are the default thresholds of TaintStartupStuck and TaintDisruptionStuck."

// stuck is the age of each taint that should have gone by now.
func stuck() string {
	older := func(seconds int, matchers ...string) string {
		added := series("taint_node_taint_added_timestamp_seconds", matchers...)
		return fmt.Sprintf("%s > %d", age(earliest("node, class, "+taintLabels, added)), seconds)
	}
	return older(10*60, `class="startup"`) + " or " + older(60*60, `class="disruption"`, `effect!="PreferNoSchedule"`)
}

func stuckTaints() list {
	return list{
		title: "Nodes with a stuck taint",
		help:  stuckHelp + " Run taint-exporter explain node NAME to see who should remove one.",
		columns: []column{
			nodeColumn, keyColumn, valueColumn, effectColumn, classColumn,
			{title: "Age", expr: stuck(), unit: unitSeconds},
		},
		sortBy: "Age", descending: true,
	}
}

func blockingTaints() list {
	const labels = "namespace, verdict, class, " + taintLabels
	return list{
		title: "Taints that block pods",
		help:  "Each taint that is blamed for pending pods, by namespace. A pod held back by two taints is in two rows.",
		columns: []column{
			namespaceColumn, keyColumn, valueColumn, effectColumn, classColumn, verdictColumn,
			{title: "Pods", expr: once(labels, series("taint_blocked_pods")), width: 90},
			{title: "Since", expr: millis(earliest(labels, series("taint_oldest_blocked_timestamp_seconds"))), unit: unitDate, width: 180},
		},
		sortBy: "Since",
	}
}

func taintPanels() []panel {
	nodes := once("class, "+taintLabels, series("taint_nodes"))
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
			columns: []column{keyColumn, valueColumn, effectColumn, classColumn, {title: "Nodes", expr: nodes, width: 90}},
			sortBy:  "Nodes", descending: true,
		},
	}
}

func capacityPanels() []panel {
	allocatable := func(matchers ...string) string {
		return once("resource, class", series("taint_allocatable", matchers...))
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
		shares{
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

func healthPanels() []panel {
	const replica = "job, instance"
	with := func(label, metric string) string {
		return fmt.Sprintf("* on (cluster, %s) group_left (%s) topk by (cluster, %[1]s) (1, %[3]s)", replica, label, series(metric))
	}
	state := fmt.Sprintf("(%s + 1) %s %s or on (cluster, %s) %s",
		once(replica, series("taint_exporter_synced")),
		with("version", "taint_exporter_build_info"),
		with("source", "taint_exporter_source_info"),
		replica, once(replica, series("up")+" == 0"))
	return []panel{
		list{
			title: "Replicas",
			help:  "The exporters that are scraped, and targets of their jobs that are down. One synced replica for each cluster is enough.",
			width: half,
			columns: []column{
				{title: "Job", label: "job"},
				{title: "Instance", label: "instance"},
				{title: "Version", label: "version"},
				{title: "Source", label: "source"},
				{title: "State", expr: state, words: []word{{0, "Down", red}, {1, "Not synced", red}, {2, "Synced", green}}},
			},
			sortBy: "State",
		},
		graph{
			title: "Silence from the API server",
			help: "Time since the last list, event or bookmark, for the best replica of the worst cluster. " +
				"A minute or so is usual for a quiet resource.",
			width:  quarter,
			expr:   fmt.Sprintf("max by (resource) (%s)", age(once("resource", series("taint_exporter_last_contact_timestamp_seconds")))),
			legend: "{{resource}}", unit: unitSeconds,
		},
		graph{
			title:  "Failed notifications",
			help:   "Posts to each Alertmanager that failed. There are none without --alertmanager.url." + recentHelp,
			width:  quarter,
			expr:   totalBy("alertmanager", once("alertmanager", recent(series("taint_exporter_notifications_failed_total")))),
			legend: "{{alertmanager}}", minStep: recentStep,
		},
	}
}
