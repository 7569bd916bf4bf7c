package page

import (
	"syscall"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// wrongClock puts the browser three days ahead.
const wrongClock = `{
	const Real = Date, wrong = () => Real.now() + 3 * 86400e3;
	window.Date = class extends Real {
		constructor(...given) { super(...(given.length ? given : [wrong()])); }
		static now() { return wrong(); }
	};
}`

func TestFollowsARealCluster(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	plane := harness.StartControlPlane(t, harness.Options{})
	plane.Apply(t, sample.Node("node-1"), sample.Node("node-2"), sample.Pod("web").TolerateFor("repair", 3000).On("node-1"))
	started := time.Now().Truncate(time.Second)
	exporter := plane.StartExporter(t)
	p.do("Page.addScriptToEvaluateOnNewDocument", object{"source": wrongClock})
	p.visit(exporter.URL)
	p.shows("h1.good", "No taint needs attention")
	p.shows("#source", "Live")
	p.is(find("#banner")+".innerText", "")
	p.shoot("healthy")

	earliest := time.Now().Add(3000 * time.Second)
	plane.Taint(t, "node-1", "repair:NoExecute")
	p.shows("h1.info", "Next eviction: default/web in ")
	latest := time.Now().Add(3000 * time.Second)
	left, err := time.ParseDuration(p.eval(find("h1 time") + `.innerText.replace(/in| /g, "")`))
	must(t, err)
	// The margin is for a slow machine; the browser's clock is off by far more.
	if deadline := time.Now().Add(left); deadline.Before(earliest.Add(-5*time.Second)) || deadline.After(latest.Add(time.Minute)) {
		t.Errorf("the countdown ends at %v, want between %v and %v", deadline, earliest, latest)
	}
	p.activate(`nav a[href="#/timeline"]`)
	p.shows("main", "Taint added node-1 repair:NoExecute")

	plane.Taint(t, "node-1", "repair:NoExecute-")
	p.activate(`nav a[href="#/"]`)
	p.shows("h1.good", "No taint needs attention")
	plane.APIServer.Kill()
	killed := time.Now()
	p.shows("#banner", "Stale. The exporter has lost contact with the cluster, so this is its state at ")
	since, err := time.Parse(time.DateTime, p.eval(find("#banner")+`.innerText.match(/state at (.*?) UTC/)[1]`))
	must(t, err)
	if since.After(killed) || since.Before(started) {
		t.Errorf("stale since %v, and the API server was killed at %v", since, killed)
	}
	p.shows("h1", "present state is not known")
	p.is(count(".good"), "0")
	p.shoot("stale")

	// The new API server cannot replay the past, so the exporter lists again.
	plane.APIServer.Start(t)
	p.shows("#banner", "was not watching from ")
	p.shows("h1", "evictions may have been missed")
	p.is(count("h1.good"), "0")
	p.activate(`nav a[href="#/timeline"]`)
	p.shows("main", "Not watching", "may be missing",
		"Taint removed node-1 repair:NoExecute",
		"Taint added node-1 repair:NoExecute harness")
	p.shoot("gap")
}

func TestCountdownsTickOnWhileTheExporterHangs(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	demo := harness.StartExporter(t, "--demo")
	p.visit(demo.URL + "/#/pods/shop/cache-0")
	p.shows(".countdown", "in ")
	demo.Signal(t, syscall.SIGSTOP)
	p.shows("#banner", "Out of date. Waiting for the exporter.")
	p.await(find(".countdown")+".innerText !== '"+p.eval(find(".countdown")+".innerText")+"'", "true")
	demo.Kill()
	p.shows("#banner", "Cannot reach the exporter. The connection failed.")
}

func TestNeverLooksHealthyWithoutKnowing(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	calm := serveDump(t, sample.Of(sample.Node("node-1")), "--namespace=shop", "--redact-values")
	unsynced := harness.StartExporter(t, "--kubeconfig="+harness.WriteFile(t, "kubeconfig", `{
		"apiVersion": "v1", "kind": "Config", "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": "https://`+harness.FreeAddress(t)+`"}}]}`))
	behind := startProxy(t, calm)
	p.visit(behind.url)
	p.shows("h1", "No taint needed attention in this snapshot")
	p.shows("#banner", "Only pods in shop are shown", "Taint values are redacted")
	p.is(count(".good"), "0")

	calm.Kill()
	p.shows("#banner", "Cannot reach the exporter", "HTTP 502")
	p.shows("h1", "present state is not known")
	p.await("document.title", "Cannot reach")
	p.shoot("unreachable")

	behind.target.Store(unsynced)
	p.shows("#banner", "Not synced", "127.0.0.1")
	p.shows("main", "Nothing is known about the cluster")
	p.is(count(".tile, .good"), "0")
	p.shoot("unsynced")

	// A view that has asked nothing yet says so too, and recovers by itself.
	p.activate(`nav a[href="#/what-if"]`)
	p.shows("main", "What if", "Nothing is known about the cluster")
	behind.target.Store(incidents(t))
	p.shows("#source", "Saved files")
	p.is(count(".notice"), "0")
}
