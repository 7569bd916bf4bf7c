package page

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// upgrading has a pool of 30 nodes. A budget holds the last, and a pod with no controller is in another pool.
var upgrading = harness.Shared(func(t testing.TB) *harness.Exporter {
	replica := func(kind, workload, name, node string) sample.PodBuilder {
		return sample.Pod("shop/"+name).OwnedBy(kind, workload).Label("app", workload).Admitted().Ready().On(node)
	}
	general := func(name string) sample.NodeBuilder {
		return sample.Node(name).InZone("eu-west-1a").Label("pool", "general")
	}
	return serveDump(t, sample.Of(
		sample.Replicas(29, "general", general), general("general-z"), sample.Node("tools-1").InZone("eu-west-1b").Label("pool", "tools"),
		replica("Deployment", "web", "web-1", "general-1"),
		replica("StatefulSet", "db", "db-0", "general-z"), sample.Budget("shop/db", "app=db").MinAvailable("1").Counted(1, 1, 1),
		sample.Pod("debug").Admitted().On("tools-1"),
	))
})

func TestWhatIfRollsNodes(t *testing.T) {
	t.Parallel()
	steps := card("Steps of the roll")
	p := newTab(t)
	p.visit(upgrading(t).URL + "/#/what-if")
	p.focus("input[name=selector]")
	p.is(find("input[name=surge]")+".checkVisibility()", "false")
	p.click("input[value=roll]")
	p.fill("input[name=selector]", "pool=general")
	p.press("Enter")
	p.shows("main", "If you roll 30 nodes with pool=general", "Hangs")
	p.shows(card("What holds the drain"), "shop/db budget", "general-z")
	p.shows(steps, "Surge 1, 0 unavailable", "general-1 Completes 1 pod shop/web", "general-z Hangs", "Showing 26 of 30")
	p.shows(".snippet pre", "kubectl drain", "--ignore-daemonsets")

	p.eval(find("input[name=selector]") + `.value = ""`)
	p.fill("input[name=node]", "general-1 general-2 general-3")
	p.click("input[name=cordonAll]")
	p.fill("input[name=surge]", "0")
	p.fill("input[name=maxUnavailable]", "2")
	p.press("Enter")
	p.shows(steps, "Steps of the roll 2", "Surge 0, 2 unavailable, all cordoned at the start", "general-1, general-2 Completes")
	p.shows(".tiles", "Steps 2 Evicted, step by step 1")
	p.is("location.hash", "#/what-if?action=roll&node=general-1&node=general-2&node=general-3&surge=0&maxUnavailable=2&cordonAll=true")
	p.tryEveryScreen("roll")

	// The fields of a roll are not sent with another action, which would refuse them.
	p.click("input[value=drain]")
	p.activate("button.primary")
	p.shows("main", "If you drain general-1, general-2, general-3", "Completes")
}

func TestPreflight(t *testing.T) {
	t.Parallel()
	nodes := card("Nodes, each drained by itself")
	p := newTab(t)
	p.visit(upgrading(t).URL)
	p.activate(`nav a[href="#/preflight"]`)
	p.shows(".summary", "29 of 31 nodes can be drained")
	p.shows(".tiles", "Nodes that can be drained 29", "Would hang 1", "Need --force 1")
	p.shows(card("What is in the way"), "shop/db budget", "general-z", "Way out")
	p.shows(card("If a zone is lost"), "eu-west-1a 30 nodes Does not recover", "shop/db")
	p.shows(card("If the worst node of a pool is lost"), "general general-z Does not recover")
	p.shows(nodes+" tbody tr", "general-z Hangs shop/db budget")
	p.shows(".snippet pre", "kubectl drain NODE --ignore-daemonsets")
	p.tryEveryScreen("preflight")

	p.click("input[name=force]")
	p.fill("input[name=selector]", "pool=tools")
	p.press("Enter")
	p.shows(".summary", "The node can be drained")
	p.activate(nodes + ` [data-key="What if"] a`)
	p.shows("main", "If you drain tools-1", "Completes", "--force")
	p.eval("history.back()")
	p.activate(nodes + " header a")
	p.shows("main", "If you roll tools-1 with pool=tools", "Completes")
}

// The files have no claims, so whether the pod can start on the other node is not known.
func TestALossThatCouldNotBeCheckedIsNotCalledFatal(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(serveDump(t, sample.Of(
		sample.Node("a"), sample.Node("b"),
		sample.Pod("web-1").OwnedBy("Deployment", "web").Mount("data").Admitted().Ready().On("a"),
	)).URL + "/#/preflight")
	p.shows(card("If the worst node of a pool is lost"), "a Not known", "1 pod could not be checked")
}
