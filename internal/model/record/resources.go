package record

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// Amount is in the scheduler's units: thousandths for CPU, whole ones otherwise.
type Amount struct {
	Name  corev1.ResourceName
	Value int64
}

// String returns the amount as a manifest would give it.
func (a Amount) String() string {
	if a.Name == corev1.ResourceCPU {
		return resource.NewMilliQuantity(a.Value, resource.DecimalSI).String()
	}
	binary, decimal := resource.NewQuantity(a.Value, resource.BinarySI).String(), resource.NewQuantity(a.Value, resource.DecimalSI).String()
	if len(decimal) < len(binary) {
		return decimal
	}
	return binary
}

// Extended reports a resource that a plugin or an operator adds to a node, such as a GPU.
func (a Amount) Extended() bool { return strings.Contains(string(a.Name), "/") }

// Amounts is short, so a slice beats a map.
type Amounts []Amount

func newAmounts(list corev1.ResourceList) Amounts {
	all := make(Amounts, 0, len(list))
	for name, quantity := range list {
		value := quantity.Value()
		if name == corev1.ResourceCPU {
			value = quantity.MilliValue()
		}
		all = append(all, Amount{name, value})
	}
	slices.SortFunc(all, func(a, b Amount) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Of returns the amount of one resource.
func (as Amounts) Of(name corev1.ResourceName) int64 {
	for _, a := range as {
		if a.Name == name {
			return a.Value
		}
	}
	return 0
}

// Add adds other, times sign. Names whose sum is zero go.
func (as *Amounts) Add(other Amounts, sign int64) {
	for _, a := range other {
		i := slices.IndexFunc(*as, func(b Amount) bool { return b.Name == a.Name })
		if i < 0 {
			i, *as = len(*as), append(*as, Amount{Name: a.Name})
		}
		if (*as)[i].Value += sign * a.Value; (*as)[i].Value == 0 {
			*as = slices.Delete(*as, i, i+1)
		}
	}
}

// Requests is the interned list of all that a pod takes from a node, its slot
// included. It holds no zeros: those fit even an overcommitted node.
type Requests struct{ Amounts }

var requestLists intern.Table[Requests]

// newRequests goes by what the sum is made of, so that it is worked out once for all replicas.
func newRequests(pod *corev1.Pod) *Requests {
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
	return requestLists.Get(intern.Bytes(key), func() *Requests {
		all := slices.DeleteFunc(newAmounts(sum()), func(a Amount) bool { return a.Value <= 0 || a.Name == corev1.ResourcePods })
		return &Requests{append(all, Amount{corev1.ResourcePods, 1})}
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
	key = binary.AppendUvarint(intern.Append(key, role), uint64(len(list)))
	for _, a := range newAmounts(list) {
		key = binary.AppendVarint(intern.Append(key, a.Name), a.Value)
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
