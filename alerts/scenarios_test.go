package alerts_test

import (
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestPodLacksATolerationForTheOnlyNodesThatSuitIt(t *testing.T) {
	w := begin(t, "", workers(1), sample.Node("gpu").Has("nvidia.com/gpu", "4").TaintSince(weeksAgo, "special=gpu:NoSchedule"))
	w.put(sample.Pod("ml/training").Request("nvidia.com/gpu", "1"))
	w.wait(10 * time.Minute)
	w.silent()
	w.restart() // the wait is dated by the pod, not by the exporter
	w.wait(tick)
	w.firing("TaintPodsBlocked ml special")
	w.says("TaintPodsBlocked ml special", "The taint special=gpu:NoSchedule keeps 1 pod Pending in namespace ml. "+
		"One has waited since 2026-03-02 00:00:01 UTC, for nodes such as gpu. Run: taint-exporter report --namespace ml")
	w.put(w.pod("ml/training").Tolerate("special"))
	w.wait(tick)
	w.firing()
}

func TestEveryReplicaCountsDownAndTheControllerIsDown(t *testing.T) {
	// An owner reference's name is not validated, so it can hold anything.
	const owner, shown = "web <!channel> $(id)\x1b", "web___channel____id__"
	w := begin(t, "", workers(3),
		running("shop/web-1", "ReplicaSet", owner, "worker-1"),
		running("shop/web-2", "ReplicaSet", owner, "worker-1"))
	w.put(w.node("worker-1").Unreachable(w.now))
	w.wait(7 * time.Minute)
	losing := "TaintWorkloadLosingAllReplicas shop " + owner
	w.firing("TaintEvictionImminent worker-1", losing)
	w.says(losing, "The replicaset shop/"+shown+" is losing every replica (2 pods)")
	w.wait(tick)
	w.firing("TaintEvictionImminent worker-1", losing, "TaintEvictionOverdue worker-1")

	// A new exporter has only an estimate. It watches for itself before it calls the pods overdue, but ends no alert meanwhile.
	w.restart()
	w.wait(3 * time.Minute)
	w.unbroken("TaintEvictionOverdue worker-1")
	w.unbroken(losing)
	w.clear("worker-1")
	w.wait(tick)
	w.firing()
}

func TestEvictionWhoseCauseWasNotSeen(t *testing.T) {
	w := begin(t, "", workers(1), running("shop/web", "Deployment", "web", "worker-1"))
	w.put(w.pod("shop/web").Evicted(w.now))
	w.wait(tick)
	w.firing("TaintPodsEvicted shop")
	w.says("TaintPodsEvicted shop", "A NoExecute taint that the exporter did not see evicted 1 pod in namespace shop")
}

func TestCordonIsForgotten(t *testing.T) {
	almostADayAgo := epoch.Add(-24*time.Hour + 61*time.Second)
	w := begin(t, "", workers(1), sample.Node("old").Cordon().TaintSince(almostADayAgo, "node.kubernetes.io/unschedulable:NoSchedule"))
	w.wait(time.Minute)
	w.silent()
	w.wait(tick)
	w.firing("TaintNodeCordonedLong old node.kubernetes.io/unschedulable")
	w.clear("old")
	w.wait(tick)
	w.firing()
}

func TestDescriptionsNameWhomTheCatalogueNames(t *testing.T) {
	w := begin(t, `
taints:
  - {prefix: warm.example.com/, class: startup, removed_by: 'the "warmer" {{ .Values.x }} {'}
  - {key: warm.example.com/silent, class: startup}
  - {key: node.cilium.io/agent-not-ready, class: startup, removed_by: the network team}
alerts: {TaintClusterMostlyClosed: {enabled: false}}
`)
	removers := map[string]string{
		"warm.example.com/cache":           `the "warmer" {{ .Values.x }} {`,
		"warm.example.com/agent-not-ready": `the "warmer" {{ .Values.x }} {`,
		"warmXexample.com/agent-not-ready": "that driver's node pod",
		"warm.example.com/silent":          "whoever set it",
		"readiness.k8s.io/network":         "the Node Readiness Controller",
		cilium:                             "the network team",
	}
	node := sample.Node("n")
	for key := range removers {
		node.TaintSince(weeksAgo, key+":NoSchedule")
	}
	w.put(node)
	w.wait(tick)
	for key, remover := range removers {
		w.says("TaintStartupStuck n "+key, "Who should remove it: "+remover+". Run")
	}
}

func TestDescriptionsNameTheManagerThatSetATaint(t *testing.T) {
	w := begin(t, `
taints: [{key: warming, class: startup}]
alerts: {TaintNodeCordonedLong: {threshold: 10m}}
`, workers(2))
	w.put(w.node("worker-1").Taint("warming:NoSchedule").TaintsWritten(w.now),
		w.node("worker-2").Taint("node.kubernetes.io/unschedulable:NoSchedule").TaintsWritten(w.now))
	w.wait(10*time.Minute + tick)
	w.says("TaintStartupStuck worker-1 warming", "Who should remove it: kubectl-taint, which set it. Run")
	w.says("TaintNodeCordonedLong worker-2 node.kubernetes.io/unschedulable", "It was set by kubectl-taint. Run")
}

func TestAPoolWithNoNodeRefusesAPod(t *testing.T) {
	w := begin(t, "", workers(1), sample.NodePool("render").Label("pool", "render").Taint("team=render:NoSchedule"))
	w.put(sample.Pod("media/encode").OwnedBy("Job", "encode").Select("pool", "render"))
	w.wait(10 * time.Minute)
	w.silent()
	w.wait(tick)
	w.firing("TaintPodsBlocked media team")
	w.says("TaintPodsBlocked media team", "The taint team=render:NoSchedule keeps 1 pod Pending in namespace media")
	w.says("TaintPodsBlocked media team", "for the pool render.")
	w.put(w.pod("media/encode").Tolerate("team=render"))
	w.wait(tick)
	w.firing()
}
