package record

import (
	"slices"
	"strconv"
	"strings"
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
	if terms := selector.NodeSelectorTerms; len(terms) == 1 && len(terms[0].MatchExpressions) == 0 && len(terms[0].MatchFields) == 1 {
		if r := terms[0].MatchFields[0]; r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 {
			return Reach{Node: intern.String(r.Values[0])}
		}
	}
	return Reach{Nodes: NewPlacement(nil, selector)}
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
}

// Device is one that a driver publishes.
type Device struct {
	Name string
	*DeviceModel
	// Serials are the properties that no other device has.
	Serials Labels
	*DeviceDetails
}

// DeviceModel is what devices of one make and slot have in common. It is interned.
type DeviceModel struct {
	Driver     string
	Properties Labels
	// Shareable devices serve several claims at once, and Partitioned ones overlap with others.
	Shareable, Partitioned bool
}

// DeviceDetails is what few devices have. Those with none share the empty value.
type DeviceDetails struct {
	Taints []corev1.Taint
	// Reach is nil unless the slice leaves that to each device.
	Reach *Reach
}

var (
	deviceModels    intern.Table[DeviceModel]
	noDeviceDetails = &DeviceDetails{}
)

// NewResourceSlice trims a slice.
func NewResourceSlice(rs *resourcev1.ResourceSlice) *ResourceSlice {
	spec := &rs.Spec
	s := &ResourceSlice{
		Key: Key{Name: rs.Name}, DevicePool: DevicePool{intern.String(spec.Driver), intern.String(spec.Pool.Name)},
		Generation: spec.Pool.Generation, Slices: spec.Pool.ResourceSliceCount, Reach: newReach(spec.NodeName, spec.NodeSelector),
	}
	s.Devices = slice.Map(spec.Devices, func(d resourcev1.Device) Device {
		details := DeviceDetails{Taints: slice.Map(d.Taints, newDeviceTaint)}
		if valueOf(spec.PerDeviceNodeSelection) {
			details.Reach = new(newReach(d.NodeName, d.NodeSelector))
		}
		device := newDevice(s.Driver, &d)
		if len(details.Taints) > 0 || details.Reach != nil {
			device.DeviceDetails = new(details)
		}
		return device
	})
	return s
}

func newDevice(driver string, d *resourcev1.Device) Device {
	properties := make(map[string]string, len(d.Attributes)+len(d.Capacity))
	qualified := func(name resourcev1.QualifiedName) string {
		if strings.Contains(string(name), "/") {
			return string(name)
		}
		return driver + "/" + string(name)
	}
	for name, attribute := range d.Attributes {
		properties[qualified(name)] = string(newProperty(attribute))
	}
	for name, capacity := range d.Capacity {
		properties[CapacityPrefix+qualified(name)] = string(QuantityProperty) + capacity.Value.String()
	}
	model := DeviceModel{
		Driver: driver, Properties: Labels(appendLabels(make([]byte, 0, 1024), properties, func(name string) bool { return !IsSerial(name) })),
		Shareable: valueOf(d.AllowMultipleAllocations), Partitioned: len(d.ConsumesCounters) > 0,
	}
	return Device{
		intern.String(d.Name), deviceModels.Get(intern.Of(model), func() *DeviceModel { return new(model) }),
		Labels(appendLabels(nil, properties, IsSerial)), noDeviceDetails,
	}
}

// IsSerial guesses from a property's name that each device has a value of its own. A wrong guess costs only memory and time.
func IsSerial(name string) bool {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	return strings.HasSuffix(name, "uid") || strings.Contains(name, "serial") || slices.Contains([]string{"mac", "ipv4", "ipv6"}, name)
}

// Property is an attribute's or a capacity's value: its type in one byte, and then its text.
type Property string

// The types of properties.
const (
	StringProperty   Property = "s"
	IntProperty      Property = "i"
	BoolProperty     Property = "b"
	VersionProperty  Property = "v"
	QuantityProperty Property = "q"
	// OtherProperty is a list, or a type that came after this release.
	OtherProperty Property = "?"
)

// CapacityPrefix tells a capacity's name from an attribute's.
const CapacityPrefix = "#"

// Split returns the type and the text. Both are empty for a property that is not there.
func (p Property) Split() (Property, string) {
	n := min(len(p), 1)
	return p[:n], string(p[n:])
}

func newProperty(a resourcev1.DeviceAttribute) Property {
	switch {
	case a.StringValue != nil:
		return StringProperty + Property(strings.ToValidUTF8(*a.StringValue, "?"))
	case a.IntValue != nil:
		return IntProperty + Property(strconv.FormatInt(*a.IntValue, 10))
	case a.BoolValue != nil:
		return BoolProperty + Property(strconv.FormatBool(*a.BoolValue))
	case a.VersionValue != nil:
		return VersionProperty + Property(*a.VersionValue)
	}
	return OtherProperty
}

// Property returns the one that is named domain/name, or "".
func (d *Device) Property(name string) Property {
	if value, found := d.Properties.Lookup(name); found {
		return Property(value)
	}
	return Property(d.Serials.Get(name))
}

// EffectNone is a device taint's effect when it only informs.
const EffectNone = corev1.TaintEffect(resourcev1.DeviceTaintEffectNone)

// newDeviceTaint reads an effect that it does not know as None, as the API demands.
func newDeviceTaint(t resourcev1.DeviceTaint) corev1.Taint {
	effect := EffectNone
	if t.Effect == resourcev1.DeviceTaintEffectNoSchedule || t.Effect == resourcev1.DeviceTaintEffectNoExecute {
		effect = intern.String(corev1.TaintEffect(t.Effect))
	}
	return corev1.Taint{Key: intern.String(t.Key), Value: intern.String(t.Value), Effect: effect, TimeAdded: t.TimeAdded.DeepCopy()}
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
		Key{Name: class.Name}, class.CreationTimestamp.Time, expressions(class.Spec.Selectors), corev1.ResourceName(valueOf(class.Spec.ExtendedResourceName)),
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
		r.Selector = &RuleSelector{s.Driver, s.Pool, s.Device, class, expressions(selectors)}
	}
	return r
}

// SelectsEveryDevice reports the empty selector.
func (r *DeviceTaintRule) SelectsEveryDevice() bool {
	s := r.Selector
	return s != nil && s.Driver == nil && s.Pool == nil && s.Device == nil && s.Class == nil && len(s.Selectors) == 0
}
