package main

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// byConstraints has a few pending pods that are costly to judge. Its yardstick has none.
var byConstraints = family{
	title:     "Constraints",
	yardstick: shape{name: "idle", nodes: fullSize, pods: fullSize * podsPerNode, write: onNodes(poolTaint, idleReplica)},
	maxCPU:    30,
	shapes: []shape{
		{name: "exclusive", nodes: 500, pods: 50, write: writeExclusive},
		{name: "near", nodes: 100, pods: 100, write: writeNear},
		{name: "gpus", nodes: 500, pods: 50, write: writeGPUs, verdict: "blocked"},
		{name: "karpenter", nodes: 30, pods: 5000, write: writeKarpenter, verdict: "blocked"},
		{name: "local-disks", nodes: 1000, pods: 100, write: writeLocalDisks, verdict: "blocked"},
	},
}

func poolTaint(node int) string {
	if !reserved(node % pools) {
		return ""
	}
	return fmt.Sprintf("%s=%s:NoSchedule", dedicatedKey, poolName(node%pools))
}

func idleReplica(i, nodes int) sample.PodBuilder {
	workload := i / replicas
	return leanPod(team(workload), fmt.Sprint("service-", workload), i).Admitted().On(nodeName(i % nodes))
}

// waitingJob is a Job of one pod, which the scheduler has refused.
func waitingJob(namespace string, i int) sample.PodBuilder {
	name := fmt.Sprint("job-", i)
	p := sample.Pod(namespace+"/"+name).Label("app", name).OwnedBy("Job", name).Admitted()
	return p.Created(anHourAgo.Time).Unschedulable("")
}

// writeBusyZones fills two zones with web pods of no priority. The third is tainted, and has room.
func writeBusyZones(d *dump, nodes int, namespaceOf func(workload int) string) {
	const perNode = 20
	onNodes(zoneTaint, func(i, _ int) sample.PodBuilder {
		workload := i / replicas
		node := i % nodes
		cpu := "1500m"
		if zoneTaint(node) != "" {
			cpu = "10m"
		}
		p := leanPod(namespaceOf(workload), fmt.Sprint("web-", workload), i)
		return p.Label("tier", "web").Request("cpu", cpu).Admitted().On(nodeName(node))
	})(d, nodes, nodes*perNode)
}

// writeExclusive has Jobs that may preempt, and share a node with no pod of any other app.
func writeExclusive(d *dump, nodes, pods int) {
	writeBusyZones(d, nodes, team)
	for i := range pods {
		p := waitingJob(team(i), i).Request("cpu", "4").Priority(1000)
		others := fmt.Sprintf("app,app notin (%s)", p.Name)
		d.add(p.Avoid(sample.Pods(corev1.LabelHostname, others).InSelected("")))
	}
}

// writeNear has Jobs that may preempt, and want a zone with a web pod.
func writeNear(d *dump, nodes, pods int) {
	const namespace = "shop"
	writeBusyZones(d, nodes, func(int) string { return namespace })
	for i := range pods {
		p := waitingJob(namespace, i).Request("cpu", "4").Priority(1000)
		d.add(p.Near(sample.Pods(corev1.LabelTopologyZone, "tier=web")))
	}
}

// writeGPUs has claims for all eight GPUs of a node, of which one is tainted. Each claim avoids another GPU by its UUID.
func writeGPUs(d *dump, nodes, pods int) {
	d.add(sample.GPUClass(""))
	d.addNone(resourcev1.SchemeGroupVersion.String(), "DeviceTaintRule")
	for i := range nodes {
		n := leanNode(i)
		gpus := sample.GPUs(n.Name, devicesPerNode).Taint(i%devicesPerNode, anHourAgo.Time, "unhealthy:NoSchedule")
		// Devices of another driver, which every claim must pass over.
		cards := sample.GPUs(n.Name, devicesPerNode)
		cards.ObjectMeta = metav1.ObjectMeta{Name: n.Name + "-network"}
		cards.Spec.Driver = "network.example.com"
		d.add(n, gpus, cards)
	}
	for i := range pods {
		p := waitingJob("training", i).Claiming()
		selector := fmt.Sprintf(`device.attributes[%q].uuid != "GPU-%s-0"`, sample.GPUDriver, nodeName(i))
		d.add(p, sample.GPUClaim("training/"+p.Name).Count(devicesPerNode).Where(selector))
	}
}

// writeKarpenter has tainted pools of many instance types, and Jobs that each have their own request, too large for the nodes.
func writeKarpenter(d *dump, nodePools, pods int) {
	const (
		smallNodes    = 50
		instanceTypes = 50
		daemonSets    = 30
	)
	for i := range smallNodes {
		d.add(leanNode(i).Has("cpu", "1"))
	}
	var types []string
	for i := range instanceTypes {
		types = append(types, fmt.Sprint("general-", i))
	}
	for i := range nodePools {
		d.add(sample.NodePool(poolName(i)).
			Taint(teamTaint(i)).
			Require(corev1.LabelTopologyZone, corev1.NodeSelectorOpIn, zoneOf(0), zoneOf(1)).
			Require(corev1.LabelInstanceTypeStable, corev1.NodeSelectorOpIn, types...))
	}
	for i := range daemonSets {
		d.add(sample.DaemonSet(sample.Pod(fmt.Sprint("kube-system/agent-", i))))
	}
	for i := range pods {
		d.add(waitingJob(team(i), i).Request("cpu", fmt.Sprint(2000+i, "m")))
	}
}

// writeLocalDisks has four free volumes on each tainted node, and pods that want two.
func writeLocalDisks(d *dump, nodes, pods int) {
	const (
		class        = "local"
		disksPerNode = 4
		podsPerSet   = 3
	)
	d.add(sample.StorageClass(class).Static())
	for i := range nodes {
		n := leanNode(i).TaintSince(aDayAgo.Time, "storage:NoSchedule")
		d.add(n, sample.CSINode(n.Name, 25))
		for disk := range disksPerNode {
			d.add(sample.Volume(fmt.Sprint("disk-", i, "-", disk)).Class(class).Size("100Gi").LocalTo(n.Name))
		}
	}
	for i := range pods {
		set := fmt.Sprint("db-", i/podsPerSet)
		name := fmt.Sprint(set, "-", i%podsPerSet)
		p := sample.Pod("db/"+name).OwnedBy("StatefulSet", set).Admitted().Created(anHourAgo.Time).Unschedulable("")
		for _, claim := range []string{"data-" + name, "wal-" + name} {
			p.Mount(claim)
			d.add(sample.Claim("db/" + claim).Class(class))
		}
		d.add(p)
	}
}
