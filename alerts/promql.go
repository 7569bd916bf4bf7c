package alerts

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
)

// clusterMemory is how long a cluster whose series have vanished is still missed.
const clusterMemory = "1d"

// scope is how the exporter's series are found in a Prometheus.
type scope struct {
	job     string // matchers, without braces
	cluster string // a label name
}

// promQL is the definition's condition as a query. evaluate.go is its twin.
func (d *definition) promQL(s scope) string {
	if d.condition.source == scrape {
		// absent() alone would miss one lost cluster among several.
		return fmt.Sprintf(`group by (%[1]s) (max_over_time(%[2]s[%[3]s]) or absent_over_time(%[2]s[%[3]s]))
unless on (%[1]s) (%[2]s == 1)`, s.cluster, s.series(d.metric, nil), clusterMemory)
	}

	aggregate, operator := "min", "<"
	if d.condition.greatest {
		aggregate = "max"
	}
	if d.condition.over {
		operator = ">"
	}
	// Grouping also drops what a scrape adds: instance, and the exporter's own namespace and pod.
	by := strings.Join(append([]string{s.cluster}, d.by...), ", ")
	return fmt.Sprintf("%s by (%s) (\n%s\n) %s %s", aggregate, by, indent(d.vector(s)), operator, d.boundPromQL())
}

func (d *definition) vector(s scope) string {
	vector := s.series(d.metric, nil)
	switch {
	case len(d.selectors) == 1:
		vector = s.series(d.metric, d.selectors[0])
	case len(d.selectors) > 1:
		alternatives := make([]string, len(d.selectors))
		for i, sel := range d.selectors {
			alternatives[i] = s.series(d.metric, sel)
		}
		vector = "(\n" + indent(strings.Join(alternatives, "\nor ")) + "\n)"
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

func (d *definition) boundPromQL() string {
	threshold := strconv.FormatFloat(d.threshold, 'f', -1, 64)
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
