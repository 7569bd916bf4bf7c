package sample

import corev1 "k8s.io/api/core/v1"

// Static makes it the mirror of a static pod.
func (p PodBuilder) Static() PodBuilder {
	return p.Annotate(corev1.MirrorPodAnnotationKey, "hash")
}

// Crashing gives it a container that keeps failing.
func (p PodBuilder) Crashing() PodBuilder {
	p.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name:  p.Spec.Containers[0].Name,
		State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
	}}
	return p.NotReady()
}

// MountInline adds a volume that names its CSI driver, and has no claim.
func (p PodBuilder) MountInline(driver string) PodBuilder {
	source := corev1.VolumeSource{CSI: &corev1.CSIVolumeSource{Driver: driver}}
	p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: "inline", VolumeSource: source})
	return p
}

// Ready sets the condition of that name, whatever the node's taints.
func (n NodeBuilder) Ready() NodeBuilder {
	n.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	return n
}
