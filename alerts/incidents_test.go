package alerts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// These are situations from other projects' public bug reports, named at each test.

const (
	cilium      = "node.cilium.io/agent-not-ready"
	unreachable = "node.kubernetes.io/unreachable"
)

func controlPlane() sample.NodeBuilder {
	return sample.Node("control").TaintSince(weeksAgo, "node-role.kubernetes.io/control-plane:NoSchedule")
}

func workers(n int) sample.Cluster {
	return sample.Replicas(n, "worker", func(name string) sample.NodeBuilder {
		node := sample.Node(name)
		node.CreationTimestamp.Time = weeksAgo
		return node
	})
}

func running(name, kind, owner, node string) sample.PodBuilder {
	return sample.Pod(name).OwnedBy(kind, owner).Admitted().Created(weeksAgo).On(node)
}

// cilium/cilium 17103
func TestStartupTaintPutOnEveryOldNode(t *testing.T) {
	w := begin(t, "", controlPlane(), workers(2))
	w.put(w.node("worker-1").Taint(cilium+"=true:NoSchedule"), w.node("worker-2").Taint(cilium+"=true:NoSchedule"))
	w.wait(10 * time.Minute)
	w.silent()
	w.wait(tick)
	w.firing("TaintStartupStuck worker-1 "+cilium, "TaintStartupStuck worker-2 "+cilium, "TaintClusterMostlyClosed")
	w.says("TaintClusterMostlyClosed", "100% of the general-purpose nodes")
	w.clear("worker-1")
	w.wait(tick)
	w.firing("TaintStartupStuck worker-2 " + cilium)
}

// kubernetes-sigs/aws-efs-csi-driver 1613
func TestSomeNewNodesKeepAStorageDriversTaint(t *testing.T) {
	const efs = "efs.csi.aws.com/agent-not-ready"
	w := begin(t, "", controlPlane())
	for i := 1; i <= 4; i++ {
		w.put(sample.Node(fmt.Sprint("new-", i)).Taint(efs+":NoExecute"), sample.Pod(fmt.Sprint("media/upload-", i)).Request("cpu", "6"))
	}
	w.wait(time.Minute)
	for i := 1; i <= 3; i++ {
		w.clear(fmt.Sprint("new-", i))
		w.put(w.pod(fmt.Sprint("media/upload-", i)).On(fmt.Sprint("new-", i)))
	}
	w.wait(10 * time.Minute)
	w.firing("TaintStartupStuck new-4 "+efs, "TaintPodsBlocked media "+efs)
	w.says("TaintStartupStuck new-4 "+efs, "Node new-4 has had the startup taint "+efs+" since 2026-03-02 00:00:01 UTC. "+
		"Who should remove it: the EFS CSI driver's node pod. Run: taint-exporter explain node new-4")
	w.sum(1, "taint_blocked_pods", "key="+efs)
	w.sum(1, "taint_blocked_pods")
}

// kubernetes-sigs/karpenter 2704
func TestDisruptedNodeStaysForHours(t *testing.T) {
	w := begin(t, "", workers(2), running("shop/queue-0", "StatefulSet", "queue", "worker-1"))
	w.put(w.node("worker-1").Taint("karpenter.sh/disrupted:NoSchedule"))
	w.wait(time.Hour)
	w.silent()
	w.wait(time.Hour)
	w.firing("TaintDisruptionStuck worker-1 karpenter.sh/disrupted")
	w.says("TaintDisruptionStuck worker-1 karpenter.sh/disrupted", "Who should remove it: Karpenter.")
	w.deleteNode("worker-1")
	w.wait(tick)
	w.firing()
}

// kubernetes/autoscaler 7964
func TestSoftTaintLingersForDays(t *testing.T) {
	const key = "DeletionCandidateOfClusterAutoscaler"
	w := begin(t, "", sample.Node("idle").Taint(fmt.Sprintf("%s=%d:PreferNoSchedule", key, weeksAgo.Unix())),
		sample.Pod("web").Created(weeksAgo))
	w.wait(15 * time.Minute)
	w.silent()
	w.sum(float64(weeksAgo.Unix()), "taint_node_taint_added_timestamp_seconds", "key="+key, "value=")
	w.sum(0, "taint_blocked_pods")
}

