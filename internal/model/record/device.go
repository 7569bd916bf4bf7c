package record

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// The kinds that describe devices.
const (
	ResourceSlices   Kind[*ResourceSlice]   = "resourceslices"
	DeviceClasses    Kind[*DeviceClass]     = "deviceclasses"
	DeviceTaintRules Kind[*DeviceTaintRule] = "devicetaintrules"
)

// DevicePool names the devices that a driver publishes together.
type DevicePool struct{ Driver, Pool string }

// DeviceID names a device.
type DeviceID struct {
	DevicePool
	Name string
}

func (id DeviceID) String() string { return id.Driver + "/" + id.Pool + "/" + id.Name }

// Reach is the nodes that can use a device: one by its name, those that a placement allows, or with neither all.
type Reach struct {
	Node  string
	Nodes *Placement
}

func newReach(name *string, selector *corev1.NodeSelector) Reach {
	if selector == nil {
		return Reach{Node: intern.String(valueOf(name))}
	}
	if node, only := onlyNodeOf(selector); only {
		return Reach{Node: intern.String(node)}
	}
	return Reach{Nodes: NewPlacement(nil, selector)}
}

// onlyNodeOf recognises the selector that the scheduler writes for a device of one node.
func onlyNodeOf(selector *corev1.NodeSelector) (name string, only bool) {
	terms := selector.NodeSelectorTerms
	if len(terms) != 1 || len(terms[0].MatchExpressions) != 0 || len(terms[0].MatchFields) != 1 {
		return "", false
	}
	field := terms[0].MatchFields[0]
	if field.Operator != corev1.NodeSelectorOpIn || len(field.Values) != 1 {
		return "", false
	}
	return field.Values[0], true
}

// ResourceSlice is some of a pool's devices. Only a pool's latest generation counts.
type ResourceSlice struct {
	Key
	DevicePool
	Generation int64
	// Slices is how many the generation has.
	Slices int64
	Reach
	Devices []Device
	// Counters is nil unless it has some for the pool's partitions.
	Counters *Measures
}

// Device is one that a driver publishes.
type Device struct {
	Name string
	*DeviceModel
	// Serials are the attributes that no other device has, such as its UUID, by domain/name.
	Serials Labels
	*DeviceDetails
}

// DeviceDetails is what few devices have. Those with none share the empty value.
type DeviceDetails struct {
	Taints []corev1.Taint
	// Reach is nil unless the slice leaves that to each device.
	Reach *Reach
}

var noDeviceDetails = &DeviceDetails{}

// NewResourceSlice trims a slice.
func NewResourceSlice(rs *resourcev1.ResourceSlice) *ResourceSlice {
	spec := &rs.Spec
	s := &ResourceSlice{
		Key:        Key{Name: rs.Name},
		DevicePool: DevicePool{Driver: intern.String(spec.Driver), Pool: intern.String(spec.Pool.Name)},
		Generation: spec.Pool.Generation,
		Slices:     spec.Pool.ResourceSliceCount,
		Reach:      newReach(spec.NodeName, spec.NodeSelector),
		Counters:   newSharedCounters(spec.SharedCounters),
	}
	s.Devices = slice.Map(spec.Devices, func(d resourcev1.Device) Device {
		model, serials := newDeviceModel(s.Driver, &d)
		return Device{
			Name:          intern.String(d.Name),
			DeviceModel:   model,
			Serials:       serials,
			DeviceDetails: newDeviceDetails(&d, valueOf(spec.PerDeviceNodeSelection)),
		}
	})
	return s
}

func newDeviceDetails(d *resourcev1.Device, selectsNodes bool) *DeviceDetails {
	if len(d.Taints) == 0 && !selectsNodes {
		return noDeviceDetails
	}
	details := &DeviceDetails{Taints: slice.Map(d.Taints, newDeviceTaint)}
	if selectsNodes {
		details.Reach = new(newReach(d.NodeName, d.NodeSelector))
	}
	return details
}

// EffectNone is a device taint's effect when it only informs.
const EffectNone = corev1.TaintEffect(resourcev1.DeviceTaintEffectNone)

// newDeviceTaint reads an effect that it does not know as None, as the API demands.
func newDeviceTaint(t resourcev1.DeviceTaint) corev1.Taint {
	effect := EffectNone
	if t.Effect == resourcev1.DeviceTaintEffectNoSchedule || t.Effect == resourcev1.DeviceTaintEffectNoExecute {
		effect = intern.String(corev1.TaintEffect(t.Effect))
	}
	return corev1.Taint{
		Key:       intern.String(t.Key),
		Value:     intern.String(t.Value),
		Effect:    effect,
		TimeAdded: t.TimeAdded.DeepCopy(),
	}
}

// DeviceClass is a kind of device that claims ask for.
type DeviceClass struct {
	Key
	Created time.Time
	// Selectors are in CEL, and must all hold.
	Selectors []string
	// ExtendedResource is the name under which a container may request its devices, or "".
	ExtendedResource corev1.ResourceName
}

// NewDeviceClass trims a class.
func NewDeviceClass(class *resourcev1.DeviceClass) *DeviceClass {
	return &DeviceClass{
		Key:              Key{Name: class.Name},
		Created:          class.CreationTimestamp.Time,
		Selectors:        expressions(class.Spec.Selectors),
		ExtendedResource: corev1.ResourceName(valueOf(class.Spec.ExtendedResourceName)),
	}
}

// expressions has an empty one for a selector of a kind that came after this release.
func expressions(selectors []resourcev1.DeviceSelector) []string {
	return slice.Map(selectors, func(s resourcev1.DeviceSelector) string { return valueOf(s.CEL).Expression })
}

// DeviceTaintRule taints the devices that it selects. Its taint is not written into their slices.
type DeviceTaintRule struct {
	Key
	Taint corev1.Taint
	// Selector is nil if the rule selects nothing. An empty one selects every device.
	Selector *RuleSelector
}

// RuleSelector is the conditions of a rule. Those that are set must all hold.
type RuleSelector struct {
	Driver, Pool, Device *string
	// Kubernetes 1.33 and 1.34 have these two as well.
	Class     *string
	Selectors []string
}

// NewDeviceTaintRule trims a rule, given with the fields of its selector that Kubernetes 1.35 removed.
func NewDeviceTaintRule(rule *resourcev1.DeviceTaintRule, class *string, selectors []resourcev1.DeviceSelector) *DeviceTaintRule {
	r := &DeviceTaintRule{Key: Key{Name: rule.Name}, Taint: newDeviceTaint(rule.Spec.Taint)}
	if s := rule.Spec.DeviceSelector.DeepCopy(); s != nil {
		r.Selector = &RuleSelector{Driver: s.Driver, Pool: s.Pool, Device: s.Device, Class: class, Selectors: expressions(selectors)}
	}
	return r
}

// SelectsEveryDevice reports whether the selector is there, and empty.
func (r *DeviceTaintRule) SelectsEveryDevice() bool {
	s := r.Selector
	if s == nil {
		return false
	}
	byName := s.Driver != nil || s.Pool != nil || s.Device != nil
	byAttributes := s.Class != nil || len(s.Selectors) > 0
	return !byName && !byAttributes
}
