package page

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestWhatCountsLeadsAndWhatIsAcceptedIsMarked(t *testing.T) {
	t.Parallel()
	pods := func(n int, name string, seconds int64) sample.Cluster {
		return sample.Of(
			sample.Replicas(n, name+"/leaving", func(name string) sample.PodBuilder {
				return sample.Pod(name).TolerateFor("bye", seconds).Created(ago(time.Hour)).On("broken")
			}),
			sample.Replicas(n, name+"/waiting", func(name string) sample.PodBuilder {
				return sample.Pod(name).Created(ago(time.Hour - time.Duration(seconds)*time.Second))
			}))
	}
	accept := harness.WriteFile(t, "config.yaml", "accept: [{kind: counting_down, namespace: known}, {kind: blocked, namespace: known}]")
	cluster := sample.Of(sample.Node("broken").TaintSince(ago(time.Minute), "bye:NoExecute"), pods(12, "known", 100), pods(1, "shop", 200))
	p := newTab(t)
	p.visit(serveDump(t, cluster, "--config.file="+accept).URL)
	for title, first := range map[string]string{"Eviction countdowns": "shop/leaving-1", "Pending pods": "shop/waiting-1"} {
		p.shows(card(title)+" tbody tr", first)
		p.is(find(card(title)+" tbody tr")+`.innerText.includes("Accepted")`, "false")
		p.is(find(card(title)+" tbody")+`.innerText.match(/Accepted/g)?.length`, "9")
		p.is(count(card(title)+" tbody :is(.bad, .warn)"), "1")
	}
	p.shoot("accepted")
}

func TestOnlyACountdownNearItsDeadlineIsAmber(t *testing.T) {
	t.Parallel()
	bare := func(name string, seconds int64) sample.PodBuilder {
		return sample.Pod(name).TolerateFor("bye", seconds).Created(ago(time.Hour)).On("broken")
	}
	p := newTab(t)
	broken := sample.Node("broken").TaintSince(ago(time.Minute), "bye:NoExecute")
	p.visit(serveDump(t, sample.Of(broken, bare("soon", 120), bare("later", 3660))).URL)
	p.shows(`tr[data-key="default/soon"] .countdown.warn`, "in 1m 00s")
	p.shows(`tr[data-key="default/later"] .countdown.info`, "in 1h")
}

func TestOnlyAPodWithRoomCountsAsFreed(t *testing.T) {
	t.Parallel()
	waiting := sample.Replicas(6, "web", func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "web").Request("cpu", "1").Created(ago(time.Hour))
	})
	p := newTab(t)
	small := sample.Node("small").Has("cpu", "2").Taint("closed:NoSchedule")
	p.visit(serveDump(t, sample.Of(small, waiting)).URL + "/#/what-if?node=small&taint=closed-")
	p.shows(".tiles", "With nowhere to go 4", "Pending pods freed 2")
	p.shoot("freed")
}

// It runs alone: beside the others, its answer could take longer than the page waits.
func TestAWhatIfSaysWhenItIsCut(t *testing.T) {
	const rest = "Pods for which nothing changes"
	evicted := sample.Replicas(10_001, "web", func(name string) sample.PodBuilder { return sample.Pod(name).On("huge") })
	p := newTab(t)
	objects := sample.Of(sample.Node("huge"), evicted, sample.Pod("stays").Tolerate("bye").On("huge"))
	p.visit(serveDump(t, objects).URL + "/#/what-if?node=huge&taint=bye:NoExecute")
	p.shows("main", "The answer is cut: no list has more than 10,000 rows", "Evicted at once 10,001")
	p.shows(card(rest), rest+" 1", "The answer is cut")
	p.is(count(card(rest)+" button"), "0")
	p.shows(card("Pods that it affects")+" button", "Show more")
	p.shoot("cut")
}

func TestASelectorPicksTheSameNodesInASearchAndInAWhatIf(t *testing.T) {
	t.Parallel()
	var nodes []sample.Part
	for i := 1; i <= 12; i++ {
		node := sample.Node(fmt.Sprint("node-", i)).Label("pool", fmt.Sprint("pool-", i)).Label("zone", fmt.Sprint("z", i%2))
		if i <= 4 {
			node.Label("nvidia.com/gpu.present", "true")
		}
		nodes = append(nodes, node)
	}
	exporter := serveDump(t, sample.Of(nodes...))
	const linked = `Array.from(document.querySelectorAll('main a[href^="#/nodes/"]'), (a) => a.innerText).sort().join() + "."`
	p := newTab(t)
	for selector, want := range map[string]string{
		"pool=pool-1":                     "node-1.",
		"pool=pool-3,zone=z1":             "node-3.",
		"pool in (pool-1, pool-10)":       "node-1,node-10.",
		"nvidia.com/gpu.present,zone!=z1": "node-2,node-4.",
		"nvidia.com/gpu.present":          "node-1,node-2,node-3,node-4.",
	} {
		p.visit("about:blank")
		p.visit(exporter.URL + "/#/what-if?action=drain&selector=" + url.QueryEscape(selector))
		p.shows(".summary", "If you drain")
		p.eval(find(card("Nodes that it picked")+" button") + "?.click()")
		p.is(linked, want)
		p.activate(`.summary a[href^="#/nodes?search="]`)
		p.shows("main", "Nodes found")
		p.is(find("input[type=search]")+".value", selector)
		p.is(linked, want)
	}
}

func TestAnExpiredLoginIsCalledThat(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]http.HandlerFunc{
		"401":      func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"redirect": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
		"page":     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><title>Sign in</title>") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exporter := incidents(t)
			var expired atomic.Bool
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if expired.Load() {
					refuse(w, r)
					return
				}
				forward(exporter).ServeHTTP(w, r)
			}))
			t.Cleanup(proxy.Close)
			p := newTab(t)
			p.visit(proxy.URL)
			p.shows("#source", "Saved files")
			expired.Store(true)
			p.shows("#banner", "Signed out. Your login has expired", "Reload the page")
			p.is(count(".view.doubtful"), "1")
			p.shoot("signed-out")
		})
	}
}
