package collector

import (
	"math"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
)

// series fills one metric family.
type series struct {
	family  *dto.MetricFamily
	columns []column // in the order of the metric's labels
	limit   int
	dropped int
	// What is left of the latest batch.
	samples []sample
	labels  []*dto.LabelPair
}

// maxPairs keeps a label with a value for each node or pod from growing a map that it would never gain from.
const maxPairs = 256

// column is one label. Its series share the pairs of recent and of common values.
type column struct {
	name     *string
	position int // among the labels, sorted by name
	pairs    map[string]*dto.LabelPair
	last     *dto.LabelPair
}

func (c *column) pair(value string) *dto.LabelPair {
	if c.last != nil && c.last.GetValue() == value {
		return c.last
	}
	if c.last = c.pairs[value]; c.last == nil {
		c.last = &dto.LabelPair{Name: c.name, Value: new(value)}
		if len(c.pairs) < maxPairs {
			c.pairs[value] = c.last
		}
	}
	return c.last
}

func newSeries(m Metric) *series {
	kind := dto.MetricType_GAUGE
	if isCounter(m.Name) {
		kind = dto.MetricType_COUNTER
	}
	s := &series{family: &dto.MetricFamily{Name: &m.Name, Help: &m.Help, Type: &kind}, limit: math.MaxInt}
	sorted := slices.Sorted(slices.Values(m.Labels))
	for _, name := range m.Labels {
		s.columns = append(s.columns, column{name: &name, position: slices.Index(sorted, name), pairs: map[string]*dto.LabelPair{}})
	}
	return s
}

func isCounter(name string) bool { return strings.HasSuffix(name, "_total") }

// add appends a series, given its label values in the catalogue's order.
func (s *series) add(value float64, labels ...string) {
	if len(s.family.GetMetric()) >= s.limit {
		s.dropped++
		return
	}
	metric := s.next(value)
	for i := range s.columns {
		metric.Label[s.columns[i].position] = s.columns[i].pair(labels[i])
	}
	s.family.Metric = append(s.family.Metric, metric)
}

// sample is the parts of one series, so that a batch of them is one allocation.
type sample struct {
	metric dto.Metric
	gauge  dto.Gauge
	value  float64
}

// next returns a series with the value, and with room for its labels.
func (s *series) next(value float64) *dto.Metric {
	width := len(s.columns)
	if len(s.samples) == 0 {
		batch := min(len(s.family.GetMetric())+1, 256)
		s.samples, s.labels = make([]sample, batch), make([]*dto.LabelPair, batch*width)
	}
	taken := &s.samples[0]
	taken.value, taken.metric.Label = value, s.labels[:width:width]
	s.samples, s.labels = s.samples[1:], s.labels[width:]
	if s.family.GetType() == dto.MetricType_COUNTER {
		taken.metric.Counter = &dto.Counter{Value: &taken.value}
	} else {
		taken.gauge.Value, taken.metric.Gauge = &taken.value, &taken.gauge
	}
	return &taken.metric
}

func (s *series) count(n int, labels ...string) { s.add(float64(n), labels...) }

// timestamp adds a time to the millisecond.
func (s *series) timestamp(t time.Time, labels ...string) {
	s.add(float64(t.UnixMilli())/1000, labels...)
}

// tally counts by label values, and remembers the order in which they first came.
type tally[K comparable] struct {
	keys   []K
	counts map[K]int
}

func (t *tally[K]) add(key K) {
	if t.counts == nil {
		t.counts = map[K]int{}
	}
	if t.counts[key]++; t.counts[key] == 1 {
		t.keys = append(t.keys, key)
	}
}
