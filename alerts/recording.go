package alerts

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

const (
	mergedSeries      = "taint:finding:merged%%suffix%%"
	findingSeries     = "taint:finding%%suffix%%"
	failedPostsSeries = "taint:notifications_failed:increase5m%%suffix%%"
)

// mergeRule gives one series for each finding, however many replicas report it. A greater value is always worse.
//
// A time becomes the seconds since, so repeating the last value stops a finding's clock: an alert that fires goes on
// firing, and no other starts. That is done while no replica is in contact with the cluster, for as long as
// TaintExporterDown misses it, and for what a replica says that it cannot know. keep_firing_for would also hold back
// every true resolution.
//
// It is one query because a scrape can land between two, and a finding would then be neither reported nor held.
const mergeRule = `topk by (<identity>) (1,
  max by (<identity>%%routing%%) (
    # What the replicas report: seconds since a time or a deadline, or else a share or a count.
    time() - taint_finding_value{%%direct%%, kind!~"<recent>|<untimed>"}%%join%%
    or taint_finding_value{%%direct%%, kind="<recent>"}%%join%% - time()
    or taint_finding_value{%%direct%%, kind=~"<untimed>"}%%join%%
    # What was last recorded, while no replica is in contact with the cluster or one says that it cannot know.
    or (
      <merged>{source=""} and on (%%cluster%%) (
        max_over_time(taint_exporter_state{%%job%%}[1d]) unless on (%%cluster%%) taint_exporter_state{%%job%%} == 4
      )
      or <merged> and on (%%cluster%%, source, kind, namespace, workload, node) taint_finding_unknown{%%direct%%}%%join%%
      or <merged> and on (%%cluster%%, source, kind) taint_finding_unknown{%%direct%%, namespace="", node=""}%%join%%
    )%%pending%%
  )
)`

// describeRule adds the description, or keeps the last one. A finding that never had one still alerts.
const describeRule = `<merged> + on (<identity>) group_left (description) 0 * (
  topk by (<identity>) (1, taint_finding_cause{%%direct%%}%%join%%)
  or on (<identity>) topk by (<identity>) (1, <finding>)
  or on (<identity>) <merged>
)`

// failedPostsRule has a source only for the demo or a file, as a finding does.
const failedPostsRule = `max by (%%cluster%%, source, alertmanager) (
  increase(taint_exporter_notifications_failed_total{%%direct%%}[5m])%%join%%
  * on (%%cluster%%, job, instance) group_left (source)
  label_replace(taint_exporter_source_info{%%direct%%}, "source", "", "source", "cluster")
)`

// recordingRules returns them by group. They come first in their alerts' own group, so that they add no delay.
func recordingRules() map[string][]rule {
	expand := strings.NewReplacer(
		"<identity>", "%%cluster%%, "+strings.Join(collector.FindingIdentity(), ", "),
		"<recent>", string(report.PodsEvicted),
		"<untimed>", string(report.ClusterMostlyClosed)+"|"+string(report.DaemonSetExcluded),
		"<merged>", mergedSeries,
		"<finding>", findingSeries,
	)
	return map[string][]rule{
		clusterGroup: {
			{Record: mergedSeries, Expr: expand.Replace(mergeRule)},
			{Record: findingSeries, Expr: expand.Replace(describeRule)},
		},
		healthGroup: {{Record: failedPostsSeries, Expr: failedPostsRule}},
	}
}

// notHeldWhilePending is for an alert with a hold time, which would run out over a held value and raise the alert.
func (d *definition) notHeldWhilePending() string {
	if d.health != nil {
		return ""
	}
	pending := fmt.Sprintf(`ALERTS{alertname=%q, alertstate="pending"}`, d.name)
	subject := d.onePer
	if d.kind == report.ZoneDown {
		pending = fmt.Sprintf(`label_replace(%s, %q, "$1", "zone", "(.+)")`, pending, collector.DownZoneLabel)
		subject = []string{collector.DownZoneLabel}
	}
	on := strings.Join(append([]string{"%%cluster%%"}, subject...), ", ")
	return fmt.Sprintf("\n    unless (%s{kind=%q} and on (%s) %s)", mergedSeries, d.kind, on, pending)
}

// findingExpr is the expression of an alert about the cluster. After a restart, Prometheus
// shows a series with an old description for five minutes more: topk keeps that from doubling the alert.
func (d *definition) findingExpr() string {
	comparison := map[report.Timing]string{
		report.OlderThan: ">= ",
		report.DueWithin: ">= -",
		report.NewerThan: "> -",
		report.Untimed:   "> ",
	}[d.kind.Timing()]
	return fmt.Sprintf("topk without (description) (1, %s{kind=%q}) %s", findingSeries, d.kind, comparison) + "%%threshold%%"
}
