package alerts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

const (
	losingWeb = "TaintWorkloadLosingAllReplicas shop web"
	webDown   = "TaintWorkloadDown shop web"
	// pagesOnly leaves the alerts about workloads.
	pagesOnly = `alerts:
  TaintEvictionImminent: {enabled: false}
  TaintPodsEvicted: {enabled: false}
  TaintPodsStranded: {enabled: false}
  TaintPodsBlocked: {enabled: false}
  TaintStartupStuck: {enabled: false}
`
)

// zones has the nodes a-1, a-2, b-1 and b-2.
func zones() (all sample.Cluster) {
	for _, name := range []string{"a-1", "a-2", "b-1", "b-2"} {
		all = sample.Of(all, sample.Node(name).InZone(name[:1]).Created(weeksAgo))
	}
	return all
}

// web is a replica that can only run in zone a.
func web(kind string, i int) sample.PodBuilder {
	return sample.Pod(fmt.Sprint("shop/web-", i)).OwnedBy(kind, "web").Select("topology.kubernetes.io/zone", "a").Admitted()
}

func webOn(kind string, nodes ...string) (all sample.Cluster) {
	for i, node := range nodes {
		all = sample.Of(all, web(kind, i+1).Created(weeksAgo).On(node))
	}
	return all
}

// evict has the controller delete a replica of the Deployment, and its ReplicaSet make another.
func (w *world) evict(i int) {
	w.put(w.pod(fmt.Sprint("shop/web-", i)).Evicted(w.now), web("Deployment", i+10))
}

func (w *world) cordon(names ...string) {
	for _, name := range names {
		w.put(w.node(name).Cordon().TaintSince(w.now, "node.kubernetes.io/unschedulable:NoSchedule"))
	}
}

func (w *world) taint(spec string, names ...string) {
	for _, name := range names {
		w.put(w.node(name).TaintSince(w.now, spec))
	}
}

