package alerts

import (
	"maps"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
)

// groups returns the groups of series that meet the condition now. promql.go is its twin.
func (t *tracker) groups(series []*dto.Metric, now time.Time) map[string]group {
	if t.condition.source == heartbeat {
		return map[string]group{"": {}}
	}
	groups := map[string]group{}
	for _, m := range series {
		if !t.selects(m) {
			continue
		}
		value := m.GetGauge().GetValue()
		if t.condition.source == growth {
			value = t.growth(m, now)
		}
		key, labels := t.groupOf(m)
		if g, ok := groups[key]; !ok || (value > g.value) == t.condition.greatest {
			groups[key] = group{labels, value}
		}
	}
	bound := t.bound(now)
	maps.DeleteFunc(groups, func(_ string, g group) bool {
		met := g.value < bound
		if t.condition.over {
			met = g.value > bound
		}
		return !met
	})
	return groups
}

func (d *definition) selects(m *dto.Metric) bool {
	fails := func(want matcher) bool { return !slices.Contains(want.values, labelValue(m, want.label)) }
	return len(d.selectors) == 0 ||
		slices.ContainsFunc(d.selectors, func(s selector) bool { return !slices.ContainsFunc(s, fails) })
}

func (d *definition) groupOf(m *dto.Metric) (key string, labels map[string]string) {
	labels = make(map[string]string, len(d.by))
	values := make([]string, len(d.by))
	for i, name := range d.by {
		// To Prometheus an empty label is no label.
		if values[i] = labelValue(m, name); values[i] != "" {
			labels[name] = values[i]
		}
	}
	return strings.Join(values, "\xff"), labels
}

func (d *definition) bound(now time.Time) float64 {
	switch {
	case d.condition.source == growth:
		return 0
	case d.condition.offset != 0:
		return float64(now.UnixMilli())/1000 + float64(d.condition.offset)*d.threshold
	default:
		return d.threshold
	}
}

// growth is 1 if the counter has grown within the window, and otherwise 0.
func (t *tracker) growth(m *dto.Metric, now time.Time) float64 {
	var id strings.Builder
	for _, l := range m.GetLabel() {
		id.WriteString(l.GetValue() + "\xff")
	}
	c, seen := t.counters[id.String()]
	value := m.GetCounter().GetValue()
	if seen && value > c.value {
		c.grew = now
	}
	c.value = value
	t.counters[id.String()] = c
	if now.Sub(c.grew) < t.window() {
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
