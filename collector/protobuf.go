package collector

import (
	"slices"

	dto "github.com/prometheus/client_model/go"
)

// protobufFamily builds a metric family as client_golang's data model has it.
type protobufFamily struct {
	family  *dto.MetricFamily
	columns []column // in the order of the metric's labels
	// What is left of the latest batch.
	samples []sample
	labels  []*dto.LabelPair
}

func newProtobufFamily(m Metric) *protobufFamily {
	p := &protobufFamily{family: &dto.MetricFamily{Name: &m.Name, Help: &m.Help, Type: new(m.kind())}}
	sorted := slices.Sorted(slices.Values(m.Labels))
	for _, name := range m.Labels {
		p.columns = append(p.columns, column{name: &name, position: slices.Index(sorted, name), pairs: map[string]*dto.LabelPair{}})
	}
	return p
}

func (p *protobufFamily) add(value float64, labels []string) {
	metric := p.next(value)
	for i := range p.columns {
		metric.Label[p.columns[i].position] = p.columns[i].pair(labels[i])
	}
	p.family.Metric = append(p.family.Metric, metric)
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

// sample is the parts of one series, so that a batch of them is one allocation.
type sample struct {
	metric dto.Metric
	gauge  dto.Gauge
	value  float64
}

// next returns a series with the value, and with room for its labels.
func (p *protobufFamily) next(value float64) *dto.Metric {
	width := len(p.columns)
	if len(p.samples) == 0 {
		batch := min(len(p.family.GetMetric())+1, 256)
		p.samples, p.labels = make([]sample, batch), make([]*dto.LabelPair, batch*width)
	}
	taken := &p.samples[0]
	taken.value, taken.metric.Label = value, p.labels[:width:width]
	p.samples, p.labels = p.samples[1:], p.labels[width:]
	if p.family.GetType() == dto.MetricType_COUNTER {
		taken.metric.Counter = &dto.Counter{Value: &taken.value}
	} else {
		taken.gauge.Value, taken.metric.Gauge = &taken.value, &taken.gauge
	}
	return &taken.metric
}
