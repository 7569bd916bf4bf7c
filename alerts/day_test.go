package alerts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestAnOrdinaryDayFiresNothing(t *testing.T) {
	d := day{begin(t, "",
		controlPlane(), workers(4),
		sample.Node("gpu").Has("nvidia.com/gpu", "1").TaintSince(weeksAgo, "nvidia.com/gpu=present:NoSchedule"),
		sample.Node("team").Label("pool", "team").TaintSince(weeksAgo, "team=data:NoExecute"),
		sample.Pod("ml/serving").Tolerate("nvidia.com/gpu").Request("nvidia.com/gpu", "1").Admitted().Created(weeksAgo).On("gpu"),
		sample.Pod("data/etl").Tolerate("team=data").Select("pool", "team").Admitted().Created(weeksAgo).On("team"),
		sample.DaemonSet(sample.Pod("logging/agent")),
	)}
	for i := 1; i <= 4; i++ {
		node := fmt.Sprint("worker-", i)
		d.put(replica(fmt.Sprint("web-0-", i), "web").On(node), agent(node))
	}
	// The quiet hours between a day's events are cut short.
	events := []func(){d.rollout, d.batch, d.spotLoss, d.spotVanishes, d.park, d.upgrade, d.blip, d.restart, d.gpuQueue, d.rollout}
	for _, event := range events {
		event()
		d.wait(15 * time.Minute)
	}
	d.silent()
}

// day holds the events of an ordinary day. Each checks that it came close enough to an alert to prove something.
type day struct{ *world }

func replica(name, deployment string) sample.PodBuilder {
	return sample.Pod("shop/"+name).OwnedBy("Deployment", deployment).Request("cpu", "3").Admitted()
}

func agent(node string) sample.PodBuilder {
	return sample.Pod("logging/agent-"+node).OwnedBy("DaemonSet", "agent").Tolerate("").On(node)
}

// replace ends a Deployment's pod gracefully, and schedules its successor.
func (d day) replace(name, node string) {
	old := d.pod(name)
	if old.OwnerReferences[0].Kind != "ReplicaSet" {
		return
	}
	successor := replica(fmt.Sprint("web-", d.now.Unix()), "web")
	d.put(old.Deleted(d.now), successor)
	d.wait(tick)
	d.deletePods(name)
	d.put(successor.On(node))
}

func (d day) rollout() {
	for i := 1; i <= 4; i++ {
		node := fmt.Sprint("worker-", i)
		for _, name := range d.podsOn(node) {
			d.replace(name, node)
		}
	}
}

// batch has jobs wait 20 minutes for nodes, which boot behind startup taints and are later scaled down.
func (d day) batch() {
	jobs := sample.Replicas(6, "batch/job", func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Job", "job").Request("cpu", "7").Admitted()
	})
	d.put(jobs)
	d.wait(20 * time.Minute)
	nodes := sample.Replicas(6, "burst", func(name string) sample.NodeBuilder {
		return sample.Node(name).Taint(
			"node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule",
			"node.kubernetes.io/not-ready:NoSchedule",
			cilium+":NoExecute",
		)
	})
	d.put(nodes)
	d.wait(4 * time.Minute)
	d.sum(6, "taint_blocked_pods", "key="+cilium)
	for i, n := range nodes.Nodes {
		d.clear(n.Name)
		d.put(sample.PodBuilder{Pod: jobs.Pods[i]}.On(n.Name), agent(n.Name))
	}
	d.wait(20 * time.Minute)

	for i, n := range nodes.Nodes {
		d.deletePods("batch/" + jobs.Pods[i].Name)
		d.put(d.node(n.Name).Taint(fmt.Sprintf("DeletionCandidateOfClusterAutoscaler=%d:PreferNoSchedule", d.now.Unix())))
	}
	d.wait(70 * time.Minute)
	for _, n := range nodes.Nodes {
		d.put(d.node(n.Name).Taint(fmt.Sprintf("ToBeDeletedByClusterAutoscaler=%d:NoSchedule", d.now.Unix())))
		d.wait(time.Minute)
		d.put(d.node(n.Name).Unreachable(d.now))
		d.wait(2 * time.Minute)
		d.deleteNode(n.Name)
		d.deletePods(d.podsOn(n.Name)...)
	}
}

// spotLoss takes one node after a notice, and one without, which the cloud controller then deletes.
func (d day) spotLoss() {
	d.put(sample.Node("spot-1"), replica("cart-1", "cart").On("spot-1"), replica("cart-2", "cart").On("spot-1"),
		sample.Node("spot-2"), replica("mail-1", "mail").On("spot-2"), replica("mail-2", "mail").On("spot-2"))
	d.wait(20 * time.Minute)

	d.put(d.node("spot-1").Taint("aws-node-termination-handler/spot-itn=spot-itn-8f3a:NoSchedule"))
	d.wait(2 * time.Minute)
	d.put(d.node("spot-1").Unreachable(d.now))
	d.wait(5 * time.Minute)
	d.put(d.pod("shop/cart-1").Evicted(d.now), d.pod("shop/cart-2").Evicted(d.now))
	d.wait(time.Minute)
	d.sum(2, "taint_evictions_total", "planned=true")
	d.deleteNode("spot-1")
	d.deletePods(d.podsOn("spot-1")...)

	d.put(d.node("spot-2").Unreachable(d.now))
	d.wait(40 * time.Second)
	d.deleteNode("spot-2")
	d.wait(time.Minute) // until its pods are collected
	d.sum(2*200, "taint_pod_eviction_remaining_seconds")
	d.deletePods(d.podsOn("spot-2")...)
}

