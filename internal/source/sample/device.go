package sample

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// GPUDriver publishes the sample's devices, and is also the name of their class.
const GPUDriver = "gpu.example.com"

const resourceAPI = "resource.k8s.io/v1"

// SliceBuilder changes its slice in place.
type SliceBuilder struct{ *resourcev1.ResourceSlice }

// GPUs publishes the devices gpu-0 and so on, in a pool that is named after their node.
func GPUs(node string, count int) SliceBuilder {
	s := &resourcev1.ResourceSlice{
		TypeMeta:   kind(resourceAPI, "ResourceSlice"),
		ObjectMeta: named("resourceslice", node+"-gpus"),
		Spec: resourcev1.ResourceSliceSpec{
			Driver:   GPUDriver,
			NodeName: &node,
			Pool:     resourcev1.ResourcePool{Name: node, Generation: 1, ResourceSliceCount: 1},
		},
	}
	for i := range count {
		s.Spec.Devices = append(s.Spec.Devices, resourcev1.Device{
			Name: fmt.Sprint("gpu-", i),
			Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{
				"index":         {IntValue: new(int64(i))},
				"model":         {StringValue: new("a100")},
				"driverVersion": {VersionValue: new("570.86.15")},
				"uuid":          {StringValue: new(fmt.Sprintf("GPU-%s-%d", node, i))},
			},
			Capacity: map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{"memory": {Value: resource.MustParse("80Gi")}},
		})
	}
	return SliceBuilder{s}
}

// Taint gives a device taints written as key[=value]:Effect. With a zero time, the API server fills it in.
func (s SliceBuilder) Taint(device int, since time.Time, specs ...string) SliceBuilder {
	for _, spec := range specs {
		s.Spec.Devices[device].Taints = append(s.Spec.Devices[device].Taints, deviceTaint(spec, since))
	}
	return s
}

// Partitioned makes the devices overlap: each consumes the given number of the slots that they all share.
func (s SliceBuilder) Partitioned(slots int64, consumed ...int64) SliceBuilder {
	const set = "card"
	counters := func(n int64) map[string]resourcev1.Counter {
		return map[string]resourcev1.Counter{"slots": {Value: *resource.NewQuantity(n, resource.DecimalSI)}}
	}
	s.Spec.SharedCounters = []resourcev1.CounterSet{{Name: set, Counters: counters(slots)}}
	for i, n := range consumed {
		s.Spec.Devices[i].ConsumesCounters = []resourcev1.DeviceCounterConsumption{{CounterSet: set, Counters: counters(n)}}
	}
	return s
}

// CountersApart moves the counters to a slice of their own, as Kubernetes wants after 1.34, and returns both.
func (s SliceBuilder) CountersApart() Cluster {
	s.Spec.Pool.ResourceSliceCount++
	counters := s.DeepCopy()
	counters.ObjectMeta = named("resourceslice", s.Name+"-counters")
	counters.Spec.Devices = nil
	s.Spec.SharedCounters = nil
	return Objects(counters, s.ResourceSlice)
}

// Shareable lets claims share each device's memory. The policy may be nil.
func (s SliceBuilder) Shareable(policy *resourcev1.CapacityRequestPolicy) SliceBuilder {
	for i := range s.Spec.Devices {
		d := &s.Spec.Devices[i]
		d.AllowMultipleAllocations = new(true)
		d.Capacity["memory"] = resourcev1.DeviceCapacity{Value: d.Capacity["memory"].Value, RequestPolicy: policy}
	}
	return s
}

func deviceTaint(spec string, since time.Time) resourcev1.DeviceTaint {
	t := Taint(spec)
	made := resourcev1.DeviceTaint{Key: t.Key, Value: t.Value, Effect: resourcev1.DeviceTaintEffect(t.Effect)}
	if !since.IsZero() {
		made.TimeAdded = new(metav1.NewTime(since))
	}
	return made
}

