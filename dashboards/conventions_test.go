//nolint:staticcheck // The SDK deprecates the classic dashboard type.
package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

func eachDashboard(t *testing.T, check func(*testing.T, dashboard.Dashboard)) {
	t.Helper()
	for _, b := range boards() {
		d, err := b.build()
		if err != nil {
			t.Fatal(err)
		}
		t.Run(string(b.page), func(t *testing.T) { check(t, d) })
	}
}

func eachPanel(t *testing.T, check func(*testing.T, dashboard.Panel)) {
	t.Helper()
	eachDashboard(t, func(t *testing.T, d dashboard.Dashboard) {
		for _, p := range d.Panels {
			if p.Panel != nil {
				t.Run(*p.Panel.Title, func(t *testing.T) { check(t, *p.Panel) })
			}
		}
	})
}

func usesDatasourceVariable(ref *common.DataSourceRef) bool {
	return ref != nil && *ref.Type == "prometheus" && *ref.Uid == "${datasource}"
}

func TestDashboardsAreFixedAndLinked(t *testing.T) {
	// Bookmarks and runbooks depend on these.
	want := []string{"taint-exporter-overview", "taint-exporter-scheduling", "taint-exporter-evictions"}
	var uids []string
	eachDashboard(t, func(t *testing.T, d dashboard.Dashboard) {
		uids = append(uids, *d.Uid)
		if *d.Editable || d.Id != nil || *d.Description == "" {
			t.Error("a dashboard must be read-only, with a description and no numeric id")
		}
		link := d.Links[0]
		keepsChoices := link.IncludeVars && link.KeepTime
		if link.Type != "dashboards" || !keepsChoices || link.Placement != nil || !slices.Contains(d.Tags, link.Tags[0]) {
			t.Errorf("the link to the other dashboards is %+v", link)
		}
		if first := *d.Panels[0].Panel.Title; first != "Exporter" {
			t.Errorf("the first panel is %q: without the exporter's state, empty tables look healthy", first)
		}
	})
	if diff := cmp.Diff(want, uids); diff != "" {
		t.Error(diff)
	}
}

func TestVariables(t *testing.T) {
	eachDashboard(t, func(t *testing.T, d dashboard.Dashboard) {
		var names []string
		for _, v := range d.Templating.List {
			names = append(names, v.Name)
			if v.Type == "datasource" {
				continue
			}
			if *v.Refresh != dashboard.VariableRefreshOnTimeRangeChanged || !usesDatasourceVariable(v.Datasource) {
				t.Errorf("%s must use the data source variable and refresh with the time range", v.Name)
			}
			if !*v.Multi || !*v.IncludeAll {
				t.Errorf("%s must be multi-valued, or Grafana will not escape it", v.Name)
			}
			want := new(".*")
			if v.Name == "job" {
				want = nil
			}
			if diff := cmp.Diff(want, v.AllValue); diff != "" {
				t.Errorf("all-value of %s: %s", v.Name, diff)
			}
		}
		if diff := cmp.Diff([]string{"datasource", "cluster", "job"}, names[:3]); diff != "" {
			t.Error(diff)
		}
	})
}

func TestPanels(t *testing.T) {
	eachPanel(t, func(t *testing.T, p dashboard.Panel) {
		defaults := p.FieldConfig.Defaults
		if *p.Title == "" || *defaults.Unit == "" || !usesDatasourceVariable(p.Datasource) {
			t.Error("a panel needs a title, a unit and the data source variable")
		}
		if help := *p.Description; !strings.HasSuffix(help, ".") || strings.HasPrefix(help, " ") {
			t.Errorf("the description %q is not a sentence of the panel's own", help)
		}
		if p.Type == "stat" && (defaults.Thresholds.Steps[0].Color == green || *defaults.NoValue != "Unknown") {
			t.Error("a tile with no data must not look healthy")
		}
		if len(p.Targets) == 0 {
			t.Error("no query")
		}
		overTime := p.Type == "timeseries" || p.Type == "state-timeline"
		for _, target := range p.Targets {
			q := target.(prometheus.Dataquery)
			if *q.Range != overTime || *q.Instant == overTime || !usesDatasourceVariable(q.Datasource) {
				t.Errorf("a %s has range=%t, instant=%t, data source %v", p.Type, *q.Range, *q.Instant, q.Datasource)
			}
			countsEvents := strings.Contains(q.Expr, "_total{") || strings.Contains(q.Expr, "_last_5m{")
			if overTime && countsEvents && !strings.Contains(q.Expr, "[$__rate_interval]") {
				t.Error("a graph of events must use $__rate_interval")
			}
		}
	})
}

func TestPanelsTileTheGrid(t *testing.T) {
	eachDashboard(t, func(t *testing.T, d dashboard.Dashboard) {
		type cell struct{ x, y uint32 }
		owners := map[cell]string{}
		ids := map[uint32]bool{}
		titles := map[string]bool{}
		var bottom uint32
		place := func(id uint32, title string, at dashboard.GridPos) {
			if ids[id] || titles[title] {
				t.Errorf("the id or the title of %q is taken", title)
			}
			ids[id] = true
			titles[title] = true
			if at.X+at.W > full {
				t.Fatalf("%q runs off the right edge", title)
			}
			bottom = max(bottom, at.Y+at.H)
			for i := range at.W * at.H {
				c := cell{at.X + i%at.W, at.Y + i/at.W}
				if other, taken := owners[c]; taken {
					t.Fatalf("%q overlaps %q", title, other)
				}
				owners[c] = title
			}
		}
		for _, p := range d.Panels {
			if row := p.RowPanel; row != nil {
				place(row.Id, *row.Title, *row.GridPos)
			} else {
				place(*p.Panel.Id, *p.Panel.Title, *p.Panel.GridPos)
			}
		}
		if holes := int(bottom*full) - len(owners); holes != 0 {
			t.Errorf("%d cells are empty", holes)
		}
	})
}
