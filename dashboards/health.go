package main

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/collector"
)

func healthPanels() []panel {
	withVersion := fmt.Sprintf("%s * on (%s) group_left () %s", series("taint_exporter_build_info"), replica, state())
	down := dedup("job, instance", series("up")+" == 0")
	states := fmt.Sprintf("%s or on (%s) %s", dedup("job, instance, version", withVersion), replica, down)
	lastContact := series("taint_exporter_last_contact_timestamp_seconds", `resource=~"nodes|pods"`)
	failed := fmt.Sprintf("round(increase(%s[$__rate_interval])) > 0", series("taint_exporter_notifications_failed_total"))
	return []panel{
		list{
			title: "Replicas",
			help: "The exporters that are scraped, and targets of their jobs that are down. " +
				"One synced replica for each cluster is enough.",
			width: 2 * third, height: shortHeight,
			columns: []column{
				{title: "State", expr: states, width: 110,
					valueTexts: append([]valueText{{collector.StateMissing, "Down", red}}, stateTexts...)},
				{title: "Instance", label: "instance", minWidth: 305},
				{title: "Job", label: "job", minWidth: 130},
				{title: "Version", label: "version", minWidth: 100},
			},
			sortBy: "State",
		},
		list{
			title: "Kinds that cannot be read",
			help: "Optional kinds that no synced replica can read, for lack of permission as a rule. " +
				"Panels that need one are empty or incomplete.",
			width: third, height: shortHeight,
			rows:    dedup("resource", synced(series("taint_exporter_resource_available"))) + " == 0",
			columns: []column{{title: "Resource", label: "resource", minWidth: 200}},
			sortBy:  "Resource",
		},
		graph{
			title: "Silence from the API server",
			help: "Time since the last list, event or bookmark of nodes and of pods, for the best replica of the worst cluster. " +
				"A minute or so is usual for a quiet resource.",
			width:  2 * third,
			expr:   fmt.Sprintf("max by (resource) (%s)", age(dedup("resource", lastContact))),
			legend: "{{resource}}", unit: unitSeconds,
		},
		graph{
			title: "Failed notifications",
			help: "Posts to each Alertmanager that failed, in the step or a little longer before each point. " +
				"There are none without --alertmanager.url.",
			width:  third,
			expr:   totalBy("alertmanager", dedup("alertmanager", failed)),
			legend: "{{alertmanager}}",
		},
	}
}
