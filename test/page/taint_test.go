package page

import (
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestATaintOpensToWhoToleratesIt(t *testing.T) {
	t.Parallel()
	const gpu = "nvidia.com/gpu=present:NoSchedule"
	pod := func(namespace, name string) sample.PodBuilder {
		return sample.Pod(namespace+"/"+name+"-1").OwnedBy("Deployment", name).Admitted().Created(ago(time.Hour))
	}
	cluster := sample.Of(
		sample.Node("general"), sample.Node("gpu-1").InZone("eu-west-1a").Label("gpu", "a10").TaintSince(ago(48*time.Hour), gpu),
		sample.NodePool("h100").Label("gpu", "h100").Taint("team=research:NoSchedule"),
		pod("ml", "trainer").Tolerate(gpu).On("gpu-1"),
		pod("shop", "web").Tolerate("nvidia.com/gpu").On("general"),
		pod("shop", "old").On("gpu-1"),
		pod("ml", "typo").Select("gpu", "a10").Tolerate("nvidia.com/gpu=true:NoSchedule"),
		pod("ml", "big").Select("gpu", "h100"),
		sample.DaemonSet(sample.Pod("logging/agent")),
	)
	config := harness.WriteFile(t, "config.yaml", "taints: [{key: nvidia.com/gpu, reserved_for: [ml]}]")
	exporter := serveDump(t, cluster, "--config.file="+config)
	p := newTab(t)
	p.visit(exporter.URL)
	p.shows(card("Tolerates a reserved taint"), "shop/web deployment")
	p.activate(`tr[data-key="ml/typo-1"] a.taint`)
	p.shows("main", "Taint "+gpu, "Reserved for ml", "It is on 1 node")
	p.shows(card("Workloads that tolerate it"), "shop/web deployment Unexpected nvidia.com/gpu=* 1 0", "ml/trainer deployment "+gpu+" 1 1")
	p.shows(card("On its nodes without tolerating it"), "shop/old")
	p.shows(card("Pending pods that it keeps out"), "ml/typo-1 Blocked")
	p.shows(card("DaemonSets that it keeps off"), "logging/agent")
	p.shows(card("Near misses"), "ml/typo deployment")
	p.shows(card("Nodes that have it"), "gpu-1 eu-west-1a "+gpu+" 2d")
	p.tryEveryScreen("taint")

	// A pool's taint is on no node yet.
	p.activate(`nav a[href="#/"]`)
	p.activate(`tr[data-key="ml/big-1"] a.taint`)
	p.shows(card("Pools that give it to their nodes"), "h100", "team=research:NoSchedule")
	p.shows(card("Pending pods that it keeps out"), "ml/big-1")

	p.visit(exporter.URL + "/#/taints/gpu")
	p.activate("[role=alert] a")
	p.shows("main", "Taint nvidia.com/gpu", "It is on 1 node")
}
