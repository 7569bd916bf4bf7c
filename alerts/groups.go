package alerts

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// group is the series that make one alert.
type group struct {
	// labels are the alert's identity, and cause is for its description.
	labels, cause map[string]string
	value         float64
}

// counter is what increase() needs to remember about a series.
type counter struct {
	value float64
	grew  time.Time
}

// groups returns the groups of series that meet the condition now, by identity. promql.go is its twin.
func (t *tracker) groups(series map[string][]*dto.Metric, now time.Time) map[string]group {
	if t.condition.source == heartbeat {
		return map[string]group{"": {}}
	}
	exempt := t.unless.index(series)
	met := t.meet(append(slice.Filter(series[t.metric], func(m *dto.Metric) bool {
		return t.selects(m) && exempt[keyOf(m, t.unless.on)] == nil
	}), series[t.also]...), now)
	if len(met) == 0 {
		return nil
	}
	routes, causes := t.routing.index(series), t.cause.index(series)
	groups := make(map[string]group, len(met))
	for key, r := range met {
		g := group{labels: labelsOf(r.series, t.by), cause: t.cause.find(causes, r.series), value: r.value}
		route := t.routing.find(routes, r.series)
		for _, name := range t.routing.take {
			// A label that a fixed one hides is no part of the identity.
			if _, hidden := t.labels[name]; !hidden {
				key += "\xff" + route[name]
			}
		}
		maps.Copy(g.labels, route)
		groups[key] = g
	}
	return groups
}

// reading is a group's value, and the series that gave it.
type reading struct {
	series *dto.Metric
	value  float64
}

func (t *tracker) meet(series []*dto.Metric, now time.Time) map[string]reading {
	readings := map[string]reading{}
	for _, m := range series {
		value := m.GetGauge().GetValue()
		if t.condition.source == growth {
			value = t.growth(m, now)
		}
		key := keyOf(m, t.by)
		if r, ok := readings[key]; !ok || (value > r.value) == t.condition.greatest {
			readings[key] = reading{m, value}
		}
	}
	bound := t.bound(now)
	maps.DeleteFunc(readings, func(_ string, r reading) bool {
		if t.condition.offset != 0 {
			t.wakeAt(r.value-float64(t.condition.offset)*t.threshold, now)
		}
		if t.condition.over {
			return r.value <= bound
		}
		return r.value >= bound
	})
	return readings
}

// index returns the join's series by the labels that they are matched on.
func (j join) index(series map[string][]*dto.Metric) map[string]*dto.Metric {
	index := make(map[string]*dto.Metric, len(series[j.metric]))
	for _, m := range series[j.metric] {
		if j.where.matches(m) {
			index[keyOf(m, j.on)] = m
		}
	}
	return index
}

// find returns the labels that the join adds to a series.
func (j join) find(index map[string]*dto.Metric, m *dto.Metric) map[string]string {
	other, found := index[keyOf(m, j.on)]
	if !found {
		return nil
	}
	labels := labelsOf(other, j.take)
	if j.count != "" {
		labels[j.count] = strconv.FormatFloat(other.GetGauge().GetValue(), 'f', -1, 64)
	}
	return labels
}

func (d *definition) selects(m *dto.Metric) bool {
	return len(d.selectors) == 0 || slices.ContainsFunc(d.selectors, func(s selector) bool { return s.matches(m) })
}

func (s selector) matches(m *dto.Metric) bool {
	return !slices.ContainsFunc(s, func(want matcher) bool { return !slices.Contains(want.values, labelValue(m, want.label)) })
}

func keyOf(m *dto.Metric, names []string) string {
	var key strings.Builder
	for _, name := range names {
		key.WriteString(labelValue(m, name))
		key.WriteByte(0xff)
	}
	return key.String()
}

func labelsOf(m *dto.Metric, names []string) map[string]string {
	labels := make(map[string]string, len(names))
	for _, name := range names {
		// To Prometheus an empty label is no label.
		if value := labelValue(m, name); value != "" {
			labels[name] = value
		}
	}
	return labels
}

func (d *definition) bound(now time.Time) float64 {
	switch {
	case d.condition.source == growth:
		return 0
	case d.condition.offset != 0:
		return unix(now) + float64(d.condition.offset)*d.threshold
	default:
		return d.threshold
	}
}

// growth is 1 if the counter has grown within the window, and otherwise 0.
func (t *tracker) growth(m *dto.Metric, now time.Time) float64 {
	id := keyOf(m, t.by)
	c, seen := t.counters[id]
	value := m.GetCounter().GetValue()
	if seen && value > c.value {
		c.grew = now
	}
	c.value = value
	t.counters[id] = c
	if end := c.grew.Add(t.window()); now.Before(end) {
		t.wakeAt(unix(end), now)
		return 1
	}
	return 0
}

func labelValue(m *dto.Metric, name string) string {
	for _, l := range m.GetLabel() {
		if l.GetName() == name {
			return l.GetValue()
		}
	}
	return ""
}
