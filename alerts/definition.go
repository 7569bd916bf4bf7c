// Package alerts defines each alert once, as data, and derives from that both
// the Prometheus rule file and a sidecar that posts straight to Alertmanager.
//
// The sidecar could have embedded Prometheus's rule engine and run the PromQL,
// but that engine brings three cloud SDKs with it. So a definition is limited
// to what is easy to evaluate twice, and the cleverness lives in the metrics.
package alerts

import "time"

// definition is one alert: the series that its selectors choose are grouped,
// and a group fires once it has met the condition for the hold time.
type definition struct {
	name     string
	severity string
	off      bool

	metric string
	// selectors are alternatives: a series counts if it satisfies any of them.
	selectors []selector
	by        []string
	condition condition
	// threshold is in seconds where the unit is a duration.
	threshold float64
	unit      unit
	hold      time.Duration
	// aboutExporter marks alerts that stay true while the cluster's data is stale.
	aboutExporter bool

	summary string
	// description is a Prometheus alert template. See annotations.go for its placeholders.
	description string
	// removersOf is the class whose keys the description's remover placeholder covers.
	removersOf string
}

// selector is a list of matchers that must all hold.
type selector []matcher

// matcher holds when the label has one of the values.
type matcher struct {
	label  string
	values []string
}

func is(label string, values ...string) matcher { return matcher{label, values} }

// unit says how a threshold is written in the configuration.
type unit int

const (
	fixed unit = iota // not configurable
	duration
	ratio
	count
)

// condition compares a group's value with a bound made from the threshold.
type condition struct {
	source source
	// greatest picks the group's greatest value rather than its least. Neither
	// adds up, so a second replica changes nothing.
	greatest bool
	// over fires above the bound rather than below it.
	over bool
	// offset makes the bound a time: the threshold before now (-1) or after it (+1).
	offset int
}

// source is where a condition's value comes from.
type source int

const (
	sample    source = iota // the metric's current value
	growth                  // a counter's increase within the threshold
	scrape                  // whether Prometheus reaches the exporter, which only Prometheus knows
	heartbeat               // nothing: it holds while the sidecar runs
)

// The time conditions side with whichever replica raises the alarm, because one
// that has just started may know only that a taint is at least seconds old.
var (
	olderThan  = condition{offset: -1}
	newerThan  = condition{offset: -1, greatest: true, over: true}
	dueWithin  = condition{offset: +1}
	anyAbove   = condition{greatest: true, over: true}
	allBelow   = condition{greatest: true}
	grewWithin = condition{source: growth, greatest: true, over: true}
	notScraped = condition{source: scrape}
	always     = condition{source: heartbeat}
)

func seconds(d time.Duration) float64 { return d.Seconds() }

func (d *definition) window() time.Duration {
	return time.Duration(d.threshold * float64(time.Second))
}

func (d *definition) inRules() bool   { return !d.off && d.condition.source != heartbeat }
func (d *definition) inSidecar() bool { return !d.off && d.condition.source != scrape }
