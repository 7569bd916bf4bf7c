package kinds

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

const withoutAdmission = "check leaves out what they add to a pod"

// Admission are the kinds that only check reads. A dump has them, and the state does not.
var Admission = []Kind{
	savedOnly[schedulingv1.PriorityClass](
		Resource{Group: schedulingv1.GroupName, Plural: "priorityclasses", Kind: "PriorityClass", Without: withoutAdmission},
		"Value", "GlobalDefault", "PreemptionPolicy"),
	savedOnly[nodev1.RuntimeClass](
		Resource{Group: nodev1.GroupName, Plural: "runtimeclasses", Kind: "RuntimeClass", Without: withoutAdmission},
		"Handler", "Overhead", "Scheduling"),
	savedOnly[corev1.LimitRange](
		Resource{Plural: "limitranges", Kind: "LimitRange", Namespaced: true, Without: withoutAdmission},
		"Spec"),
}

func savedOnly[T any, P pointerTo[T]](r Resource, fields ...string) Kind {
	noRecord := schema[T, struct{}]{mask: maskOf[T](fields...)}
	return Kind{Resource: r, Versions: v1, NewDecoder: newDecoderOf[T, struct{}, P](noRecord)}
}
