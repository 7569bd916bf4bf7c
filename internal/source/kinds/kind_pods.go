package kinds

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

var pods = newKind(state.Pods,
	Resource{Plural: "pods", Kind: "Pod", Namespaced: true},
	schema[corev1.Pod, *record.Pod]{versions: v1, trim: record.NewPod, mask: podMask, reset: resetPod})

var podMask = maskOf[corev1.Pod](
	"ObjectMeta.CreationTimestamp", "ObjectMeta.DeletionTimestamp", "ObjectMeta.DeletionGracePeriodSeconds",
	"ObjectMeta.OwnerReferences.Kind", "ObjectMeta.OwnerReferences.Name", "ObjectMeta.OwnerReferences.Controller",
	"ObjectMeta.OwnerReferences.APIVersion", "ObjectMeta.GenerateName", "ObjectMeta.Finalizers", "Spec.RestartPolicy",
	"Spec.NodeName", "Spec.Tolerations", "Spec.NodeSelector", "Spec.SchedulingGates", "Status.Phase",
	"Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution",
	// Requests, which during a resize the status has a say in.
	"Spec.Containers.Name", "Spec.Containers.Resources.Requests",
	"Spec.InitContainers.Name", "Spec.InitContainers.Resources.Requests", "Spec.InitContainers.RestartPolicy",
	"Spec.Overhead", "Spec.Resources", "Status.Resources", "Status.AllocatedResources",
	"Status.ContainerStatuses.Name", "Status.ContainerStatuses.Resources", "Status.ContainerStatuses.AllocatedResources",
	"Status.InitContainerStatuses.Name", "Status.InitContainerStatuses.Resources", "Status.InitContainerStatuses.AllocatedResources",
	// Why a pod does not start.
	"Spec.Volumes.VolumeSource.CSI.Driver", "Status.ContainerStatuses.State.Waiting.Reason",
	"Status.InitContainerStatuses.State.Waiting.Reason",
	// What the other filters read.
	"ObjectMeta.Labels", "Spec.TopologySpreadConstraints", "Spec.SchedulerName", "Spec.ResourceClaims",
	"Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution",
	"Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution",
	"Spec.Volumes.Name", "Spec.Volumes.VolumeSource.PersistentVolumeClaim", "Spec.Volumes.VolumeSource.Ephemeral",
	"Spec.Volumes.VolumeSource.GCEPersistentDisk", "Spec.Volumes.VolumeSource.AWSElasticBlockStore",
	"Spec.Volumes.VolumeSource.ISCSI", "Spec.Volumes.VolumeSource.RBD",
	"Spec.HostUsers", "Spec.Containers.RestartPolicyRules", "Spec.InitContainers.RestartPolicyRules", "Spec.SchedulingGroup",
	"Spec.HostNetwork", "Spec.Containers.Ports", "Spec.InitContainers.Ports",
	"Spec.Priority", "Spec.PreemptionPolicy", "Status.NominatedNodeName", "Status.Reason",
	"Status.ResourceClaimStatuses", "Status.ExtendedResourceClaimStatus.ResourceClaimName",
).
	Mentioning("ObjectMeta.ManagedFields", "f:nodeName").
	Mentioning("ObjectMeta.Annotations", corev1.MirrorPodAnnotationKey, record.KarpenterDoNotDisrupt, record.SafeToEvict).
	Mentioning("Status.Conditions", string(corev1.PodScheduled), string(corev1.DisruptionTarget), string(corev1.PodResizePending),
		"\x05"+string(corev1.PodReady)) // with its length before it, which spares the conditions whose names hold the word

// resetPod keeps the space of a pod's largest lists, and of its labels.
func resetPod(p *corev1.Pod) {
	clear(p.Labels)
	*p = corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: p.Labels, OwnerReferences: emptied(p.OwnerReferences)},
		Spec: corev1.PodSpec{
			Containers:                emptied(p.Spec.Containers),
			InitContainers:            emptied(p.Spec.InitContainers),
			Tolerations:               emptied(p.Spec.Tolerations),
			Volumes:                   emptied(p.Spec.Volumes),
			TopologySpreadConstraints: emptied(p.Spec.TopologySpreadConstraints),
		},
		Status: corev1.PodStatus{Conditions: emptied(p.Status.Conditions), ContainerStatuses: emptied(p.Status.ContainerStatuses)},
	}
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}
