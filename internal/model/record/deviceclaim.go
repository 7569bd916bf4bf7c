package record

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// The kinds that ask for devices.
const (
	ResourceClaims         Kind[*ResourceClaim]         = "resourceclaims"
	ResourceClaimTemplates Kind[*ResourceClaimTemplate] = "resourceclaimtemplates"
)

// ResourceClaim asks for devices, and once it is allocated holds them.
type ResourceClaim struct {
	Key
	*DeviceClaim
	// Allocation is nil until the scheduler has chosen.
	Allocation *Allocation

	owner   UID // the pod that it was made for, or 0
	Deleted bool
}

// ResourceClaimTemplate is what each of a workload's pods gets a claim of its own from.
type ResourceClaimTemplate struct {
	Key
	*DeviceClaim
}

// DeviceClaim is what a claim asks for. It is interned.
type DeviceClaim struct {
	// Requests has, for each request, its alternatives in the order of preference.
	Requests    [][]DeviceRequest
	Constraints []DeviceConstraint
}

// DeviceRequest asks for devices of one class.
type DeviceRequest struct {
	// Name is request/subrequest for one of several alternatives.
	Name      string
	Class     string
	Selectors []string
	// Count is 0 for all that match.
	Count int
	// Admin access takes a device that is in use, and leaves it free.
	Admin       bool
	Tolerations *taint.Tolerations
	// Capacity is what it needs of each device.
	Capacity Measures
	// Unchecked marks one that has derived attributes, or a mode that came after this release.
	Unchecked bool
}

// DeviceConstraint has the devices of some requests, or with none of all, agree or differ in an attribute.
type DeviceConstraint struct {
	Requests  []string
	Attribute string
	Distinct  bool
}

// Allocation is the devices that a claim holds.
type Allocation struct {
	Devices []AllocatedDevice
	Reach

	reservedFor []UID
	// forGroup says that it is reserved for something that stands for pods, such as a PodGroup.
	forGroup bool
}

// AllocatedDevice is one that a claim holds.
type AllocatedDevice struct {
	DeviceID
	Request string
	// Tolerations is the copy that eviction reads, which the scheduler of Kubernetes 1.34 leaves empty.
	Tolerations *taint.Tolerations
	Admin       bool
	// Shared is true if the claim holds only a Share of the device's capacity.
	Shared bool
	Share  Measures
}

// NewResourceClaim trims a claim.
func NewResourceClaim(claim *resourcev1.ResourceClaim) *ResourceClaim {
	c := &ResourceClaim{
		Key:         Key{Namespace: intern.String(claim.Namespace), Name: claim.Name},
		DeviceClaim: newDeviceClaim(&claim.Spec.Devices),
		Deleted:     claim.DeletionTimestamp != nil,
	}
	if owner := metav1.GetControllerOfNoCopy(claim); owner != nil && owner.Kind == "Pod" {
		c.owner = hashUID(owner.UID)
	}
	if claim.Status.Allocation != nil {
		c.Allocation = newAllocation(&claim.Status)
	}
	return c
}

func newAllocation(status *resourcev1.ResourceClaimStatus) *Allocation {
	a := &Allocation{
		Devices: slice.Map(status.Allocation.Devices.Results, newAllocatedDevice),
		Reach:   newReach(nil, status.Allocation.NodeSelector),
	}
	for _, consumer := range status.ReservedFor {
		a.reservedFor = append(a.reservedFor, hashUID(consumer.UID))
		if consumer.Resource == "podgroups" {
			a.forGroup = true
		}
	}
	return a
}

func newAllocatedDevice(r resourcev1.DeviceRequestAllocationResult) AllocatedDevice {
	pool := DevicePool{Driver: intern.String(r.Driver), Pool: intern.String(r.Pool)}
	return AllocatedDevice{
		DeviceID:    DeviceID{DevicePool: pool, Name: intern.String(r.Device)},
		Request:     intern.String(r.Request),
		Tolerations: newDeviceTolerations(r.Tolerations),
		Admin:       valueOf(r.AdminAccess),
		Shared:      r.ShareID != nil,
		Share:       newMeasures(r.ConsumedCapacity),
	}
}

// NewResourceClaimTemplate trims a template.
func NewResourceClaimTemplate(t *resourcev1.ResourceClaimTemplate) *ResourceClaimTemplate {
	return &ResourceClaimTemplate{
		Key:         Key{Namespace: intern.String(t.Namespace), Name: t.Name},
		DeviceClaim: newDeviceClaim(&t.Spec.Spec.Devices),
	}
}

// MadeForAnother reports whether the claim was made from a template for some other pod.
func (c *ResourceClaim) MadeForAnother(p *Pod) bool { return c.owner != 0 && c.owner != p.uid }

