package manifest

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// SetDefaults mirrors the API server's SetDefaults_Pod, which a template does not get.
func SetDefaults(pod *corev1.Pod) {
	for _, c := range containers(&pod.Spec) {
		fillIn(&c.Resources.Requests, c.Resources.Limits)
		for i := range c.Ports {
			if port := &c.Ports[i]; pod.Spec.HostNetwork && port.HostPort == 0 {
				port.HostPort = port.ContainerPort
			}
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

func containers(spec *corev1.PodSpec) (all []*corev1.Container) {
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// fillIn copies the resources that list lacks, each from the first source that has it.
func fillIn(list *corev1.ResourceList, sources ...corev1.ResourceList) {
	for _, source := range sources {
		for name, quantity := range source {
			if _, isSet := (*list)[name]; isSet {
				continue
			}
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[name] = quantity.DeepCopy()
		}
	}
}
