package main

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// questions asks the largest questions of a cluster that has every kind of constraint.
type questions struct{ size int }

// maxQuestionMemory leaves the exporter room under the chart's limit.
const maxQuestionMemory = 256 << 20

// mixedShape has a whole number of nodes in each zone.
var mixedShape = shape{name: "mixed", nodes: fullSize - fullSize%zones, write: writeMixed}

// nodesPerPool is for the mixed shape, whose pools are not tainted.
const nodesPerPool = 100

// writeMixed half fills the nodes. Of the workloads a quarter are spread over zones, a quarter are kept apart
// on hosts, a tenth have a zonal volume for each pod, and half have a budget.
func writeMixed(d *dump, nodes, _ int) {
	nodes -= nodes % zones
	d.add(sample.StorageClass(diskClass))
	for i := range nodes {
		n := leanNode(i).Label(corev1.LabelOSStable, "linux").Label("pool", poolName(i/nodesPerPool))
		d.add(n, sample.CSINode(n.Name, 25))
	}
	cpu := fmt.Sprint(nodeCores*1000/2/podsPerNode, "m")
	for i := range nodes * podsPerNode {
		workload := i / replicas
		node := i % nodes
		name := fmt.Sprint("service-", workload)
		p := leanPod(team(workload), name, i).Request("cpu", cpu).Admitted().On(nodeName(node)).Ready()
		switch workload % 4 {
		case 0:
			p.Spec.TopologySpreadConstraints = overZones(name)
		case 1:
			p.Spec.Affinity = apartOnHosts(name)
		}
		if workload%10 == 3 {
			claim := "data-" + p.Name
			p.OwnedBy("StatefulSet", name).Mount(claim)
			d.add(sample.Disk(p.Namespace+"/"+claim, zoneOf(node)))
		}
		if workload%2 == 0 && i%replicas == 0 {
			d.add(sample.Budget(p.Namespace+"/"+name, "app="+name).MaxUnavailable("1").Counted(replicas, replicas, replicas-1))
		}
		d.add(p)
	}
}

func (q *questions) run(t *testing.T) {
	out := &report{w: os.Stdout}
	d := mixedShape.save(t, t.TempDir(), q.size)
	out.heading("Questions about every node")
	q.whatIfs(t, out, d)
	out.heading("Rehearsing an upgrade")
	q.upgrade(t, out, d)
	out.conclude(t)
}

// whatIfs asks one exporter, so that the peak after a question also covers those before it.
func (q *questions) whatIfs(t *testing.T, out *report, d *dump) {
	exporter := serveDump(t, d)
	defer exporter.Kill()
	out.table(sizeTitle(d.nodes), "CPU", "Peak memory so far")
	row := func(name string) {
		cpu := exporter.lap(t)
		peak := peakMemory(t, exporter.Process)
		out.row(name, seconds(cpu), out.mark(memory(peak), "memory of "+name, peak <= maxQuestionMemory))
	}
	exporter.Scrape(t)
	row("reading, and a scrape")

	const everyNode = "&selector=" + corev1.LabelOSStable
	for _, question := range []struct{ name, query string }{
		{"a NoExecute taint", "taint=" + probeKey + ":NoExecute"},
		{"a drain", "action=drain"},
		{"a loss", "action=lose"},
	} {
		var answer struct{ Pods []struct{} }
		must(t, json.Unmarshal([]byte(exporter.whatIf(t, question.query+everyNode)), &answer))
		if want := min(d.pods, maxListLength); len(answer.Pods) != want {
			t.Errorf("the answer about %s lists %d pods, want %d", question.name, len(answer.Pods), want)
		}
		row(question.name)
	}
	out.row("target", "", memory(maxQuestionMemory))
}

// upgrade holds preflight and a roll against report, since all three must read the cluster first.
func (q *questions) upgrade(t *testing.T, out *report, d *dump) {
	const maxCPU = 3
	run := func(args ...string) command {
		return runCommand(t, 0, append(args, "--output=json", "--from-file="+d.path)...)
	}
	base := run("report")
	out.table(sizeTitle(d.nodes), "CPU, of `report`", "Peak memory")
	row := func(name string, c command) {
		cpu := fmt.Sprintf("%s (%s)", times(c.cpu/base.cpu), seconds(c.cpu))
		out.row(name,
			out.mark(cpu, "CPU of "+name, c.cpu <= maxCPU*base.cpu),
			out.mark(memory(c.peak), "memory of "+name, c.peak <= maxQuestionMemory))
	}
	row("`report`", base)

	preflight := run("preflight")
	var drains struct{ Nodes []struct{ Drain string } }
	must(t, json.Unmarshal(preflight.output, &drains))
	answered := slice.Filter(drains.Nodes, func(n struct{ Drain string }) bool { return n.Drain != "" })
	if len(answered) != d.nodes {
		t.Errorf("preflight answers for %d nodes, want %d", len(answered), d.nodes)
	}
	row("`preflight`", preflight)

	roll := run("what-if", "--roll", "--selector=pool="+poolName(0))
	var answer struct {
		Roll struct {
			Outcome string
			Steps   []struct{}
		}
	}
	must(t, json.Unmarshal(roll.output, &answer))
	// One that stalled early would be cheap for the wrong reason.
	if answer.Roll.Outcome != "completes" || len(answer.Roll.Steps) != nodesPerPool {
		t.Errorf("the roll %s after %d steps, want it to complete after %d", answer.Roll.Outcome, len(answer.Roll.Steps), nodesPerPool)
	}
	row(fmt.Sprintf("a roll of %d nodes", nodesPerPool), roll)
	out.row("target", times(maxCPU), memory(maxQuestionMemory))
}

// maxListLength is where the API cuts a list.
const maxListLength = 10_000
