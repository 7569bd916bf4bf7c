package alerts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

func TestRoutingAndFixedLabels(t *testing.T) {
	w := begin(t, `
labels:
  node: {rack: [example.com/rack]}
  namespace: {team: [team, example.com/owner]}
alerts:
  TaintPodsEvicted: {labels: {runbook_team: platform}}
  TaintStartupStuck: {labels: {rack: any, namespace: monitoring}}
  TaintClusterMostlyClosed: {enabled: false}
`,
		sample.Node("full").InZone("a").Label("eks.amazonaws.com/nodegroup", "general").Label("example.com/rack", "r1"),
		sample.Node("bare"),
		sample.Namespace("shop", "example.com/owner=sales"), sample.Namespace("lab", ""),
		running("shop/web", "Job", "web", "full"), running("lab/a", "Job", "a", "bare"), running("unlisted/a", "Job", "a", "bare"),
		sample.Pod("shop/slow").TolerateFor(cilium, 800).On("full"), sample.Pod("shop/slower").TolerateFor(cilium, 900).On("full"),
		sample.Pod("lab/slow").TolerateFor(cilium, 800).On("bare"))
	w.taint(cilium+":NoExecute", "full", "bare")
	w.put(w.pod("shop/web").Evicted(w.now), w.pod("lab/a").Evicted(w.now), w.pod("unlisted/a").Evicted(w.now))
	w.wait(tick)
	evicted := `{key="` + cilium + `", namespace=%q, runbook_team="platform", severity="warning"%s}`
	w.labelled("TaintPodsEvicted shop "+cilium, fmt.Sprintf(evicted, "shop", `, team="sales"`))
	w.labelled("TaintPodsEvicted lab "+cilium, fmt.Sprintf(evicted, "lab", ""))
	w.labelled("TaintPodsEvicted unlisted "+cilium, fmt.Sprintf(evicted, "unlisted", ""))
	w.says("TaintPodsEvicted shop "+cilium,
		"evicted 1 pod in namespace shop, the last at 2026-03-02 00:00:01 UTC, from job web on node full in zone a.")

	w.wait(10 * time.Minute)
	const imminent = "TaintEvictionImminent full"
	w.labelled(imminent, `{node="full", pool="general", rack="r1", severity="warning", zone="a"}`)
	w.labelled("TaintEvictionImminent bare", `{node="bare", severity="warning"}`)
	stuck := `{key="` + cilium + `", namespace="monitoring", node="full", pool="general", rack="any", severity="warning", zone="a"}`
	w.labelled("TaintStartupStuck full monitoring "+cilium, stuck)
	w.says(imminent, "Node full in zone a will lose 2 pods to the NoExecute taint "+cilium)

	// A count is for the words alone, and a label that changes makes another alert.
	w.deletePods("shop/slower")
	w.put(w.node("full").Label("example.com/rack", "r2"))
	w.wait(tick)
	w.says(imminent, "will lose 1 pod to")
	w.labelled(imminent, `{node="full", pool="general", rack="r2", severity="warning", zone="a"}`)
	w.labelled("TaintStartupStuck full monitoring "+cilium, stuck)
}

func TestARoutingLabelMayShareItsNameWithOneOfAFinding(t *testing.T) {
	w := begin(t, "labels: {node: {kind: [size], description: [size], because: [size], resource: [size]}}",
		workers(2), sample.Node("big").Label("size", "xl").TaintSince(weeksAgo, cilium+":NoSchedule"))
	w.wait(tick)
	w.labelled("TaintStartupStuck big "+cilium,
		`{because="xl", description="xl", key="`+cilium+`", kind="xl", node="big", resource="xl", severity="warning"}`)
	w.says("TaintStartupStuck big "+cilium, "Node big has had")
}

func TestTheZoneMayTellClustersApart(t *testing.T) {
	t.Parallel()
	set := load(t, "labels: {node: {zone: []}}").Alerts
	var series []inputSeries
	for _, zone := range []string{"a", "b"} {
		countdown := fmt.Sprintf(`taint_finding_value{job="taint-exporter", zone=%q, kind="counting_down", node="n1"}`, zone)
		series = append(series, inputSeries{countdown, "200x5"})
	}
	rules := ruleFile(t, set, alerts.RuleOptions{ClusterLabel: "zone"})
	promtool(t, rules, ruleTest{Name: "zones", Interval: "1m", Series: series, Queries: []queryCheck{{
		At: "3m", Expr: `count by (zone) (ALERTS{alertname="TaintEvictionImminent"})`,
		Want: []wantSample{{`{zone="a"}`, 1}, {`{zone="b"}`, 1}},
	}}})
}

