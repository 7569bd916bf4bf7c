// Package collector names every metric, and turns a report into their series.
//
// It is a prometheus.Gatherer rather than a Collector in a registry. A report
// holds no duplicates and is in order already, and a registry would spend most
// of a large scrape proving both. The tests do that instead.
package collector

import (
	"slices"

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