// cilium/cilium 19890
func TestNoExecuteTaintFlashesBetweenScrapes(t *testing.T) {
	w := begin(t, "", workers(1), running("shop/a", "Job", "a", "worker-1"), running("shop/b", "Job", "b", "worker-1"))
	w.put(w.node("worker-1").Taint(cilium + ":NoExecute"))
	w.wait(50 * time.Millisecond)
	w.put(w.pod("shop/a").Evicted(w.now))
	w.wait(50 * time.Millisecond)
	w.clear("worker-1")
	w.put(w.pod("shop/b").Evicted(w.now)) // the controller is still at work
	w.wait(tick)
	w.sum(1, "taint_changes_total", "key="+cilium, "change=added")
	w.sum(1, "taint_changes_total", "key="+cilium, "change=removed")
	w.sum(2, "taint_evictions_total", "key="+cilium, "planned=false")
	w.firing("TaintPodsEvicted shop " + cilium)
	w.wait(10 * time.Minute)
	w.firing()
}

// rancher/rancher 24636
func TestDeploymentToleratesEverythingOnADeadNode(t *testing.T) {
	w := begin(t, "", workers(3),
		sample.Pod("ingress/gateway").OwnedBy("Deployment", "gateway").Tolerate("").Created(weeksAgo).On("worker-1"))
	w.put(w.node("worker-1").Unreachable(w.now))
	w.wait(10 * time.Minute)
	w.firing("TaintWorkloadDown ingress gateway")
	w.says("TaintWorkloadDown ingress gateway", "Its pods tolerate the taint, so nothing replaces them.")
	w.wait(tick)
	w.firing("TaintWorkloadDown ingress gateway", "TaintPodsStranded worker-1")
	w.sum(1, "taint_stranded_pods", "reason=tolerates_forever")
}

// kubernetes/kubernetes 74689
func TestStatefulSetPodStaysTerminating(t *testing.T) {
	w := begin(t, "", workers(3), running("shop/db-0", "StatefulSet", "db", "worker-1"),
		sample.StatefulSet(1, sample.Pod("shop/db")).Established(weeksAgo))
	w.put(w.node("worker-1").Unreachable(w.now))
	w.wait(time.Minute)
	w.silent()
	w.wait(4 * time.Minute)
	const down = "TaintWorkloadDown shop db"
	w.firing(down, "TaintEvictionImminent worker-1")
	w.says("TaintEvictionImminent worker-1", "the first at 2026-03-02 00:05:01")
	w.put(w.pod("shop/db-0").Evicted(w.now))
	w.wait(tick)
	w.firing(down, "TaintPodsEvicted shop "+unreachable)
	w.sum(0, "taint_pod_eviction_timestamp_seconds")
	w.sum(1, "taint_stranded_pods", "reason=stuck_terminating")
	w.wait(11 * time.Minute)
	w.firing(down, "TaintPodsStranded worker-1")
}

// kubernetes/kubernetes 101674
func TestMostNodesDieAndGetOnlyNoSchedule(t *testing.T) {
	w := begin(t, "", workers(3), running("shop/a", "Job", "a", "worker-1"), running("shop/b", "Job", "b", "worker-2"))
	w.put(w.node("worker-1").TaintSince(w.now, unreachable+":NoSchedule"), w.node("worker-2").TaintSince(w.now, unreachable+":NoSchedule"))
	w.wait(10 * time.Minute)
	w.silent()
	w.sum(0, "taint_pod_eviction_timestamp_seconds")
	w.sum(2, "taint_stranded_pods", "reason=no_eviction_taint")
	w.wait(tick)
	w.firing("TaintPodsStranded worker-1", "TaintPodsStranded worker-2", "TaintClusterMostlyClosed")
	w.says("TaintClusterMostlyClosed", "66.67% of the general-purpose nodes have had a condition or startup taint for over 10 minutes. "+
		"The taint "+unreachable+" is on 2 of them, such as worker-1.")
	w.says("TaintPodsStranded worker-1", "has the taint "+unreachable+", and since 2026-03-02 00:00:01 UTC it has held 1 pod that")
}

