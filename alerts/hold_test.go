package alerts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// An alert is neither raised nor resolved on what the exporter cannot know.

func TestNothingChangesWhileOutOfContact(t *testing.T) {
	w := begin(t, "alerts: {TaintPodsStranded: {threshold: 1m, for: 3m}}", workers(3),
		running("shop/web", "Job", "web", "worker-1"), running("shop/gone", "Job", "gone", "worker-1"),
		sample.Pod("shop/clinger").Tolerate("").Created(weeksAgo).On("worker-1"))
	w.put(w.node("worker-1").Unreachable(w.now), w.pod("shop/gone").Evicted(w.now))
	w.wait(2 * time.Minute)
	before := []string{"TaintEvictionImminent worker-1", "TaintPodsEvicted shop " + unreachable}
	w.firing(before...)

	// Meanwhile a deadline, a hold time and the eviction's ten minutes all run out.
	w.outOfContact = true
	w.wait(2 * time.Hour)
	w.firing(append(before, "TaintExporterStale")...)

	w.clear("worker-1")
	w.outOfContact = false
	w.wait(tick)
	w.firing()
}

func TestOneZoneIsHeldWhileAnotherIsPending(t *testing.T) {
	w := begin(t, "alerts: {TaintZoneDown: {for: 3m}, TaintClusterMostlyClosed: {enabled: false}}", zones())
	w.put(w.node("a-1").Unreachable(w.now), w.node("a-2").Unreachable(w.now))
	w.wait(3 * time.Minute)
	w.put(w.node("b-1").Unreachable(w.now), w.node("b-2").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.firing("TaintZoneDown a")

	w.outOfContact = true
	w.wait(20 * time.Minute)
	w.firing("TaintZoneDown a", "TaintExporterStale")
}

func TestABlockedPodStaysSoWhileItsVolumeCannotBeRead(t *testing.T) {
	const blocked = "TaintPodsBlocked shop repair"
	w := begin(t, "", zones(), sample.Disk("shop/data", "a"),
		sample.Pod("shop/db").Mount("data"),
		sample.Pod("lab/web").Select("topology.kubernetes.io/zone", "a"))
	w.taint("repair:NoSchedule", "a-1", "a-2")
	w.wait(11 * time.Minute)
	w.firing(blocked, "TaintPodsBlocked lab repair")

	w.unreadable = []string{"persistentvolumes"}
	w.deletePods("lab/web")
	w.wait(tick)
	w.sum(1, "taint_pending_pods", "verdict=undetermined")
	w.firing(blocked)
	w.wait(16 * time.Minute)
	w.says("TaintExporterBlind", "cannot read persistentvolumes")
	w.restart()
	w.wait(16 * time.Minute)
	w.unbroken("TaintExporterBlind")
	w.unbroken(blocked)

	w.put(w.pod("shop/db").On("a-1"))
	w.wait(tick)
	w.firing("TaintExporterBlind")
}

func TestADeviceCountdownStaysWhileClaimsCannotBeRead(t *testing.T) {
	w := begin(t, "", serving(300))
	w.taintGPUs(overheated + ":NoExecute")
	w.wait(2 * time.Minute)
	w.unreadable = []string{"resourceclaims"}
	w.wait(10 * time.Minute)
	w.sum(0, "taint_pod_eviction_timestamp_seconds")
	w.firing("TaintEvictionImminent gpu", losingModel)

	w.taintGPUs()
	w.unreadable = nil
	w.wait(tick)
	w.firing()
}

func TestARestartForgetsAgesAndEvictionsButEndsNoAlert(t *testing.T) {
	w := begin(t, "alerts: {TaintDaemonSetExcluded: {enabled: true, for: 2m}}", workers(1),
		sample.Node("team").Taint("team:NoSchedule"), sample.DaemonSet(sample.Pod("logging/agent")),
		sample.Pod("shop/web").Select("kubernetes.io/hostname", "worker-1").Created(weeksAgo), running("shop/job", "Job", "job", "team"))
	// Nothing in the node dates this taint.
	w.put(w.node("worker-1").Taint(cilium + ":NoSchedule"))
	w.wait(11 * time.Minute)
	w.put(w.pod("shop/job").Evicted(w.now))
	w.deletePods("shop/job")
	w.wait(tick)
	lasting := []string{
		"TaintStartupStuck worker-1 " + cilium,
		"TaintPodsBlocked shop " + cilium,
		"TaintClusterMostlyClosed",
		"TaintDaemonSetExcluded logging agent team",
	}

	w.restart()
	w.wait(9 * time.Minute)
	w.unbroken("TaintPodsEvicted shop")
	w.wait(3 * time.Minute)
	w.firing(lasting...)
	for _, alert := range lasting {
		w.unbroken(alert)
	}
}

func TestABlockedPodHasAnAlertWhileTheBlameMoves(t *testing.T) {
	w := begin(t, "", workers(2))
	w.put(w.node("worker-1").TaintSince(weeksAgo, "team:NoSchedule"),
		w.node("worker-2").TaintSince(weeksAgo, "team:NoSchedule"),
		sample.Pod("shop/web"))
	w.wait(11 * time.Minute)
	from := len(w.history)
	for i := range 3 {
		w.taint(fmt.Sprintf("repair-%d:NoSchedule", i), "worker-1")
		w.wait(2 * time.Minute)
		w.cordon("worker-2")
		w.wait(2 * time.Minute)
	}
	for i, m := range w.history[from:] {
		if !slices.ContainsFunc(m.firing, func(n alerts.Notice) bool { return strings.HasPrefix(brief(n), "TaintPodsBlocked shop") }) {
			t.Errorf("no alert at %s", time.Duration(from+i)*tick)
		}
	}
}

// The zone that dies may hold the exporter too.
func TestAlertsHoldUntilAnotherExporterSpeaksOrTheClusterIsForgotten(t *testing.T) {
	t.Parallel()
	down := findingSeries("workload_down", aboutCart+`, team="sales"`)
	// Each cluster's first exporter is last seen at 20m, and the next has synced at 100m.
	first := func(v string) string { return v + "x2 stale" }
	next := func(v string) string { return "_x10 " + v + "x150" }
	var series []inputSeries
	for _, cluster := range []string{"still", "mended", "retired", "demo"} {
		g := target{cluster, "first"}
		series = append(series, g.scraped("taint_exporter_state{}", first("4")), g.scraped(down, first("-90")))
	}
	series = append(series,
		target{"still", "next"}.scraped("taint_exporter_state{}", next("4")), target{"still", "next"}.scraped(down, next("-90")),
		target{"mended", "next"}.scraped("taint_exporter_state{}", next("4")),
		target{"demo", "next"}.scraped("taint_exporter_state{}", "_x10 2x10 stale"))
	for i := range series {
		// Samples at ten minutes would outrun the lookback, so each is written out for every other minute.
		var samples []string
		for _, sample := range expanded(series[i].Values) {
			samples = append(samples, slices.Repeat([]string{sample}, 5)...)
		}
		series[i].Values = strings.Join(samples, " ")
	}

	firing := func(at string, clusters ...string) queryCheck {
		check := queryCheck{At: at, Expr: `ALERTS{alertname="TaintWorkloadDown"}`}
		for _, cluster := range clusters {
			labels := fmt.Sprintf(`ALERTS{alertname="TaintWorkloadDown", alertstate="firing", severity="critical", `+
				`cluster=%q, team="sales", %s}`, cluster, aboutCart)
			check.Want = append(check.Want, wantSample{labels, 1})
		}
		return check
	}
	rules := ruleFile(t, load(t, "labels: {namespace: {team: [team]}}").Alerts, alerts.RuleOptions{})
	promtool(t, rules, ruleTest{Name: "hold", Interval: "2m", Series: series, Queries: []queryCheck{
		firing("98m", "still", "mended", "retired", "demo"), firing("100m", "still", "retired", "demo"),
		firing("24h", "still", "retired", "demo"), firing("25h", "still", "demo"),
	}})
}
