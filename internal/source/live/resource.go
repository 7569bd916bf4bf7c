package live

import (
	"path"

	"k8s.io/apimachinery/pkg/types"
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

func (r Resource) resource() Resource { return r }

func (r Resource) path(version string) string {
	root := groupPath(r.Group, version)
	if r.Only.Namespace != "" {
		return path.Join(root, "namespaces", r.Only.Namespace, r.Plural)
	}
	return path.Join(root, r.Plural)
}

func groupPath(group, version string) string {
	if group == "" {
		return path.Join("/api", version)
	}
	return path.Join("/apis", group, version)
}
