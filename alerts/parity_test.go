package alerts_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/alerts"
)

// checkParity has promtool run the rules on the world's scrapes. Labels and annotations are compared
// on both sides of every change, and the number of firing ticks covers the time between.
func (w *world) checkParity() {
	at := func(i int) string { return model.Duration(time.Duration(i) * tick).String() }
	test := ruleTest{Name: w.t.Name(), Interval: at(1), Series: w.inputSeries()}

	last := len(w.history) - 1
	total := queryCheck{
		At:   at(last),
		Expr: fmt.Sprintf(`sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[%s]))`, at(last+1)),
	}
	for _, name := range w.config.Alerts.Names() {
		ticks := 0
		for i, m := range w.history {
			want := m.alerts(name)
			ticks += len(want)
			before := w.history[max(i-1, 0)]
			after := w.history[min(i+1, last)]
			changes := i == last || !reflect.DeepEqual(want, before.alerts(name)) || !reflect.DeepEqual(want, after.alerts(name))
			// Of an alert that is held over a restart, the rules may have newer words.
			if changes && !m.holds(name) {
				test.Alerts = append(test.Alerts, alertCheck{At: at(i), Name: name, Want: want})
			}
		}
		if ticks > 0 {
			total.Want = append(total.Want, wantSample{fmt.Sprintf("{alertname=%q}", name), float64(ticks)})
		}
	}
	test.Queries = []queryCheck{total}
	promtool(w.t, ruleFile(w.t, w.config.Alerts, alerts.RuleOptions{}), test)
}

func (m moment) holds(name string) bool {
	return slices.ContainsFunc(m.firing, func(n alerts.Notice) bool {
		return string(n.Labels[model.AlertNameLabel]) == name && alerts.IsHeld(n)
	})
}

func (m moment) alerts(name string) []wantAlert {
	var found []wantAlert
	for _, n := range m.firing {
		labels := map[string]string{}
		for label, value := range n.Labels {
			labels[string(label)] = string(value)
		}
		if labels[model.AlertNameLabel] == name {
			found = append(found, wantAlert{labels, n.Annotations})
		}
	}
	return found
}

// inputSeries returns the scrapes as Prometheus would store them from behind a ServiceMonitor.
func (w *world) inputSeries() []inputSeries {
	const absent = "_"
	values := map[string][]string{"up{}": slices.Repeat([]string{"1"}, len(w.history))}
	for i, m := range w.history {
		for _, s := range m.samples {
			labels := model.LabelSet(s.Metric).Clone()
			// An empty label is no label, but an empty namespace keeps the target's off.
			maps.DeleteFunc(labels, func(name model.LabelName, value model.LabelValue) bool {
				return name == model.MetricNameLabel || value == "" && name != "namespace"
			})
			series := string(s.Metric[model.MetricNameLabel]) + labels.String()
			if values[series] == nil {
				values[series] = slices.Repeat([]string{absent}, len(w.history))
			}
			values[series][i] = strconv.FormatFloat(float64(s.Value), 'f', -1, 64)
		}
	}
	var all []inputSeries
	for series, v := range values {
		for i := len(v) - 1; i > 0; i-- {
			if v[i] == absent && v[i-1] != absent {
				v[i] = "stale"
			}
		}
		all = append(all, target{pod: "exporter"}.scraped(series, strings.Join(v, " ")))
	}
	return all
}
