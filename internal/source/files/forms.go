package files

import (
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// The forms of the kinds that people write by hand, or that tell a dump's time.
var (
	NodeForm      = Form[corev1.Node]{essential: "nodes", fields: nodeFields, reads: nodeReads, Check: checkNode, Default: defaultNode, dates: nodeDates}
	PodForm       = Form[corev1.Pod]{essential: "pods", fields: podFields, reads: podReads, Check: checkPod, Default: manifest.SetDefaults, dates: podDates}
	DaemonSetForm = Form[appsv1.DaemonSet]{essential: "DaemonSets", fields: templateFields("spec.template"), reads: daemonSetReads, Check: checkDaemonSet}
	LeaseForm     = Form[coordinationv1.Lease]{dates: leaseDates}
)

// What is read of each. A test compares these with what the records are made from.
const metaReads = "metadata: name generateName namespace uid labels ownerReferences managedFields " +
	"creationTimestamp deletionTimestamp deletionGracePeriodSeconds"

var (
	nodeReads = paths(metaReads, "spec: taints unschedulable", "status: capacity allocatable conditions declaredFeatures")
	podReads  = append(podSpecReads("spec"), paths(metaReads,
		"status: phase reason message conditions nominatedNodeName startTime resources allocatedResources "+
			"resourceClaimStatuses extendedResourceClaimStatus",
		"status.containerStatuses: name state resources allocatedResources",
		"status.initContainerStatuses: name resources allocatedResources")...)
	daemonSetReads = append(podSpecReads("spec.template.spec"), paths(metaReads, "spec.template.metadata: labels")...)
)

func podSpecReads(spec string) fieldPaths {
	const container = ": name resources restartPolicy ports.hostPort ports.hostIP ports.protocol ports.containerPort"
	return paths(
		spec+": nodeName nodeSelector affinity tolerations topologySpreadConstraints schedulingGates schedulingGroup schedulerName "+
			"priority priorityClassName preemptionPolicy resources overhead resourceClaims hostNetwork restartPolicy terminationGracePeriodSeconds",
		spec+".containers"+container, spec+".initContainers"+container,
		spec+".volumes: name persistentVolumeClaim ephemeral emptyDir csi awsElasticBlockStore gcePersistentDisk iscsi rbd")
}

func defaultNode(node *corev1.Node) {
	if node.Status.Allocatable == nil {
		node.Status.Allocatable = node.Status.Capacity.DeepCopy()
	}
}

func nodeDates(node *corev1.Node, c *clock) {
	for _, taint := range node.Spec.Taints {
		c.note(taint.TimeAdded)
	}
	for _, condition := range node.Status.Conditions {
		c.noteKubelet(node.Name, node, &condition.LastHeartbeatTime)
		if condition.Status == corev1.ConditionUnknown {
			c.note(&condition.LastTransitionTime) // by the node lifecycle controller
		} else {
			c.noteKubelet(node.Name, node, &condition.LastTransitionTime)
		}
		if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue && !condition.LastHeartbeatTime.IsZero() {
			c.heartbeats = append(c.heartbeats, condition.LastHeartbeatTime.Time)
		}
	}
}

func podDates(pod *corev1.Pod, c *clock) {
	note := func(moment *metav1.Time) { c.noteKubelet(pod.Spec.NodeName, pod, moment) }
	note(pod.Status.StartTime)
	for _, condition := range pod.Status.Conditions {
		if pod.Spec.NodeName == "" {
			c.note(&condition.LastTransitionTime)
		} else {
			note(&condition.LastTransitionTime)
		}
	}
	for i := range pod.Status.ContainerStatuses {
		state := pod.Status.ContainerStatuses[i].State
		if state.Running != nil {
			note(&state.Running.StartedAt)
		}
		if state.Terminated != nil {
			note(&state.Terminated.FinishedAt)
		}
	}
}

func leaseDates(lease *coordinationv1.Lease, c *clock) {
	c.note((*metav1.Time)(lease.Spec.AcquireTime))
	c.note((*metav1.Time)(lease.Spec.RenewTime))
}
