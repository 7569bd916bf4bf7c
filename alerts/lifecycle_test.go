package alerts_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/alerts"
)

// A lifecycle is one alert's trouble, as a replica's series show it at one sample a
// minute. The expectations are written out rather than derived from the definitions.
type lifecycle struct {
	alert string
	// labels are the alert's, apart from its name and the cluster.
	labels string
	series string
	// trouble begins and ends; calm never meets the condition.
	trouble, calm string
	// harmless are series that must not alert even with trouble's values.
	harmless []string
	// The minutes at which the alert becomes pending, fires and resolves. Without
	// a hold the first two are equal, and the threshold does the waiting.
	pending, firing, resolved int
}

const minutes = 45

// finding is the lifecycle of an alert with no hold time, whose series has the alert's own labels.
func finding(alert, severity, kind, about, trouble, calm string, firing, resolved int) lifecycle {
	onAlert := strings.Replace(about, "down_zone=", "zone=", 1)
	return lifecycle{
		alert: alert, labels: fmt.Sprintf("severity=%q, %s", severity, onAlert), series: findingSeries(kind, about),
		trouble: trouble, calm: calm, pending: firing, firing: firing, resolved: resolved,
	}
}

// findingSeries has a namespace even if that is empty, as the exporter's do, which keeps the target's off.
func findingSeries(kind, about string) string {
	if !strings.Contains(about, "namespace=") {
		about = `namespace="", ` + about
	}
	return fmt.Sprintf("taint_finding_value{kind=%q, %s}", kind, about)
}

const (
	aboutCart  = `namespace="shop", workload="cart", workload_type="deployment"`
	aboutNode  = `node="n1", zone="a", pool="general"`
	aboutTaint = aboutNode + `, key="repair"`
	aboutBlock = `namespace="ml", key="special", value="gpu", effect="NoSchedule", class="custom"`
	aboutAgent = `namespace="logging", daemonset="agent", key="team"`
)

var lifecycles = []lifecycle{
	finding("TaintZoneDown", "critical", "zone_down", `down_zone="a"`, "_ 30x8 stale", "_ 30 stale", 2, 10),
	finding("TaintWorkloadDown", "critical", "workload_down", aboutCart, "_ 30x8 stale", "_ 30 stale", 2, 10),
	finding("TaintQuorumLost", "critical", "quorum_lost", aboutCart, "_ 30x8 stale", "_ 30 stale", 2, 10),
	finding("TaintWorkloadLosingAllReplicas", "critical", "losing_all_replicas", aboutCart, "_ 330x18 stale", "3600x45", 2, 20),
	finding("TaintClusterMostlyClosed", "critical", "cluster_mostly_closed", "", "_ 0.5 0.6x7 0.2x35", "0.5x45", 2, 10),
	finding("TaintPodsBlocked", "warning", "blocked", aboutBlock, "_ 30x18 stale", "0+60x45", 11, 20),
	finding("TaintEvictionImminent", "warning", "counting_down", aboutNode, "_ 330x4 stale", "3600x45", 2, 6),
	finding("TaintEvictionOverdue", "warning", "eviction_overdue", aboutNode, "_x6 330x5 stale", "_x6 330 330 stale", 8, 12),
	finding("TaintPodsEvicted", "warning", "evicted", `namespace="shop", key="repair"`, "_ _ 90x43", "-900x45", 2, 12),
	finding("TaintPodsStranded", "warning", "stranded", aboutNode, "_ 30x18 stale", "_ 30x9 stale", 11, 20),
	finding("TaintStartupStuck", "warning", "startup_stuck", aboutTaint, "_ 30x18 stale", "_ 30x9 stale", 11, 20),
	finding("TaintDisruptionStuck", "warning", "disruption_stuck", aboutTaint, "-3330x9 stale", "0x45", 5, 10),
	finding("TaintDrainStuck", "warning", "drain_stuck", aboutNode, "_ 30x18 stale", "_ 30x14 stale", 16, 20),
	finding("TaintNodeCordonedLong", "info", "cordoned_long", aboutTaint, "-86130x9 stale", "-80000x45", 5, 10),
	{
		alert:   "TaintDaemonSetExcluded",
		labels:  `severity="info", ` + aboutAgent,
		series:  findingSeries("daemonset_excluded", aboutAgent),
		trouble: "_ _ 3x37 stale", calm: "_ _ 3x20 stale",
		pending: 2, firing: 32, resolved: 40,
	}, {
		alert:   "TaintExporterBlind",
		labels:  `severity="warning"`,
		series:  `taint_exporter_resource_available{resource="persistentvolumes"}`,
		trouble: "1 1 0x19 1x23", calm: "1x45",
		harmless: []string{`taint_exporter_resource_available{resource="leases"}`},
		pending:  2, firing: 17, resolved: 22,
	}, {
		alert:   "TaintExporterDown",
		labels:  `severity="warning"`,
		series:  `up{}`,
		trouble: "1 1 0x9 1x33", calm: "1x45",
		pending: 2, firing: 7, resolved: 12,
	}, {
		// The target vanishes, as when the pod is deleted or the whole cluster stops writing.
		alert:   "TaintExporterDown",
		labels:  `severity="warning"`,
		series:  `up{}`,
		trouble: "1 1 stale _x9 1x33", calm: "1x45",
		pending: 2, firing: 7, resolved: 12,
	}, {
		alert:   "TaintExporterStale",
		labels:  `severity="warning"`,
		series:  `taint_exporter_synced{}`,
		trouble: "1 1 0x9 1x33", calm: "0 0 1x43",
		pending: 2, firing: 7, resolved: 12,
	}, {
		alert:   "TaintExporterNotificationsFailing",
		labels:  `severity="warning", alertmanager="http://am-0:9093"`,
		series:  `taint_exporter_notifications_failed_total{alertmanager="http://am-0:9093"}`,
		trouble: "0 0 7+7x19 140x23", calm: "0 0 7+7x5 42x37",
		// Minute 25 is not checked: it depends on whether a range includes its start.
		pending: 2, firing: 17, resolved: 25,
	}}

