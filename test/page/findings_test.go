package page

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const cardTitles = `Array.from(document.querySelectorAll(".view > :is(section, .divider)"), (s) => s.ariaLabel ?? "|").join()`

// replicasOn makes a Deployment's pods that tolerate the NoExecute key "bye" for a time.
func replicasOn(node string, n int, name string, seconds int64) sample.Cluster {
	return sample.Replicas(n, name, func(pod string) sample.PodBuilder {
		return sample.Pod(pod).OwnedBy("Deployment", name).TolerateFor("bye", seconds).Created(ago(time.Hour)).On(node)
	})
}

func TestTheMostUrgentFindingHeadsTheOverview(t *testing.T) {
	t.Parallel()
	tainted := func(name string) sample.NodeBuilder {
		return sample.Node(name).TaintSince(ago(time.Minute), "bye:NoExecute")
	}
	planned := sample.Of(
		tainted("cordoned").Cordon().TaintSince(ago(2*time.Minute), "node.kubernetes.io/unschedulable:NoSchedule"),
		replicasOn("cordoned", 105, "web", 70),
	)
	p := newTab(t)
	p.visit(serveDump(t, planned).URL)
	p.shows("main", "No taint needed attention", "Pods counting down 0 and 105 planned or accepted", "cordoned Planned")
	p.is(count("main :is(.bad, .warn, .info)"), "0")

	// The planned are due sooner and fill the list, and a whole workload is due in an hour.
	mixed := sample.Of(planned, tainted("broken"), replicasOn("broken", 2, "api", 3660), replicasOn("broken", 1, "db", 79))
	p.visit(serveDump(t, mixed).URL)
	p.shows("h1.warn", "Next eviction: default/db-1 in 19s")
	p.shows(card("Eviction countdowns")+" tbody tr", "default/db-1 in 19s")
	p.shows("main", "Pods counting down 3 and 105 planned")
	p.await(cardTitles, "Eviction countdowns,Workloads losing every replica")

	p.visit(serveDump(t, sample.Of(tainted("broken"), replicasOn("broken", 2, "api", 120))).URL)
	p.shows("h1.bad", "default/api loses its last replica in 1m 00s")

	// So many findings of one kind that the list has no room for the next.
	bare := sample.Replicas(101, "bare", func(name string) sample.PodBuilder {
		return sample.Pod(name).TolerateFor("bye", 90).Created(ago(time.Hour)).On("broken")
	})
	p.visit(serveDump(t, sample.Of(tainted("broken"), sample.Pod("waiting").Created(ago(time.Hour)), bare)).URL)
	p.shows(card("Pending pods")+" h2 .info", "1")
	p.await(cardTitles, "Eviction countdowns,Pending pods")
}

func TestTheGravestFindingsHaveTheirCards(t *testing.T) {
	t.Parallel()
	web := func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "web").Created(ago(time.Hour))
	}
	broken := sample.Node("broken").TaintSince(ago(5*time.Minute), "bye:NoExecute")
	p := newTab(t)
	for _, c := range []struct {
		cluster             sample.Cluster
		headline, card, row string
	}{{
		sample.Of(broken, web("web-1").On("broken").Evicted(ago(5*time.Minute)), web("web-2").Created(ago(5*time.Minute))),
		"default/web is down: replacements blocked", "Workloads that are down", "default/web deployment 5m Replacements blocked by bye",
	}, {
		sample.Replicas(10, "node", func(name string) sample.NodeBuilder {
			return sample.Node(name).TaintSince(ago(time.Hour), "node.kubernetes.io/disk-pressure:NoSchedule")
		}),
		"Most of the cluster is closed to new pods", "The cluster is mostly closed", "node.kubernetes.io/disk-pressure",
	}, {
		sample.Of(sample.Node("node-1"), sample.GPUs("node-1", 4), sample.DeviceRule("oops", "repair:NoSchedule", ago(time.Minute))),
		"A rule puts the taint repair on every device", "Rules that taint devices", "oops repair:NoSchedule 4 devices Empty selector",
	}} {
		p.visit(serveDump(t, c.cluster).URL)
		p.shows("h1", c.headline)
		p.shows(".view > section", c.card+" 1", c.row)
		p.shoot(c.card)
	}
}