// kubernetes/k8s.io 9405
func TestLogAgentDoesNotTolerateANewPool(t *testing.T) {
	w := begin(t, "alerts: {TaintDaemonSetExcluded: {enabled: true}}",
		controlPlane(), workers(1), sample.DaemonSet(sample.Pod("logging/agent")))
	w.put(sample.Replicas(2, "build", func(name string) sample.NodeBuilder { return sample.Node(name).Taint("pool=build:NoSchedule") }))
	w.wait(30 * time.Minute)
	w.sum(2, "taint_daemonset_excluded_nodes", "daemonset=agent", "key=pool")
	w.silent()
	w.wait(tick)
	w.firing("TaintDaemonSetExcluded logging agent pool")
}

// kubernetes/kubernetes 130427
func TestFullPoolAmongTenDedicatedOnes(t *testing.T) {
	w := begin(t, "",
		sample.Replicas(10, "team", func(name string) sample.NodeBuilder {
			return sample.Node(name).Label("pool", name).TaintSince(weeksAgo, "team="+name+":NoSchedule")
		}),
		sample.Node("shared").Label("pool", "shared"), sample.Pod("first").Request("cpu", "7").On("shared"),
		sample.Pod("second").Request("cpu", "7").Select("pool", "shared").Created(weeksAgo))
	w.wait(15 * time.Minute)
	w.silent()
	w.sum(1, "taint_pending_pods", "verdict=no_room")
	w.sum(0, "taint_blocked_pods")
}

// kubernetes/autoscaler 6452
func TestPoolScaledToZero(t *testing.T) {
	w := begin(t, "", controlPlane(), workers(1), sample.Pod("render").Select("pool", "render").Created(weeksAgo))
	w.wait(15 * time.Minute)
	w.silent()
	w.sum(1, "taint_pending_pods", "verdict=no_matching_node")
}

// DataDog/integrations-core 25266
func TestLargePoolStagedBehindNoSchedule(t *testing.T) {
	w := begin(t, "", workers(1))
	w.put(sample.Replicas(3, "staged", func(name string) sample.NodeBuilder {
		return sample.Node(name).Has("cpu", "64").Taint("staged=true:NoSchedule")
	}))
	w.wait(15 * time.Minute)
	w.silent()
	w.sum(8, "taint_allocatable", "resource=cpu", "class=open")
	w.sum(192, "taint_allocatable", "resource=cpu", "class=custom")
}

// kubernetes-monitoring/kubernetes-mixin 300
func TestNodeTurnsUnreachableAsItIsScaledDown(t *testing.T) {
	w := begin(t, "", workers(3),
		running("shop/web-1", "Deployment", "web", "worker-1"), running("shop/web-2", "Deployment", "web", "worker-1"),
		sample.Pod("shop/clinger").Tolerate("").Created(weeksAgo).On("worker-1"))
	w.put(w.node("worker-1").Taint(fmt.Sprintf("ToBeDeletedByClusterAutoscaler=%d:NoSchedule", w.now.Unix())))
	w.wait(time.Minute)
	w.put(w.node("worker-1").Unreachable(w.now))
	w.wait(5 * time.Minute)
	w.put(w.pod("shop/web-1").Evicted(w.now), w.pod("shop/web-2").Evicted(w.now))
	w.wait(7 * time.Minute)
	w.sum(2, "taint_evictions_total", "planned=true")
	w.deleteNode("worker-1")
	w.wait(time.Minute)
	w.silent()
}