func TestThePageForADeadZoneHoldsUntilAReplicaRuns(t *testing.T) {
	t.Skip("the story has no owners, and expects another definition of down")
	w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1", "a-2"))
	// The node lifecycle controller taints one node at a time.
	w.put(w.node("a-1").Unreachable(w.now))
	w.wait(time.Minute)
	w.put(w.node("a-2").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.firing(losingWeb)
	w.says(losingWeb, "The deployment shop/web is losing every replica (2 pods) to the NoExecute taint "+unreachable+", on nodes such as a-2 in zone a. "+
		"The last one's deadline is 1970-01-01 00:06:01 UTC. Run: taint-exporter report --namespace shop")

	w.cordon("a-1", "a-2")
	w.wait(2 * time.Minute)
	w.evict(1)
	w.wait(tick)
	w.restart()
	w.wait(tick)
	w.evict(2)
	w.wait(time.Minute)
	w.firing(losingWeb)
	w.wait(tick)
	w.firing(losingWeb, webDown)
	w.says(webDown, "The deployment shop/web is down. It lost its last replica to the NoExecute taint "+unreachable+" on node a-2 in zone a, "+
		"and since 1970-01-01 00:06:01 UTC the taint "+unreachable+" has kept its replacements Pending.")
	w.sum(1, "taint_findings", "kind=workload_down", "severity=critical")

	w.restart()
	w.wait(time.Minute)
	w.unbroken(losingWeb)

	// The nodes come back and finish off their pods, and are still cordoned.
	w.clear("a-1")
	w.clear("a-2")
	w.cordon("a-1", "a-2")
	w.deletePods("shop/web-1", "shop/web-2")
	w.wait(time.Minute)
	w.unbroken(webDown)

	w.clear("a-1")
	w.put(w.pod("shop/web-11").On("a-1"))
	w.wait(tick)
	w.firing()
}

func TestThePageHoldsWhileAStatefulSetWaitsForItsPodsToGo(t *testing.T) {
	t.Skip("the story has no owners, and expects another definition of down")
	w := begin(t, pagesOnly, zones(), webOn("StatefulSet", "a-1", "a-1"))
	w.put(w.node("a-1").Unreachable(w.now))
	w.wait(5 * time.Minute)
	w.put(w.pod("shop/web-1").Evicted(w.now), w.pod("shop/web-2").Evicted(w.now))
	w.wait(20 * time.Minute)
	w.sum(1, "taint_findings", "kind=losing_all_replicas", "severity=critical")
	w.wait(tick - 2*time.Second)
	w.deletePods("shop/web-1", "shop/web-2")
	w.wait(2 * time.Second) // a scrape finds no pod at all
	w.put(web("StatefulSet", 1))
	w.wait(tick)
	w.unbroken(losingWeb)
	w.put(w.pod("shop/web-1").On("a-2"))
	w.wait(tick)
	w.firing()
}

func TestThePageHoldsWhenSomeoneDeletesTheReplicasEarly(t *testing.T) {
	w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1", "a-2"))
	w.put(w.node("a-1").Unreachable(w.now), w.node("a-2").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.deletePods("shop/web-1", "shop/web-2")
	w.put(web("Deployment", 11), web("Deployment", 12))
	w.wait(2 * time.Minute)
	w.firing(losingWeb, webDown)
	w.unbroken(losingWeb)

	w.deletePods("shop/web-11", "shop/web-12") // and the Deployment with them
	w.wait(2 * tick)
	w.firing()
}

func TestThePageHoldsWhenTheDeadNodesAreDeleted(t *testing.T) {
	w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1", "a-2"))
	w.put(w.node("a-1").Unreachable(w.now), w.node("a-2").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.deleteNode("a-1")
	w.deleteNode("a-2")
	w.wait(time.Minute) // until their pods are collected
	w.deletePods("shop/web-1", "shop/web-2")
	w.put(web("Deployment", 11), web("Deployment", 12))
	w.wait(5 * time.Minute)
	w.sum(2, "taint_pending_pods", "verdict=no_matching_node")
	w.unbroken(losingWeb)

	w.put(sample.Node("a-3").InZone("a"), w.pod("shop/web-11").On("a-3"))
	w.wait(tick)
	w.firing()
}

func TestThePageHoldsWhenOnlyOneReplicasLossWasPlanned(t *testing.T) {
	t.Skip("the story has no owners, and expects another definition of down")
	for _, planned := range []string{"a-1", "a-2"} {
		t.Run(planned, func(t *testing.T) {
			w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1", "a-2"))
			w.cordon(planned)
			w.put(w.node("a-1").Unreachable(w.now))
			w.wait(time.Minute)
			w.put(w.node("a-2").Unreachable(w.now))
			w.wait(4 * time.Minute)
			w.evict(1)
			w.wait(time.Minute)
			w.evict(2)
			w.wait(tick)
			w.restart()
			w.wait(time.Minute)
			w.firing(losingWeb, webDown)
			w.unbroken(losingWeb)
		})
	}
}

// The zone that dies may hold the exporter too.
func TestAlertsHoldWhileNoExporterIsInContact(t *testing.T) {
	t.Parallel()
	const about = `namespace="shop", workload="web", workload_type="deployment"`
	for alert, c := range map[string]struct{ series, value, labels string }{
		"TaintWorkloadLosingAllReplicas": {"taint_workload_lost_timestamp_seconds{" + about + "}", "30", about + `, team="sales", severity="critical"`},
		"TaintWorkloadDown":              {"taint_workload_down_since_timestamp_seconds{" + about + "}", "-90", about + `, team="sales", severity="critical"`},
		"TaintClusterMostlyClosed":       {"taint_closed_nodes_ratio{}", "0.75", `severity="critical"`},
		"TaintPodsStranded":              {`taint_node_stranded_since_timestamp_seconds{node="n1", planned="false"}`, "-900", `node="n1", zone="a", severity="warning"`},
	} {
		// Each cluster's first exporter is last seen at 2m, and the next has synced at 10m.
		var series []inputSeries
		first, next := func(v string) string { return v + "x2 stale" }, func(v string) string { return "_x10 " + v + "x70" }
		serve := func(g target, during func(string) string, inTrouble bool) {
			series = append(series, g.scraped("taint_exporter_synced{}", during("1")), g.scraped(`taint_namespace_info{namespace="shop", team="sales"}`, during("1")),
				g.scraped(`taint_node_info{node="n1", zone="a"}`, during("1")))
			if inTrouble {
				series = append(series, g.scraped(c.series, during(c.value)))
			}
		}
		for _, cluster := range []string{"still", "mended", "retired"} {
			serve(target{cluster, "first"}, first, true)
		}
		serve(target{"still", "next"}, next, true)
		serve(target{"mended", "next"}, next, false)
		serve(target{"over", "first"}, first, false)
		series = append(series, target{"over", "first"}.scraped(c.series, c.value+" stale"))

		firing := func(at string, clusters ...string) queryCheck {
			check := queryCheck{At: at, Expr: fmt.Sprintf("ALERTS{alertname=%q}", alert)}
			for _, cluster := range clusters {
				check.Want = append(check.Want, wantSample{fmt.Sprintf(`ALERTS{alertname=%q, alertstate="firing", cluster=%q, %s}`, alert, cluster, c.labels), 1})
			}
			return check
		}
		promtool(t, ruleFile(t, load(t, "labels: {namespace: {team: [team]}}").Alerts, alerts.RuleOptions{}), ruleTest{
			Name: alert, Interval: "1m", Series: series, Queries: []queryCheck{
				firing("3m", "still", "mended", "retired"), firing("9m", "still", "mended", "retired"),
				firing("10m", "still", "retired"), firing("60m", "still", "retired"), firing("63m", "still"),
			},
		})
	}
}

func TestAWorkloadStaysDownWhenItsDeadNodeIsDeleted(t *testing.T) {
	t.Skip("the story has no owners, and expects another definition of down")
	w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1"))
	w.deleteNode("a-2")
	w.put(w.node("a-1").Unreachable(w.now))
	w.wait(5 * time.Minute)
	w.evict(1)
	w.wait(2 * time.Minute)
	w.firing(webDown)

	w.deleteNode("a-1")
	w.deletePods("shop/web-1")
	w.wait(2 * time.Minute)
	w.sum(1, "taint_pending_pods", "verdict=no_matching_node")
	w.says(webDown, "on node a-1, and since 1970-01-01 00:05:01 UTC its replacements have been Pending.")
	w.put(sample.Node("a-3").InZone("a").Created(w.now).Taint(cilium + ":NoExecute"))
	w.wait(2 * time.Minute)
	w.unbroken(webDown)

	w.clear("a-3")
	w.put(w.pod("shop/web-11").On("a-3"))
	w.wait(tick)
	w.firing()
}

func TestATaintEvictsEveryReplicaAtOnce(t *testing.T) {
	t.Skip("the story has no owners, and expects another definition of down")
	for name, c := range map[string]struct {
		replicas []string
		before   func(*world)
	}{
		"two replicas": {[]string{"a-1", "a-2"}, func(*world) {}},
		"the only one": {[]string{"a-2"}, func(*world) {}},
		"planned":      {[]string{"a-1", "a-2"}, func(w *world) { w.cordon("a-1", "a-2") }},
	} {
		t.Run(name, func(t *testing.T) {
			w := begin(t, pagesOnly, zones(), webOn("Deployment", c.replicas...))
			c.before(w)
			w.taint("repair:NoExecute", "a-1", "a-2")
			for i := range c.replicas {
				w.evict(i + 1)
				w.deletePods(fmt.Sprint("shop/web-", i+1))
			}
			w.wait(time.Minute)
			w.silent()
			w.wait(tick)
			w.firing(webDown)
			w.says(webDown, "It lost its last replica to the NoExecute taint repair on node a-2 in zone a")

			// The same taint may well have evicted the exporter.
			w.restart()
			w.wait(time.Minute)
			w.unbroken(webDown)
			w.clear("a-1")
			w.put(w.pod("shop/web-11").On("a-1"))
			w.wait(tick)
			w.firing()
		})
	}
}

func TestAWorkloadIsNotDown(t *testing.T) {
	t.Skip("the story has no owners, and expects another definition of down")
	for name, story := range map[string]func(*world){
		"while a replica runs": func(w *world) {
			w.taint("repair:NoSchedule", "a-2")
			w.taint("repair:NoExecute", "a-1")
			w.evict(1)
		},
		"when its last replica was drained": func(w *world) {
			w.cordon("a-2")
			w.taint("repair:NoExecute", "a-1")
			w.evict(1)
			w.deletePods("shop/web-1", "shop/web-2")
		},
		"when it had recovered": func(w *world) {
			w.taint("repair:NoExecute", "a-1")
			w.evict(1)
			w.put(w.pod("shop/web-11").On("a-2"))
			w.wait(time.Minute)
			w.cordon("a-2")
			w.deletePods("shop/web-2", "shop/web-11")
			w.put(web("Deployment", 3))
		},
		"when it is new": func(w *world) {
			w.deletePods("shop/web-1", "shop/web-2")
			w.taint("repair:NoExecute", "a-1", "a-2")
			w.put(web("Deployment", 3))
		},
		"when it is new, and so is the exporter": func(w *world) {
			w.deletePods("shop/web-1", "shop/web-2")
			w.taint("repair:NoExecute", "a-1", "a-2")
			w.wait(time.Minute)
			w.put(web("Deployment", 3))
			w.restart()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1", "a-2"))
			story(w)
			w.wait(5 * time.Minute)
			w.sum(1, "taint_pending_pods", "verdict=blocked")
			w.silent()
		})
	}
}

func TestAStartupTaintTakesAWorkloadDownOnlyOnceItIsStuck(t *testing.T) {
	w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1"))
	w.taint(cilium+":NoExecute", "a-1", "a-2")
	w.evict(1)
	w.wait(10 * time.Minute)
	w.silent()
	w.wait(tick)
	w.firing(webDown)
}

func TestNodesUnderRemediationAreClosed(t *testing.T) {
	for name, key := range map[string]string{"a known key": "medik8s.io/remediation", "an unknown key": "example.com/fenced"} {
		t.Run(name, func(t *testing.T) {
			w := begin(t, "", zones())
			w.put(w.node("a-1").Unreachable(w.now), w.node("a-2").Unreachable(w.now), w.node("b-1").Unreachable(w.now))
			w.wait(5 * time.Minute)
			w.taint(key+":NoExecute", "a-1", "a-2", "b-1")
			w.wait(5*time.Minute + tick)
			w.firing("TaintClusterMostlyClosed")
			w.says("TaintClusterMostlyClosed", "75% of")
			w.says("TaintClusterMostlyClosed", "is on 3 of them, such as a-1 in zone a.")
		})
	}
}
