package main

import (
	"fmt"
	"slices"
)

// measure is a row of the comparison.
type measure struct {
	name   string
	of     func(*figures) float64
	format func(float64) string
	// shares are the targets, as the most of the peer's figure, by size.
	shares map[int]float64
	// linear measures must grow no faster than the cluster.
	linear bool
}

var measures = []measure{
	{"peak memory, start-up included", func(f *figures) float64 { return f.peak }, memory, map[int]float64{fullSize: 1.0 / 20, smallSize: 1.0 / 6}, true},
	{"scrape time", func(f *figures) float64 { return median(f.scrapes) }, seconds, map[int]float64{fullSize: 1.0 / 10}, true},
	{"scrape time, asking for gzip", func(f *figures) float64 { return median(f.gzipScrapes) }, seconds, nil, false},
	{"series", func(f *figures) float64 { return f.series }, count[float64], map[int]float64{fullSize: 1.0 / 15}, true},
	{"time until ready", func(f *figures) float64 { return f.ready }, seconds, map[int]float64{fullSize: 0.6}, true},
	{"own CPU time until ready", func(f *figures) float64 { return f.readyCPU }, seconds, nil, false},
	{"a taint change visible, median", func(f *figures) float64 { return median(f.delays) }, seconds, nil, false},
}

const (
	maxDelay        = 1.0 // seconds
	maxBadDayScrape = 1.0
	maxBadDayMemory = 2.0 // times a quiet day's
	// With fewer updates than this, the delay would say nothing of the load that was meant.
	minUpdateRate = 0.95 * updatesPerSecond
)

// stage prints what was measured on a stage, even if a failure cut that short.
func (r *report) stage(of result) {
	if of.exporter.peak == 0 {
		return
	}
	r.heading(fmt.Sprintf("%s, %s", sizeTitle(of.nodes), of.path.title()))
	r.text(fmt.Sprintf("A list of all pods is %s.", memory(of.listBytes)))
	r.table("", "Exporter", "Peer", "Ratio", "Target", "Met")
	peer := func(figure func(*figures) float64, format func(float64) string) string {
		if of.peer == nil {
			return ""
		}
		return format(figure(of.peer))
	}
	for _, m := range measures {
		var ratio, target, met string
		if of.peer != nil {
			share := m.of(&of.exporter) / m.of(of.peer)
			ratio = fraction(share)
			if limit, has := m.shares[of.nodes]; has {
				target, met = fraction(limit), r.judge(m.name, share <= limit)
			}
		}
		r.row(m.name, m.format(m.of(&of.exporter)), peer(m.of, m.format), ratio, target, met)
	}
	slowest := func(f *figures) float64 { return slices.Max(f.delays) }
	name := "a taint change visible, slowest"
	r.row(name, seconds(slowest(&of.exporter)), peer(slowest, seconds), "", seconds(maxDelay), r.judge(name, slowest(&of.exporter) <= maxDelay))
	rate := func(f *figures) float64 { return f.updateRate }
	name = "pod updates a second meanwhile"
	r.row(name, count(rate(&of.exporter)), peer(rate, count[float64]), "", count(minUpdateRate)+" or more", r.judge(name, rate(&of.exporter) >= minUpdateRate))

	if len(of.days) > 0 {
		r.badDays(of)
	}
}

func (r *report) badDays(of result) {
	quiet := of.exporter.restingPeak
	r.heading(fmt.Sprintf("Bad days at %s, %s", sizeTitle(of.nodes), of.path.title()))
	r.text(fmt.Sprintf("The targets are %s the %s of a quiet start and its scrapes, and a scrape within %s.",
		times(maxBadDayMemory), memory(quiet), seconds(maxBadDayScrape)))
	r.table("", "Peak memory", "Of quiet", "Met", "Scrape time", "Slowest", "Met", "Series", "Dropped by the cap")
	for _, d := range of.days {
		r.row(d.title, memory(d.restingPeak), times(d.restingPeak/quiet), r.judge("memory with "+d.title, d.restingPeak <= maxBadDayMemory*quiet),
			seconds(median(d.scrapes)), seconds(slices.Max(d.scrapes)), r.judge("scrape time with "+d.title, median(d.scrapes) <= maxBadDayScrape),
			count(d.series), count(d.dropped))
	}
}

func (r *report) growth(small, large result) {
	limit := float64(large.nodes) / float64(small.nodes)
	r.heading("Growth of the exporter, " + small.path.title())
	r.table("", count(small.nodes)+" nodes", count(large.nodes)+" nodes", "Growth", "Target", "Met")
	for _, m := range measures {
		if from, to := m.of(&small.exporter), m.of(&large.exporter); m.linear {
			r.row(m.name, m.format(from), m.format(to), times(to/from), times(limit), r.judge(m.name, to/from <= limit))
		}
	}
}
