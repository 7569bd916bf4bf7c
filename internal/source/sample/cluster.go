package sample

import (
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// Object is a pointer to an API object that has its TypeMeta set.
type Object interface {
	metav1.Object
	runtime.Object
}

// Cluster is a set of objects.
type Cluster struct {
	Nodes      []*corev1.Node
	Pods       []*corev1.Pod
	DaemonSets []*appsv1.DaemonSet
	// Others are the objects of every other kind.
	Others []Object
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

// Objects makes a part of objects that have no builder.
func Objects(objects ...Object) Cluster { return Cluster{Others: objects} }

// Replicas makes the parts named prefix-1 to prefix-n.
func Replicas[P Part](n int, prefix string, build func(name string) P) Cluster {
	var c Cluster
	for i := 1; i <= n; i++ {
		build(fmt.Sprintf("%s-%d", prefix, i)).addTo(&c)
	}
	return c
}

// All returns every object, with pods after the nodes, volumes and namespaces that they refer to.
func (c Cluster) All() []Object {
	return slices.Concat(asObjects(c.Nodes), c.Others, asObjects(c.Pods), asObjects(c.DaemonSets))
}

func asObjects[T Object](list []T) []Object {
	return slice.Map(list, func(object T) Object { return object })
}

// Dump returns the cluster as kubectl get -o json would write it.
func (c Cluster) Dump() []byte {
	type list struct {
		metav1.TypeMeta
		Items []Object `json:"items"`
	}
	items := append([]Object{}, c.All()...) // [] rather than null
	dump, err := json.Marshal(list{TypeMeta: kind("v1", "List"), Items: items})
	utilruntime.Must(err) // API objects always encode.
	return dump
}

func (n NodeBuilder) addTo(c *Cluster) { c.Nodes = append(c.Nodes, n.Node) }
func (p PodBuilder) addTo(c *Cluster)  { c.Pods = append(c.Pods, p.Pod) }

func (c Cluster) addTo(into *Cluster) {
	into.Nodes = append(into.Nodes, c.Nodes...)
	into.Pods = append(into.Pods, c.Pods...)
	into.DaemonSets = append(into.DaemonSets, c.DaemonSets...)
	into.Others = append(into.Others, c.Others...)
}
