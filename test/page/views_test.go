package page

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var incidents = harness.Shared(func(t testing.TB) *harness.Exporter { return serveDump(t, sample.Incidents(savedAt)) })

const fitsTheScreen = "document.documentElement.scrollWidth <= innerWidth"

func TestEveryViewOnEveryScreen(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	demo := harness.StartExporter(t, "--demo")
	for _, view := range []struct {
		name, path string
		want       []string
	}{
		{"overview", "", []string{
			"Demo. This cluster is made up", "3 workloads are down", "shop/checkout deployment in ", "Pods blocked 9", "Pods stranded 3",
			"ml/notebook-0 Blocked", "ingress/gateway-1 Tolerates a dead node for ever dead-1",
			"Evicted in the last 10 minutes 1", "storage-1 efs.csi.aws.com/agent-not-ready:NoExecute", "Tolerates every taint",
			"team=research:NoSchedule pool h100", "gpu.example.com/overheated on a device",
			"Pods that a kubelet rejected 1", "Pods that a rule would evict",
		}},
		{"taints", "#/taints", []string{
			"startup The node is not ready for work yet", "special=gpu:NoSchedule 2 nodes 14d 2 pods",
			"nvidia.com/gpu 0% open", "gpu.example.com/xid=79:NoSchedule 1 on accelerated-1 the driver", "Rules that taint devices",
		}},
		{"nodes", "#/nodes", []string{"failing-1", "NoExecute 2 2 counting down", "general open 10", "Pools"}},
		{"node", "#/nodes/repair-1", []string{
			"key1=value1:NoExecute custom",
			"2 of 2 pods",
			"shop/cache-0 Counting down in",
			"shop/ledger-0 Stays",
			"Pool repair",
		}},
		{"dead-node", "#/nodes/dead-1", []string{"node.kubernetes.io/unreachable:NoExecute condition", "shop/postgres-0 Stranded"}},
		{"pod", "#/pods/ml/notebook-0", []string{"Every node that suits it has a taint", "Near misses", "tolerations:", "Taints To blame"}},
		{"device-node", "#/nodes/accelerated-1", []string{"Taints on devices 3", "ml/embedder-0 Counting down"}},
		{"device-pod", "#/pods/ml/embedder-0", []string{"Taints on its node and devices", "gpu.example.com/overheated:NoExecute"}},
		{"spread", "#/pods/orders/api-2", []string{"Topology spread", "nodeTaintsPolicy: Honor"}},
		{"timeline", "#/timeline", []string{
			"Pod evicted general-2",
			"shop/recommender-1",
			"Taint added general-2 node.cilium.io/agent-not-ready:NoExecute",
		}},
		{"what-if", "#/what-if?node=general-1&taint=repair:NoExecute", []string{
			"Evicted at once 10",
			"default/whoami deployment at once 10",
			"Has room",
		}},
		{"runbooks", "runbooks/", []string{"TaintPodsBlocked", "TaintExporterDown"}},
		{"runbook", "runbooks/TaintPodsBlocked", []string{"Meaning", "Mitigation", "taint-exporter explain pod"}},
	} {
		p.visit(demo.URL + "/" + view.path)
		p.shows("body", view.want...)
		p.tryEveryScreen(view.name)
	}
}

// tryEveryScreen checks the present view in dark and in light, and at each width.
func (p *tab) tryEveryScreen(name string) {
	p.t.Helper()
	const colours = "getComputedStyle(document.body).color + getComputedStyle(document.documentElement).backgroundColor"
	p.prefer("dark")
	dark := p.eval(colours)
	p.shoot(name + "-dark")
	p.prefer("light")
	if p.eval(colours) == dark {
		p.t.Errorf("%s has the same colours in dark as in light", name)
	}
	for _, size := range []screen{phone, tablet, desktop} {
		p.resize(size)
		if p.eval(fitsTheScreen) != "true" {
			p.t.Errorf("%s is wider than %d pixels", name, size.width)
		}
		p.shoot(fmt.Sprint(name, "-", size.width))
	}
}

