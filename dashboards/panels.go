package main

import (
	"cmp"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// Sizes, in Grafana's grid units.
const (
	full    = 24
	half    = full / 2
	third   = full / 3
	quarter = full / 4

	tileWidth   = 4
	tileHeight  = 3
	shortHeight = 6
	panelHeight = 8
)

func query(expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(refID(0)).Datasource(datasource()).EditorMode(prometheus.QueryEditorModeCode).Expr(expr)
}

// refID is Grafana's name for a panel's query.
func refID(i int) string { return string(rune('A' + i)) }

func lastValue() *common.ReduceDataOptionsBuilder {
	return common.NewReduceDataOptionsBuilder().Calcs([]string{"last"})
}

// A tile is one number. Its query is instant: over a range, the last good value
// would stay on show after the exporter had gone.
type tile struct {
	title, help string
	expr, unit  string
	steps       []step
	valueTexts  []valueText
	opens       page
}

func (t tile) builder() cog.Builder[dashboard.Panel] {
	b := stat.NewPanelBuilder().
		Title(t.title).Description(t.help).Span(tileWidth).Height(tileHeight).
		WithTarget(query(t.expr).Instant()).
		Unit(cmp.Or(t.unit, unitCount)).
		NoValue("Unknown").
		Mappings(mappings(t.valueTexts...)).
		ColorScheme(colourMode(dashboard.FieldColorModeIdThresholds)).
		Thresholds(built[dashboard.ThresholdsConfig]{scale(t.steps...)}).
		ColorMode(common.BigValueColorModeBackground).
		GraphMode(common.BigValueGraphModeNone).
		TextMode(common.BigValueTextModeValue).
		Orientation(common.VizOrientationAuto).
		ReduceOptions(lastValue())
	if t.opens != "" {
		b.DataLinks([]cog.Builder[dashboard.DashboardLink]{built[dashboard.DashboardLink]{t.opens.link("Show the details")}})
	}
	return b
}

// A graph is a set of series over time.
type graph struct {
	title, help        string
	width              uint32
	expr, legend, unit string
	stacked            bool
	hues               []hue
}

func (g graph) builder() cog.Builder[dashboard.Panel] {
	b := timeseries.NewPanelBuilder().
		Title(g.title).Description(g.help).Span(g.width).Height(panelHeight).
		WithTarget(query(g.expr).Range().LegendFormat(g.legend)).
		Unit(cmp.Or(g.unit, unitCount)).
		Min(0).
		ColorScheme(colourMode(dashboard.FieldColorModeIdPaletteClassic)).
		LineInterpolation(common.LineInterpolationStepAfter).
		FillOpacity(20).
		Legend(legend().ShowLegend(true)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	if g.unit == "" || g.unit == unitShare {
		b.Decimals(0).AxisSoftMax(1)
	}
	if g.stacked {
		b.Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNormal).Group("A"))
	}
	for _, h := range g.hues {
		b.OverrideByName(h.series, []dashboard.DynamicConfigValue{{Id: "color", Value: fixedColour(h.colour)}})
	}
	return b
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

// barGauge is a bar from 0 to 100% for each series.
type barGauge struct {
	title, help  string
	width        uint32
	expr, legend string
}

func (s barGauge) builder() cog.Builder[dashboard.Panel] {
	return bargauge.NewPanelBuilder().
		Title(s.title).Description(s.help).Span(s.width).Height(panelHeight).
		WithTarget(query(s.expr).Instant().LegendFormat(s.legend)).
		Unit(unitShare).Min(0).Max(1).Decimals(0).
		NoValue("Unknown").
		// No share is wrong in itself: a GPU pool is meant to be closed.
		ColorScheme(built[dashboard.FieldColor]{fixedColour(blue)}).
		DisplayMode(common.BarGaugeDisplayModeBasic).
		Orientation(common.VizOrientationHorizontal).
		NamePlacement(common.BarGaugeNamePlacementTop).
		ReduceOptions(lastValue())
}

// A timeline is a band for each series, coloured by the text for its value.
type timeline struct {
	title, help string
	exprs       []string
	legend      string
	valueTexts  []valueText
}

func (t timeline) builder() cog.Builder[dashboard.Panel] {
	b := statetimeline.NewPanelBuilder().
		Title(t.title).Description(t.help).Span(full).Height(panelHeight + 4).
		// Every tainted node is read at every step, before the few to show are picked.
		MaxDataPoints(400).
		Unit(unitCount).
		NoValue(nothingToList).
		Mappings(mappings(t.valueTexts...)).
		// Under the default scheme, thresholds, the panel would ignore the value texts.
		ColorScheme(built[dashboard.FieldColor]{fixedColour(grey)}).
		FillOpacity(80).
		Legend(legend().ShowLegend(false)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeSingle).Sort(common.SortOrderNone))
	for i, expr := range t.exprs {
		b.WithTarget(query(expr).RefId(refID(i)).Range().LegendFormat(t.legend))
	}
	return b
}
