package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// A shape is a cluster that is hard by something other than its size. Its objects hold only what the exporter reads.
type shape struct {
	name        string
	nodes, pods int
	write       func(d *dump, nodes, pods int)
	// verdict, if set, is that of every pending pod. A shape must not be cheap because the exporter gave up.
	verdict string
}

func (s shape) String() string { return s.name }

// A family is some shapes, and the easy cluster that they are held against.
type family struct {
	title     string
	yardstick shape
	shapes    []shape
	// maxCPU is for a first scrape, as a multiple of the yardstick's.
	maxCPU float64
}

var families = []family{byVariety, byConstraints}

var shapes = slices.Concat(byVariety.shapes, byConstraints.shapes)

var plainShape = shape{name: "plain", nodes: fullSize, write: func(d *dump, nodes, _ int) { generate(nodes).writePlain(d) }}

var byVariety = family{title: "Shapes", yardstick: plainShape, maxCPU: 15, shapes: []shape{
	{name: "batch", nodes: 5000, pods: 20_000, write: onFullNodes(queued)},
	{name: "retries", nodes: 5000, pods: 20_000, write: onFullNodes(retried)},
	{name: "pools", nodes: 500, pods: 20_000, write: onNodes(teamTaint, queued)},
	{name: "tenants", nodes: 500, pods: 5000, write: onNodes(teamTaint, func(i, _ int) sample.PodBuilder { return loner(i, i) })},
	{name: "roaming", nodes: 500, pods: 5000, write: onNodes(teamTaint, func(i, nodes int) sample.PodBuilder {
		return loner(i, i).Tolerate("team").On(nodeName(i % nodes))
	})},
	{name: "keys", nodes: 1000, pods: 500, write: onNodes(ownKey, func(i, nodes int) sample.PodBuilder {
		return loner(i, i).Tolerate("").On(nodeName(i % nodes))
	})},
	{name: "owners", nodes: 5000, pods: 5000, write: onNodes(ownValue, func(i, nodes int) sample.PodBuilder {
		return loner(i, i%namespaces).Tolerate("owner", fmt.Sprint("job=job-", i)).On(nodeName(i % nodes))
	})},
	{name: "spread", nodes: 5000, pods: 150_000, write: onNodes(zoneTaint, spreadReplica)},
}}

// onNodes writes nodes that each have the taint returned for them, or with "" none, and then the pods.
func onNodes(taint func(node int) string, pod func(i, nodes int) sample.PodBuilder) func(*dump, int, int) {
	return func(d *dump, nodes, pods int) {
		for i := range nodes {
			n := leanNode(i)
			if spec := taint(i); spec != "" {
				n.TaintSince(aDayAgo.Time, spec)
			}
			d.add(n)
		}
		for i := range pods {
			d.add(pod(i, nodes))
		}
	}
}

// onFullNodes gives each node a further pod, which leaves room for no other.
func onFullNodes(pod func(i, nodes int) sample.PodBuilder) func(*dump, int, int) {
	return func(d *dump, nodes, pods int) {
		onNodes(untainted, pod)(d, nodes, pods)
		for i := range nodes {
			d.add(leanPod("batch", fmt.Sprint("run-", i), i).Request("cpu", fmt.Sprint(nodeCores-1)).On(nodeName(i)))
		}
	}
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
	p := sample.Pod(fmt.Sprintf("%s/%s-%06x", namespace, workload, serial)).
		Created(anHourAgo.Time).
		Request("cpu", "100m").
		Request("memory", "100Mi")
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
	workload := i / replicas
	node := i % (nodes / zones * zones)
	name := fmt.Sprint("service-", workload)
	p := leanPod(team(workload), name, i)
	p.Spec.TopologySpreadConstraints = overZones(name)
	p.Spec.Affinity = apartOnHosts(name)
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
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
			{TopologyKey: corev1.LabelHostname, LabelSelector: podsOf(app)},
		},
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

// save writes the shape into a folder, in proportion to a plain cluster of so many nodes.
func (s shape) save(t *testing.T, folder string, size int) *dump {
	scaled := func(n int) int { return max(zones, n*size/fullSize) }
	return newDump(t, filepath.Join(folder, s.name+".json"), func(d *dump) { s.write(d, scaled(s.nodes), scaled(s.pods)) })
}

// writePlain writes what shapes are held against: the cluster's taints, tolerations and pools, and no other constraint.
func (c cluster) writePlain(d *dump) {
	for _, n := range c.nodes {
		lean := leanNode(n.index).Label("pool", poolName(n.pool()))
		lean.Spec.Taints = n.taints()
		d.add(lean)
	}
	for _, p := range c.pods {
		lean := leanPod(p.namespace, p.workload, p.serial)
		if p.kind == daemon {
			lean.OwnedBy("DaemonSet", p.workload)
		}
		lean.Spec.Tolerations = p.tolerations()
		if p.pool != "" {
			lean.Select("pool", p.pool)
		}
		if p.node != "" {
			lean.On(p.node)
		}
		d.add(lean)
	}
}
