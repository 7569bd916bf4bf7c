// Package sample builds Kubernetes objects in a few words, for the demo and
// for tests. They are real API objects, valid on a real API server, so one case
// can run in memory and against a control plane.
package sample

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NodeBuilder changes its node in place.
type NodeBuilder struct{ *corev1.Node }

// Node starts an untainted node with 8 CPUs, 32 GiB and 110 pod slots.
func Node(name string) NodeBuilder {
	n := NodeBuilder{&corev1.Node{
		TypeMeta: kind("v1", "Node"), ObjectMeta: named("node", name),
		Status: corev1.NodeStatus{Capacity: corev1.ResourceList{}, Allocatable: corev1.ResourceList{}},
	}}
	return n.Label(corev1.LabelHostname, name).Has("cpu", "8").Has("memory", "32Gi").Has("pods", "110")
}

// Label sets a label.
func (n NodeBuilder) Label(key, value string) NodeBuilder {
	metav1.SetMetaDataLabel(&n.ObjectMeta, key, value)
	return n
}

// InZone sets the zone label.
func (n NodeBuilder) InZone(zone string) NodeBuilder { return n.Label(corev1.LabelTopologyZone, zone) }

// Created sets the creation time.
func (n NodeBuilder) Created(at time.Time) NodeBuilder {
	n.CreationTimestamp = metav1.NewTime(at)
	return n
}

// Has sets the capacity and the allocatable amount of a resource.
func (n NodeBuilder) Has(name corev1.ResourceName, quantity string) NodeBuilder {
	n.Status.Capacity[name] = resource.MustParse(quantity)
	n.Status.Allocatable[name] = resource.MustParse(quantity)
	return n
}

// Taint adds taints written as key[=value]:Effect, with no timeAdded.
func (n NodeBuilder) Taint(specs ...string) NodeBuilder {
	for _, spec := range specs {
		n.Spec.Taints = append(n.Spec.Taints, Taint(spec))
	}
	return n
}

// TaintSince adds taints that carry a timeAdded.
func (n NodeBuilder) TaintSince(added time.Time, specs ...string) NodeBuilder {
	for _, spec := range specs {
		taint := Taint(spec)
		taint.TimeAdded = new(metav1.NewTime(added))
		n.Spec.Taints = append(n.Spec.Taints, taint)
	}
	return n
}

// Cordon sets spec.unschedulable, without the taint that a controller adds.
func (n NodeBuilder) Cordon() NodeBuilder {
	n.Spec.Unschedulable = true
	return n
}

// Unreachable adds both taints that the node lifecycle controller gives a dead node.
func (n NodeBuilder) Unreachable(since time.Time) NodeBuilder {
	return n.TaintSince(since, corev1.TaintNodeUnreachable+":NoSchedule", corev1.TaintNodeUnreachable+":NoExecute")
}

// TaintsWritten records in managedFields when the taints last changed.
func (n NodeBuilder) TaintsWritten(at time.Time) NodeBuilder {
	entry := managedFields("kubectl-taint", `{"f:spec":{"f:taints":{}}}`)
	entry.Time = new(metav1.NewTime(at))
	n.ManagedFields = append(n.ManagedFields, entry)
	return n
}

// Taint reads key[=value]:Effect.
func Taint(spec string) corev1.Taint {
	pair, effect, _ := strings.Cut(spec, ":")
	key, value, _ := strings.Cut(pair, "=")
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}
