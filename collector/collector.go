package collector

import (
	"bufio"
	"io"
	"math"
	"slices"

	dto "github.com/prometheus/client_model/go"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Collector gathers the metrics of one cluster. It makes no API call.
type Collector struct {
	view         func() state.View
	maxPodSeries int
}

// New returns a collector that serves at most maxPodSeries series of each per-pod family.
func New(view func() state.View, maxPodSeries int) *Collector {
	return &Collector{view: view, maxPodSeries: maxPodSeries}
}

// Gather implements prometheus.Gatherer.
func (c *Collector) Gather() ([]*dto.MetricFamily, error) {
	var gathered []*dto.MetricFamily
	c.fill(func(m Metric) output {
		out := newProtobufFamily(m)
		gathered = append(gathered, out.family)
		return out
	})
	return slices.DeleteFunc(gathered, func(f *dto.MetricFamily) bool { return len(f.GetMetric()) == 0 }), nil
}

// WriteText writes what Gather returns in the text format, in a fraction of the time that gathering and encoding take.
func (c *Collector) WriteText(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 32<<10)
	c.fill(func(m Metric) output { return newTextFamily(buffered, m) })
	return buffered.Flush()
}

// scrape is what one set of series is made from.
type scrape struct {
	state.View
	report *report.Report // nil without a state
	capped []*series
}

// fill passes each family's series to the output made for it.
func (c *Collector) fill(outputFor func(Metric) output) {
	view := c.view()
	s := &scrape{View: view, report: report.Of(view.Snapshot(), view.Now)}
	for _, f := range families() {
		if f.labelsFor != nil && s.report != nil {
			f.Labels = f.labelsFor(s.report.Snapshot.Options)
		}
		out := &series{name: f.Name, now: s.Now, out: outputFor(f.Metric), limit: math.MaxInt}
		if f.cap == perPod {
			out.limit = c.maxPodSeries
		}
		if f.cap != uncapped {
			s.capped = append(s.capped, out)
		}
		switch {
		case f.fromScrape != nil:
			f.fromScrape(out, s)
		case f.fromReport != nil && s.report != nil:
			f.fromReport(out, s.report)
		}
	}
}