// Serves reports whether the claim's devices are reserved for a pod that names it.
func (c *ResourceClaim) Serves(p *Pod) bool {
	return c.Allocation != nil && (c.Allocation.forGroup || slices.Contains(c.Allocation.reservedFor, p.uid))
}

// Consumers counts those that an allocation is reserved for.
func (a *Allocation) Consumers() int { return len(a.reservedFor) }

var deviceClaims intern.Table[DeviceClaim]

func newDeviceClaim(spec *resourcev1.DeviceClaim) *DeviceClaim {
	description := resourcev1.DeviceClaim{Requests: spec.Requests, Constraints: spec.Constraints}
	key, _ := description.Marshal() // strings and numbers always encode
	return deviceClaims.Get(intern.Bytes(key), func() *DeviceClaim {
		return &DeviceClaim{
			Requests:    slice.Map(spec.Requests, alternatives),
			Constraints: slice.Map(spec.Constraints, newDeviceConstraint),
		}
	})
}

func newDeviceConstraint(c resourcev1.DeviceConstraint) DeviceConstraint {
	return DeviceConstraint{
		Requests:  slices.Clone(c.Requests),
		Attribute: string(valueOf(cmp.Or(c.MatchAttribute, c.DistinctAttribute))),
		Distinct:  c.DistinctAttribute != nil,
	}
}

func alternatives(r resourcev1.DeviceRequest) []DeviceRequest {
	if e := r.Exactly; e != nil {
		exact := newDeviceRequest(resourcev1.DeviceSubRequest{
			Name:              r.Name,
			DeviceClassName:   e.DeviceClassName,
			Selectors:         e.Selectors,
			AllocationMode:    e.AllocationMode,
			Count:             e.Count,
			Tolerations:       e.Tolerations,
			Capacity:          e.Capacity,
			DerivedAttributes: e.DerivedAttributes,
		})
		exact.Admin = valueOf(e.AdminAccess)
		return []DeviceRequest{exact}
	}
	return slice.Map(r.FirstAvailable, func(sub resourcev1.DeviceSubRequest) DeviceRequest {
		sub.Name = r.Name + "/" + sub.Name
		return newDeviceRequest(sub)
	})
}

func newDeviceRequest(r resourcev1.DeviceSubRequest) DeviceRequest {
	request := DeviceRequest{
		Name:        r.Name,
		Class:       r.DeviceClassName,
		Selectors:   expressions(r.Selectors),
		Count:       DeviceCount(r.Count),
		Tolerations: newDeviceTolerations(r.Tolerations),
		Capacity:    newMeasures(valueOf(r.Capacity).Requests),
		Unchecked:   len(r.DerivedAttributes) > 0,
	}
	switch r.AllocationMode {
	case resourcev1.DeviceAllocationModeAll:
		request.Count = 0
	case resourcev1.DeviceAllocationModeExactCount, "":
	default:
		request.Unchecked = true
	}
	return request
}

// DeviceCount returns an exact count as a request has it: at least one, and within an int on any machine.
func DeviceCount(count int64) int { return int(min(max(count, 1), math.MaxInt32)) }

func newDeviceTolerations(list []resourcev1.DeviceToleration) *taint.Tolerations {
	return taint.NewTolerations(slice.Map(list, func(t resourcev1.DeviceToleration) corev1.Toleration {
		return corev1.Toleration{
			Key:               t.Key,
			Operator:          corev1.TolerationOperator(t.Operator),
			Value:             t.Value,
			Effect:            corev1.TaintEffect(t.Effect),
			TolerationSeconds: t.TolerationSeconds,
		}
	}))
}

// PodDeviceClaim is a ResourceClaim that a pod uses.
type PodDeviceClaim struct {
	// Name is empty until the claim has been made from its Template.
	Name, Template string
	// Extended marks the claim that the scheduler made for the pod's extended resources.
	Extended bool
}

// ResourceClaims returns the claims that the pod uses.
func (d *Details) ResourceClaims() []PodDeviceClaim { return valueOf(d.resourceClaims) }

// newPodDeviceClaims returns a pointer because most pods have no claim, and a nil pointer is a third the size of a nil slice.
func newPodDeviceClaims(pod *corev1.Pod) *[]PodDeviceClaim {
	var all []PodDeviceClaim
	for i := range pod.Spec.ResourceClaims {
		entry := &pod.Spec.ResourceClaims[i]
		name, _, err := resourceclaim.Name(pod, entry)
		if name == nil && err == nil {
			continue // the claim turned out not to be needed
		}
		all = append(all, PodDeviceClaim{Name: valueOf(name), Template: intern.String(valueOf(entry.ResourceClaimTemplateName))})
	}
	if made := pod.Status.ExtendedResourceClaimStatus; made != nil && made.ResourceClaimName != "" {
		all = append(all, PodDeviceClaim{Name: made.ResourceClaimName, Extended: true})
	}
	if all == nil {
		return nil
	}
	return new(all)
}