// target is a scraped replica, with the labels that a ServiceMonitor gives it.
type target struct{ cluster, pod string }

// scraped adds the target's labels where the series has none of the name, as honorLabels does.
func (g target) scraped(series, values string) inputSeries {
	labels := fmt.Sprintf(`job="taint-exporter", instance="%[1]s:10466", pod=%[1]q, container="exporter", cluster=%[2]q, `,
		g.pod, g.cluster)
	if !strings.Contains(series, "namespace=") {
		labels += `namespace="monitoring", `
	}
	return inputSeries{strings.Replace(series, "{", "{"+labels, 1), values}
}

// on returns the lifecycle's series on one target that is in contact with its cluster.
func (l lifecycle) on(g target, values string) []inputSeries {
	series := []inputSeries{g.scraped(l.series, values)}
	if !strings.HasPrefix(l.series, "taint_exporter_synced") {
		series = append(series, g.scraped("taint_exporter_synced{}", "1x45"))
	}
	return append(series, g.scraped("taint_exporter_state{}", "4x45"), g.scraped(`taint_exporter_source_info{source="cluster"}`, "1x45"))
}

// states checks the alert's state in the given clusters, and its absence elsewhere, at every minute.
func (l lifecycle) states(clusters ...string) []queryCheck {
	var checks []queryCheck
	for minute := range minutes {
		check := queryCheck{At: fmt.Sprint(minute, "m"), Expr: fmt.Sprintf(`ALERTS{alertname=%q}`, l.alert)}
		state := "firing"
		switch {
		case minute == l.resolved && strings.HasSuffix(l.alert, "Failing"):
			continue
		case minute < l.pending || minute >= l.resolved:
			checks = append(checks, check)
			continue
		case minute < l.firing:
			state = "pending"
		}
		for _, cluster := range clusters {
			if cluster != "" {
				cluster = fmt.Sprintf("cluster=%q, ", cluster)
			}
			labels := fmt.Sprintf(`ALERTS{alertname=%q, alertstate=%q, %s%s}`, l.alert, state, cluster, l.labels)
			check.Want = append(check.Want, wantSample{labels, 1})
		}
		checks = append(checks, check)
	}
	return checks
}

func (l lifecycle) tests() []ruleTest {
	lone := target{"", "x"}
	a1 := target{"a", "x"}
	a2 := target{"a", "y"}
	b1 := target{"b", "x"}
	test := func(name string, checks []queryCheck, series ...[]inputSeries) ruleTest {
		return ruleTest{Name: name, Interval: "1m", Series: slices.Concat(series...), Queries: checks}
	}
	neverFires := l.states()
	for i := range neverFires {
		neverFires[i].Expr = fmt.Sprintf(`ALERTS{alertname=%q, alertstate="firing"}`, l.alert)
	}
	quiet := l.on(a1, l.calm)
	for _, series := range l.harmless {
		quiet = append(quiet, a1.scraped(series, l.trouble))
	}
	// The calm cluster may be pending for a while, so only what fires is compared.
	onlyInA := slices.DeleteFunc(l.states("a"), func(c queryCheck) bool {
		return len(c.Want) > 0 && strings.Contains(c.Want[0].Labels, "pending")
	})
	for i := range onlyInA {
		onlyInA[i].Expr = neverFires[0].Expr
	}

	tests := []ruleTest{
		test("quiet", neverFires, quiet),
		test("pending, firing, resolved, with no cluster label", l.states(""), l.on(lone, l.trouble)),
		test("two replicas", l.states("a"), l.on(a1, l.trouble), l.on(a2, l.trouble)),
		test("two clusters", l.states("a", "b"), l.on(a1, l.trouble), l.on(b1, l.trouble)),
		test("one cluster of two", onlyInA, l.on(a1, l.trouble), l.on(b1, l.calm)),
	}
	switch l.alert {
	case "TaintExporterDown", "TaintExporterStale", "TaintExporterBlind":
		return append(tests, test("one replica is enough", neverFires, l.on(a1, l.trouble), l.on(a2, l.calm)))
	case "TaintExporterNotificationsFailing":
		return append(tests, test("one replica fails", onlyInA, l.on(a1, l.trouble), l.on(a2, l.calm)))
	}
	outOfContact := []inputSeries{a2.scraped("taint_exporter_state{}", "1x45")}
	return append(tests,
		test("the other replica is out of contact", l.states("a"), l.on(a1, l.trouble), outOfContact),
		test("the other replica knows less", l.states("a"), l.on(a1, l.trouble), l.on(a2, l.calm)),
		l.exporterDies("while the alert fires", l.firing, true),
		l.exporterDies("just before the alert would fire", l.firing-1, false),
	)
}

