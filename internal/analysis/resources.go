package analysis

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// amount is in the scheduler's units: thousandths for CPU, whole ones otherwise.
type amount struct {
	name  corev1.ResourceName
	value int64
}

// amounts is short, so a slice beats a map.
type amounts []amount

func newAmounts(list corev1.ResourceList) amounts {
	all := make(amounts, 0, len(list)+1)
	for name, quantity := range list {
		value := quantity.Value()
		if name == corev1.ResourceCPU {
			value = quantity.MilliValue()
		}
		all = append(all, amount{name, value})
	}
	slices.SortFunc(all, func(a, b amount) int { return cmp.Compare(a.name, b.name) })
	return all
}

func (as amounts) of(name corev1.ResourceName) int64 {
	for _, a := range as {
		if a.name == name {
			return a.value
		}
	}
	return 0
}

// add adds other, times sign. Names whose sum is zero go.
func (as *amounts) add(other amounts, sign int64) {
	for _, a := range other {
		i := slices.IndexFunc(*as, func(b amount) bool { return b.name == a.name })
		if i < 0 {
			i, *as = len(*as), append(*as, amount{name: a.name})
		}
		if (*as)[i].value += sign * a.value; (*as)[i].value == 0 {
			*as = slices.Delete(*as, i, i+1)
		}
	}
}

// requests is the interned list of all that a pod takes from a node, its slot
// included. It holds no zeros: those fit even an overcommitted node.
type requests struct{ amounts }

var requestLists interner[requests]

func internRequests(pod *corev1.Pod) *requests {
	all := newAmounts(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{
		UseStatusResources: mayBeResizing(pod), InPlacePodLevelResourcesVerticalScalingEnabled: true,
	}))
	all = slices.DeleteFunc(all, func(a amount) bool { return a.value <= 0 || a.name == corev1.ResourcePods })
	key := make([]byte, 0, 128)
	for _, a := range all {
		key = binary.AppendVarint(appendField(key, a.name), a.value)
	}
	return requestLists.get(key, func(string) *requests {
		return &requests{append(all, amount{corev1.ResourcePods, 1})}
	})
}

// mayBeResizing reports whether the status could change a pod's requests.
// Heeding it triples the work, which is the bulk of reading a pod.
func mayBeResizing(pod *corev1.Pod) bool {
	differs := func(containers []corev1.Container, statuses []corev1.ContainerStatus) bool {
		return slices.ContainsFunc(statuses, func(status corev1.ContainerStatus) bool {
			i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
			agrees := func(list corev1.ResourceList) bool {
				return list == nil || i >= 0 && maps.EqualFunc(list, containers[i].Resources.Requests, resource.Quantity.Equal)
			}
			return !agrees(status.AllocatedResources) || status.Resources != nil && !agrees(status.Resources.Requests)
		})
	}
	return pod.Status.Resources != nil || resourcehelper.IsPodResizeInfeasible(pod) ||
		differs(pod.Spec.Containers, pod.Status.ContainerStatuses) || differs(pod.Spec.InitContainers, pod.Status.InitContainerStatuses)
}
