package alerts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/alerts"
)

// Two targets of one job and cluster differ in a label that some of their series have too, with another value.
func TestAJobSelectorChoosesTargetsWhateverLabelsTheirSeriesHave(t *testing.T) {
	set := load(t, "labels: {namespace: {team: [team]}}").Alerts
	for _, label := range []string{
		"zone", "pool", "team", "kind", "description", "because", "namespace", "source", "resource", "alertmanager",
	} {
		for _, format := range []string{`job="taint-exporter", %s="chosen"`, `%s=~"chosen|more"`} {
			selector := fmt.Sprintf(format, label)
			t.Run(selector, func(t *testing.T) {
				t.Parallel()
				promtool(t, ruleFile(t, set, alerts.RuleOptions{JobSelector: selector}), twoTargetsThatDifferIn(label))
			})
		}
	}
}

func twoTargetsThatDifferIn(label string) ruleTest {
	var series []inputSeries
	for target, doubtedNode := range map[string]string{"chosen": "held", "other": "mended"} {
		scrape := func(metric, own, values string) {
			series = append(series, inputSeries{withTargetLabels(metric, own, target, label), values})
		}
		countdown := func(node string) string {
			return fmt.Sprintf(`source="", kind="counting_down", namespace="", node=%q, zone="a"`, node)
		}
		const routing = `, pool="general", team=""`
		scrape("up", "", "1x20")
		scrape("taint_exporter_synced", "", "1x20")
		scrape("taint_exporter_state", "", "4x20")
		scrape("taint_exporter_source_info", `source="cluster"`, "1x20")
		scrape("taint_exporter_notifications_failed_total", fmt.Sprintf("alertmanager=%q", "am-of-"+target), "0+1x20")
		scrape("taint_finding_value", countdown("node-of-"+target)+routing, "200x20")
		scrape("taint_finding_cause", countdown("node-of-"+target)+`, because="", description="Run: it"`, "1x20")
		scrape("taint_finding_unknown", fmt.Sprintf(`source="", kind="counting_down", namespace="", node=%q`, doubtedNode), "1x20")
		if target == "chosen" {
			scrape("taint_exporter_resource_available", `resource="jobs"`, "0x20")
			scrape("taint_finding_value", countdown("held")+routing, "200x2 stale")
			scrape("taint_finding_value", countdown("mended")+routing, "200x2 stale")
		} else {
			scrape("taint_exporter_resource_available", `resource="jobs"`, "1x20")
		}
	}

	return ruleTest{Name: label, Interval: "1m", Series: series, Queries: []queryCheck{{
		At:   "20m",
		Expr: `count by (alertname, node, zone, pool, alertmanager) (ALERTS{alertstate="firing"})`,
		Want: []wantSample{
			{`{alertname="TaintEvictionImminent", node="node-of-chosen", zone="a", pool="general"}`, 1},
			{`{alertname="TaintEvictionImminent", node="held", zone="a", pool="general"}`, 1},
			{`{alertname="TaintExporterBlind"}`, 1},
			{`{alertname="TaintExporterNotificationsFailing", alertmanager="am-of-chosen"}`, 1},
		},
	}, {
		At:   "20m",
		Expr: `max by (description) ({__name__=~"taint:finding:[0-9a-f]+", node="node-of-chosen"})`,
		Want: []wantSample{{`{description="Run: it"}`, 1000}},
	}}}
}

// withTargetLabels gives the series the target's label unless it has its own, even an empty one, as honorLabels does.
func withTargetLabels(metric, own, target, label string) string {
	labels := fmt.Sprintf(`job="taint-exporter", instance=%q, `, target)
	if !strings.Contains(own, label+"=") {
		labels += fmt.Sprintf("%s=%q, ", label, target)
	}
	return metric + "{" + labels + own + "}"
}