func TestAZoneOutage(t *testing.T) {
	t.Parallel()
	const zone = "eu-west-1a"
	died := ago(12 * time.Minute)
	member := func(set string, i int, node string) sample.PodBuilder {
		return sample.Pod(fmt.Sprintf("shop/%s-%d", set, i)).
			OwnedBy("StatefulSet", set).
			Label("app", set).
			Admitted().
			Ready().
			Created(ago(time.Hour)).
			On(node)
	}
	evicted := func(p sample.PodBuilder) sample.PodBuilder { return p.Evicted(died.Add(5 * time.Minute)) }
	dead := sample.Replicas(3, "dead", func(name string) sample.NodeBuilder { return sample.Node(name).InZone(zone).Unreachable(died) })
	alive := sample.Replicas(6, "alive", func(name string) sample.NodeBuilder { return sample.Node(name).InZone("eu-west-1b") })
	cluster := sample.Of(dead, alive, sample.Node("last").InZone(zone),
		evicted(member("ledger", 0, "dead-1")), evicted(member("cache", 0, "dead-3")),
		evicted(member("etcd", 0, "dead-1")), evicted(member("etcd", 1, "dead-2")), member("etcd", 2, "alive-1"),
		sample.Budget("shop/etcd", "app=etcd").MinAvailable("2").Counted(3, 1, 2))
	accept := harness.WriteFile(t, "config.yaml", "accept: [{kind: workload_down, workload: cache}]")

	p := newTab(t)
	p.visit(serveDump(t, cluster, "--config.file="+accept).URL)
	p.shows("h1.bad", "Zone "+zone+" is down, and so is 1 workload")
	p.shows(".tile.bad", "Workloads down 1 and 1 planned or accepted")
	p.await(cardTitles, "Zones that are down,Workloads that are down,Sets without a quorum")
	p.shows(card("Zones that are down"), zone+" 12m 3 of 4 dead-1, dead-2, dead-3")
	p.shows(card("Workloads that are down")+" tbody tr", "shop/ledger statefulset 12m Not replaced dead-1")
	p.shows(card("Workloads that are down"), "shop/cache statefulset Accepted")
	p.shows(card("Sets without a quorum"), "shop/etcd statefulset 12m 1 of 3")
	p.tryEveryScreen("zone-outage")
	p.activate(card("Zones that are down") + " td a")
	p.shows("main", "Nodes found 4 ")
	p.activate(`a[href="#/nodes/dead-1"]`)
	p.shows(`[data-key="findings"]`, "Zone "+zone+" is down", "shop/ledger is down")
	p.activate(`a[href="#/pods/shop/ledger-0"]`)
	p.shows("h1", "Pod shop/ledger-0")
	p.shows(`[data-key="findings"]`, "shop/ledger is down")
	p.shoot("down-pod")
}

func TestAStuckDrainNamesWhatHoldsIt(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(serveDump(t, sample.Of(
		sample.Node("old").Cordon().TaintSince(ago(time.Hour), "node.kubernetes.io/unschedulable:NoSchedule"), sample.Node("new"),
		sample.Pod("db-0").OwnedBy("StatefulSet", "db").Label("app", "db").Admitted().Ready().On("old"),
		sample.Budget("db", "app=db").MinAvailable("1").Counted(1, 1, 1),
	)).URL)
	p.shows("h1.warn", "The drain of old is stuck")
	p.shows(".view > section", "old", "budget default/db")
	p.tryEveryScreen("stuck-drain")
	p.activate(`a[href="#/nodes/old"]`)
	p.shows(`[data-key="drain"]`, "budget default/db")
	p.tryEveryScreen("stuck-drain-node")
}

func TestEvictionsOnARealCluster(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	plane := harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}})
	plane.Apply(t, sample.Node("node-1"), sample.Node("node-2"), sample.Node("node-3"), sample.Node("flapping"),
		sample.Pod("web-1").On("node-1"), sample.Pod("web-2").TolerateFor("repair", 1).On("node-2"))
	exporter := plane.StartExporter(t)

	// A pod's page is open when it is evicted.
	p.visit(exporter.URL + "/#/pods/default/web-1")
	p.shows("main", "Stays")
	plane.Taint(t, "node-1", "repair:NoExecute")
	p.shows("main", "Terminating", "A taint evicted it.", "Taint repair Node node-1")
	plane.Delete(t, sample.Pod("web-1").Pod)
	p.shows("main", "This pod is gone: a taint evicted it.", " ago Taint repair Node node-1")
	p.is(find("main")+`.innerText.includes("web-2")`, "false")
	p.shoot("evicted")
	p.activate(`nav a[href="#/timeline"]`)
	p.shows("main", "Pod evicted node-1 repair:NoExecute default/web-1")
	p.tryEveryScreen("live-timeline")

	// More taint changes than the timeline holds.
	var add, remove []string
	for i := range 110 {
		add = append(add, fmt.Sprintf("flap-%d:NoSchedule", i))
		remove = append(remove, fmt.Sprintf("flap-%d-", i))
	}
	for range 5 {
		plane.Taint(t, "flapping", add...)
		plane.Taint(t, "flapping", remove...)
	}
	plane.Taint(t, "flapping", "last:NoSchedule")
	p.shows("main", "last:NoSchedule", "Only the latest are kept: 102 older changes left out")
	p.activate(`nav a[href="#/"]`)
	p.shows("h1.warn", "Taints have lately evicted 1 pod")
	p.shows(card("Evicted in the last 10 minutes"), "default/web-1", "node-1 repair")

	// A deadline passes while the controller manager is down.
	plane.ControllerManager.Kill()
	plane.Taint(t, "node-2", "repair:NoExecute")
	const runbook = ` a[href="runbooks/TaintEvictionOverdue"]`
	p.shows("h1", "default/web-2", "overdue by ")
	p.shows(card("Eviction countdowns")+runbook, "Runbook")
	p.activate(card("Eviction countdowns") + " td a")
	p.shows("main", "Pod default/web-2", "overdue by ", "The deadline has passed")
	p.shows(".facts"+runbook, "Runbook")
	p.is(find("main")+`.innerText.includes("good to about a second")`, "false")
	p.shoot("overdue")

	// One that goes for another reason is not taken for a typing error.
	plane.Delete(t, sample.Pod("web-2").Pod)
	p.shows("main", "It is gone", "It was last seen at ")

	// Nor is it put down to the taint that evicted an earlier pod of its name.
	plane.Apply(t, sample.Pod("web-1").On("node-3"))
	p.visit(exporter.URL + "/#/pods/default/web-1")
	p.shows("main", "Stays", "A taint evicted an earlier pod of this name.")
	plane.Kubectl(t, "delete", "pod", "web-1", "--wait=false")
	p.shows("main", "Terminating", "A taint evicted an earlier pod of this name.")
	plane.Delete(t, sample.Pod("web-1").Pod)
	p.shows("main", "It is gone")

	// Both replicas pass their deadline, and the headline says so as the rows do.
	plane.Apply(t, sample.Replicas(2, "api", func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "api").TolerateFor("repair", 2).Ready().On("node-3")
	}))
	p.visit(exporter.URL + "/#/nodes/node-3")
	p.shows("main", "default/api-1", "default/api-2")
	plane.Taint(t, "node-3", "repair:NoExecute")
	p.activate(`nav a[href="#/"]`)
	p.shows("h1", "default/api loses its last replica: overdue by ")
	p.shows(card("Workloads losing every replica"), "default/api deployment overdue by ")
	p.awaitRefresh("/api/v1/report")
	p.is(find("h1")+`.innerText.includes("overdue by")`, "true")
	p.shoot("overdue-workload")
}

