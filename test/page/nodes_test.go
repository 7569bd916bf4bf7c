package page

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

var labelled = sample.Of(
	sample.Node("ip-10-0-1-1").InZone("eu-west-1a").Label("pool", "general").Label("example.com/rack", "r12"),
	sample.Node("ip-10-0-1-2").InZone("eu-west-1b").Label("pool", "general").Taint("gpu:NoSchedule"),
	sample.Replicas(3, "ip-10-0-2", func(name string) sample.NodeBuilder {
		return sample.Node(name).InZone("eu-west-1b").Label("karpenter.sh/nodepool", "training").Taint("nvidia.com/gpu:NoSchedule")
	}),
	sample.Pod("other/web").On("ip-10-0-1-2"),
)

func (p *tab) search(text string) {
	p.t.Helper()
	p.fill("input[type=search]", text)
}

func TestNodesAreFoundByLabelAndByTaint(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	p.visit(serveDump(t, labelled).URL + "/#/nodes")
	p.shows(card("Zones"), "eu-west-1b 0 of 4", "eu-west-1a 1 of 1")
	p.shows(".tallies .legend", "condition", "dedicated", "open")
	for _, text := range []string{"pool=general", "general"} {
		p.search("nothing")
		p.shows("main", "No node matches")
		p.search(text)
		p.shows(card("Nodes found"), "Nodes found 2 ", "ip-10-0-1-1 eu-west-1a · general open")
	}
	p.activate(`a[href="#/nodes/ip-10-0-1-1"]`)
	p.shows("main", "Zone eu-west-1a Pool general", "example.com/rack r12")
	p.activate(card("Labels") + ` [data-key="example.com/rack"] a`)
	p.shows("main", "Nodes found 1 ")

	p.activate(`nav a[href="#/taints"]`)
	p.shows(`tr[data-key="gpu:NoSchedule"] [data-key="Nodes"] a`, "1 node")
	p.activate(`tr[data-key="gpu:NoSchedule"] [data-key="Nodes"] a`)
	p.shows("main", "Nodes found 1 ", "ip-10-0-1-2")
}

func TestFiltersAndRedactionAreSaidWhereTheyBite(t *testing.T) {
	t.Parallel()
	const mentionsAValue = `/general|r12|training/.test(document.querySelector("main").innerHTML)`
	p := newTab(t)
	p.visit(serveDump(t, labelled, "--namespace=shop", "--redact-values").URL + "/#/nodes")
	p.shows("main", "Nodes found 5 ", "eu-west-1a", "Pods are counted in the namespaces shown")
	p.is(mentionsAValue, "false")
	p.activate(`a[href="#/nodes/ip-10-0-1-2"]`)
	p.shows("main", "Zone eu-west-1b", "It has no pods in the namespaces shown", "0 of 0 pods in the namespaces shown")
	p.is(mentionsAValue, "false")

	p.activate(".heading a")
	p.fill("input[name=taint]", "team=payments:NoExecute")
	p.press("Enter")
	p.shows(".tile", "Evicted at once 0 in the namespaces shown")
	p.shows(".summary", "If you add team=payments:NoExecute on ip-10-0-1-2")

	p.activate(`nav a[href="#/nodes"]`)
	p.search("general")
	p.shows("main", "No node matches")
}
