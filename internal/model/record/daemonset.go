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
	pod := corev1.Pod{Spec: ds.Spec.Template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: ds.Namespace, Name: ds.Name, Labels: ds.Spec.Template.Labels,
		OwnerReferences: []metav1.OwnerReference{{Kind: "DaemonSet", Name: ds.Name, Controller: new(true)}},
	}}
	spec := &pod.Spec
	spec.NodeName, spec.Tolerations = "", slices.Clone(spec.Tolerations)
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule,
		corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return &DaemonSet{Key{ds.Namespace, ds.Name}, NewPod(&pod).With(Proposed), ds.Spec.Template.Spec.NodeName, len(ds.Spec.Template.Spec.Tolerations)}
}

// Written returns the template's own tolerations.
func (ds *DaemonSet) Written() []corev1.Toleration { return ds.Pod.Tolerations.List[:ds.written] }
