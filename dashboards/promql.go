package main

import (
	"fmt"
	"strings"
)

const taintLabels = "key, value, effect"

// series selects a metric within the chosen clusters and jobs.
func series(metric string, matchers ...string) string {
	all := append([]string{`cluster=~"$cluster"`, `job=~"$job"`}, matchers...)
	return metric + "{" + strings.Join(all, ", ") + "}"
}

// once merges the replicas' copies of a series, and must come before any sum.
// Listing what to keep also drops the namespace and pod of the exporter itself,
// which a ServiceMonitor puts on every series that has none.
func once(labels, expr string) string { return perCluster("max", labels, expr) }

// earliest is once for timestamps, which replicas may have learnt differently.
func earliest(labels, expr string) string { return perCluster("min", labels, expr) }

func perCluster(operator, labels, expr string) string {
	return fmt.Sprintf("%s by (%s) (%s)", operator, strings.TrimSuffix("cluster, "+labels, ", "), expr)
}

// whatever adds up a label within each replica, before once. Replicas can file
// one pod under different values of it, and would then count it twice.
func whatever(label, expr string) string { return fmt.Sprintf("sum without (%s) (%s)", label, expr) }

func sumBy(labels, expr string) string { return fmt.Sprintf("sum by (%s) (%s)", labels, expr) }

// millis turns a Unix time into what Grafana's date units expect.
func millis(timestamp string) string { return "1000 * " + timestamp }

// age is never negative, though a scrape is stamped with its start and clocks differ.
func age(timestamp string) string { return fmt.Sprintf("clamp_min(time() - %s, 0)", timestamp) }

// deadlines selects from synced replicas only. One that has lost contact serves
// its last state for a minute, in which cancelled countdowns would run out.
func deadlines(metric string, matchers ...string) string {
	return fmt.Sprintf("%s and on (cluster, job, instance) %s == 1", series(metric, matchers...), series("taint_exporter_synced"))
}

func timeLeft(deadline string) string { return fmt.Sprintf("clamp_min(%s - time(), 0)", deadline) }

// The states of an exporter, worst first.
const (
	stateMissing = iota
	stateNotSynced
	stateDemo
	stateDump
	stateSynced
)

// reporting has one series per cluster that is expected to report: stateMissing,
// stateNotSynced, or one more when a replica is synced. A cluster is expected if
// it has reported within the time range, or has a target that is down.
func reporting() string {
	synced := series("taint_exporter_synced")
	return fmt.Sprintf("%s + 1 or 0 * %s",
		once("", synced),
		once("", fmt.Sprintf("max_over_time(%s[$__range]) or %s == 0", synced, series("up"))))
}

// worstState is the state of the cluster whose data can be trusted least.
func worstState() string {
	source := func(state int, name string) string {
		return fmt.Sprintf("%d * max(%s)", state, series("taint_exporter_source_info", fmt.Sprintf("source=%q", name)))
	}
	return fmt.Sprintf("min(%s) <= %d or %s or %s or %s or vector(%d)", reporting(), stateNotSynced,
		source(stateDemo, "demo"), source(stateDump, "file"), source(stateSynced, "cluster"), stateMissing)
}

// allClear is 0 while every expected cluster reports, and absent otherwise.
// Finding nothing is good news only when everything was looked at.
func allClear() string { return fmt.Sprintf("0 * (min(%s) > %d)", reporting(), stateNotSynced) }

// total is a tile's sum: what was found, else zero, else unknown.
func total(expr string) string { return fmt.Sprintf("sum(%s) > 0 or %s", expr, allClear()) }

// totalBy is a graph's sum. With nothing to show it draws a zero named "none",
// so that a gap always means that no exporter was synced.
func totalBy(label, expr string) string {
	return fmt.Sprintf(`%s or on () label_replace(0 * max(%s == 1), %q, "none", "", "")`,
		sumBy(label, expr), series("taint_exporter_synced"), label)
}

// growth is how much each replica's counter rose in a window.
//
// increase() will not do: these counters appear at their first increment, which
// it misses, and it extrapolates whole pods into fractions. A counter that was
// absent at the window's start counts from zero, unless its exporter was away
// too: then it counts from its last sample. One that fell was reset.
func growth(counter, window string) string {
	now := fmt.Sprintf("last_over_time(%s[%s])", counter, window)
	before := fmt.Sprintf("%[1]s offset %[2]s or (last_over_time(%[1]s[1h] offset %[2]s) unless on (cluster, job, instance) %[3]s offset %[2]s == 1)",
		counter, window, series("taint_exporter_synced"))
	// Adding 0 drops the metric's name, as the subtraction does.
	return fmt.Sprintf("%[1]s - (%[2]s) >= 0 or %[1]s + 0", now, before)
}

const (
	recentStep = "1m"
	recentHelp = " Each point covers the 4 minutes before it, or a little over one step on a long time range. Points overlap: do not add them up."
)

// recent is a counter's growth for a graph. Bars that add up were rejected: two
// replicas, scraped a moment apart, would put one event into two bars.
func recent(counter string) string { return "(" + growth(counter, "$__rate_interval") + ") > 0" }

// growthInLastHour gives two counts for each series, of which the greater is
// right. Short steps catch a counter that expired and came back, but end up to a
// step ago. One long step catches what has happened since.
func growthInLastHour(counter string) string {
	return fmt.Sprintf(`label_replace(sum_over_time((%s)[1h:1m]), "steps", "short", "", "") or %s`,
		growth(counter, "1m"), growth(counter, "1h"))
}
