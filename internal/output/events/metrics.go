package events

import "github.com/prometheus/client_golang/prometheus"

// leftOut counts the pods that are blocked or counting down, and have no Event.
type leftOut struct{ overWorkload, overRate, refused int }

// metrics are listed in the collector's catalogue too, for the manual.
type metrics struct {
	writes, failures prometheus.Counter
	leftOut          *prometheus.GaugeVec
}

func newMetrics(registerer prometheus.Registerer) metrics {
	m := metrics{
		writes: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "taint_exporter_events_written_total",
			Help: "Events that were written or renewed.",
		}),
		failures: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "taint_exporter_events_failed_total",
			Help: "Writes of Events that failed or were refused.",
		}),
		leftOut: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "taint_exporter_events_left_out_pods",
			Help: "Pods that are blocked or counting down and have no Event. The reason is workload, rate or refused.",
		}, []string{"reason"}),
	}
	registerer.MustRegister(m.writes, m.failures, m.leftOut)
	return m
}

func (m metrics) setLeftOut(left leftOut) {
	m.leftOut.WithLabelValues("workload").Set(float64(left.overWorkload))
	m.leftOut.WithLabelValues("rate").Set(float64(left.overRate))
	m.leftOut.WithLabelValues("refused").Set(float64(left.refused))
}
