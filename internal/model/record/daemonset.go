package record

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DaemonSets is the kind.
const DaemonSets Kind[*DaemonSet] = "daemonsets"

// DaemonSet is what the analysis reads of a DaemonSet.
type DaemonSet struct {
	Key
	// Pod is one that its controller would make, but for the choice of its node.
	Pod *Pod
	// NodeName is the one node that its template names, or "".
	NodeName string
	// written is how many of the pod's tolerations are the template's.
	written int
}

// NewDaemonSet trims a DaemonSet, and adds the tolerations that its controller would.
func NewDaemonSet(ds *appsv1.DaemonSet) *DaemonSet {
	template := &ds.Spec.Template
	pod := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       ds.Namespace,
			Name:            ds.Name,
			Labels:          template.Labels,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: ds.Name, Controller: new(true)}},
		},
		Spec: template.Spec,
	}
	pod.Spec.NodeName = ""
	pod.Spec.Tolerations = slices.Concat(template.Spec.Tolerations, daemonTolerations(template.Spec.HostNetwork))
	return &DaemonSet{
		Key:      Key{Namespace: ds.Namespace, Name: ds.Name},
		Pod:      NewPod(&pod).With(Proposed),
		NodeName: template.Spec.NodeName,
		written:  len(template.Spec.Tolerations),
	}
}

// daemonTolerations mirrors the controller's AddOrUpdateDaemonPodTolerations.
func daemonTolerations(hostNetwork bool) []corev1.Toleration {
	exists := func(key string, effect corev1.TaintEffect) corev1.Toleration {
		return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
	}
	all := []corev1.Toleration{
		exists(corev1.TaintNodeNotReady, corev1.TaintEffectNoExecute),
		exists(corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute),
		exists(corev1.TaintNodeDiskPressure, corev1.TaintEffectNoSchedule),
		exists(corev1.TaintNodeMemoryPressure, corev1.TaintEffectNoSchedule),
		exists(corev1.TaintNodePIDPressure, corev1.TaintEffectNoSchedule),
		exists(corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule),
	}
	if hostNetwork {
		all = append(all, exists(corev1.TaintNodeNetworkUnavailable, corev1.TaintEffectNoSchedule))
	}
	return all
}

// Written returns the template's own tolerations.
func (ds *DaemonSet) Written() []corev1.Toleration { return ds.Pod.Tolerations.List[:ds.written] }
