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

// InPendingPhase reports a pod whose status says Pending, be it bound or not. A hand-written one with no phase is taken to run.
func (p *Pod) InPendingPhase() bool { return p.Is(Unready) && !p.Is(Started) }

// NotStarted reports a pod that has a node, and whose containers have yet to run.
func (p *Pod) NotStarted() bool { return p.Bound() && p.Live() && p.InPendingPhase() }
