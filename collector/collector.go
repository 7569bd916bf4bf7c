package collector

import (
	"bufio"
	"io"
	"math"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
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
	return &Collector{view, maxPodSeries}
}

// Gather implements prometheus.Gatherer.
func (c *Collector) Gather() ([]*dto.MetricFamily, error) {
	return c.gather(c.begin(), families()), nil
}

// WriteText writes what Gather returns in the text format, in a fraction of the time that gathering and encoding take.
func (c *Collector) WriteText(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 32<<10)
	c.fill(c.begin(), families(), func(m Metric) output { return newTextFamily(buffered, m) })
	return buffered.Flush()
}

// Only returns a gatherer of the named families alone. Its method Unchanged reports, at next to no
// cost, whether the cluster and its report are as at the last Gather. It is for one goroutine.
func (c *Collector) Only(names ...string) prometheus.Gatherer {
	return &selection{Collector: c, chosen: slices.DeleteFunc(families(), func(f family) bool { return !slices.Contains(names, f.Name) })}
}

type selection struct {
	*Collector
	chosen []family
	last   *scrape
}

func (s *selection) Gather() ([]*dto.MetricFamily, error) {
	s.last = s.begin()
	return s.gather(s.last, s.chosen), nil
}

func (s *selection) Unchanged() bool {
	v := s.view()
	if s.last == nil || s.last.Synced != v.Synced {
		return false
	}
	if r := s.last.report; r != nil {
		return r.Snapshot == v.Snapshot() && r.HoldsAt(v.Now)
	}
	return v.State == nil
}

// scrape is what the exporter's own metrics are made from.
type scrape struct {
	state.View
	report *report.Report // nil without a state
	capped []*series
}

func (c *Collector) begin() *scrape {
	v := c.view()
	return &scrape{View: v, report: report.Of(v.Snapshot(), v.Now)}
}

func (c *Collector) gather(s *scrape, chosen []family) []*dto.MetricFamily {
	var gathered []*dto.MetricFamily
	c.fill(s, chosen, func(m Metric) output {
		out := newProtobufFamily(m)
		gathered = append(gathered, out.family)
		return out
	})
	return slices.DeleteFunc(gathered, func(f *dto.MetricFamily) bool { return len(f.GetMetric()) == 0 })
}

// fill passes each family's series to the output made for it.
func (c *Collector) fill(s *scrape, chosen []family, outputFor func(Metric) output) {
	for _, f := range chosen {
		if f.routedBy != nil && s.report != nil {
			f.Labels = append([]string{f.Labels[0]}, routingNames(f.routedBy(s.report.Snapshot.Options))...)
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
