package main

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// A shape is a cluster that is hard by its variety rather than its size. Its objects hold only what the exporter reads.
type shape struct {
	name        string
	nodes, pods int
	// taint returns that of a node, or "".
	taint func(node int) string
	// full gives each node a further pod, which leaves room for no other.
	full bool
	pod  func(i, nodes int) sample.PodBuilder
}

func (s shape) String() string { return s.name }

var shapes = []shape{
	{name: "batch", nodes: 5000, pods: 20_000, taint: untainted, full: true, pod: queued},
	{name: "retries", nodes: 5000, pods: 20_000, taint: untainted, full: true, pod: retried},
	{name: "pools", nodes: 500, pods: 20_000, taint: teamTaint, pod: queued},
	{name: "tenants", nodes: 500, pods: 5000, taint: teamTaint, pod: func(i, _ int) sample.PodBuilder { return loner(i, i) }},
	{name: "roaming", nodes: 500, pods: 5000, taint: teamTaint, pod: func(i, nodes int) sample.PodBuilder {
		return loner(i, i).Tolerate("team").On(nodeName(i % nodes))
	}},
	{name: "keys", nodes: 1000, pods: 500, taint: ownKey, pod: func(i, nodes int) sample.PodBuilder {
		return loner(i, i).Tolerate("").On(nodeName(i % nodes))
	}},
	{name: "owners", nodes: 5000, pods: 5000, taint: ownValue, pod: func(i, nodes int) sample.PodBuilder {
		return loner(i, i%namespaces).Tolerate("owner", fmt.Sprint("job=job-", i)).On(nodeName(i % nodes))
	}},
	{name: "spread", nodes: 5000, pods: 150_000, taint: zoneTaint, pod: spreadReplica},
}

func untainted(int) string      { return "" }
func teamTaint(node int) string { return fmt.Sprintf("team=team-%d:NoSchedule", node%100) }
func ownKey(node int) string    { return fmt.Sprintf("example.com/tenant-%d=true:NoSchedule", node) }
func ownValue(node int) string  { return fmt.Sprintf("owner=owner-%d:NoSchedule", node) }

func zoneTaint(node int) string {
	if node%zones != 0 {
		return ""
	}
	return "repair:NoSchedule"
}

func leanPod(namespace, workload string, serial int) sample.PodBuilder {
	p := sample.Pod(fmt.Sprintf("%s/%s-%06x", namespace, workload, serial)).Created(anHourAgo.Time).Request("cpu", "100m").Request("memory", "100Mi")
	p.Labels = map[string]string{"app": workload}
	return p.OwnedBy("Deployment", workload)
}

// loner is a workload by itself.
func loner(i, namespace int) sample.PodBuilder {
	return leanPod(fmt.Sprint("team-", namespace), fmt.Sprint("job-", i), i)
}

// queued asks for an amount that no other pod does.
func queued(i, _ int) sample.PodBuilder {
	return loner(i, i%namespaces).Request("cpu", "2").Request("memory", fmt.Sprint(1024+i, "Mi"))
}

// retried also keeps off the two nodes on which it has failed.
func retried(i, nodes int) sample.PodBuilder {
	return queued(i, nodes).Require(corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpNotIn, Values: []string{nodeName(i % nodes), nodeName(i / nodes)}},
	}})
}

// spreadReplica is spread over zones and kept apart on hosts. One workload in ten waits for the tainted zone.
func spreadReplica(i, nodes int) sample.PodBuilder {
	workload, node := i/replicas, i%(nodes/zones*zones)
	name := fmt.Sprint("service-", workload)
	p := leanPod(team(workload), name, i)
	p.Spec.TopologySpreadConstraints, p.Spec.Affinity = overZones(name), apartOnHosts(name)
	if workload%10 == 0 && zoneTaint(node) != "" {
		return p
	}
	return p.On(nodeName(node))
}

func overZones(app string) []corev1.TopologySpreadConstraint {
	return []corev1.TopologySpreadConstraint{
		{MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: podsOf(app)},
	}
}

func apartOnHosts(app string) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: podsOf(app)}},
	}}
}

func podsOf(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func leanNode(index int) sample.NodeBuilder {
	n := sample.Node(nodeName(index)).Label(corev1.LabelTopologyZone, zoneOf(index)).
		Has("cpu", fmt.Sprint(nodeCores)).Has("memory", fmt.Sprint(nodeMemoryMi, "Mi"))
	n.CreationTimestamp = aDayAgo
	return n
}

// scaled returns the shape in proportion to a plain cluster of so many nodes.
func (s shape) scaled(size int) shape {
	s.nodes, s.pods = s.nodes*size/fullSize, s.pods*size/fullSize
	return s
}

func (s shape) write(d *dump) {
	for i := range s.nodes {
		n := leanNode(i)
		if taint := s.taint(i); taint != "" {
			n.TaintSince(aDayAgo.Time, taint)
		}
		if d.addNode(n); s.full {
			d.addPod(leanPod("batch", fmt.Sprint("run-", i), i).Request("cpu", fmt.Sprint(nodeCores-1)).On(n.Name))
		}
	}
	for i := range s.pods {
		d.addPod(s.pod(i, s.nodes))
	}
}

// writePlain writes what shapes are held against: the cluster's taints, tolerations and pools, and no other constraint.
func (c cluster) writePlain(d *dump) {
	for _, n := range c.nodes {
		lean := leanNode(n.index).Label("pool", poolName(n.pool()))
		lean.Spec.Taints = n.taints()
		d.addNode(lean)
	}
	for _, p := range c.pods {
		lean := leanPod(p.namespace, p.workload, p.serial)
		if p.kind == daemon {
			lean.OwnedBy("DaemonSet", p.workload)
		}
		if lean.Spec.Tolerations = p.tolerations(); p.pool != "" {
			lean.Select("pool", p.pool)
		}
		if p.node != "" {
			lean.On(p.node)
		}
		d.addPod(lean)
	}
}
