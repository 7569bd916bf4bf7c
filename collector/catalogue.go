// Package collector names every metric, and turns a report into their series.
//
// It is a prometheus.Gatherer rather than a Collector in a registry. A report
// holds no duplicates and is in order already, and a registry would spend most
// of a large scrape proving both. The tests do that instead.
package collector

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Metric describes a metric family. Names that end in _total are counters, and the others gauges.
type Metric struct {
	Name   string
	Help   string
	Labels []string
}

// family is a metric, and how to fill it.
type family struct {
	Metric
	present string // when it has a series, for the reference
	cap     limit
	// labelsFor is set if the labels depend on the configuration. The Metric has the default ones.
	labelsFor func(*state.Options) []string
	// One of these at most: a family with neither is registered by another package.
	fromReport func(*series, *report.Report)
	fromScrape func(*series, *scrape)
}

// limit says how a family that can grow large is capped.
type limit int

const (
	uncapped limit = iota
	// perPod families end at --max-pod-series. No total or alert reads them.
	perPod
	// folded families are the product of two things. Beyond report.MaxSeries they leave a label empty and add up.
	folded
)

// section is a part of the reference.
type section struct {
	title    string
	families []family
}

// The exporter's own metrics come last, since they tell what the cap dropped.
var sections = []section{
	{"Taints", taintFamilies},
	{"Tolerations", tolerationFamilies},
	{"Devices", deviceFamilies},
	{"Pending pods", pendingFamilies},
	{"Evictions", evictionFamilies},
	{"Stranded pods", strandedFamilies},
	{"Capacity", capacityFamilies},
	{"Findings", findingFamilies},
	{"What the alerts read", conditionFamilies},
	{"Recent events", recentFamilies},
	{"Routing labels", routingFamilies},
	{"The exporter", healthFamilies},
}

func families() (all []family) {
	for _, s := range sections {
		all = append(all, s.families...)
	}
	return all
}

// Catalogue returns every metric that the exporter serves, apart from the Go runtime's and the process's.
func Catalogue() []Metric {
	var all []Metric
	for _, f := range families() {
		all = append(all, Metric{f.Name, f.Help, slices.Clone(f.Labels)})
	}
	return all
}

// Named returns a metric of the catalogue, for the package that registers it. An unknown name is a mistake in the program.
func Named(name string) Metric {
	for _, f := range families() {
		if f.Name == name {
			return f.Metric
		}
	}
	panic("the catalogue has no metric " + name)
}

// NewCounterVec returns the metric as a counter with its labels.
func (m Metric) NewCounterVec() *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: m.Name, Help: m.Help}, m.Labels)
}

// NewGaugeVec returns the metric as a gauge with its labels.
func (m Metric) NewGaugeVec() *prometheus.GaugeVec {
	return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: m.Name, Help: m.Help}, m.Labels)
}

// NewCounter is NewCounterVec for a metric with no labels.
func (m Metric) NewCounter() prometheus.Counter {
	return prometheus.NewCounter(prometheus.CounterOpts{Name: m.Name, Help: m.Help})
}

// NewGauge is NewGaugeVec for a metric with no labels.
func (m Metric) NewGauge() prometheus.Gauge {
	return prometheus.NewGauge(prometheus.GaugeOpts{Name: m.Name, Help: m.Help})
}
