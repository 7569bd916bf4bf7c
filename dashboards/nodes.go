package main

import "fmt"

const taintAdded = "taint_node_taint_added_timestamp_seconds"

func taintTimeline() timeline {
	const maxNodes = 20
	t := timeline{
		title: "Taint timeline",
		help: fmt.Sprintf("When a node carried each taint, coloured by its effect. Choose a node above; "+
			"of many, the %d most recently tainted are shown.", maxNodes),
		legend:     "{{cluster}} {{node}} {{key}}:{{effect}}",
		valueTexts: []valueText{{3, "NoExecute", red}, {2, "NoSchedule", orange}, {1, "PreferNoSchedule", blue}},
	}
	// Ranking at the end of the range picks the same nodes for every step.
	lastTainted := fmt.Sprintf("max_over_time(%s[$__range] @ end())", series(taintAdded, onNode))
	newest := fmt.Sprintf("topk(%d, %s)", maxNodes, dedup("node", lastTainted))
	for _, effect := range t.valueTexts {
		carried := perCluster("group", "node, key, effect", series(taintAdded, fmt.Sprintf("effect=%q", effect.text)))
		t.exprs = append(t.exprs, fmt.Sprintf("%d * %s and on (cluster, node) %s", effect.value, carried, newest))
	}
	return t
}

func nodeTaints() list {
	const labels = "node, " + taintLabels
	pods := func(tolerated bool) string {
		return dedup(labels, series("taint_node_pods", onNode, fmt.Sprintf(`tolerated="%t"`, tolerated)))
	}
	return list{
		title: "Taints on nodes, and the pods there that tolerate them",
		help: "Each node's taints, newest first, and the unfinished pods on the node that tolerate them and that do not. " +
			"A taint that was there before the exporter looked, and has no timestamp, may be older than shown." + shortKeysHelp,
		columns: []column{
			ageColumn("Age", dedupEarliest(labels, series(taintAdded, onNode))),
			countColumn("Tolerate", pods(true)), countColumn("Do not", pods(false)),
			nodeColumn, keyColumn.short(195), valueColumn, effectColumn,
		},
		sortBy: "Age",
	}
}
