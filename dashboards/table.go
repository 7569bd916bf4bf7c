package main

import (
	"cmp"
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

const nothingToList = "Nothing to list"

// A list is a table. Grafana leaves out the column of a label that no row has,
// so the Cluster column that leads every list shows only where it means something.
type list struct {
	title, help string
	width       uint32
	columns     []column
	sortBy      string
	descending  bool
}

// A column shows either a label of the list's queries or the value of one of them.
type column struct {
	title string
	width int

	label string
	links []dashboard.DashboardLink

	expr, unit string
	steps      []step
	words      []word
}

var (
	clusterColumn = column{title: "Cluster", label: "cluster"}
	// Not "Value": an override by that name would also match the query's value.
	valueColumn     = column{title: "Taint value", label: "value"}
	effectColumn    = column{title: "Effect", label: "effect", width: 150}
	classColumn     = column{title: "Class", label: "class", width: 110}
	verdictColumn   = column{title: "Verdict", label: "verdict", width: 130}
	podColumn       = column{title: "Pod", label: "pod"}
	workloadColumn  = column{title: "Workload", label: "workload"}
	typeColumn      = column{title: "Type", label: "workload_type", width: 110}
	plannedColumn   = column{title: "Planned", label: "planned", width: 100}
	nodeColumn      = column{title: "Node", label: "node", links: []dashboard.DashboardLink{evictionsPage.cellLink("This node's taints and evictions", "node")}}
	keyColumn       = column{title: "Key", label: "key", width: 320, links: []dashboard.DashboardLink{schedulingPage.cellLink("Who is blocked by this taint, and who tolerates it", "key")}}
	namespaceColumn = column{title: "Namespace", label: "namespace", links: []dashboard.DashboardLink{
		schedulingPage.cellLink("Scheduling in this namespace", "namespace"),
		evictionsPage.cellLink("Evictions in this namespace", "namespace"),
	}}
)

// organize holds the options of Grafana's transformation of that name.
type organize struct {
	Exclude map[string]bool   `json:"excludeByName"`
	Index   map[string]int    `json:"indexByName"`
	Rename  map[string]string `json:"renameByName"`
}

func (l list) builder() cog.Builder[dashboard.Panel] {
	b := table.NewPanelBuilder().
		Title(l.title).Description(l.help).Span(cmp.Or(l.width, full)).Height(panelHeight).
		// Under any other unit, a label such as "007" would be shown as a number.
		Unit(unitText).
		NoValue(nothingToList).
		// Otherwise that text would fill every empty cell too.
		OverrideByFieldType("string", []dashboard.DynamicConfigValue{{Id: "noValue"}}).
		Align(common.FieldTextAlignmentAuto).
		MinWidth(100).
		Filterable(true).
		Footer(common.NewTableFooterOptionsBuilder().Reducer([]string{})).
		SortBy([]cog.Builder[common.TableSortByFieldState]{
			common.NewTableSortByFieldStateBuilder().DisplayName(l.sortBy).Desc(l.descending),
		})

	queries := len(slices.DeleteFunc(slices.Clone(l.columns), func(c column) bool { return c.expr == "" }))
	fields := organize{Exclude: map[string]bool{"Time": true}, Index: map[string]int{}, Rename: map[string]string{}}
	ref := 'A'
	for i, c := range append([]column{clusterColumn}, l.columns...) {
		field := c.label
		if c.expr != "" {
			// Grafana's names for the value of a lone query, and of one among several.
			field = "Value"
			if queries > 1 {
				field += " #" + string(ref)
			}
			b.WithTarget(query(c.expr).RefId(string(ref)).Instant().Format(prometheus.PromQueryFormatTable))
			ref++
		}
		fields.Index[field], fields.Rename[field] = i, c.title
		if properties := c.properties(); len(properties) > 0 {
			b.OverrideByName(c.title, properties)
		}
	}
	if queries > 1 {
		b.WithTransformation(dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}})
	}
	return b.WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: fields})
}

func (c column) properties() []dashboard.DynamicConfigValue {
	var list []dashboard.DynamicConfigValue
	set := func(values ...dashboard.DynamicConfigValue) { list = append(list, values...) }
	if c.width != 0 {
		set(dashboard.DynamicConfigValue{Id: "custom.width", Value: c.width})
	}
	if c.links != nil {
		set(dashboard.DynamicConfigValue{Id: "links", Value: c.links})
	}
	if c.expr != "" {
		set(dashboard.DynamicConfigValue{Id: "unit", Value: cmp.Or(c.unit, unitCount)})
	}
	if c.words != nil {
		set(dashboard.DynamicConfigValue{Id: "mappings", Value: mappings(c.words...)})
	}
	if c.words != nil || c.steps != nil {
		set(dashboard.DynamicConfigValue{Id: "thresholds", Value: scale(c.steps...)},
			dashboard.DynamicConfigValue{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdThresholds}},
			dashboard.DynamicConfigValue{Id: "custom.cellOptions", Value: map[string]string{"type": "color-background"}})
	}
	return list
}