// GPUClass is the class of the sample's devices. It serves the extended resource, unless that is "".
func GPUClass(extendedResource string) Cluster {
	class := &resourcev1.DeviceClass{TypeMeta: kind(resourceAPI, "DeviceClass"), ObjectMeta: named("deviceclass", GPUDriver)}
	class.Spec.Selectors = deviceSelectors(fmt.Sprintf("device.driver == %q", GPUDriver))
	if extendedResource != "" {
		class.Spec.ExtendedResourceName = &extendedResource
	}
	return Objects(class)
}

func deviceSelectors(expression string) []resourcev1.DeviceSelector {
	return []resourcev1.DeviceSelector{{CEL: &resourcev1.CELDeviceSelector{Expression: expression}}}
}

// RuleBuilder changes its rule in place.
type RuleBuilder struct{ *resourcev1.DeviceTaintRule }

// DeviceRule starts a rule that taints every device.
func DeviceRule(name, spec string, since time.Time) RuleBuilder {
	return RuleBuilder{&resourcev1.DeviceTaintRule{
		TypeMeta:   kind(resourceAPI, "DeviceTaintRule"),
		ObjectMeta: named("devicetaintrule", name),
		Spec:       resourcev1.DeviceTaintRuleSpec{DeviceSelector: &resourcev1.DeviceTaintSelector{}, Taint: deviceTaint(spec, since)},
	}}
}

// On narrows the rule to a node's devices.
func (r RuleBuilder) On(node string) RuleBuilder {
	r.Spec.DeviceSelector.Driver = new(GPUDriver)
	r.Spec.DeviceSelector.Pool = &node
	return r
}

// DeviceClaimBuilder changes its claim in place.
type DeviceClaimBuilder struct{ *resourcev1.ResourceClaim }

// GPUClaim starts a claim for one device, from "name" or "namespace/name".
func GPUClaim(name string) DeviceClaimBuilder {
	c := &resourcev1.ResourceClaim{TypeMeta: kind(resourceAPI, "ResourceClaim"), ObjectMeta: namespaced(name)}
	c.Spec.Devices.Requests = []resourcev1.DeviceRequest{{Name: "gpu", Exactly: &resourcev1.ExactDeviceRequest{
		DeviceClassName: GPUDriver, AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: 1,
	}}}
	return DeviceClaimBuilder{c}
}

// Request returns the claim's first request.
func (c DeviceClaimBuilder) Request() *resourcev1.ExactDeviceRequest {
	return c.Spec.Devices.Requests[0].Exactly
}

// Count asks for that many devices, or with 0 for all.
func (c DeviceClaimBuilder) Count(n int64) DeviceClaimBuilder {
	c.Request().Count = n
	if n == 0 {
		c.Request().AllocationMode = resourcev1.DeviceAllocationModeAll
	}
	return c
}

// Needing asks for an amount of one of each device's capacities.
func (c DeviceClaimBuilder) Needing(capacity resourcev1.QualifiedName, quantity string) DeviceClaimBuilder {
	c.Request().Capacity = &resourcev1.CapacityRequirements{
		Requests: map[resourcev1.QualifiedName]resource.Quantity{capacity: resource.MustParse(quantity)},
	}
	return c
}

// Where adds a selector in CEL.
func (c DeviceClaimBuilder) Where(expression string) DeviceClaimBuilder {
	c.Request().Selectors = append(c.Request().Selectors, deviceSelectors(expression)...)
	return c
}

// Tolerate is as for a pod.
func (c DeviceClaimBuilder) Tolerate(specs ...string) DeviceClaimBuilder {
	return c.With(Pod("").Tolerate(specs...).Spec.Tolerations...)
}

// TolerateFor is as for a pod.
func (c DeviceClaimBuilder) TolerateFor(spec string, seconds int64) DeviceClaimBuilder {
	return c.With(Pod("").TolerateFor(spec, seconds).Spec.Tolerations...)
}

