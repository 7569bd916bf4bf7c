package alerts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// clusterMemory is how long a cluster whose series have vanished is still missed.
const clusterMemory = "1d"

// latchMemory is how long an alert outlasts the series that raised it, if no replica is left to know better.
const latchMemory = "1h"

// scope is how the exporter's series are found in a Prometheus.
type scope struct {
	job     string // matchers, without braces
	cluster string // a label name
}

// promQL is the definition's condition and cause as a query. groups.go is its twin.
// All that a user can set comes as text, so that the chart's copy can have placeholders there.
func (d *definition) promQL(s scope, threshold string) string {
	if d.condition.source == scrape {
		// absent() alone would miss one lost cluster among several.
		return fmt.Sprintf(`group by (%[1]s) (max_over_time(%[2]s[%[3]s]) or absent_over_time(%[2]s[%[3]s]))
unless on (%[1]s) (%[2]s == 1)`, s.cluster, s.series(d.metric, nil), clusterMemory)
	}

	operator := "<"
	if d.condition.over {
		operator = ">"
	}
	// Grouping also drops what a scrape adds: instance, and the exporter's own namespace and pod.
	query := fmt.Sprintf("%s by (%s) (\n%s\n) %s %s", d.aggregate(), s.labels(d.by), indent(d.vector(s)), operator, d.boundPromQL(threshold))
	if subject, _ := d.subject(); subject == "" && d.cause.metric == "" {
		return query
	}
	return "(\n" + indent(query) + "\n)" + d.joinPromQL(s, d.cause)
}

func (d *definition) aggregate() string {
	if d.condition.greatest {
		return "max"
	}
	return "min"
}

// latchPromQL repeats what was firing, with its last value and its routing labels, as the sidecar does. The incident may
// well take the exporter with it. keep_firing_for would do as much, but would also hold back every true resolution.
func (d *definition) latchPromQL(s scope, routingLabels string) string {
	if d.aboutExporter {
		return ""
	}
	last := slice.Map(d.alternatives(s), func(series string) string { return fmt.Sprintf("last_over_time(%s[%s])", series, latchMemory) })
	return fmt.Sprintf(`
or (
  %[1]s by (%[2]s) (%[3]s)
  * on (%[2]s) group_left (%[4]s) topk by (%[2]s) (1, ALERTS{alertname=%[5]q, alertstate="firing"})
  unless on (%[6]s) (%[7]s == 1)
)`, d.aggregate(), s.labels(d.by), strings.Join(last, " or "), routingLabels, d.name, s.cluster, s.series(syncedMetric, nil))
}

// joinPromQL multiplies by 1 to add the join's labels.
func (d *definition) joinPromQL(s scope, j join) string {
	if j.metric == "" {
		return ""
	}
	on := s.labels(j.on)
	// Replicas, which may disagree for a moment, must not make the match ambiguous.
	other := fmt.Sprintf("topk by (%s) (1, %s)", on, s.series(j.metric, j.where))
	if j.count != "" {
		other = fmt.Sprintf("count_values by (%s) (%q, %s)", s.labels(j.on, j.take), j.count, other)
	}
	// The alert's own series stand in for a missing one, or the alert would vanish.
	own := slice.Map(d.metrics(), func(metric string) string { return s.series(metric, nil) })
	return fmt.Sprintf("\n* on (%[1]s) group_left (%[2]s) (\n  %[3]s\n  or on (%[1]s) group by (%[1]s) (%[4]s)\n)",
		on, strings.Join(j.labels(), ", "), other, strings.Join(own, " or "))
}

// alternatives select the series that count.
func (d *definition) alternatives(s scope) []string {
	alternatives := slice.Map(d.selectors, func(sel selector) string { return s.series(d.metric, sel) })
	if len(alternatives) == 0 {
		alternatives = []string{s.series(d.metric, nil)}
	}
	if d.also != "" {
		alternatives = append(alternatives, s.series(d.also, nil))
	}
	return alternatives
}

func (d *definition) vector(s scope) string {
	alternatives := d.alternatives(s)
	vector := strings.Join(alternatives, "\nor ")
	if len(alternatives) > 1 {
		vector = "(\n" + indent(vector) + "\n)"
	}
	if d.unless.metric != "" {
		vector += fmt.Sprintf("\nunless on (%s) %s", s.labels(d.unless.on), s.series(d.unless.metric, nil))
	}
	if d.condition.source == growth {
		vector = fmt.Sprintf("increase(%s[%s])", vector, model.Duration(d.window()))
	}
	if !d.aboutExporter {
		// A replica that has lost contact serves its last state for a minute, and
		// deadlines that pass in a frozen cache would invent incidents.
		vector += fmt.Sprintf("\nand on (%s, job, instance) (%s == 1)", s.cluster, s.series(syncedMetric, nil))
	}
	return vector
}

func (d *definition) boundPromQL(threshold string) string {
	switch {
	case d.condition.source == growth:
		return "0"
	case d.condition.offset < 0:
		return "time() - " + threshold
	case d.condition.offset > 0:
		return "time() + " + threshold
	default:
		return threshold
	}
}

// labels lists the cluster label and the others.
func (s scope) labels(others ...[]string) string {
	return strings.Join(append([]string{s.cluster}, slices.Concat(others...)...), ", ")
}

func (s scope) series(metric string, sel selector) string {
	matchers := []string{s.job}
	for _, m := range sel {
		operator := "="
		if len(m.values) > 1 {
			operator = "=~"
		}
		matchers = append(matchers, m.label+operator+strconv.Quote(strings.Join(m.values, "|")))
	}
	return metric + "{" + strings.Join(matchers, ", ") + "}"
}

func indent(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") }
