package main

import (
	"cmp"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/table"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

const nothingToList = "Nothing to list"

// A list is a table. Grafana leaves out the column of a label that no row has,
// so the Cluster column that leads every list shows only where it means something.
// Numbers come next, so that a narrow screen hides names and never them.
type list struct {
	title, help   string
	width, height uint32
	// rows is the query of a list that shows no number.
	rows           string
	columns        []column
	sortBy, thenBy string
	descending     bool
}

// These hold the options of Grafana's transformations of the same names.
type (
	organize struct {
		Exclude map[string]bool   `json:"excludeByName"`
		Index   map[string]int    `json:"indexByName"`
		Rename  map[string]string `json:"renameByName"`
	}
	groupBy struct {
		Fields map[string]grouping `json:"fields"`
	}
	grouping struct {
		Operation    string   `json:"operation"`
		Aggregations []string `json:"aggregations"`
	}
)

func (l list) builder() cog.Builder[dashboard.Panel] {
	b := table.NewPanelBuilder().
		Title(l.title).Description(l.help).Span(cmp.Or(l.width, full)).Height(cmp.Or(l.height, panelHeight)).
		// Under any other unit, a label such as "007" would be shown as a number.
		Unit(unitText).
		NoValue(nothingToList).
		// Otherwise that text would fill every empty cell too.
		OverrideByFieldType("string", []dashboard.DynamicConfigValue{{Id: "noValue"}}).
		Align(common.FieldTextAlignmentAuto).
		MinWidth(50).
		Filterable(true).
		Footer(common.NewTableFooterOptionsBuilder().Reducer([]string{})).
		SortBy(l.order())
	queries := 0
	ask := func(expr string) string {
		ref := refID(queries)
		b.WithTarget(query(expr).RefId(ref).Instant().Format(prometheus.PromQueryFormatTable))
		queries++
		return ref
	}

	fields := organize{Exclude: map[string]bool{"Time": true}, Index: map[string]int{}, Rename: map[string]string{}}
	if l.rows != "" {
		ask(l.rows)
		fields.Exclude["Value"] = true
	}
	numbers := slice.Filter(l.columns, func(c column) bool { return c.expr != "" })
	several := len(numbers) > 1
	groups := groupBy{map[string]grouping{}}
	for i, c := range append([]column{clusterColumn}, l.columns...) {
		// Besides labels, these are Grafana's names for the value of one query among several, and of a lone one.
		field := c.label
		switch {
		case c.expr == "":
			groups.Fields[field] = grouping{"groupby", []string{}}
		case several:
			field = "Value #" + ask(c.expr)
			groups.Fields[field] = grouping{"aggregate", []string{"max"}}
			field += " (max)"
		default:
			ask(c.expr)
			field = "Value"
		}
		fields.Index[field] = i
		fields.Rename[field] = c.title
		b.OverrideByName(c.title, c.properties())
	}
	if several {
		b.WithTransformation(dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}})
		// This changes no row. It drops a result without any, which would show as a header of the numbers alone.
		b.WithTransformation(dashboard.DataTransformerConfig{Id: "groupBy", Options: groups})
	}
	return b.WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: fields})
}

func (l list) order() []cog.Builder[common.TableSortByFieldState] {
	order := []cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(l.sortBy).Desc(l.descending)}
	if l.thenBy != "" {
		order = append(order, common.NewTableSortByFieldStateBuilder().DisplayName(l.thenBy).Desc(false))
	}
	return order
}