// With adds tolerations.
func (c DeviceClaimBuilder) With(tolerations ...corev1.Toleration) DeviceClaimBuilder {
	for _, t := range tolerations {
		c.Request().Tolerations = append(c.Request().Tolerations, resourcev1.DeviceToleration{
			Key:               t.Key,
			Operator:          resourcev1.DeviceTolerationOperator(t.Operator),
			Value:             t.Value,
			Effect:            resourcev1.DeviceTaintEffect(t.Effect),
			TolerationSeconds: t.TolerationSeconds,
		})
	}
	return c
}

// HeldBy allocates devices of a bound pod's node, with a copy of the tolerations so far, and reserves them for the pod.
func (c DeviceClaimBuilder) HeldBy(p PodBuilder, devices ...int) DeviceClaimBuilder {
	node := p.Spec.NodeName
	allocation := &resourcev1.AllocationResult{
		NodeSelector: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{nodeNamed(node)}},
	}
	for _, i := range devices {
		allocation.Devices.Results = append(allocation.Devices.Results, resourcev1.DeviceRequestAllocationResult{
			Request:     "gpu",
			Driver:      GPUDriver,
			Pool:        node,
			Device:      fmt.Sprint("gpu-", i),
			Tolerations: c.Request().Tolerations,
		})
	}
	c.Status.Allocation = allocation
	consumer := resourcev1.ResourceClaimConsumerReference{Resource: "pods", Name: p.Name, UID: p.UID}
	c.Status.ReservedFor = append(c.Status.ReservedFor, consumer)
	return c
}

// AsShare turns the allocation into a share of each device's memory.
func (c DeviceClaimBuilder) AsShare(memory string) DeviceClaimBuilder {
	for i := range c.Status.Allocation.Devices.Results {
		result := &c.Status.Allocation.Devices.Results[i]
		result.ShareID = new(types.UID("00000000-0000-4000-8000-000000000001"))
		result.ConsumedCapacity = map[resourcev1.QualifiedName]resource.Quantity{"memory": resource.MustParse(memory)}
	}
	return c
}

// Template returns the claim as a template of the same name.
func (c DeviceClaimBuilder) Template() Cluster {
	return Objects(&resourcev1.ResourceClaimTemplate{
		TypeMeta:   kind(resourceAPI, "ResourceClaimTemplate"),
		ObjectMeta: c.ObjectMeta,
		Spec:       resourcev1.ResourceClaimTemplateSpec{Spec: c.Spec},
	})
}

// Claiming has the pod use the device claim of its own name.
func (p PodBuilder) Claiming() PodBuilder {
	p.Spec.ResourceClaims = append(p.Spec.ResourceClaims, corev1.PodResourceClaim{Name: "gpu", ResourceClaimName: new(p.Name)})
	return p
}

// ClaimingFrom gives the pod a device claim from a template. A bound pod's has the pod's name.
func (p PodBuilder) ClaimingFrom(template string) PodBuilder {
	p.Spec.ResourceClaims = append(p.Spec.ResourceClaims, corev1.PodResourceClaim{Name: "gpu", ResourceClaimTemplateName: &template})
	if p.Spec.NodeName != "" {
		p.Status.ResourceClaimStatuses = []corev1.PodResourceClaimStatus{{Name: "gpu", ResourceClaimName: new(p.Name)}}
	}
	return p
}

// EvictedFromDevice begins the pod's deletion as the device taint controller does.
func (p PodBuilder) EvictedFromDevice(at time.Time) PodBuilder {
	return p.disrupted("DeletionByDeviceTaintManager", at)
}

func (s SliceBuilder) addTo(c *Cluster)        { c.Others = append(c.Others, s.ResourceSlice) }
func (r RuleBuilder) addTo(c *Cluster)         { c.Others = append(c.Others, r.DeviceTaintRule) }
func (c DeviceClaimBuilder) addTo(to *Cluster) { to.Others = append(to.Others, c.ResourceClaim) }
