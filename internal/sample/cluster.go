package sample

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Cluster is a set of objects.
type Cluster struct {
	Nodes      []*corev1.Node
	Pods       []*corev1.Pod
	DaemonSets []*appsv1.DaemonSet
}

// Part is a builder, or another cluster.
type Part interface{ addTo(*Cluster) }

// Of gathers parts into a cluster.
func Of(parts ...Part) Cluster {
	var c Cluster
	for _, part := range parts {
		part.addTo(&c)
	}
	return c
}

// Replicas makes the parts named prefix-1 to prefix-n.
func Replicas[P Part](n int, prefix string, build func(name string) P) Cluster {
	var c Cluster
	for i := 1; i <= n; i++ {
		build(fmt.Sprintf("%s-%d", prefix, i)).addTo(&c)
	}
	return c
}

// DaemonSet makes a DaemonSet with the name and the spec of the template.
func DaemonSet(template PodBuilder) Cluster {
	labels := map[string]string{"app": template.Name}
	return Cluster{DaemonSets: []*appsv1.DaemonSet{{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "DaemonSet"},
		ObjectMeta: namespaced(template.Namespace + "/" + template.Name),
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: template.Spec},
		},
	}}}
}

func (n NodeBuilder) addTo(c *Cluster) { c.Nodes = append(c.Nodes, n.Node) }
func (p PodBuilder) addTo(c *Cluster)  { c.Pods = append(c.Pods, p.Pod) }

func (c Cluster) addTo(into *Cluster) {
	into.Nodes = append(into.Nodes, c.Nodes...)
	into.Pods = append(into.Pods, c.Pods...)
	into.DaemonSets = append(into.DaemonSets, c.DaemonSets...)
}