// exporterDies has the only replica scraped for the last time at a minute, after which nothing may change.
func (l lifecycle) exporterDies(name string, lastMinute int, fires bool) ruleTest {
	until := func(values string) string { return strings.Join(expanded(values)[:lastMinute+1], " ") + " stale" }
	g := target{"a", "x"}
	check := queryCheck{At: "59m", Expr: fmt.Sprintf(`ALERTS{alertname=%q}`, l.alert)}
	if fires {
		check.Want = l.states("a")[l.firing].Want
	}
	return ruleTest{
		Name: "the exporter dies " + name, Interval: "1m", Queries: []queryCheck{check},
		Series: []inputSeries{g.scraped(l.series, until(l.trouble)), g.scraped("taint_exporter_state{}", until("4x45"))},
	}
}

// expanded writes out promtool's AxN and _xN.
func expanded(values string) (samples []string) {
	for word := range strings.FieldsSeq(values) {
		value, times, _ := strings.Cut(word, "x")
		n, _ := strconv.Atoi(times)
		if value != "_" || n == 0 {
			n++
		}
		samples = append(samples, slices.Repeat([]string{value}, n)...)
	}
	return samples
}

// onlyRule returns a rule file with the one alert.
func onlyRule(t *testing.T, name string) string {
	t.Helper()
	set := load(t, "").Alerts
	for _, other := range set.Names() {
		if err := set.Override(other, alerts.Override{Enabled: new(other == name)}); err != nil {
			t.Fatal(err)
		}
	}
	return ruleFile(t, set, alerts.RuleOptions{})
}

func TestRuleLifecycles(t *testing.T) {
	for _, name := range load(t, "").Alerts.Names() {
		if name == "TaintExporterHeartbeat" {
			continue // not a rule
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var tests []ruleTest
			for _, l := range lifecycles {
				if l.alert == name {
					tests = append(tests, l.tests()...)
				}
			}
			if len(tests) == 0 {
				t.Fatal("the alert has no lifecycle test")
			}
			promtool(t, onlyRule(t, name), tests...)
		})
	}
}

func TestExporterDownWhenTheJobSelectorMatchesNothing(t *testing.T) {
	t.Parallel()
	l := lifecycle{alert: "TaintExporterDown", labels: `severity="warning"`, firing: 5, resolved: minutes}
	promtool(t, onlyRule(t, l.alert), ruleTest{
		Name: "another job", Interval: "1m", Series: []inputSeries{{`up{job="other"}`, "1x45"}}, Queries: l.states(""),
	})
}

func TestReplacingTheExportersPodResetsNoHold(t *testing.T) {
	t.Parallel()
	l := lifecycles[slices.IndexFunc(lifecycles, func(l lifecycle) bool { return l.alert == "TaintDaemonSetExcluded" })]
	promtool(t, onlyRule(t, l.alert), ruleTest{
		Name: "replaced at 20m", Interval: "1m", Queries: l.states("a"),
		Series: slices.Concat(l.on(target{"a", "old"}, "_ _ 3x17 stale"), l.on(target{"a", "new"}, "_x20 3x19 stale")),
	})
}

func TestARestartDoesNotEndBlindness(t *testing.T) {
	t.Parallel()
	l := lifecycles[slices.IndexFunc(lifecycles, func(l lifecycle) bool { return l.alert == "TaintExporterBlind" })]
	old := target{"a", "old"}
	next := target{"a", "new"}
	promtool(t, onlyRule(t, l.alert), ruleTest{
		Name: "away from 18m to 20m", Interval: "1m", Queries: l.states("a"),
		Series: []inputSeries{
			old.scraped(l.series, "1 1 0x15 stale"), old.scraped("taint_exporter_state{}", "4x17 stale"),
			next.scraped(l.series, "_x20 0 0 1x23"), next.scraped("taint_exporter_state{}", "_x20 4x25"),
		},
	})
}
