package kinds

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Resource is what is read of one kind. It takes permission to list and watch Plural in Group,
// across the cluster or for the object Only.
type Resource struct {
	Group, Plural, Kind string
	Namespaced          bool
	// Only, if set, is the one object that is read.
	Only types.NamespacedName
	// Custom marks a custom resource, which comes only as JSON.
	Custom bool
	// Discovered marks a kind that not every cluster serves. It is asked for only where discovery lists it.
	Discovered bool
	// Without says what is lost if it cannot be read. It is empty for the resources that nothing works without.
	Without string
}

// Name is the resource's name in logs, in metrics and for kubectl.
func (r Resource) Name() string {
	if r.Custom {
		return r.Plural + "." + r.Group
	}
	return r.Plural
}

// Optional reports whether the exporter works on without the resource.
func (r Resource) Optional() bool { return r.Without != "" }

// SetAvailability notes in a view how far the resource could be read. Those that nothing works without are not noted.
func (r Resource) SetAvailability(v *state.View, a state.Availability) {
	if v.Resources == nil {
		v.Resources = map[string]state.Availability{}
	}
	if r.Optional() {
		v.Resources[r.Name()] = a
	}
}
