package record

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// quantities is a ResourceList that is not yet parsed. The schema of a custom resource
// lets through values that are no quantity, and one of them would fail the decoding of a whole list.
type quantities map[corev1.ResourceName]json.RawMessage

// parse returns the list, or its first field that is no quantity.
func (q quantities) parse(path string) (corev1.ResourceList, *BadField) {
	list := corev1.ResourceList{}
	for _, name := range slices.Sorted(maps.Keys(q)) {
		quantity, ok := parseQuantity(strings.Trim(string(q[name]), `"`))
		if !ok {
			return nil, &BadField{Path: path + "." + string(name)}
		}
		list[name] = quantity
	}
	return list, nil
}

// modestQuantity leaves out huge exponents, which would take the parser hours.
var modestQuantity = regexp.MustCompile(`^[+-]?[0-9.]{1,30}([a-zA-Z]{0,2}|[eE][+-]?[0-9]{1,2})$`)

func parseQuantity(text string) (resource.Quantity, bool) {
	if !modestQuantity.MatchString(text) {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}
