package schedule

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Reason says exactly why a filter rules a node out. It is comparable.
type Reason struct {
	Code ReasonCode
	// Name is that of the claim, class, template or topology key that the code is about.
	Name string

	Volume              *record.Volume  // for ClaimVolumeElsewhere
	Pod                 string          // for ClaimInUse
	Workload            record.Workload // for AntiAffinityOfWorkload
	Port                record.HostPort // for HostPortTaken
	MaxSkew, MinDomains int             // for SpreadSkewed
	Doubt               device.Doubt    // for DeviceSelectorFails: the selector and its error
}

// Zones returns the zones that the reason's volume is in, if it names any.
func (r Reason) Zones() (zones []string) {
	if r.Volume == nil {
		return nil
	}
	for _, placement := range r.Volume.Topology {
		for _, term := range placement.Terms {
			for _, required := range term.Requirements {
				if record.CanonicalLabel(required.Key) == corev1.LabelTopologyZone && required.Operator == corev1.NodeSelectorOpIn {
					zones = append(zones, required.Values...)
				}
			}
		}
	}
	return slice.SortedSet(zones)
}

// ReasonCode is a kind of Reason.
type ReasonCode uint8

// The reason codes. A comment says what the reason's Name is.
const (
	// NoReason is for a node that is feasible, or only tainted.
	NoReason ReasonCode = iota
	SelectorMismatch
	FeatureMissing // the feature, which the node does not declare
	NodeTooSmall
	NodeFull

	ClaimMissing         // the claim
	ClaimDeleted         // the claim
	ClaimLost            // the claim
	ClaimOfAnotherPod    // the claim
	ClaimVolumeMissing   // the claim, which is bound to a volume that does not exist
	ClaimClassMissing    // the claim, which is unbound and whose storage class does not exist
	ClaimNotBound        // the claim, which does not wait for a pod
	ClaimInUse           // the claim, which is ReadWriteOncePod
	ClaimFindsNoVolume   // the claim, for which no volume exists or can be made
	ClaimBindsElsewhere  // the claim, which can only get a volume on other nodes
	ClaimVolumeElsewhere // the claim
	DriverMissing        // the CSI driver
	TooFewVolumes
	VolumeLimitReached

	DeviceClaimMissing      // the claim
	DeviceClaimDeleted      // the claim
	DeviceClaimOfAnotherPod // the claim
	DeviceTemplateMissing   // the claim template
	DeviceClassMissing      // the class
	DeviceSelectorFails
	NoSuchDevices
	DevicesInUse

	HostPortTaken
	AffinityLabelMissing // the topology key
	AffinityFindsNoPod   // the topology key
	OwnAntiAffinity      // the topology key
	// AntiAffinityOfWorkload is that of a pod in the same namespace. The workload has no name if the pod has no controller.
	AntiAffinityOfWorkload
	// AntiAffinityOfOtherNamespace names nothing, since that namespace may not be one that is reported.
	AntiAffinityOfOtherNamespace
	SpreadLabelMissing // the topology key
	SpreadSkewed       // the topology key

	// ReasonCodes is how many codes there are.
	ReasonCodes
)

// Demand is something that a pod needs, by its name in the API.
type Demand = string

// The demands that cannot always be checked.
const (
	VolumeClaims Demand = "volume_claims"
	DeviceClaims Demand = "device_claims"
	PodTerms     Demand = "pod_affinity"
	InlineDisks  Demand = "inline_disks"
	// SchedulingGroup is a pod's need of the other pods of its gang.
	SchedulingGroup Demand = "scheduling_group"
	// NewNode is a pod's need of a node that only a pool could add.
	NewNode Demand = "pools"
)

// Unknown is a demand of a pod that could not be checked. Every node passes it.
type Unknown struct {
	Demand Demand
	// Resource is the kind that cannot be read, if that is why.
	Resource string
	// Pool is set if only this one object of the kind cannot be read.
	Pool *record.Pool
}
