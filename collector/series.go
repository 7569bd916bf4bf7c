package collector

import (
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// output takes the series of one family, each with its label values in the catalogue's order.
type output interface {
	add(value float64, labels []string)
}

// series fills one metric family, up to a limit.
type series struct {
	name           string
	now            time.Time
	out            output
	limit          int
	added, dropped int
	labels         []string // passing a copy keeps the callers' own off the heap
}

func (m Metric) kind() dto.MetricType {
	if strings.HasSuffix(m.Name, "_total") {
		return dto.MetricType_COUNTER
	}
	return dto.MetricType_GAUGE
}

// labelOrder returns the places of the metric's labels in the order of their names, which is how they are written.
func (m Metric) labelOrder() []int {
	return slice.Map(slice.SortedSet(m.Labels), func(name string) int { return slices.Index(m.Labels, name) })
}

func (s *series) add(value float64, labels ...string) {
	if s.added >= s.limit {
		s.dropped++
		return
	}
	s.added++
	s.labels = append(s.labels[:0], labels...)
	s.out.add(value, s.labels)
}

func (s *series) count(n int, labels ...string) { s.add(float64(n), labels...) }

// timestamp adds a time to the millisecond. One that a file does not tell is 0.
func (s *series) timestamp(t time.Time, labels ...string) {
	s.add(float64(max(t.UnixMilli(), 0))/1000, labels...)
}

// withinCap returns the items that a per-pod family has room for, and counts the others as dropped. Each would be one series.
func withinCap[T any](s *series, items []T) []T {
	s.dropped += max(len(items)-s.limit, 0)
	return slice.First(items, s.limit)
}
