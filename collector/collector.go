package collector

import (
	"bufio"
	"io"
	"math"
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

// WriteText writes what Gather returns in the text format, in a fraction of the time that gathering and encoding take.
func (c *Collector) WriteText(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 32<<10)
	c.fill(families(), func(m Metric) output { return newTextFamily(buffered, m) })
	return buffered.Flush()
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
	var gathered []*dto.MetricFamily
	c.fill(chosen, func(m Metric) output {
		out := newProtobufFamily(m)
		gathered = append(gathered, out.family)
		return out
	})
	return slices.DeleteFunc(gathered, func(f *dto.MetricFamily) bool { return len(f.GetMetric()) == 0 })
}

// fill makes one report, and passes each family's series to the output made for it.
func (c *Collector) fill(chosen []family, outputFor func(Metric) output) {
	s := &scrape{View: c.view()}
	report := s.Report()
	for _, f := range chosen {
		out := &series{name: f.Name, out: outputFor(f.Metric), limit: math.MaxInt}
		if f.capped {
			out.limit, s.capped = c.maxPodSeries, append(s.capped, out)
		}
		switch {
		case f.fromScrape != nil:
			f.fromScrape(out, s)
		case f.fromReport != nil && report != nil:
			f.fromReport(out, report)
		}
	}
}
