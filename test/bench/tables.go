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
	// growth, if set, is the most that it may grow, as a multiple of the cluster's growth.
	growth float64
}

// Linear work takes a little more CPU on a larger heap, which fits fewer caches. Time on the clock is
// not judged by its growth, since much of it is the API server's.
const (
	linear    = 1
	linearCPU = 1.3
)

var measures = []measure{
	{
		"peak memory, start-up included",
		func(f *figures) float64 { return f.peak },
		memory,
		map[int]float64{fullSize: 1.0 / 27, smallSize: 1.0 / 6},
		linear,
	},
	{"scrape time", func(f *figures) float64 { return median(f.scrapes) }, seconds, map[int]float64{fullSize: 1.0 / 10}, 0},
	{"scrape time, asking for gzip", func(f *figures) float64 { return median(f.gzipScrapes) }, seconds, nil, 0},
	{"CPU time of a scrape", func(f *figures) float64 { return f.scrapeCPU }, seconds, nil, linearCPU},
	{"series", func(f *figures) float64 { return f.series }, count[float64], map[int]float64{fullSize: 1.0 / 15}, linear},
	{"time until ready", func(f *figures) float64 { return f.ready }, seconds, map[int]float64{fullSize: 0.6}, 0},
	{"CPU time until ready", func(f *figures) float64 { return f.readyCPU }, seconds, nil, linearCPU},
}

const (
	maxDelay        = 1.0 // seconds
	maxBadDayScrape = 1.0
	maxBadDayMemory = 2.0 // times a quiet day's
	// maxEventsSlowdown is the noise between two programs that do the same.
	maxEventsSlowdown = 1.25
	// With fewer updates than this, the delay would say nothing of the load that was meant.
	minUpdateRate = 0.95 * updatesPerSecond
)

// byPath writes a row with a cell for each result, which are of one size.
func (r *report) byPath(results []result, name, target string, cell func(result) (text string, met bool)) {
	cells := []string{name}
	for _, of := range results {
		text, met := cell(of)
		cells = append(cells, r.mark(text, name+", "+of.path.title(), met))
	}
	r.row(append(cells, target)...)
}

func (r *report) tableByPath(corner string, results []result) {
	columns := []string{corner}
	for _, of := range results {
		columns = append(columns, of.path.title())
	}
	r.table(append(columns, "Target")...)
}

// size compares the exporter with its peer at one size.
func (r *report) size(results []result) {
	nodes := results[0].nodes
	r.heading(sizeTitle(nodes))
	r.tableByPath("Exporter / peer", results)
	for _, m := range measures {
		limit, judged := m.shares[nodes]
		target := ""
		if judged && results[0].peer != nil {
			target = fraction(limit)
		}
		r.byPath(results, m.name, target, func(of result) (string, bool) {
			own := m.of(&of.exporter)
			if of.peer == nil {
				return m.format(own), true
			}
			peer := m.of(of.peer)
			return fmt.Sprintf("%s (%s / %s)", fraction(own/peer), m.format(own), m.format(peer)), !judged || own/peer <= limit
		})
	}
	r.byPath(results, "a taint change visible, slowest", seconds(maxDelay), func(of result) (string, bool) {
		slowest := slices.Max(of.exporter.delays)
		if of.peer == nil {
			return seconds(slowest), slowest <= maxDelay
		}
		return seconds(slowest) + " / " + seconds(slices.Max(of.peer.delays)), slowest <= maxDelay
	})
	r.byPath(results, "pod updates a second meanwhile", count(minUpdateRate)+" or more", func(of result) (string, bool) {
		return count(of.exporter.updateRate), of.exporter.updateRate >= minUpdateRate
	})
}

// growth compares two sizes on the paths that both were measured on.
func (r *report) growth(small, large []result) {
	from := map[listPath]*figures{}
	for _, of := range small {
		from[of.path] = &of.exporter
	}
	factor := float64(large[0].nodes) / float64(small[0].nodes)
	large = slices.DeleteFunc(slices.Clone(large), func(of result) bool { return from[of.path] == nil })
	r.heading("Growth")
	r.tableByPath(times(factor)+" the cluster costs", large)
	for _, m := range measures {
		if m.growth > 0 {
			r.byPath(large, m.name, times(m.growth*factor), func(of result) (string, bool) {
				growth := m.of(&of.exporter) / m.of(from[of.path])
				return times(growth), growth <= m.growth*factor
			})
		}
	}
}

// listPaths has a row for each start whose counts were right. A wrong count has ended its stage.
func (r *report) listPaths(results []result) {
	r.heading("List paths")
	r.table("The exporter served the true totals of", "By", "Ready after", "Peak memory")
	for _, of := range results {
		r.row(sizeTitle(of.nodes), of.path.title(), seconds(of.exporter.ready), memory(of.exporter.peak))
	}
}

func (r *report) badDays(of result) {
	quiet := of.exporter.restingPeak
	r.heading("Bad days")
	r.table(count(of.nodes)+" nodes, "+of.path.title(), "Peak memory, of a quiet day's", "Scrape time", "Series", "Dropped by caps")
	for _, d := range of.days {
		peak := fmt.Sprintf("%s (%s)", times(d.restingPeak/quiet), memory(d.restingPeak))
		r.row(
			d.title,
			r.mark(peak, "memory with "+d.title, d.restingPeak <= maxBadDayMemory*quiet),
			r.mark(seconds(median(d.scrapes)), "scrape time with "+d.title, median(d.scrapes) <= maxBadDayScrape),
			count(d.series),
			count(d.dropped),
		)
		if e := d.withEvents; e != nil {
			slowdown := median(e.scrapes) / median(d.scrapes)
			peak = fmt.Sprintf("%s (%s)", times(e.restingPeak/quiet), memory(e.restingPeak))
			scrape := fmt.Sprintf("%s, %s of that", seconds(median(e.scrapes)), times(slowdown))
			r.row("the same, with `--events`", r.mark(peak, "memory with Events", e.restingPeak <= maxBadDayMemory*quiet),
				r.mark(scrape, "scrape time with Events", slowdown <= maxEventsSlowdown), count(e.series), "")
		}
	}
	r.row("target", times(maxBadDayMemory), seconds(maxBadDayScrape), "", "")
}
