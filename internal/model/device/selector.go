package device

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// selector is a CEL expression about a device, as far as it is understood here. The scheduler's own
// evaluator would cost memory in every cluster, with devices or without: see docs/devices.md.
type selector struct {
	evaluate expression
	// readsSerials says that two devices of one model can differ in it.
	readsSerials bool
}

// A value is CEL's: a string, int64, bool, Quantity or Version, the device, or one of the following.
type value any

type (
	list []value
	// properties is device.attributes or device.capacity, by the prefix of its names, and domain is one domain of it.
	properties string
	domain     string
	// doubt is in place of an error, or of what is not understood. It goes on from "a selector".
	doubt string
)

func notUnderstood(what string) doubt {
	return doubt(fmt.Sprintf("uses %.40q in a way that is not evaluated here", what))
}

type expression func(*record.Device) value

func constant(v value) expression { return func(*record.Device) value { return v } }

// strict applies a function to the operands' values, unless one of them is in doubt.
func strict(apply func(*record.Device, list) value, operands ...expression) expression {
	return func(d *record.Device) value {
		values := make(list, len(operands))
		for i, operand := range operands {
			values[i] = operand(d)
			if why, inDoubt := values[i].(doubt); inDoubt {
				return why
			}
		}
		return apply(d, values)
	}
}

// condition returns a bool or a doubt.
func condition(v value) value {
	switch v.(type) {
	case bool, doubt:
		return v
	}
	return doubt("needs true or false, and has another value")
}

// junction is || if true settles it, and && if false does. As in CEL, the side that settles it hides an error on the other.
func junction(settles bool, left, right expression) expression {
	return func(d *record.Device) value {
		a, b := condition(left(d)), condition(right(d))
		if a == settles || b == !settles {
			return a
		}
		return b
	}
}

func conditional(test, then, otherwise expression) expression {
	return func(d *record.Device) value {
		switch holds := condition(test(d)); holds {
		case true:
			return then(d)
		case false:
			return otherwise(d)
		default:
			return holds
		}
	}
}

// member is of.name, or of["name"].
func member(d *record.Device, of, key value) value {
	name, isName := key.(string)
	if !isName || strings.ContainsAny(name, "/"+record.CapacityPrefix) {
		return notUnderstood(fmt.Sprint(key))
	}
	switch of := of.(type) {
	case *record.Device:
		switch name {
		case "driver":
			return of.Driver
		case "allowMultipleAllocations":
			return of.Shareable
		case "attributes":
			return properties("")
		case "capacity":
			return properties(record.CapacityPrefix)
		}
	case properties:
		return domain(string(of) + name + "/")
	case domain:
		return property(d, string(of)+name)
	}
	return notUnderstood(name)
}

func property(d *record.Device, name string) value {
	switch kind, text := d.Property(name).Split(); kind {
	case record.StringProperty:
		return text
	case record.BoolProperty:
		return text == "true"
	case record.IntProperty:
		return integer(text)
	case record.VersionProperty:
		return call("semver", list{text})
	case record.QuantityProperty:
		return call("quantity", list{text})
	case record.OtherProperty:
		return notUnderstood(name)
	}
	return doubt(fmt.Sprintf("reads %.100q, which a device lacks, and the scheduler stops at such an error", strings.TrimPrefix(name, record.CapacityPrefix)))
}

func integer(text string) value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	return notUnderstood(text)
}

// contains is "item in of".
func contains(d *record.Device, of, item value) value {
	switch of := of.(type) {
	case list:
		for _, candidate := range of {
			if equal := relate("==", item, candidate); equal != false {
				return equal
			}
		}
		return false
	case domain:
		if name, isName := item.(string); isName {
			return d.Property(string(of)+name) != ""
		}
	}
	return notUnderstood("in")
}
