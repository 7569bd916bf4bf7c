package manifest

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// revision stands for the hash of a template that no pod has been made from yet.
const revision = "unapplied"

// Pod returns the nth pod that the workload's controller would ask for, and the claims that a StatefulSet would make for it.
func (w *Workload) Pod(n int) (*corev1.Pod, []*corev1.PersistentVolumeClaim) {
	template := w.Template.DeepCopy()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, Labels: map[string]string{}},
		Spec:       template.Spec,
		Status:     corev1.PodStatus{Phase: corev1.PodPending},
	}
	maps.Copy(pod.Labels, template.Labels)
	owner := metav1.OwnerReference{Kind: w.Kind, Name: w.Name, Controller: new(true)}
	switch w.Kind {
	case "Deployment":
		owner.Kind = "ReplicaSet"
		owner.Name = w.Name + "-" + revision
		pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = revision
	case "DaemonSet":
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] = revision
	case "StatefulSet":
		n += int(w.FirstOrdinal)
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] = w.Name + "-" + revision
		pod.Labels[appsv1.StatefulSetPodNameLabel] = fmt.Sprintf("%s-%d", w.Name, n)
		pod.Labels[appsv1.PodIndexLabel] = strconv.Itoa(n)
	case "Job", "CronJob":
		pod.Labels[batchv1.JobNameLabel] = w.Name
		pod.Labels["job-name"] = w.Name
	}
	if w.Kind != "Pod" {
		pod.Name = fmt.Sprintf("%s-%d", owner.Name, n)
		pod.OwnerReferences = []metav1.OwnerReference{owner}
	}
	pod.UID = types.UID(path.Join(w.Kind, pod.Namespace, pod.Name, w.TemplatePath))
	return pod, w.mountClaims(pod)
}

// mountClaims mirrors the StatefulSet controller's updateStorage.
func (w *Workload) mountClaims(pod *corev1.Pod) (claims []*corev1.PersistentVolumeClaim) {
	for i := range w.ClaimTemplates {
		claim := w.ClaimTemplates[i].DeepCopy()
		volume := corev1.Volume{Name: claim.Name}
		claim.Namespace = pod.Namespace
		claim.Name += "-" + pod.Name
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		claims = append(claims, claim)
	}
	return claims
}
