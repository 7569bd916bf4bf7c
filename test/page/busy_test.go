package page

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func workerName(i int) string {
	return fmt.Sprintf("ip-10-120-%d-%d.eu-central-1.compute.internal", 100+i%3, 110+i)
}

// busy has names of real length, a zone that is lost, and a pod for each kind of trouble.
var busy = harness.Shared(func(t testing.TB) *harness.Exporter {
	const (
		zone = "eu-central-1"
		pool = "karpenter.sh/nodepool"
	)
	pod := func(namespace, workload string, i int) sample.PodBuilder {
		name := fmt.Sprintf("%s/%s-6d4cf56db6-x%dk2p", namespace, workload, i)
		return sample.Pod(name).
			OwnedBy("Deployment", workload).
			Label("app", workload).
			Request("cpu", "500m").
			Admitted().
			Created(ago(40 * time.Minute))
	}
	var parts []sample.Part
	for i := range 60 {
		node := sample.Node(workerName(i)).InZone(zone+string(rune('a'+i%3))).Label(corev1.LabelInstanceTypeStable, "m7i.2xlarge").
			Label(pool, []string{"general-purpose-amd64", "memory-optimised-spot"}[i/45])
		if i%3 == 0 {
			node.Unreachable(ago(100 * time.Second))
		}
		parts = append(parts, node, pod("payments-production", "transaction-reconciliation-worker", i).On(node.Name))
	}
	parts = append(parts,
		pod("customer-identity", "session-token-introspection-api", 1).On(workerName(0)),
		pod("customer-identity", "session-token-introspection-api", 2).On(workerName(3)),
		sample.NodePool("gpu-inference-a10g").Label("workload", "inference").Taint("nvidia.com/gpu=present:NoSchedule"),
		pod("machine-learning", "embedding-inference", 1).
			Select("workload", "inference").
			Unschedulable("0/60 nodes are available: 60 node(s) didn't match Pod's node affinity/selector."),
		sample.Pod("payments-production/ledger-compaction-6d4cf56db6-x1k2p").
			Select(corev1.LabelTopologyZone, zone+"a").
			Created(ago(time.Hour)),
		sample.Pod("observability/prometheus-0").Mount("data").Created(ago(time.Hour)).Unschedulable("no node"),
		sample.Pod("observability/node-probe").RejectedBy(workerName(6)).Created(ago(time.Minute)),
		sample.Node("ip-10-120-7-7.eu-central-1.compute.internal").InZone(zone+"b").Label("role", "batch").Has("cpu", "1"),
		pod("batch", "nightly-export", 1).Request("cpu", "1").On("ip-10-120-7-7.eu-central-1.compute.internal").Deleted(ago(time.Second)),
		pod("batch", "urgent-export", 1).Priority(1000).Select("role", "batch").Nominated("ip-10-120-7-7.eu-central-1.compute.internal"),
		sample.Node("ip-10-120-8-8.eu-central-1.compute.internal").
			InZone(zone+"c").
			TaintSince(ago(48*time.Hour), "team.example.com/dedicated=fraud-detection:NoSchedule"),
		sample.DaemonSet(sample.Pod("observability/opentelemetry-collector-agent")),
		pod("kube-system", "cilium-operator", 1).Tolerate("").On(workerName(1)),
	)
	return serveDump(t, sample.Of(parts...), "--config.file="+harness.WriteFile(t, "config.yaml", `
accept:
  - {kind: tolerates_all, namespace: kube-system, workload: cilium-operator}
  - {kind: tolerates_cordon, namespace: retired}
`))
})

