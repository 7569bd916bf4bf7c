package record

import (
	"math/rand/v2"
	"runtime"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// The choices are few, so that many pods differ in just one part.
func TestInternedRequestsEqualTheSchedulersOwnSum(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	list := func() corev1.ResourceList {
		lists := []corev1.ResourceList{
			nil,
			{"cpu": resource.MustParse("1")},
			{"cpu": resource.MustParse("2"), "memory": resource.MustParse("1Gi")},
		}
		return lists[random.IntN(3)]
	}
	asks := func() *corev1.ResourceRequirements { return &corev1.ResourceRequirements{Requests: list()} }
	containers := func(names ...string) (cs []corev1.Container, statuses []corev1.ContainerStatus) {
		for _, name := range names[:random.IntN(3)] {
			policy := []*corev1.ContainerRestartPolicy{nil, new(corev1.ContainerRestartPolicyAlways)}[random.IntN(2)]
			cs = append(cs, corev1.Container{Name: name, Resources: *asks(), RestartPolicy: policy})
			if random.IntN(4) == 0 {
				statuses = append(statuses, corev1.ContainerStatus{Name: name, Resources: asks(), AllocatedResources: list()})
			}
		}
		return cs, statuses
	}
	var held []*Requests
	for range 5000 {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Overhead: list(), Resources: asks()}}
		pod.Spec.Containers, pod.Status.ContainerStatuses = containers("a", "b")
		pod.Spec.InitContainers, pod.Status.InitContainerStatuses = containers("c", "d")
		switch random.IntN(10) {
		case 0:
			pod.Status.Resources = asks()
			pod.Status.AllocatedResources = list()
		case 1:
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodResizePending, Reason: corev1.PodReasonInfeasible}}
		}
		got := newRequests(pod)
		held = append(held, got)
		want := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{
			UseStatusResources: true,
			InPlacePodLevelResourcesVerticalScalingEnabled: true,
		})
		if got.Of("cpu") != want.Cpu().MilliValue() || got.Of("memory") != want.Memory().Value() || got.Of("pods") != 1 {
			t.Fatalf("got %v, want %v for %v", got.Amounts, want, pod)
		}
	}
	runtime.KeepAlive(held)
}
