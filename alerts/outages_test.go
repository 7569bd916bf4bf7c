package alerts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

const (
	losingWeb = "TaintWorkloadLosingAllReplicas shop web"
	webDown   = "TaintWorkloadDown shop web"
	// pagesOnly leaves the alerts about workloads.
	pagesOnly = `alerts:
  TaintZoneDown: {enabled: false}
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
	w := begin(t, pagesOnly, zones(), webOn("Deployment", "a-1", "a-2"))
	// The node lifecycle controller taints one node at a time.
	w.put(w.node("a-1").Unreachable(w.now))
	w.wait(time.Minute)
	w.put(w.node("a-2").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.firing(losingWeb)
	w.says(losingWeb, "The deployment shop/web is losing every replica (2 pods) to the NoExecute taint "+unreachable+
		", on nodes such as a-2 in zone a. The last one's deadline is 2026-03-02 00:06:01 UTC. Run: taint-exporter report --namespace shop")

	w.cordon("a-1", "a-2")
	w.wait(2 * time.Minute)
	w.evict(1)
	w.wait(tick)
	w.restart()
	w.wait(tick)
	w.firing(losingWeb)
	w.evict(2)
	w.wait(time.Minute + tick)
	w.firing(losingWeb, webDown)
	w.says(webDown, "The deployment shop/web has been down since 2026-03-02 00:05:01 UTC. It lost pods to the taint "+unreachable+
		", on nodes such as a-2 in zone a. The taint "+unreachable+" has kept its replacements Pending.")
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
	w.put(w.pod("shop/web-11").On("a-1").NotReady())
	w.wait(tick)
	// A new exporter sees only a pod that is starting.
	w.restart()
	w.wait(2 * time.Minute)
	w.unbroken(webDown)
	w.unbroken(losingWeb)
	w.put(w.pod("shop/web-11").Ready())
	w.wait(tick)
	w.firing()
}

func TestASetLosesItsQuorum(t *testing.T) {
	const lost = "TaintQuorumLost shop db"
	member := func(i int, node string) sample.PodBuilder {
		return running(fmt.Sprint("shop/db-", i), "StatefulSet", "db", node).Label("app", "db")
	}
	w := begin(t, pagesOnly, zones(), member(0, "a-1"), member(1, "a-2"), member(2, "b-1"),
		sample.Budget("shop/db", "app=db").MaxUnavailable("1"))
	w.put(w.node("a-1").Unreachable(w.now))
	w.wait(2 * time.Minute)
	w.silent()
	w.put(w.node("a-2").Unreachable(w.now))
	w.wait(time.Minute + tick)
	w.firing(lost)
	w.says(lost, "The statefulset shop/db has had no majority since 2026-03-02 00:02:01 UTC: only 1 of its 3 pods can serve.")
	w.clear("a-1")
	w.wait(tick)
	w.firing()
}

func TestThePageHoldsWhileAStatefulSetWaitsForItsPodsToGo(t *testing.T) {
	w := begin(t, pagesOnly, zones(), webOn("StatefulSet", "a-1", "a-1"),
		sample.StatefulSet(2, sample.Pod("shop/web")).Established(weeksAgo))
	w.put(w.node("a-1").Unreachable(w.now))
	w.wait(5 * time.Minute)
	w.put(w.pod("shop/web-1").Evicted(w.now), w.pod("shop/web-2").Evicted(w.now))
	w.wait(20 * time.Minute)
	w.says(webDown, "Its owner makes no new pod until the old one is gone")
	w.wait(tick - 2*time.Second)
	w.deletePods("shop/web-1", "shop/web-2")
	w.wait(2 * time.Second) // a scrape finds no pod at all
	w.put(web("StatefulSet", 1))
	w.wait(tick)
	w.unbroken(webDown)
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
			w.wait(6 * time.Minute)
			w.firing(losingWeb, webDown)
			w.unbroken(losingWeb)
		})
	}
}

func TestAWorkloadStaysDownWhenItsDeadNodeIsDeleted(t *testing.T) {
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
	w.says(webDown, "has been down since 2026-03-02 00:05:01 UTC")
	w.put(sample.Node("a-3").InZone("a").Created(w.now).Taint(cilium + ":NoExecute"))
	w.wait(2 * time.Minute)
	w.unbroken(webDown)

	w.clear("a-3")
	w.put(w.pod("shop/web-11").On("a-3"))
	w.wait(tick)
	w.firing()
}

func TestATaintEvictsEveryReplicaAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		replicas []string
		before   func(*world)
		quiet    time.Duration
	}{
		"two replicas": {[]string{"a-1", "a-2"}, func(*world) {}, time.Minute},
		"the only one": {[]string{"a-2"}, func(*world) {}, time.Minute},
		"planned":      {[]string{"a-1", "a-2"}, func(w *world) { w.cordon("a-1", "a-2") }, 6 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := begin(t, pagesOnly, zones(), webOn("Deployment", c.replicas...))
			c.before(w)
			w.taint("repair:NoExecute", "a-1", "a-2")
			for i := range c.replicas {
				w.evict(i + 1)
				w.deletePods(fmt.Sprint("shop/web-", i+1))
			}
			w.wait(c.quiet)
			w.silent()
			w.wait(tick)
			w.firing(webDown)
			w.says(webDown, "It lost pods to the taint repair, on nodes such as a-2 in zone a.")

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
			w.firing("TaintClusterMostlyClosed", "TaintZoneDown a")
			w.says("TaintZoneDown a", "Zone a has been down since 2026-03-02 00:00:01 UTC: "+
				"2 of its 2 nodes are unreachable or not ready, such as a-1. Run: taint-exporter report")
			w.says("TaintClusterMostlyClosed", "75% of")
			w.says("TaintClusterMostlyClosed", "is on 3 of them, such as a-1 in zone a.")
		})
	}
}
