package kinds

import (
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// DeviceVersions have the same fields under the same numbers, which a test holds them to.
var DeviceVersions = []string{"v1", "v1beta2"}

func deviceResource(kind string, namespaced bool) Resource {
	return Resource{
		Group: resourcev1.GroupName, Kind: kind, Namespaced: namespaced, Discovered: true,
		Without: "device taints go unseen, and pods with device claims are not fully judged",
	}
}

var resourceSlices = newKind(state.ResourceSlices, named(record.ResourceSlices, deviceResource("ResourceSlice", false)),
	schema[resourcev1.ResourceSlice, *record.ResourceSlice]{
		versions: DeviceVersions, trim: record.NewResourceSlice, mask: maskOf[resourcev1.ResourceSlice]("Spec"),
	})

var deviceTaintRules = newKind(state.DeviceTaintRules, named(record.DeviceTaintRules, deviceResource("DeviceTaintRule", false)),
	schema[DeviceTaintRule, *record.DeviceTaintRule]{
		versions: RuleVersions,
		trim:     (*DeviceTaintRule).Record,
	})

var deviceClasses = kept(record.DeviceClasses, deviceResource("DeviceClass", false),
	schema[resourcev1.DeviceClass, *record.DeviceClass]{
		versions: DeviceVersions, trim: record.NewDeviceClass,
		mask: maskOf[resourcev1.DeviceClass]("ObjectMeta.CreationTimestamp", "Spec.Selectors", "Spec.ExtendedResourceName"),
	})

var resourceClaims = kept(record.ResourceClaims, deviceResource("ResourceClaim", true),
	schema[resourcev1.ResourceClaim, *record.ResourceClaim]{
		versions: DeviceVersions, trim: record.NewResourceClaim,
		mask: maskOf[resourcev1.ResourceClaim]("ObjectMeta.DeletionTimestamp", "ObjectMeta.OwnerReferences",
			"Spec.Devices.Requests", "Spec.Devices.Constraints",
			"Status.Allocation.Devices.Results", "Status.Allocation.NodeSelector", "Status.ReservedFor"),
	})

var resourceClaimTemplates = kept(record.ResourceClaimTemplates, deviceResource("ResourceClaimTemplate", true),
	schema[resourcev1.ResourceClaimTemplate, *record.ResourceClaimTemplate]{
		versions: DeviceVersions, trim: record.NewResourceClaimTemplate,
		mask: maskOf[resourcev1.ResourceClaimTemplate]("Spec.Spec.Devices.Requests", "Spec.Spec.Devices.Constraints"),
	})
