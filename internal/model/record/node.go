package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Node is what the analysis reads of a node.
type Node struct {
	Name        string
	UID         types.UID
	Created     time.Time
	Labels      Labels
	Taints      []corev1.Taint // a cordon is among them, with or without its taint
	Allocatable Amounts
	// Ready is its condition of that name, which its taints follow with a delay.
	Ready bool
	// BareCordon says that the node controller has yet to give the cordon its taint.
	BareCordon bool
	// These are the autoscalers' annotations of those names.
	DoNotDisrupt, ScaleDownDisabled bool
	Machine                         NodeMachine
	Features                        Features
	// The last writes of spec.taints and of spec.unschedulable.
	TaintsWrite, CordonWrite Write
}

// Write is the last change to a field, as far as managedFields tell. It is zero if they do not.
type Write struct {
	// At is the latest that it can have been.
	At      time.Time
	Manager string
	// Declared says that the manager applied the field whole, rather than edited what was there.
	Declared bool
}

// NewNode trims a node.
func NewNode(node *corev1.Node) *Node {
	n := &Node{
		Name: node.Name, UID: node.UID, Created: node.CreationTimestamp.Time,
		Labels: NewLabels(node.Labels), Allocatable: newAmounts(node.Status.Allocatable),
	}
	n.DoNotDisrupt = node.Annotations[KarpenterDoNotDisrupt] == "true"
	n.ScaleDownDisabled = node.Annotations[ScaleDownDisabled] == "true"
	n.Features = featuresOf(node)
	n.Machine = newNodeMachine(node.Annotations)
	for i := range n.Allocatable {
		n.Allocatable[i].Name = intern.String(n.Allocatable[i].Name)
	}
	n.Ready = isReady(node)
	for _, t := range node.Spec.Taints {
		n.Taints = addTaint(n.Taints, t)
	}
	if node.Spec.Unschedulable {
		stated := len(n.Taints)
		n.Taints = addTaint(n.Taints, taint.Unschedulable)
		n.BareCordon = len(n.Taints) > stated
	}
	if len(n.Taints) > 0 {
		n.TaintsWrite = written(node.ManagedFields, "f:taints")
		n.CordonWrite = written(node.ManagedFields, "f:unschedulable")
	}
	return n
}

// addTaint appends a copy of t, unless its key and effect are there already.
func addTaint(taints []corev1.Taint, t corev1.Taint) []corev1.Taint {
	if slices.ContainsFunc(taints, func(u corev1.Taint) bool { return u.MatchTaint(&t) }) {
		return taints
	}
	return append(taints, corev1.Taint{
		Key: intern.String(t.Key), Value: intern.String(t.Value), Effect: intern.String(t.Effect), TimeAdded: t.TimeAdded.DeepCopy(),
	})
}

// written returns the earliest of the entries that own a field of the spec.
// An entry's time moves with any of its fields, so the earliest is best.
func written(entries []metav1.ManagedFieldsEntry, field string) (w Write) {
	for _, entry := range entries {
		isEarlier := entry.Time != nil && (w.At.IsZero() || entry.Time.Time.Before(w.At))
		if isEarlier && OwnsInSpec(entry, field) {
			w = Write{entry.Time.Time, intern.String(entry.Manager), entry.Operation == metav1.ManagedFieldsOperationApply}
		}
	}
	return w
}

// WriteOf returns the last write of the field that a taint stands in.
func (n *Node) WriteOf(t taint.Taint) Write {
	if t.IsCordon() && !n.CordonWrite.At.IsZero() {
		return n.CordonWrite
	}
	return n.TaintsWrite
}

// OwnsInSpec reports whether an entry of managedFields owns a field of the spec, such as "f:taints".
func OwnsInSpec(entry metav1.ManagedFieldsEntry, field string) bool {
	if entry.FieldsV1 == nil {
		return false
	}
	var owned struct {
		Spec map[string]json.RawMessage `json:"f:spec"`
	}
	raw := entry.FieldsV1.GetRawBytes()
	return bytes.Contains(raw, []byte(field)) && json.Unmarshal(raw, &owned) == nil && owned.Spec[field] != nil
}

// Unsized reports a hand-written node that leaves a resource unsaid, which is
// not the same as having none. Every node that a server stored has a UID.
func (n *Node) Unsized(name corev1.ResourceName) bool {
	return n.UID == "" && (len(n.Allocatable) == 0 || name == corev1.ResourcePods && n.Allocatable.Of(name) == 0)
}

// Spot reports a node that its cloud may take back at any time.
func (n *Node) Spot() bool {
	return n.Labels.Get("karpenter.sh/capacity-type") == "spot" ||
		n.Labels.Get("eks.amazonaws.com/capacityType") == "SPOT" ||
		n.Labels.Get("cloud.google.com/gke-spot") == "true" ||
		n.Labels.Get("cloud.google.com/gke-preemptible") == "true" ||
		n.Labels.Get("kubernetes.azure.com/scalesetpriority") == "spot"
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// Label is one of a node's.
type Label struct{ Key, Value string }

// virtualLabels mark the nodes that stand for a service rather than a machine.
var virtualLabels = []Label{{"type", "virtual-kubelet"}, {"eks.amazonaws.com/compute-type", "fargate"}}

// Virtual returns the label that marks a node with no machine of its own, if it has one.
func (n *Node) Virtual() (Label, bool) {
	for _, label := range virtualLabels {
		if n.Labels.Get(label.Key) == label.Value {
			return label, true
		}
	}
	return Label{}, false
}
