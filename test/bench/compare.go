package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// comparison measures the exporter and its peer on each size and list path.
type comparison struct {
	sizes  []int
	paths  []listPath
	days   []badDay
	peer   bool
	starts int
}

// figures are one program's, in bytes and seconds.
type figures struct {
	ready, readyCPU   float64
	scrapes           []float64
	scrapeCPU, series float64
	// restingPeak is the peak after start-up and the plain scrapes; peak also covers the rest.
	restingPeak, peak float64

	// Quiet days only.
	gzipScrapes, delays []float64
	updateRate          float64
}

// result is all that was measured on one stage.
type result struct {
	nodes    int
	path     listPath
	exporter figures
	peer     *figures
	days     []dayResult
}

type dayResult struct {
	figures
	title   string
	dropped float64
	// withEvents is nil unless a second exporter wrote Events.
	withEvents *figures
}

func (c *comparison) run(t *testing.T) {
	out := &report{w: os.Stdout}
	setting := c.setting(t)
	slices.Sort(c.sizes)
	c.sizes = slices.Compact(c.sizes)
	var all []result
	var bySize [][]result
	for _, nodes := range c.sizes {
		// What was measured is printed, even if a failure cut the stage short.
		var results []result
		t.Run(fmt.Sprint(nodes), func(t *testing.T) { c.measureSize(t, nodes, &results) })
		all = append(all, results...)
		if compared := slice.Filter(results, func(r result) bool { return r.path != paged }); len(compared) > 0 {
			bySize = append(bySize, compared)
		}
	}
	for _, results := range slices.Backward(bySize) {
		out.size(results)
	}
	if len(bySize) > 1 {
		out.growth(bySize[0], bySize[len(bySize)-1])
	}
	out.listPaths(all)
	for _, r := range all {
		if len(r.days) > 0 {
			out.badDays(r)
		}
	}
	out.heading("Setting")
	out.text(setting)
	out.conclude(t)
}

func (c *comparison) setting(t *testing.T) string {
	version := func(tool string) string {
		line, _, _ := strings.Cut(harness.MustRun(t, harness.Tool(t, tool), "--version"), "\n")
		return strings.Replace(line, " Version:", "", 1)
	}
	lines := []string{
		"Hardware: " + hardware(t) + ".",
		fmt.Sprintf("%s, on %s.", version("kube-apiserver"), version("etcd-streaming")),
		fmt.Sprintf("The exporter was built with %s. Starts of each program: %d.", buildInfo(t, harness.Binary(t)).GoVersion, c.starts),
	}
	if c.peer {
		lines = append(lines, fmt.Sprintf("The peer is kube-state-metrics %s, with only `%s`.",
			buildInfo(t, peerBinary()).Main.Version, strings.Join(peerFamilies, "`, `")))
	}
	return "- " + strings.Join(lines, "\n- ")
}

func (c *comparison) measureSize(t *testing.T, nodes int, results *[]result) {
	s := newStage(t, nodes)
	for _, path := range listPaths {
		if !slices.Contains(c.paths, path) {
			continue
		}
		s.serve(t, path)
		t.Run(path.String(), func(t *testing.T) {
			r := result{nodes: nodes, path: path}
			if path == paged {
				r.exporter = s.measureStart(t)
			} else {
				r.exporter, r.peer = c.measureQuiet(t, s)
			}
			*results = append(*results, r)
		})
	}
	// The paths differ only in how the first list arrives, which a quiet day has measured.
	if nodes != slices.Max(c.sizes) || s.path == paged || t.Failed() {
		return
	}
	last := &(*results)[len(*results)-1]
	for _, day := range c.days {
		t.Run(day.name, func(t *testing.T) { last.days = append(last.days, s.measureBadDay(t, day)) })
	}
}

// measureStart is for the paged path, whose times say more of etcd than of either program.
func (s *stage) measureStart(t *testing.T) figures {
	exporter := s.startExporter(t)
	must(t, s.quiet.counts().check(exporter.metrics(t)))
	return figures{ready: exporter.ready.Seconds(), peak: peakMemory(t, exporter.Process)}
}

// measureQuiet runs the exporter and its peer side by side.
func (c *comparison) measureQuiet(t *testing.T, s *stage) (own figures, peer *figures) {
	starters := []func() *program{func() *program { return s.startExporter(t) }}
	if c.peer {
		starters = append(starters, func() *program { return s.startPeer(t) })
	}
	programs := s.startInTurns(t, c.starts, starters...)
	exporter := programs[0]
	must(t, s.quiet.counts().check(exporter.metrics(t)))

	all := s.measureScrapes(t, programs...)
	gzipScrapes, _ := s.scrapeInTurns(t, compressed, exporter)
	delays, updateRate := s.freshness(t, programs...)
	for i, p := range programs {
		f := &all[i]
		f.gzipScrapes = f.scrapes // The peer answers both alike.
		f.delays = delays[i]
		f.updateRate = updateRate
		f.peak = peakMemory(t, p.Process)
		log.Printf("%s peaked at %s, and a scrape took %s", p.name, memory(f.peak), seconds(median(f.scrapes)))
	}
	all[0].gzipScrapes = gzipScrapes[0]
	exporter.awaitCounts(t, s.quiet.counts())
	if c.peer {
		peer = &all[1]
	}
	return all[0], peer
}

func (s *stage) measureScrapes(t *testing.T, programs ...*program) (all []figures) {
	settle(t, s.APIServer, longPause)
	times, cpu := s.scrapeInTurns(t, plain, programs...)
	for i, p := range programs {
		all = append(all, figures{
			ready:       p.ready.Seconds(),
			readyCPU:    p.readyCPU.Seconds(),
			scrapes:     times[i],
			scrapeCPU:   cpu[i],
			series:      float64(p.series()),
			restingPeak: peakMemory(t, p.Process),
		})
	}
	return all
}

func (s *stage) measureBadDay(t *testing.T, day badDay) dayResult {
	var programs []*program
	start := func() {
		programs = append(programs, s.startExporter(t))
		if day.events {
			programs = append(programs, s.startExporter(t, "--events"))
		}
	}
	if day.watched {
		s.become(t, s.quiet)
		start()
	}
	troubled := s.quiet.clone()
	r := dayResult{title: day.strike(&troubled)}
	log.Print(r.title)
	s.become(t, troubled)
	if day.watched {
		for _, p := range programs {
			p.awaitCounts(t, troubled.counts())
		}
	} else {
		start()
		must(t, troubled.counts().check(programs[0].metrics(t)))
	}
	if day.events {
		programs[1].awaitStormOfEvents(t, troubled.counts().countdowns)
	}

	all := s.measureScrapes(t, programs...)
	r.figures = all[0]
	r.dropped = programs[0].metrics(t).Sum("taint_exporter_series_dropped")
	if day.events {
		r.withEvents = &all[1]
	}
	return r
}
