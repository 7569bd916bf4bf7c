package main

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/collector"
)

const (
	taintLabels = "key, value, effect"
	replica     = "cluster, job, instance"
)

// series selects a metric within the chosen clusters and jobs.
func series(metric string, matchers ...string) string {
	all := append([]string{`cluster=~"$cluster"`, `job=~"$job"`}, matchers...)
	return metric + "{" + strings.Join(all, ", ") + "}"
}

// dedup merges the replicas' copies of a series, and must come before any sum.
// Listing what to keep also drops the namespace and pod of the exporter itself,
// which a ServiceMonitor puts on every series that has none.
func dedup(labels, expr string) string { return perCluster("max", labels, expr) }

// dedupEarliest is dedup for timestamps, which replicas may have learnt differently.
func dedupEarliest(labels, expr string) string { return perCluster("min", labels, expr) }

func perCluster(operator, labels, expr string) string {
	return fmt.Sprintf("%s by (%s) (%s)", operator, strings.TrimSuffix("cluster, "+labels, ", "), expr)
}

// sumWithout adds up a label within each replica, before dedup. Replicas can file
// one pod under different values of it, and would then count it twice.
func sumWithout(label, expr string) string { return fmt.Sprintf("sum without (%s) (%s)", label, expr) }

func sumBy(labels, expr string) string { return fmt.Sprintf("sum by (%s) (%s)", labels, expr) }

// millis turns a Unix time into what Grafana's date units expect.
func millis(timestamp string) string { return "1000 * " + timestamp }

// age is never negative, though a scrape is stamped with its start and clocks differ.
func age(timestamp string) string { return fmt.Sprintf("clamp_min(time() - %s, 0)", timestamp) }

// synced selects from synced replicas only. One that has lost contact serves
// its last state for a minute, in which cancelled countdowns would run out.
func synced(selector string) string {
	return fmt.Sprintf("%s and on (%s) %s == 1", selector, replica, series("taint_exporter_synced"))
}

func timeLeft(deadline string) string { return fmt.Sprintf("clamp_min(%s - time(), 0)", deadline) }

// withZoneAndPool adds each node's zone and pool to a series for each node.
func withZoneAndPool(expr string) string {
	return fmt.Sprintf("%s * on (cluster, node) group_left (zone, pool) topk by (cluster, node) (1, %s)", expr, series("taint_node_info"))
}

func state() string { return series("taint_exporter_state") }

// clusterStates is the state of each cluster's best replica. A cluster with none is
// missing if it has reported within the time range, or has a target that is down.
func clusterStates() string {
	const format = "%s or 0 * max_over_time(%s[$__range]) or %s == 0"
	return dedup("", fmt.Sprintf(format, state(), series("taint_exporter_synced"), series("up")))
}

// worstState is the state of the data that can be trusted least. A demo beside a live replica is mixed into its numbers.
func worstState() string {
	return fmt.Sprintf("min(%s or %s > %d) or vector(%d)", clusterStates(), state(), collector.StateNotSynced, collector.StateMissing)
}

// zeroIfAllSynced is 0 while every cluster reports, and absent otherwise.
// Finding nothing is good news only when everything was looked at.
func zeroIfAllSynced() string {
	return fmt.Sprintf("0 * (min(%s) > %d)", clusterStates(), collector.StateNotSynced)
}

// zeroIfAnySynced is 0 while any replica is synced.
func zeroIfAnySynced() string {
	return fmt.Sprintf("0 * max(%s == 1)", series("taint_exporter_synced"))
}

// total is a tile's sum: what was found, else zero, else unknown. Each replica is added up
// on its own, since two may file one pod under different labels.
func total(selector string) string {
	return fmt.Sprintf("sum(%s) > 0 or %s", dedup("", sumBy(replica, selector)), zeroIfAllSynced())
}

// totalBy is a graph's sum. With nothing to show it draws a zero named "none",
// so that a gap always means that no exporter was synced.
func totalBy(label, expr string) string {
	return fmt.Sprintf(`%s or on () label_replace(%s, %q, "none", "", "")`, sumBy(label, expr), zeroIfAnySynced(), label)
}

const busiestHelp = " Each point covers 5 minutes: on a long time range, the busiest in its step. Points overlap: do not add them up."

// busiest keeps a short burst in a graph whose steps are longer than the burst.
func busiest(selector string) string {
	return fmt.Sprintf("max_over_time(%s[$__rate_interval])", selector)
}
