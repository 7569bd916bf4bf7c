package dump

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelper "k8s.io/component-helpers/resource"
)

// kubeletMaxPods is how many pods a kubelet offers room for unless told otherwise.
const kubeletMaxPods = 110

// defaultMeta fills in what the API server would for an object in a namespace.
func defaultMeta(meta *metav1.ObjectMeta) {
	meta.Namespace = cmp.Or(meta.Namespace, metav1.NamespaceDefault)
	meta.UID = cmp.Or(meta.UID, types.UID(meta.Namespace+"/"+meta.Name))
}

func defaultNode(node *corev1.Node) {
	if node.Status.Allocatable == nil {
		node.Status.Allocatable = node.Status.Capacity.DeepCopy()
	}
	if node.UID != "" {
		return
	}
	// Written by hand. Whoever leaves out the pod slots does not mean that there are none.
	node.UID = types.UID(node.Name)
	fillIn(&node.Status.Allocatable, corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(kubeletMaxPods, resource.DecimalSI)})
}

func defaultPod(pod *corev1.Pod) {
	defaultMeta(&pod.ObjectMeta)
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			fillIn(&containers[i].Resources.Requests, containers[i].Resources.Limits)
		}
	}
	// A pod-level limit stands in for a request only where no container makes one.
	if whole := pod.Spec.Resources; whole != nil && len(whole.Limits) > 0 {
		limits := whole.Limits.DeepCopy()
		for name := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
			delete(limits, name)
		}
		fillIn(&whole.Requests, limits)
	}
}

// fillIn copies the resources that list lacks.
func fillIn(list *corev1.ResourceList, from corev1.ResourceList) {
	for name, quantity := range from {
		if _, ok := (*list)[name]; ok {
			continue
		}
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[name] = quantity.DeepCopy()
	}
}