// spotVanishes takes a spot node with no notice, and nobody deletes it for a while. Its
// workload waits three minutes for another, which boots behind the usual taints.
func (d day) spotVanishes() {
	spot := func(name string) sample.NodeBuilder {
		return sample.Node(name).Label("karpenter.sh/capacity-type", "spot").Created(d.now)
	}
	worker := func(name string) sample.PodBuilder {
		return replica(name, "queue").Select("karpenter.sh/capacity-type", "spot")
	}
	d.put(spot("spot-3"), worker("queue-1").On("spot-3"), worker("queue-2").On("spot-3"))
	d.wait(20 * time.Minute)

	d.put(d.node("spot-3").Unreachable(d.now))
	d.wait(5 * time.Minute)
	d.sum(float64(d.now.Unix()), "taint_node_next_eviction_timestamp_seconds", "planned=true")
	d.put(d.pod("shop/queue-1").Evicted(d.now), d.pod("shop/queue-2").Evicted(d.now), worker("queue-3"), worker("queue-4"))
	d.wait(tick)
	d.deleteNode("spot-3")
	d.deletePods("shop/queue-1", "shop/queue-2")
	d.put(spot("spot-4").Taint("node.kubernetes.io/not-ready:NoSchedule", cilium+":NoExecute"))
	d.wait(3 * time.Minute)
	d.sum(2, "taint_blocked_pods", "key=node.kubernetes.io/not-ready")
	d.clear("spot-4")
	d.put(d.pod("shop/queue-3").On("spot-4"), d.pod("shop/queue-4").On("spot-4"))
	d.wait(time.Minute)
	d.deletePods("shop/queue-3", "shop/queue-4")
	d.deleteNode("spot-4")
}

// park scales down as AKS can: most nodes are shut down and stay in the cluster, while a pod waits for room.
func (d day) park() {
	parked := sample.Replicas(8, "parked", sample.Node)
	for _, n := range parked.Nodes {
		d.put(sample.NodeBuilder{Node: n}, agent(n.Name))
		d.put(d.node(n.Name).Taint(fmt.Sprintf("ToBeDeletedByClusterAutoscaler=%d:NoSchedule", d.now.Unix())))
	}
	d.wait(2 * time.Minute)
	for _, n := range parked.Nodes {
		d.put(d.node(n.Name).Unreachable(d.now).Taint("node.cloudprovider.kubernetes.io/shutdown:NoSchedule"))
	}
	d.put(sample.Pod("batch/big").Request("cpu", "7"))
	d.wait(70 * time.Minute)
	d.sum(8, "taint_nodes", "key="+unreachable, "effect=NoExecute")
	d.sum(1, "taint_pending_pods")
	d.deletePods("batch/big")
	for _, n := range parked.Nodes {
		d.deleteNode(n.Name)
		d.deletePods(d.podsOn(n.Name)...)
	}
}

// upgrade cordons, drains and reboots each worker in turn.
func (d day) upgrade() {
	for i := 1; i <= 4; i++ {
		node := fmt.Sprint("worker-", i)
		d.put(d.node(node).Cordon().TaintSince(d.now, "node.kubernetes.io/unschedulable:NoSchedule"))
		for _, name := range d.podsOn(node) {
			d.replace(name, fmt.Sprint("worker-", (i+2)%4+1))
		}
		// This one tolerates the cordon, and comes back in time for the reboot.
		d.put(sample.Pod("kube-system/csi").Tolerate("node.kubernetes.io/unschedulable").Admitted().On(node))
		d.put(d.node(node).Unreachable(d.now))
		d.wait(4 * time.Minute)
		d.sum(60, "taint_pod_eviction_remaining_seconds")
		d.clear(node)
		d.deletePods("kube-system/csi")
		d.wait(5 * time.Minute)
	}
}

// blip is a kubelet restart that takes most of a minute.
func (d day) blip() {
	d.put(d.node("worker-1").TaintSince(d.now, "node.kubernetes.io/not-ready:NoSchedule", "node.kubernetes.io/not-ready:NoExecute"))
	d.wait(50 * time.Second)
	d.sum(float64(d.now.Unix()+250), "taint_node_next_eviction_timestamp_seconds", "planned=false")
	d.clear("worker-1")
}

// gpuQueue has pods wait an hour for room, while reserved nodes that they may not use stand idle.
func (d day) gpuQueue() {
	d.put(sample.Pod("ml/training").Tolerate("nvidia.com/gpu").Request("nvidia.com/gpu", "1"),
		sample.Replicas(2, "batch/wide", func(name string) sample.PodBuilder { return sample.Pod(name).Request("cpu", "8") }))
	for i := 1; i <= 4; i++ {
		d.put(sample.Pod(fmt.Sprint("batch/filler-", i)).Request("cpu", "1").On(fmt.Sprint("worker-", i)))
	}
	d.wait(time.Hour)
	d.sum(1, "taint_pending_pods", "verdict=no_room")
	d.sum(2, "taint_pending_pods", "verdict=partly_blocked")
	d.deletePods("ml/training", "batch/wide-1", "batch/wide-2", "batch/filler-1", "batch/filler-2", "batch/filler-3", "batch/filler-4")
}