func TestARefreshLeavesTheKeyboardUserAlone(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(incidents(t).URL)
	lastReplica := card("Workloads losing every replica") + " time"
	p.shows(lastReplica, "in 3m 50s")
	p.shows("main", "ml/notebook-0 Blocked 18m special=gpu:NoSchedule", "storage-1 efs.csi.aws.com/agent-not-ready:NoExecute 35m")
	p.press("Tab")
	p.shows(":focus", "Skip to the content")
	p.press("Enter")
	p.press("Tab")
	p.is("document.activeElement.name", "pod")

	p.fill("input[name=pod]", "ml/noteb")
	p.activate(`button[data-row="ml/notebook-0"]`)
	p.shows("tr.detail", "Near misses", "tolerations:")
	p.shoot("explained")
	p.eval("getSelection().selectAllChildren(" + find("tr.detail pre") + ")")
	p.focus("tr.detail a")
	before := p.eval("(window.focused = document.activeElement, scrollY)")
	p.awaitRefresh("/api/v1/report")
	p.is("document.activeElement === focused", "true")
	p.is("scrollY", before)
	p.is("String(getSelection()).startsWith('tolerations:')", "true")
	p.is(find("input[name=pod]")+".value", "ml/noteb")
	// Time stands still for a file.
	p.is(find(lastReplica)+".innerText", "in 3m 50s")
	p.shows("#banner", "Saved files", "2026-01-31 08:00:00 UTC")

	p.activate("input[name=pod]")
	p.shows("[role=alert]", `There is no pod "noteb" in namespace "ml"`)
	p.activate("[role=alert] a")
	p.shows("main", "Pod ml/notebook-0", "Blocked")
}

func TestRowsKeepTheFocusWhenTheyMove(t *testing.T) {
	t.Parallel()
	waitingSince := func(minutes map[string]int) *harness.Exporter {
		parts := []sample.Part{sample.Node("node-1").Taint("closed:NoSchedule")}
		for name, n := range minutes {
			parts = append(parts, sample.Pod(name).Created(savedAt.Add(-time.Duration(n)*time.Minute)))
		}
		return serveDump(t, sample.Of(parts...))
	}
	const order = `Array.from(document.querySelectorAll(".toggle"), (b) => b.innerText).join()`
	p := newTab(t)
	behind := startProxy(t, waitingSince(map[string]int{"a": 9, "b": 8, "c": 7}))
	p.visit(behind.url)
	p.activate(`button[data-row="default/c"]`)
	p.shows("tr.detail", "Every node that suits it")

	behind.target.Store(waitingSince(map[string]int{"c": 9, "new": 8, "a": 7}))
	p.await(order, "default/c,default/new,default/a")
	p.is("document.activeElement.dataset.row", "default/c")
	p.is("document.activeElement.closest('tr').nextSibling.className", "detail")

	behind.target.Store(waitingSince(map[string]int{"a": 7}))
	p.shows("h1", "1 pod is blocked")
	p.is("document.activeElement.ariaLabel", "Pending pods")
}

func TestBehindAPathPrefix(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	behind := startProxy(t, incidents(t))
	for _, start := range []string{"", "/"} {
		p.visit("about:blank")
		p.visit(behind.url + start + "#/nodes/dead-1")
		p.shows("main", "ingress/gateway-1 Stranded")
		p.activate(`nav a[href="#/"]`)
		p.activate(card("Pending pods") + " header a")
		p.shows("article h1", "TaintPodsBlocked")
		p.await("getComputedStyle("+find(".top")+").display", "flex")
		p.visit(behind.url + "/runbooks" + start)
		p.activate(`a[href="TaintPodsStranded"]`)
		p.shows("article h1", "TaintPodsStranded")
		p.activate("a.brand")
		p.shows("h1", "workloads are down")
	}
	for _, address := range p.requested("://") {
		if !strings.HasPrefix(address, behind.url) {
			t.Errorf("the page asked for %s, outside %s", address, behind.url)
		}
	}
}

