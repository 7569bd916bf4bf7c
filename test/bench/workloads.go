package main

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// workload is the Deployment or the StatefulSet that a pod belongs to.
type workload struct{ template pod }

func (p pod) workloadObject() workload {
	p.serial = 0
	p.node = ""
	p.evicted = false
	return workload{p}
}

func (w workload) key() string {
	resource := cachedDeployments
	if w.template.kind == stateful {
		resource = cachedStatefulSets
	}
	return resource.prefix + w.template.namespace + "/" + w.template.workload
}

// value is a workload that was made together with its pods, and so has run only if they do.
func (w workload) value() []byte {
	p := w.template
	meta := metav1.ObjectMeta{Namespace: p.namespace, Name: p.workload, UID: uid(w.key()), CreationTimestamp: anHourAgo}
	selector := podsOf(p.workload)
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels}, Spec: p.spec()}
	wanted := int32(replicas)

	if p.kind == stateful {
		set := &appsv1.StatefulSet{ObjectMeta: meta}
		set.Spec = appsv1.StatefulSetSpec{Replicas: &wanted, Selector: selector, Template: template}
		revision := p.labels()[appsv1.ControllerRevisionHashLabelKey]
		set.Status = appsv1.StatefulSetStatus{Replicas: wanted, CurrentRevision: revision, UpdateRevision: revision}
		set.ManagedFields = managedFields("statefulset", &set.Spec, &set.Status)
		return encode("apps/v1", "StatefulSet", set)
	}
	d := &appsv1.Deployment{ObjectMeta: meta}
	d.Spec = appsv1.DeploymentSpec{Replicas: &wanted, Selector: selector, Template: template}
	d.Status.Replicas = wanted
	if p.verdict == "" {
		d.Status.Conditions = []appsv1.DeploymentCondition{
			{
				Type:               appsv1.DeploymentAvailable,
				Status:             corev1.ConditionTrue,
				Reason:             "MinimumReplicasAvailable",
				LastTransitionTime: anHourAgo,
			},
			{
				Type:               appsv1.DeploymentProgressing,
				Status:             corev1.ConditionTrue,
				Reason:             "NewReplicaSetAvailable",
				LastTransitionTime: anHourAgo,
			},
		}
	}
	d.ManagedFields = managedFields("deployment", &d.Spec, &d.Status)
	return encode("apps/v1", "Deployment", d)
}
