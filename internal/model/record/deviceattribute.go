package record

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// DeviceModel is what devices of one make and slot have in common. It is interned.
type DeviceModel struct {
	Driver string
	*DeviceSize
	// Shareable devices serve several claims at once, each with a share of the capacity.
	Shareable bool
	// UnknownAttributes is true if one is of a type that came after this release.
	UnknownAttributes bool

	// Both are by domain/name. They are text because the API's maps would take ten times the memory.
	attributes, capacity Labels
}

// Attribute is the value of a device's attribute: its type in one byte, and then its text.
type Attribute string

// The types of attributes.
const (
	stringAttribute  Attribute = "s"
	intAttribute     Attribute = "i"
	boolAttribute    Attribute = "b"
	versionAttribute Attribute = "v"
	// compositeAttribute is a list, or a type that came after this release. Its text is the API's JSON.
	compositeAttribute Attribute = "c"
	// serialAttribute has no text. It stands in the model for a string that is among each device's Serials.
	serialAttribute Attribute = "u"
)

// unknownAttribute is what is left of a value for which the API's type has no field.
const unknownAttribute = compositeAttribute + "{}"

var deviceModels intern.Table[DeviceModel]

// newDeviceModel splits what a device publishes into its model and its serials.
func newDeviceModel(driver string, d *resourcev1.Device) (*DeviceModel, Labels) {
	qualified := func(name resourcev1.QualifiedName) string {
		if strings.Contains(string(name), "/") {
			return string(name)
		}
		return driver + "/" + string(name)
	}
	model := DeviceModel{Driver: driver, DeviceSize: newDeviceSize(d), Shareable: valueOf(d.AllowMultipleAllocations)}

	attributes := make(map[string]string, len(d.Attributes))
	serials := map[string]string{}
	for name, published := range d.Attributes {
		value := newAttribute(published)
		if kind, text := value.split(); kind == stringAttribute && IsSerial(string(name)) {
			serials[qualified(name)] = text
			value = serialAttribute
		}
		if value == unknownAttribute {
			model.UnknownAttributes = true
		}
		attributes[qualified(name)] = string(value)
	}
	model.attributes = NewLabels(attributes)

	capacity := make(map[string]string, len(d.Capacity))
	for name, published := range d.Capacity {
		capacity[qualified(name)] = published.Value.String()
	}
	model.capacity = NewLabels(capacity)

	return deviceModels.Get(intern.Of(model), func() *DeviceModel { return new(model) }), NewLabels(serials)
}

// IsSerial guesses from an attribute's name that each device has a value of its own. A wrong guess costs only memory and time.
func IsSerial(name string) bool {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	return strings.HasSuffix(name, "uid") || strings.Contains(name, "serial") || slices.Contains([]string{"mac", "ipv4", "ipv6"}, name)
}

func newAttribute(a resourcev1.DeviceAttribute) Attribute {
	switch {
	case a.StringValue != nil:
		return stringAttribute + Attribute(strings.ToValidUTF8(*a.StringValue, "?"))
	case a.IntValue != nil:
		return intAttribute + Attribute(strconv.FormatInt(*a.IntValue, 10))
	case a.BoolValue != nil:
		return boolAttribute + Attribute(strconv.FormatBool(*a.BoolValue))
	case a.VersionValue != nil:
		return versionAttribute + Attribute(*a.VersionValue)
	}
	encoded, _ := json.Marshal(a) // lists of strings and numbers always encode
	return compositeAttribute + Attribute(encoded)
}

// published undoes newAttribute, whose text always parses.
func (a Attribute) published() resourcev1.DeviceAttribute {
	switch kind, text := a.split(); kind {
	case stringAttribute:
		return resourcev1.DeviceAttribute{StringValue: &text}
	case intAttribute:
		number, _ := strconv.ParseInt(text, 10, 64)
		return resourcev1.DeviceAttribute{IntValue: &number}
	case boolAttribute:
		return resourcev1.DeviceAttribute{BoolValue: new(text == "true")}
	case versionAttribute:
		return resourcev1.DeviceAttribute{VersionValue: &text}
	default:
		var composite resourcev1.DeviceAttribute
		_ = json.Unmarshal([]byte(text), &composite)
		return composite
	}
}

func (a Attribute) split() (kind Attribute, text string) {
	n := min(len(a), 1)
	return a[:n], string(a[n:])
}

// IsComposite reports whether the value is anything but one string, number, boolean or version.
func (a Attribute) IsComposite() bool {
	return strings.HasPrefix(string(a), string(compositeAttribute))
}

// Attribute returns the one that is named domain/name, or "".
func (d *Device) Attribute(name string) Attribute { return d.withSerial(name, d.attributes.Get(name)) }

func (d *Device) withSerial(name, inModel string) Attribute {
	if Attribute(inModel) == serialAttribute {
		return stringAttribute + Attribute(d.Serials.Get(name))
	}
	return Attribute(inModel)
}

// Attributes returns them all as the API has them.
func (d *Device) Attributes() map[resourcev1.QualifiedName]resourcev1.DeviceAttribute {
	all := map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{}
	for name, inModel := range d.attributes.All() {
		all[resourcev1.QualifiedName(name)] = d.withSerial(name, inModel).published()
	}
	return all
}

// Capacity returns the device's capacities as the API has them, without their request policies.
func (m *DeviceModel) Capacity() map[resourcev1.QualifiedName]resourcev1.DeviceCapacity {
	all := map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{}
	for name, text := range m.capacity.All() {
		quantity, _ := resource.ParseQuantity(text) // it was written by a Quantity
		all[resourcev1.QualifiedName(name)] = resourcev1.DeviceCapacity{Value: quantity}
	}
	return all
}
