package record

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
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

// Amounts are capped on entry, since the API accepts quantities far beyond an int64.
const (
	// maxAmount is 8Pi, the most that a node is taken to have. A thousand such amounts add up without overflow.
	maxAmount = 1 << 53
	// beyondAnyNode stands for every request above maxAmount.
	beyondAnyNode = maxAmount + 1
	// maxSum is where a sum of any number of amounts stops growing.
	maxSum = math.MaxInt64 - 2*beyondAnyNode
)

// String returns the amount as a manifest would give it.
func (a Amount) String() string {
	if a.Value == beyondAnyNode {
		return "over " + Amount{Name: a.Name, Value: maxAmount}.String()
	}
	if a.Name == corev1.ResourceCPU {
		return resource.NewMilliQuantity(a.Value, resource.DecimalSI).String()
	}
	binary := resource.NewQuantity(a.Value, resource.BinarySI).String()
	decimal := resource.NewQuantity(a.Value, resource.DecimalSI).String()
	if len(decimal) < len(binary) {
		return decimal
	}
	return binary
}

// Extended reports a resource that a plugin or an operator adds to a node, such as a GPU.
func (a Amount) Extended() bool { return strings.Contains(string(a.Name), "/") }

// Amounts is short, so a slice beats a map.
type Amounts []Amount

// newAmounts reads what a node has.
func newAmounts(list corev1.ResourceList) Amounts { return amountsUpTo(maxAmount, list) }

// requestedAmounts reads what a pod or a container asks for.
func requestedAmounts(list corev1.ResourceList) Amounts { return amountsUpTo(beyondAnyNode, list) }

func amountsUpTo(limit int64, list corev1.ResourceList) Amounts {
	all := make(Amounts, 0, len(list))
	for name, quantity := range list {
		var scale resource.Scale
		if name == corev1.ResourceCPU {
			scale = resource.Milli
		}
		all = append(all, Amount{Name: name, Value: valueUpTo(limit, &quantity, scale)})
	}
	slices.SortFunc(all, func(a, b Amount) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// bytesOf reads the size of a volume. Sizes are compared and never added, so they need no room above them.
func bytesOf(size *resource.Quantity) int64 { return valueUpTo(math.MaxInt64, size, 0) }

// valueUpTo is Quantity.ScaledValue, kept between zero and the limit where that one would wrap around.
func valueUpTo(limit int64, q *resource.Quantity, scale resource.Scale) int64 {
	const nearlyMaxInt64 = 9.2e18 // far enough below it for a float's rounding
	switch {
	case q.Sign() <= 0:
		return 0
	case q.AsApproximateFloat64() > nearlyMaxInt64*math.Pow10(int(scale)):
		return limit
	}
	return min(q.ScaledValue(scale), limit)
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

// Add adds other if sign is 1, and takes it away if it is -1. Names whose sum is zero go.
func (as *Amounts) Add(other Amounts, sign int64) {
	for _, a := range other {
		i := slices.IndexFunc(*as, func(b Amount) bool { return b.Name == a.Name })
		if i < 0 {
			i = len(*as)
			*as = append(*as, Amount{Name: a.Name})
		}
		sum := &(*as)[i]
		sum.Value = AddAmounts(sum.Value, sign*a.Value)
		if sum.Value == 0 {
			*as = slices.Delete(*as, i, i+1)
		}
	}
}

// AddAmounts adds the value of an amount, or its negative, to a sum. The sum stops growing before it would overflow.
func AddAmounts(sum, value int64) int64 { return max(-maxSum, min(sum+value, maxSum)) }

// Requests is the interned list of all that a pod takes from a node, its slot
// included. It holds no zeros: those fit even an overcommitted node.
type Requests struct{ Amounts }

var requestLists intern.Table[Requests]

// newRequests interns by the parts of the sum, so that the sum is worked out once for all replicas.
func newRequests(pod *corev1.Pod) *Requests {
	resizing := mayBeResizing(pod)
	sum := func() corev1.ResourceList {
		return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{
			UseStatusResources: resizing,
			InPlacePodLevelResourcesVerticalScalingEnabled: true,
		})
	}
	key := make([]byte, 0, 256)
	if resizing {
		key = appendPart(key, "sum", sum())
	} else {
		key = appendParts(key, &pod.Spec)
	}
	return requestLists.Get(intern.Bytes(key), func() *Requests {
		all := slices.DeleteFunc(requestedAmounts(sum()), func(a Amount) bool {
			return a.Value == 0 || a.Name == corev1.ResourcePods
		})
		return &Requests{append(all, Amount{Name: corev1.ResourcePods, Value: 1})}
	})
}

func appendParts(key []byte, spec *corev1.PodSpec) []byte {
	for i := range spec.Containers {
		key = appendPart(key, "container", spec.Containers[i].Resources.Requests)
	}
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		role := "init"
		if isSidecar(c) {
			role = "sidecar"
		}
		key = appendPart(key, role, c.Resources.Requests)
	}
	if spec.Resources != nil {
		key = appendPart(key, "pod", spec.Resources.Requests)
	}
	return appendPart(key, "overhead", spec.Overhead)
}

// isSidecar reports whether an init container goes on running beside the others.
func isSidecar(c *corev1.Container) bool {
	return valueOf(c.RestartPolicy) == corev1.ContainerRestartPolicyAlways
}

func appendPart(key []byte, role string, list corev1.ResourceList) []byte {
	key = intern.Append(key, role)
	key = binary.AppendUvarint(key, uint64(len(list)))
	for _, a := range requestedAmounts(list) {
		key = intern.Append(key, a.Name)
		key = binary.AppendVarint(key, a.Value)
	}
	return key
}

// mayBeResizing reports whether the status could change a pod's requests.
func mayBeResizing(pod *corev1.Pod) bool {
	return pod.Status.Resources != nil ||
		resourcehelper.IsPodResizeInfeasible(pod) ||
		statusDiffers(pod.Spec.Containers, pod.Status.ContainerStatuses) ||
		statusDiffers(pod.Spec.InitContainers, pod.Status.InitContainerStatuses)
}

// statusDiffers reports whether any container's status has other requests than its spec.
func statusDiffers(containers []corev1.Container, statuses []corev1.ContainerStatus) bool {
	for i := range statuses {
		status := &statuses[i]
		var wanted corev1.ResourceList
		j := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
		if j >= 0 {
			wanted = containers[j].Resources.Requests
		}
		for _, actual := range []corev1.ResourceList{status.AllocatedResources, valueOf(status.Resources).Requests} {
			if actual != nil && !maps.EqualFunc(actual, wanted, resource.Quantity.Equal) {
				return true
			}
		}
	}
	return false
}