func TestABusyClusterOnEveryScreen(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	for _, view := range []struct {
		name, path string
		want       []string
	}{
		{"overview", "", []string{
			"Zone eu-central-1a is down", "customer-identity/session-token-introspection-api deployment in 3m 20s",
			"Unwell nodes by zone: eu-central-1a 20 of 20", "by pool: general-purpose-amd64 15 of 45",
			"nvidia.com/gpu=present:NoSchedule pool ", "Preempting", "observability/node-probe " + workerName(6),
			"observability/opentelemetry-collector-agent", "Accepted findings 1", "{kind: tolerates_cordon, namespace: retired}",
		}},
		{"nodes", "#/nodes", []string{"eu-central-1a 0 of 20", workerName(0) + " eu-central-1a · general-purpose-amd64 condition"}},
		{"node", "#/nodes/ip-10-120-8-8.eu-central-1.compute.internal", []string{
			"DaemonSets kept off it 1",
			"topology.kubernetes.io/zone eu-central-1c",
		}},
		{"pool", "#/pods/machine-learning/embedding-inference-6d4cf56db6-x1k2p", []string{
			"gpu-inference-a10g",
			"Refuses it",
			"own message 0/60 nodes are available",
		}},
		{"cures", "#/pods/payments-production/ledger-compaction-6d4cf56db6-x1k2p", []string{
			"What tolerating them would open 1",
			"20 nodes",
		}},
		{"unread", "#/pods/observability/prometheus-0", []string{"Undetermined", "the files have no persistentvolumeclaims"}},
		{"preempting", "#/pods/batch/urgent-export-6d4cf56db6-x1k2p", []string{"Preempted batch/nightly-export-6d4cf56db6-x1k2p"}},
		{"rejected", "#/pods/observability/node-probe", []string{"Rejected", "The kubelet refused it"}},
		{"what-if", "#/what-if?taint=repair:NoExecute&selector=" + url.QueryEscape("topology.kubernetes.io/zone=eu-central-1b"), []string{
			"on 21 nodes",
			"Has room",
		}},
	} {
		p.visit(busy(t).URL + "/" + view.path)
		p.shows("main", view.want...)
		p.is(find("main")+`.innerText.match(/undefined|NaN|\[object|(?<!kind: )\b[a-z]+_[a-z]+\b/)`, "null")
		p.tryEveryScreen("busy-" + view.name)
	}
}

func TestBackFindsThePageAsItWasLeft(t *testing.T) {
	t.Parallel()
	const row = `button[data-row="payments-production/ledger-compaction-6d4cf56db6-x1k2p"]`
	countdowns := card("Eviction countdowns")
	p := newTab(t)
	p.visit(busy(t).URL)
	p.activate(countdowns + " .more button")
	p.await(count(countdowns+" tbody tr"), "22")
	p.activate(row)
	// The one stays within the page, and the other leaves it.
	for link, there := range map[string]string{
		"tr.detail a":                      "Pod payments-production/ledger",
		card("Pending pods") + " header a": "Mitigation",
	} {
		p.shows("tr.detail", "The whole explanation")
		p.focus(link)
		left := p.eval("scrollY")
		p.is("scrollY > 500", "true")
		p.press("Enter")
		p.shows("main", there)
		p.is("scrollY", "0")
		p.eval("history.back()")
		p.await("scrollY === "+left, "true")
		p.is(count(countdowns+" tbody tr"), "22")
		p.await("document.activeElement === "+find(link), "true")
	}

	// A fresh visit starts afresh.
	p.activate(`nav a[href="#/nodes"]`)
	p.shows("main", "Nodes found")
	p.activate(`nav a[href="#/"]`)
	p.shows(countdowns, "Showing 10 of 22")
	p.is(count("tr.detail"), "0")
}

func TestThePodScreenHelpsOn(t *testing.T) {
	t.Parallel()
	p := newTab(t)
	exporter := serveDump(t, sample.Of(
		sample.Node("leaving").TaintSince(ago(time.Minute), "karpenter.sh/disrupted:NoSchedule", "bye:NoExecute"),
		replicasOn("leaving", 1, "web", 120), sample.Pod("waiting").Created(ago(time.Hour)),
	))
	p.visit(exporter.URL + "/#/pods/default/web-1")
	p.shows(".facts", "Counting down Planned")
	p.shows(`.facts a[href="runbooks/TaintEvictionImminent"]`, "Runbook")
	p.is(count(".bad"), "0")

	p.visit(exporter.URL + "/#/pods/default/waiting")
	p.shows(`.facts a[href="runbooks/TaintPodsBlocked"]`, "Runbook")
	for _, prepare := range []string{"0", "delete Navigator.prototype.clipboard"} { // there is none over plain HTTP
		p.eval(prepare)
		p.await(find(".snippet button")+`.innerText === "Copy"`, "true")
		p.activate(".snippet button")
		p.shows(".snippet button", "Copied")
	}
}
