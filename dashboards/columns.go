package main

import (
	"cmp"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// A column shows either a label of a list's queries or the value of one of them.
type column struct {
	title string
	// In pixels. A column has a fixed width, or takes its share of the rest and no less than minWidth.
	width, minWidth int

	label string
	links []dashboard.DashboardLink
	hues  []hue
	// shown replaces the label's values.
	shown []dashboard.ValueMapping

	expr, unit string
	steps      []step
	valueTexts []valueText
}

// The names of nodes and of replicas differ only near their ends, so those columns hold a long one whole.
var (
	clusterColumn  = column{title: "Cluster", label: "cluster", minWidth: 100}
	podColumn      = column{title: "Pod", label: "pod", minWidth: 305}
	workloadColumn = column{title: "Workload", label: "workload", minWidth: 210}
	zoneColumn     = column{title: "Zone", label: "zone", minWidth: 125}
	poolColumn     = column{title: "Pool", label: "pool", minWidth: 130}
	// Not "Value": an override by that name would also match the query's value.
	valueColumn  = column{title: "Taint value", label: "value", minWidth: 115}
	effectColumn = column{title: "Effect", label: "effect", width: 135}
	// This has no room for PreferNoSchedule.
	strictEffectColumn = column{title: "Effect", label: "effect", width: 100}
	classColumn        = column{title: "Class", label: "class", width: 90}
	verdictColumn      = column{title: "Verdict", label: "verdict", width: 145, hues: verdictHues}
	plannedColumn      = column{title: "Planned", label: "planned", width: 95}

	nodeColumn = column{title: "Node", label: "node", minWidth: 395, links: []dashboard.DashboardLink{
		evictionsPage.cellLink("This node's taints and evictions", "node"),
	}}
	keyColumn = column{title: "Key", label: "key", minWidth: 260, links: []dashboard.DashboardLink{
		schedulingPage.cellLink("Who is blocked by this taint, and who tolerates it", "key"),
	}}
	namespaceColumn = column{title: "Namespace", label: "namespace", minWidth: 110, links: []dashboard.DashboardLink{
		schedulingPage.cellLink("Scheduling in this namespace", "namespace"),
		evictionsPage.cellLink("Evictions in this namespace", "namespace"),
	}}
)

// unlinked is for a value that the other dashboard may not offer, such as a key that is on no node.
func (c column) unlinked() column {
	c.links = nil
	return c
}

func (c column) withMinWidth(pixels int) column {
	c.minWidth = pixels
	return c
}

const shortKeysHelp = " Keys are shown without node.kubernetes.io/."

// short is for keys beside a node and much else, where there is little room and most have this prefix.
func (c column) short(minWidth int) column {
	c.shown = withoutPrefix(`node\.kubernetes\.io/`)
	return c.withMinWidth(minWidth)
}

func countColumn(title, expr string) column {
	return column{title: title, expr: expr, width: max(70, 8*len(title)+30)}
}

func ageColumn(title, timestamp string) column {
	return column{title: title, expr: age(timestamp), unit: unitSeconds, width: 90}
}

func timeLeftColumn(deadline string, zero valueText) column {
	return column{
		title:      "Time left",
		expr:       timeLeft(deadline),
		unit:       unitCountdown,
		steps:      urgency(),
		valueTexts: []valueText{zero},
		width:      90,
	}
}

func (c column) properties() []dashboard.DynamicConfigValue {
	type property = dashboard.DynamicConfigValue
	var list []property
	set := func(values ...property) { list = append(list, values...) }
	if c.width != 0 {
		set(property{Id: "custom.width", Value: c.width})
	} else {
		set(property{Id: "custom.minWidth", Value: c.minWidth})
	}
	if c.links != nil {
		set(property{Id: "links", Value: c.links})
	}
	if c.expr != "" {
		set(property{Id: "unit", Value: cmp.Or(c.unit, unitCount)}, property{Id: "custom.filterable", Value: false})
	}
	if c.unit == unitSeconds {
		set(property{Id: "decimals", Value: 0})
	}
	switch {
	case c.shown != nil:
		set(property{Id: "mappings", Value: c.shown})
	case c.hues != nil:
		set(property{Id: "mappings", Value: hueMapping(c.hues)},
			property{Id: "custom.cellOptions", Value: map[string]string{"type": "color-text"}})
	case c.valueTexts != nil:
		set(property{Id: "mappings", Value: mappings(c.valueTexts...)},
			property{Id: "thresholds", Value: scale(c.steps...)},
			property{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdThresholds}},
			property{Id: "custom.cellOptions", Value: map[string]string{"type": "color-background"}})
	}
	return list
}
