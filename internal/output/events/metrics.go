package events

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/taint-exporter/taint-exporter/collector"
)

// leftOut counts the pods that are blocked or counting down, and have no Event.
type leftOut struct{ overWorkload, overRate, refused int }

type metrics struct {
	writes, failures prometheus.Counter
	leftOut          *prometheus.GaugeVec
}

func newMetrics(registerer prometheus.Registerer) metrics {
	m := metrics{
		writes:   collector.Named("taint_exporter_events_written_total").NewCounter(),
		failures: collector.Named("taint_exporter_events_failed_total").NewCounter(),
		leftOut:  collector.Named("taint_exporter_events_left_out_pods").NewGaugeVec(),
	}
	registerer.MustRegister(m.writes, m.failures, m.leftOut)
	return m
}

func (m metrics) setLeftOut(left leftOut) {
	m.leftOut.WithLabelValues("workload").Set(float64(left.overWorkload))
	m.leftOut.WithLabelValues("rate").Set(float64(left.overRate))
	m.leftOut.WithLabelValues("refused").Set(float64(left.refused))
}
