package main

import (
	"cmp"
	"fmt"
	"log"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// variety measures each shape through --from-file, against the yardstick of its family. It needs no control plane.
type variety struct {
	size, starts int
	shapes       []shape
	keep         string // a folder for the dumps
}

// The limits for every shape, at full size.
const (
	maxShapeMemory = 200 << 20
	maxShapeSeries = 100_000
)

// cost is that of one dump, in bytes and in seconds of the exporter's CPU time.
type cost struct{ reading, scrape, whatIf, peak, series float64 }

func (v *variety) run(t *testing.T) {
	out := &report{w: os.Stdout}
	machine := hardware(t)
	folder := cmp.Or(v.keep, t.TempDir())
	must(t, os.MkdirAll(folder, 0o755))
	for _, f := range families {
		f.shapes = slice.Filter(f.shapes, v.includes)
		if len(f.shapes) > 0 {
			v.measure(t, out, f, folder)
		}
	}
	out.text("Hardware: " + machine + ".")
	out.conclude(t)
}

func (v *variety) includes(s shape) bool {
	return slices.ContainsFunc(v.shapes, func(chosen shape) bool { return chosen.name == s.name })
}

func (v *variety) measure(t *testing.T, out *report, f family, folder string) {
	all := slices.Concat([]shape{f.yardstick}, f.shapes)
	dumps := slice.Map(all, func(s shape) *dump { return s.save(t, folder, v.size) })
	// In rounds, so that a spell of noise falls on all alike.
	costs := make([][]cost, len(all))
	for range v.starts {
		for i, s := range all {
			costs[i] = append(costs[i], s.measure(t, dumps[i]))
		}
	}

	out.heading(f.title)
	firstScrape := "First scrape's CPU, of " + f.yardstick.name
	out.table("Shape", "Nodes", "Pods", firstScrape, "Peak memory", "Series", "CPU to read", "CPU of a what-if")
	base := typicalCost(costs[0])
	for i, s := range all {
		c := typicalCost(costs[i])
		mark := func(cell, what string, met bool) string {
			return out.mark(cell, what+" of "+s.name, met || v.size != fullSize)
		}
		out.row(s.name, count(dumps[i].nodes), count(dumps[i].pods),
			mark(fmt.Sprintf("%s (%s)", times(c.scrape/base.scrape), seconds(c.scrape)), "CPU", c.scrape <= f.maxCPU*base.scrape),
			mark(memory(c.peak), "memory", c.peak <= maxShapeMemory),
			mark(count(c.series), "series", c.series <= maxShapeSeries),
			seconds(c.reading), seconds(c.whatIf))
	}
	out.row("target", "", "", times(f.maxCPU), memory(maxShapeMemory), count(maxShapeSeries), "", "")
}

// served is an exporter that serves a dump.
type served struct {
	*harness.Exporter
	// spent is its seconds of CPU time at the latest lap.
	spent float64
}

func serveDump(t *testing.T, d *dump) *served {
	return &served{Exporter: harness.StartExporter(t, "--from-file="+d.path)}
}

// lap returns the seconds of CPU time since the last one.
// Waiting until the exporter is idle charges each step with the garbage that it leaves.
func (s *served) lap(t *testing.T) float64 {
	settle(t, s.Process, briefPause)
	before := s.spent
	s.spent = cpuTime(t, s.Process).Seconds()
	return s.spent - before
}

// whatIf asks, and returns the answer.
func (s *served) whatIf(t *testing.T, query string) string {
	status, body, err := harness.FetchWithin(patience, s.Client, s.URL+"/api/v1/what-if?"+query)
	must(t, err)
	if status != http.StatusOK {
		t.Fatalf("what-if?%s answered %d: %s", query, status, body)
	}
	return body
}

func (s shape) measure(t *testing.T, d *dump) (c cost) {
	exporter := serveDump(t, d)
	defer exporter.Kill()
	c.reading = exporter.lap(t)

	p := &program{Process: exporter.Process, name: exporterName, url: exporter.URL + "/metrics"}
	must(t, p.fetch(plain))
	c.scrape = exporter.lap(t)
	c.series = float64(p.series())

	exporter.whatIf(t, "taint="+probeKey+":NoExecute&node="+nodeName(1))
	c.whatIf = exporter.lap(t)
	c.peak = peakMemory(t, exporter.Process)

	want := map[string]float64{
		`taint_allocatable{resource="cpu"}`: float64(d.cores),
		`taint_pending_pods`:                float64(d.pending),
	}
	if s.verdict != "" {
		want[fmt.Sprintf(`taint_pending_pods{verdict=%q}`, s.verdict)] = float64(d.pending)
	}
	must(t, p.metrics(t).Check(want))
	log.Printf("%s: the first scrape took %s of CPU, and the peak was %s", s.name, seconds(c.scrape), memory(c.peak))
	return c
}

func typicalCost(costs []cost) cost {
	typical := func(figure func(cost) float64) float64 {
		var all []float64
		for _, c := range costs {
			all = append(all, figure(c))
		}
		return median(all)
	}
	return cost{
		reading: typical(func(c cost) float64 { return c.reading }),
		scrape:  typical(func(c cost) float64 { return c.scrape }),
		whatIf:  typical(func(c cost) float64 { return c.whatIf }),
		peak:    typical(func(c cost) float64 { return c.peak }),
		series:  typical(func(c cost) float64 { return c.series }),
	}
}