func TestMarkupInNamesStaysText(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)>"'&amp;#?%`
	bold := "</td><b>" + strings.ReplaceAll(markup, " ", "/") // the what-if form takes a space to end a node's name
	node := bold + "\u202e"
	key := "<i>" + markup
	pod := func(name string) sample.PodBuilder {
		p := sample.Pod(name+markup).OwnedBy("StatefulSet", "<u>"+markup)
		p.Namespace = "<s>"
		return p
	}
	exporter := serveDump(t, sample.Of(
		sample.Node(node).TaintSince(savedAt.Add(-time.Minute), key+":NoExecute"),
		pod("waiting").Tolerate(key+":NoSchedule"),
		pod("leaving").TolerateFor(key, 600).Created(savedAt.Add(-time.Hour)).On(node),
	))
	shownNode := bold + `\u{202e}`
	p := newTab(t)
	shows := func(parts ...string) {
		t.Helper()
		p.shows("main", parts...)
		p.is(count("main :is(img, b, i, u, s, script)"), "0")
		p.is(fitsTheScreen, "true")
	}
	p.resize(phone)
	p.visit(exporter.URL)
	p.activate("button.toggle")
	shows("<s>/waiting"+markup, "<s>/leaving"+markup, shownNode, key+":NoExecute", "Near misses", "kubectl taint")
	p.activate(card("Eviction countdowns") + " td a")
	shows("Pod <s>/leaving"+markup, "<u>"+markup, "in 9m 00s")
	p.activate(".facts a")
	shows("Node "+shownNode, "<s>/leaving"+markup, "Counting down")
	p.activate(".heading a")
	p.fill("input[name=taint]", "a:NoExecute")
	p.press("Enter")
	shows("on "+shownNode, "<s>/leaving"+markup)
	p.visit(exporter.URL + "/#/taints")
	p.activate(card("Taints by class") + " a.taint")
	shows("Taint "+key+":NoExecute", shownNode, "<u>"+markup)
	p.visit(exporter.URL + "/#/taints")
	p.activate(card("Taints by class") + ` [data-key="Nodes"] a`)
	shows("Nodes found 1", shownNode)
	p.visit(exporter.URL + "/#/nodes/" + url.PathEscape(markup))
	shows("There is no node", "<img src=x")
}

func TestFiveThousandNodes(t *testing.T) {
	t.Parallel()
	var parts []sample.Part
	for i := range 5000 {
		node := sample.Node(fmt.Sprintf("worker-%04d", i))
		if i%2 == 1 {
			node.TaintSince(savedAt.Add(-time.Minute), fmt.Sprintf("rack=r%02d:NoExecute", i/100))
		}
		parts = append(parts, node, sample.Pod("on-"+node.Name).TolerateFor("rack", 600).Created(savedAt.Add(-time.Hour)).On(node.Name))
	}
	exporter := serveDump(t, sample.Of(parts...))
	p := newTab(t)
	p.visit(exporter.URL)
	countdowns := card("Eviction countdowns")
	p.shows(countdowns, "Showing 10 of 2,500")
	p.activate(countdowns + " .more button")
	p.shows(countdowns, "Showing 110 of 2,500")
	p.shows(":focus", "Show more")

	// However large the cluster, the page holds a screenful or two.
	p.activate(`nav a[href="#/nodes"]`)
	p.shows("nav [aria-current]", "Nodes")
	p.shows("main", "Showing 100 of 5,000")
	p.is(count("tbody tr"), "100")
	p.fill("input[type=search]", "RACK=r49 worker-499")
	p.shows("main", "Nodes found 5 ", "worker-4999")
	p.is("document.activeElement.value", "RACK=r49 worker-499")
	p.fill("input[type=search]", "no-such-node")
	p.shows("main", "No node matches")
}
