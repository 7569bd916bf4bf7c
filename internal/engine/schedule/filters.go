package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Obstacle is the first thing that rules a node out for a pod.
type Obstacle string

// The obstacles.
const (
	NoObstacle  Obstacle = "none"
	NotSelected Obstacle = "not_selected"
	TooSmall    Obstacle = "too_small"
	Volume      Obstacle = "volume"
	Device      Obstacle = "device"
	HostPort    Obstacle = "host_port"
	PodAffinity Obstacle = "pod_affinity"
	Spread      Obstacle = "spread"
	Tainted     Obstacle = "tainted"
	Full        Obstacle = "full"
)

// filterID orders the filters from the farthest miss to the nearest. A node that passes all but the last three suits a pod.
type filterID int

const (
	nodeAffinity filterID = iota
	declaredFeatures
	nodeSize
	volumeBinding
	volumeDrivers
	volumeRestrictions
	volumeLimits
	deviceOffer
	nodePorts
	podAffinity
	podAntiAffinity
	topologySpread
	taintToleration
	nodeRoom
	deviceRoom

	filterCount
)

// A filter is one of the scheduler's checks.
type filter struct {
	run      func(*query) outcome
	obstacle Obstacle
	// reason is what it means for a node, unless the outcome is more precise.
	reason ReasonCode
}

var filters = [filterCount]filter{
	nodeAffinity:       {filterNodeAffinity, NotSelected, SelectorMismatch},
	declaredFeatures:   {filterDeclaredFeatures, NotSelected, FeatureMissing},
	nodeSize:           {filterNodeSize, TooSmall, NodeTooSmall},
	volumeBinding:      {filterVolumeBinding, Volume, TooFewVolumes},
	volumeDrivers:      {filterVolumeDrivers, Volume, DriverMissing},
	volumeRestrictions: {filterVolumeRestrictions, Volume, ClaimInUse},
	volumeLimits:       {filterVolumeLimits, Volume, VolumeLimitReached},
	deviceOffer:        {filterDeviceOffer, Device, NoSuchDevices},
	nodePorts:          {filterNodePorts, HostPort, HostPortTaken},
	podAffinity:        {filterPodAffinity, PodAffinity, NoReason},
	podAntiAffinity:    {filterPodAntiAffinity, PodAffinity, NoReason},
	topologySpread:     {filterTopologySpread, Spread, SpreadSkewed},
	taintToleration:    {filterTaints, Tainted, NoReason},
	nodeRoom:           {filterNodeRoom, Full, NodeFull},
	deviceRoom:         {filterDeviceRoom, Device, DevicesInUse},
}

// outcome is a filter's answer. Its sets may be shared, and nil stands for every node.
type outcome struct {
	pass bitset.Set
	// asked has the nodes that the pod asks for, as against merely finding space on.
	asked bitset.Set
	// refusals has the precise reasons, for a query that explains.
	refusals []refusal
	unknowns []Unknown

	// resolvable returns the nodes where preempting pods might help. It is nil if that never does.
	resolvable func() bitset.Set
	// passesWithout runs the filter on one node again, as if some of its pods were gone. It is nil if they do not matter.
	passesWithout func(node int, victims []*record.Pod) bool
}

type refusal struct {
	nodes  bitset.Set
	reason Reason
}

func (o *outcome) passes(node int) bool { return o.pass == nil || o.pass.Has(node) }

func (o *outcome) noteUnknown(u Unknown) {
	o.unknowns = slice.AppendNew(o.unknowns, u)
}

// refuse takes nodes out of the outcome.
func (q *query) refuse(o *outcome, nodes bitset.Set, reason Reason) {
	if o.pass == nil {
		o.pass = q.Sets.All()
	}
	if q.explains && o.pass.Intersects(nodes) {
		o.refusals = append(o.refusals, refusal{q.Sets.Copy(nodes), reason})
	}
	o.pass.AndNot(nodes)
}

// require is refuse for all but these nodes.
func (q *query) require(o *outcome, nodes bitset.Set, reason Reason) {
	q.refuse(o, q.Sets.All().AndNot(nodes), reason)
}

// refuseAll is the outcome of a demand that no node can meet.
func (q *query) refuseAll(reason Reason) (o outcome) {
	q.refuse(&o, q.all, reason)
	return o
}
