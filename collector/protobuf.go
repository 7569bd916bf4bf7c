package collector

import (
	"slices"

	dto "github.com/prometheus/client_model/go"
)

// protobufFamily builds a metric family as client_golang's data model has it.
type protobufFamily struct {
	family *dto.MetricFamily
	names  []string
	order  []int // of the labels, by name
}

func newProtobufFamily(m Metric) *protobufFamily {
	return &protobufFamily{
		family: &dto.MetricFamily{Name: &m.Name, Help: &m.Help, Type: new(m.kind())},
		names:  slices.Clone(m.Labels),
		order:  m.labelOrder(),
	}
}

func (p *protobufFamily) add(value float64, labels []string) {
	metric := &dto.Metric{Label: make([]*dto.LabelPair, 0, len(labels))}
	for _, i := range p.order {
		metric.Label = append(metric.Label, &dto.LabelPair{Name: &p.names[i], Value: new(labels[i])})
	}
	if p.family.GetType() == dto.MetricType_COUNTER {
		metric.Counter = &dto.Counter{Value: &value}
	} else {
		metric.Gauge = &dto.Gauge{Value: &value}
	}
	p.family.Metric = append(p.family.Metric, metric)
}
