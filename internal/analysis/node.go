package analysis

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Node is what the analysis reads of a node.
type Node struct {
	name        string
	uid         types.UID
	labels      map[string]string
	taints      []corev1.Taint // a cordon is among them, with or without its taint
	allocatable amounts
	// When spec.taints and spec.unschedulable last changed, at the latest; zero if unknown.
	taintsWritten, cordonWritten time.Time
}

// NewNode trims a node. The record keeps no reference to it.
func NewNode(node *corev1.Node) *Node {
	n := &Node{
		name: node.Name, uid: node.UID,
		labels:      make(map[string]string, len(node.Labels)),
		allocatable: newAmounts(node.Status.Allocatable),
	}
	for key, value := range node.Labels {
		n.labels[shared(key)] = shared(value)
	}
	for _, t := range node.Spec.Taints {
		if !slices.ContainsFunc(n.taints, func(u corev1.Taint) bool { return u.MatchTaint(&t) }) {
			n.taints = append(n.taints, corev1.Taint{Key: shared(t.Key), Value: shared(t.Value), Effect: shared(t.Effect), TimeAdded: t.TimeAdded.DeepCopy()})
		}
	}
	if node.Spec.Unschedulable && !slices.ContainsFunc(n.taints, isCordon) {
		n.taints = append(n.taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	if len(n.taints) > 0 {
		n.taintsWritten = written(node.ManagedFields, "f:taints")
		n.cordonWritten = written(node.ManagedFields, "f:unschedulable")
	}
	return n
}

// written returns the earliest time of the entries that own a field of the
// spec. An entry's time moves with any of its fields, so the earliest is best.
func written(entries []metav1.ManagedFieldsEntry, field string) (at time.Time) {
	for _, entry := range entries {
		if entry.Time == nil || entry.FieldsV1 == nil {
			continue
		}
		var owned struct {
			Spec map[string]json.RawMessage `json:"f:spec"`
		}
		raw := entry.FieldsV1.GetRawBytes()
		if bytes.Contains(raw, []byte(field)) && json.Unmarshal(raw, &owned) == nil && owned.Spec[field] != nil {
			at = earlier(at, entry.Time.Time)
		}
	}
	return at
}

// label returns a label's value, or for nameKey the name.
func (n *Node) label(key string) (string, bool) {
	if key == nameKey {
		return n.name, true
	}
	value, ok := n.labels[key]
	return value, ok
}

// unsized reports a hand-written node that leaves a resource unsaid, which is
// not the same as having none. Every node that a server stored has a UID.
func (n *Node) unsized(name corev1.ResourceName) bool {
	return n.uid == "" && (len(n.allocatable) == 0 || name == corev1.ResourcePods && n.allocatable.of(name) == 0)
}