// rewriting serves an exporter whose API says other words.
func rewriting(t *testing.T, exporter *harness.Exporter, rewrite func(path, body string) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			forward(exporter).ServeHTTP(w, r)
			return
		}
		code, body, _ := harness.Fetch(http.DefaultClient, exporter.URL+r.URL.String()) // the page would show a failure
		w.WriteHeader(max(code, http.StatusOK))
		_, _ = io.WriteString(w, rewrite(r.URL.Path, body)) // the browser has gone
	}))
	t.Cleanup(server.Close)
	return server.URL
}

const termsRoute = "/api/v1/terms"

func TestLabelsTonesAndRunbooksAreTheExporters(t *testing.T) {
	t.Parallel()
	reword := strings.NewReplacer(`"label":"`, `"label":"New `, `"tone":"bad"`, `"tone":"info"`, `"TaintPodsBlocked"`, `"TaintElsewhere"`)
	url := rewriting(t, incidents(t), func(path, body string) string {
		if path == termsRoute {
			return reword.Replace(body)
		}
		return body
	})
	p := newTab(t)
	p.visit(url)
	p.shows(`tr[data-key="ml/notebook-0"] .badge.info`, "New Blocked")
	p.shows(card("Pending pods")+` a[href="runbooks/TaintElsewhere"]`, "Runbook")
	p.shows("main", "New Tolerates a dead node for ever", "New Tolerates every taint")
	p.visit(url + "/#/taints")
	p.shows("main", "New The node is unwell")
	p.visit(url + "/#/what-if?node=general-1&action=drain")
	p.shows("main", "New Has room")
	if asked := p.requested(termsRoute); len(asked) > 2 {
		t.Errorf("the terms were asked for %d times", len(asked))
	}
}

func TestNamesFromALaterVersionStillRead(t *testing.T) {
	t.Parallel()
	exporter := serveDump(t, sample.Of(
		sample.Node("node-1").TaintSince(ago(2*time.Hour), "closed:NoSchedule"),
		sample.Pod("shop/web").Created(ago(time.Hour)),
	))
	rename := strings.NewReplacer(`"blocked"`, `"held_at_the_door"`, `"warning"`, `"grave"`)
	// The page was loaded before the upgrade, so it has the old terms.
	later := rewriting(t, exporter, func(path, body string) string {
		if path == termsRoute {
			return body
		}
		return rename.Replace(body)
	})
	p := newTab(t)
	p.visit(later)
	p.shows("h1.warn", "Held at the door: shop/web")
	p.shows(card("Held at the door"), "shop/web pod closed 2026-01-31 07:00:00")
	p.shows(card("Pending pods"), "shop/web Held at the door")
	p.is(find("main")+`.innerText.match(/undefined|NaN|_/)`, "null")
}

// The files have no budgets, and no pod is pending.
func TestWhatCouldNotBeCheckedIsNamed(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(serveDump(t, sample.Of(
		sample.Node("old").Cordon().TaintSince(ago(time.Hour), "node.kubernetes.io/unschedulable:NoSchedule"), sample.Node("new"),
		sample.Pod("db-0").OwnedBy("StatefulSet", "db").Admitted().Ready().On("old"),
	)).URL)
	const message = "Whether a disruption budget holds the drain of node old cannot be told"
	p.shows("h1", message)
	p.shows(card("Could not be checked"), message)
}
