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
	all := make(amounts, 0, len(list))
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

// internRequests goes by what the sum is made of, so that it is worked out once for all replicas.
func internRequests(pod *corev1.Pod) *requests {
	resizing := mayBeResizing(pod)
	sum := func() corev1.ResourceList {
		return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{
			UseStatusResources: resizing, InPlacePodLevelResourcesVerticalScalingEnabled: true,
		})
	}
	key := make([]byte, 0, 256)
	if resizing {
		key = appendPart(key, "sum", sum())
	} else {
		key = appendParts(key, &pod.Spec)
	}
	return requestLists.get(key, func(string) *requests {
		all := slices.DeleteFunc(newAmounts(sum()), func(a amount) bool { return a.value <= 0 || a.name == corev1.ResourcePods })
		return &requests{append(all, amount{corev1.ResourcePods, 1})}
	})
}

func appendParts(key []byte, spec *corev1.PodSpec) []byte {
	for i := range spec.Containers {
		key = appendPart(key, "container", spec.Containers[i].Resources.Requests)
	}
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		role := "init"
		if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			role = "sidecar"
		}
		key = appendPart(key, role, c.Resources.Requests)
	}
	if spec.Resources != nil {
		key = appendPart(key, "pod", spec.Resources.Requests)
	}
	return appendPart(key, "overhead", spec.Overhead)
}

func appendPart(key []byte, role string, list corev1.ResourceList) []byte {
	key = binary.AppendUvarint(appendField(key, role), uint64(len(list)))
	for _, a := range newAmounts(list) {
		key = binary.AppendVarint(appendField(key, a.name), a.value)
	}
	return key
}

// mayBeResizing reports whether the status could change a pod's requests.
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
