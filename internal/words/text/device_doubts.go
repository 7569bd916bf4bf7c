package text

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/model/device"
)

func deviceDoubtNote(d device.Doubt) string {
	return "Its device claims cannot be fully judged: " + deviceDoubt(d) + "."
}

// deviceDoubt says what was passed over in judging a pod's device claims, as part of a sentence.
func deviceDoubt(d device.Doubt) string {
	switch d.Kind {
	case device.SelectorFails:
		return selectorError(d) + ", and the scheduler gives up on the pod if it comes to that device"
	case device.SelectorUnsupported:
		return fmt.Sprintf("the selector %s cannot be evaluated here (%s)", abridged(d.Selector), abridged(d.Error))
	case device.TooManyCombinations:
		return "its constraints leave too many combinations to try"
	case device.UncertainDevice:
		return "a device's pool is only partly published, or a DeviceTaintRule may select the device"
	case device.PartitionedDevice:
		return "a partition of a device consumes a counter that is not published, or has compatibility groups, which are not checked here"
	case device.UncheckedRequest:
		return "a request has a derived attribute or a mode that is not checked here"
	case device.UncheckedConstraint:
		return "a constraint is of a kind that is not checked here"
	}
	return ""
}

// selectorError names a selector and its error on a device, as part of a sentence.
func selectorError(d device.Doubt) string {
	return fmt.Sprintf("the selector %s fails on a device (%s)", abridged(d.Selector), abridged(d.Error))
}

// abridged puts an expression or its error on one line, and cuts a long one short.
func abridged(text string) string {
	const longest = 160
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}