// Even an empty one would keep the target's label off, and the alert would belong to no cluster.
func TestNoSeriesHasAZoneUnlessThatIsARoutingLabel(t *testing.T) {
	w := begin(t, "labels: {node: {zone: []}}", zones(), running("shop/web", "Job", "web", "a-1"))
	w.put(w.node("a-1").Unreachable(w.now), w.node("a-2").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.labelled("TaintZoneDown a", `{severity="critical", zone="a"}`)
	w.labelled("TaintEvictionImminent a-1", `{node="a-1", severity="warning"}`)
	for _, s := range w.samples() {
		if _, found := s.Metric["zone"]; found {
			t.Errorf("%s has a zone", s.Metric)
		}
	}
}

func TestReplicasThatDisagreeOnCausesMakeOneAlert(t *testing.T) {
	t.Parallel()
	var series []inputSeries
	for i, replica := range []target{{"east", "x"}, {"east", "y"}, {"west", "x"}} {
		about := `namespace="", node="n1", zone="a"`
		series = append(series, replica.scraped(findingSeries("counting_down", fmt.Sprintf(`%s, pool="p%d"`, about, i/2)), "200x5"))
		// The other cluster's Prometheus drops the causes.
		if replica.cluster == "east" {
			cause := fmt.Sprintf(`taint_finding_cause{kind="counting_down", %s, description="d%d"}`, about, i)
			series = append(series, replica.scraped(cause, fmt.Sprint(i+1, "+1x5")))
		}
	}
	// This is how a series looks that Prometheus recorded before it was restarted.
	const beforeRestart = `taint:finding{cluster="east", kind="counting_down", node="n1", zone="a", pool="p0", description="old"}`
	series = append(series, inputSeries{beforeRestart, "-200"})
	rules := ruleFile(t, load(t, "").Alerts, alerts.RuleOptions{})
	promtool(t, rules, ruleTest{Name: "replicas", Interval: "1m", Series: series, Queries: []queryCheck{{
		At: "3m", Expr: `count by (cluster, zone, kind, description) (ALERTS{alertname="TaintEvictionImminent"})`,
		Want: []wantSample{{`{cluster="east", zone="a"}`, 1}, {`{cluster="west", zone="a"}`, 1}},
	}}})
}

func TestOnePodBesideAHundredTaintedPoolsIsAHandfulOfAlerts(t *testing.T) {
	const namespaces = 20
	for name, c := range map[string]struct {
		taint string
		each  int
	}{"one key": {"team=%s:NoSchedule", 1}, "a key each": {"%s=yes:NoSchedule", 3}} {
		t.Run(name, func(t *testing.T) {
			pools := sample.Replicas(100, "pool", func(name string) sample.NodeBuilder {
				return sample.Node(name).TaintSince(weeksAgo, fmt.Sprintf(c.taint, name))
			})
			pods := sample.Replicas(namespaces, "team", func(name string) sample.PodBuilder {
				return sample.Pod(name + "/web").Created(weeksAgo)
			})
			w := begin(t, "", pools, pods)
			if n := len(w.history[0].firing); n != c.each*namespaces {
				t.Errorf("%d alerts, want %d for each namespace", n, c.each)
			}
		})
	}
}

func TestAFreshTaintThatPartlyBlocksAlerts(t *testing.T) {
	w := begin(t, "", zones(), sample.Replicas(2, "shop/filler", func(name string) sample.PodBuilder {
		return sample.Pod(name).Request("cpu", "8").On("b-" + name[len(name)-1:])
	}))
	w.taint("oops=1:NoSchedule", "a-1", "a-2")
	w.put(sample.Pod("shop/web").OwnedBy("Deployment", "web").Request("cpu", "1"))
	w.wait(10 * time.Minute)
	w.sum(1, "taint_pending_pods", "verdict=partly_blocked")
	w.silent()
	w.wait(tick)
	w.firing("TaintPodsBlocked shop oops")
	w.says("TaintPodsBlocked shop oops", "The taint oops=1:NoSchedule keeps 1 pod Pending in namespace shop. "+
		"The deployment web has waited since 2026-03-02 00:00:01 UTC, for nodes such as a-1 in zone a.")
}

func TestAWorkloadsLabelsWinOverItsNamespaces(t *testing.T) {
	w := begin(t, pagesOnly+"labels: {namespace: {team: [team]}, workload: {team: [team], tier: [example.com/tier]}}",
		zones(), sample.Namespace("shop", "team=sales"), running("shop/db-0", "StatefulSet", "db", "a-1"),
		running("shop/toy-0", "StatefulSet", "toy", "a-1").Label("example.com/tier", "test").Label("team", "lab"))
	w.put(w.node("a-1").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.labelled("TaintWorkloadDown shop toy",
		`{namespace="shop", severity="critical", team="lab", tier="test", workload="toy", workload_type="statefulset"}`)

	// An alert that lost a label would resolve, and another would page somebody else.
	w.unreadable = []string{"namespaces"}
	w.wait(time.Minute)
	w.labelled("TaintWorkloadDown shop db",
		`{namespace="shop", severity="critical", team="sales", workload="db", workload_type="statefulset"}`)
}

func TestTheDemoAndADumpAreMarked(t *testing.T) {
	for source, mark := range map[state.SourceKind]string{
		state.SourceDemo: "[DEMO, not a real cluster] ",
		state.SourceFile: "[SAVED DUMP, not a live cluster] ",
	} {
		t.Run(string(source), func(t *testing.T) {
			w := begin(t, "", workers(2))
			w.source = source
			w.wait(6 * time.Minute)
			w.unreadable = []string{"persistentvolumes"}
			w.taint(cilium+":NoSchedule", "worker-1")
			w.wait(16 * time.Minute)
			stuck := "TaintStartupStuck worker-1 " + cilium
			w.firing(stuck)
			w.says(stuck, mark+"Node worker-1")
			w.labelled(stuck, fmt.Sprintf(`{key=%q, node="worker-1", severity="warning", source=%q}`, cilium, source))
		})
	}
}

func TestNamesFromADumpStayText(t *testing.T) {
	const node = "n1; reboot\n<!channel> 'x'"
	w := begin(t, "kube_context: prod", workers(1), sample.Node(node).TaintSince(weeksAgo, cilium+":NoSchedule"))
	w.says("TaintStartupStuck "+node+" "+cilium, "Node n1__reboot___channel___x_ has had")
	w.says("TaintStartupStuck "+node+" "+cilium, `Run: taint-exporter explain node 'n1; reboot\n<!channel> '\''x'\''' --context prod`)
}
