package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

const (
	tag = "taint-exporter"

	// Grafana migrates an older schema forward, but not a newer one back.
	schemaVersion = 39
)

// page names a dashboard in its file name, its uid and links to it.
type page string

const (
	overviewPage   page = "overview"
	schedulingPage page = "scheduling"
	evictionsPage  page = "evictions"
)

func (p page) uid() string  { return tag + "-" + string(p) }
func (p page) file() string { return string(p) + ".json" }

// A board is one dashboard.
type board struct {
	page
	title, help string
	filters     []filter
	sections    []section
}

// A section is a run of panels, laid out left to right under an optional heading.
type section struct {
	title  string
	panels []panel
}

type panel interface {
	builder() cog.Builder[dashboard.Panel]
}

// built hands a finished value back to the SDK, which accepts only builders.
type built[T any] struct{ value T }

func (b built[T]) Build() (T, error) { return b.value, nil }

func datasource() common.DataSourceRef {
	return common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
}

//nolint:staticcheck // The SDK prefers schema v2, which Grafana 11 and earlier cannot load.
func (b board) build() (dashboard.Dashboard, error) {
	d := dashboard.NewDashboardBuilder("Taints / "+b.title).
		Uid(b.uid()).
		Description(b.help).
		Tags([]string{tag, "kubernetes"}).
		Readonly().
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Time("now-6h", "now").
		Refresh("30s").
		Variables(variables(b.filters)).
		// The SDK's link builder would hide these in a menu.
		Link(built[dashboard.DashboardLink]{dashboard.DashboardLink{
			Title: "Taints", Type: dashboard.DashboardLinkTypeDashboards, Tags: []string{tag}, IncludeVars: true, KeepTime: true,
		}})

	var id uint32
	for _, s := range b.sections {
		if s.title != "" {
			id++
			d.WithRow(dashboard.NewRowBuilder(s.title).Id(id))
		}
		for _, def := range s.panels {
			p, err := def.builder().Build()
			if err != nil {
				return dashboard.Dashboard{}, err
			}
			id++
			p.Id = new(id)
			p.Datasource = new(datasource())
			p.Description = new(*p.Description + b.ignoredFilters(p))
			d.WithPanel(built[dashboard.Panel]{p})
		}
	}
	result, err := d.Build()
	result.SchemaVersion = schemaVersion
	return result, err
}

// ignoredFilters warns that a panel's metrics lack a label that the dashboard filters by.
func (b board) ignoredFilters(p dashboard.Panel) string {
	var ignored []string
	for _, f := range b.filters {
		uses := func(q variants.Dataquery) bool { return strings.Contains(exprOf(q), f.matcher()) }
		if !slices.ContainsFunc(p.Targets, uses) {
			ignored = append(ignored, f.label)
		}
	}
	if len(ignored) == 0 {
		return ""
	}
	return fmt.Sprintf(" Not filtered by %s.", strings.Join(ignored, " or "))
}

func exprOf(q variants.Dataquery) string {
	if query, ok := q.(prometheus.Dataquery); ok {
		return query.Expr
	}
	return ""
}

func (b board) render() ([]byte, error) {
	d, err := b.build()
	if err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(d, "", "  ")
	if err != nil {
		return nil, err
	}
	return append(unescapeHTML(data), '\n'), nil
}

// unescapeHTML keeps queries and links readable in a diff. The SDK's own
// marshallers escape these characters whatever an encoder is told.
func unescapeHTML(data []byte) []byte {
	return []byte(strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(data)))
}
