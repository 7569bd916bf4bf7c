package collector

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

// Collector gathers the metrics of one cluster. It makes no API call.
type Collector struct {
	view         func() analysis.View
	maxPodSeries int
}

// New returns a collector that serves at most maxPodSeries series of each per-pod family.
func New(view func() analysis.View, maxPodSeries int) *Collector {
	return &Collector{view, maxPodSeries}
}

// Gather implements prometheus.Gatherer.
func (c *Collector) Gather() ([]*dto.MetricFamily, error) {
	return c.gather(families()), nil
}

// Only returns a gatherer of the named families alone.
func (c *Collector) Only(names ...string) prometheus.Gatherer {
	chosen := slices.DeleteFunc(families(), func(f family) bool { return !slices.Contains(names, f.Name) })
	return prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return c.gather(chosen), nil })
}

// scrape is what the exporter's own metrics are made from.
type scrape struct {
	analysis.View
	capped []*series
}

func (c *Collector) gather(chosen []family) []*dto.MetricFamily {
	s := &scrape{View: c.view()}
	report := s.Report()
	var gathered []*dto.MetricFamily
	for _, f := range chosen {
		out := newSeries(f.Metric)
		if f.capped {
			out.limit, s.capped = c.maxPodSeries, append(s.capped, out)
		}
		switch {
		case f.fromScrape != nil:
			f.fromScrape(out, s)
		case f.fromReport != nil && report != nil:
			f.fromReport(out, report)
		}
		if len(out.family.GetMetric()) > 0 {
			gathered = append(gathered, out.family)
		}
	}
	return gathered
}
