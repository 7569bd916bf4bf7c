package record

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// isCrashing reports a pod with a container that keeps failing.
func isCrashing(pod *corev1.Pod) bool {
	backsOff := func(s corev1.ContainerStatus) bool {
		return s.State.Waiting != nil && s.State.Waiting.Reason == "CrashLoopBackOff"
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, backsOff) || slices.ContainsFunc(pod.Status.InitContainerStatuses, backsOff)
}

// inlineDrivers returns the CSI drivers that a pod's own volumes name. They matter only until it has started.
func inlineDrivers(pod *corev1.Pod) (drivers []string) {
	if pod.Status.Phase != corev1.PodPending {
		return nil
	}
	for i := range pod.Spec.Volumes {
		if csi := pod.Spec.Volumes[i].CSI; csi != nil {
			drivers = append(drivers, intern.String(csi.Driver))
		}
	}
	return drivers
}

// NotStarted reports a pod that has a node, and whose containers have yet to run. A hand-written one with no phase is taken to run.
func (p *Pod) NotStarted() bool { return p.Bound() && p.Live() && p.Is(Unready) && !p.Is(Started) }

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
