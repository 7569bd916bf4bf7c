package explain

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Cause is the main reason for a pod's verdict. Its Kind says which other fields are set.
type Cause struct {
	Kind CauseKind
	// Reasons rule out nodes that no taint closes to the pod.
	Reasons []schedule.Reason
	Taints  []taint.Taint
	Pools   []string
	// Zone has Nodes nodes that the pod selects. OthersInZone says that it has more.
	OthersInZone bool
	Zone         string
	Nodes        int
	Node         string
	Driver       string
	Period       time.Duration
	// Resource is an extended resource.
	Resource string
	// NoTaintToBlame is set only if everything was checked.
	NoTaintToBlame bool
}

// CauseKind is a kind of Cause.
type CauseKind uint8

// The kinds of causes. A comment names the fields that go with it.
const (
	NodesTainted      CauseKind = iota // Reasons
	VolumeZoneTainted                  // Zone, Nodes and Taints
	PoolsTainted                       // Pools
	DevicesTainted
	SpreadCountsTaintedNodes
	FreeNodesTainted
	FreeDevicesTainted

	NoNodes
	NoNodeMatches
	NoNodeOrPoolMatches
	NoOpenNode
	OpenNodesFull
	OpenNodesTooSmall
	OpenNodesTooSmallOrRuledOut
	OpenNodesFullOrRuledOut
	SelectedNodesTooSmall
	ResourceMissing // Resource
	AgentKeptOff    // Resource, which a DaemonSet may be there to advertise
	SpreadBlocksOpenNodes
	RuledOut // Reasons, if any are known

	OwnNodeFull         // Node
	ForVirtualNode      // Node
	FitsOnlyToBeEvicted // Node, Taints and Period
	SchedulerAbsent

	AwaitsVictims
	AwaitsScheduler
	AwaitsFargate
	AwaitsGang
	// NotChecked: see Pending.Unknowns.
	NotChecked
	RefusedByScheduler

	// TimerRunning: see Status.Timer.
	TimerRunning
	// OnDeadNode: see Status.StrandReason.
	OnDeadNode
	RefusedByKubelet // Taints that are still there, if any
	VolumeOnDeadNode // Node
	DriverMissing    // Node and Driver
	OnVirtualNode    // Node
	NotStartedYet
	MirrorEvicted
	HasFinished
	HasGate
	EvictedByTaint
	Deleted
	// DependsOnRelease: whether a device taint evicts it does.
	DependsOnRelease
	NoTaintEvicts
	// OnlyNoSchedule: no taint evicts it, but it could not be scheduled on its node again.
	OnlyNoSchedule

	// CauseKinds is how many kinds there are.
	CauseKinds
)

// constraints are the obstacles that come from the pod's own spec, other than its selector and size.
var constraints = []schedule.Obstacle{schedule.Volume, schedule.HostPort, schedule.PodAffinity, schedule.Spread}

func (w *pendingExplainer) cause() Cause {
	switch w.Verdict {
	case blame.Blocked:
		return w.blockedCause()
	case blame.PartlyBlocked:
		if w.blamesDevices() {
			return Cause{Kind: FreeDevicesTainted}
		}
		return Cause{Kind: FreeNodesTainted}
	case blame.NoMatchingNode:
		return w.unmatchedCause()
	case blame.NoRoom:
		return w.noRoomCause()
	case blame.Preempting:
		return Cause{Kind: AwaitsVictims}
	case blame.Fits:
		return Cause{Kind: AwaitsScheduler}
	case blame.Undetermined:
		return w.undeterminedCause()
	}
	if w.HonorHelps {
		return Cause{Kind: SpreadBlocksOpenNodes}
	}
	reasons := w.reasons(true, w.Verdict.Obstacles()...)
	if len(reasons) == 0 {
		reasons = w.reasons(false, w.Verdict.Obstacles()...)
	}
	return Cause{Kind: RuledOut, Reasons: reasons, NoTaintToBlame: w.allChecked()}
}

func (w *pendingExplainer) blockedCause() Cause {
	if pools := PoolsOf(w.Cures[0].Taints); len(pools) > 0 {
		return Cause{Kind: PoolsTainted, Pools: pools}
	}
	if w.HonorHelps {
		return Cause{Kind: SpreadCountsTaintedNodes}
	}
	if w.blamesDevices() {
		return Cause{Kind: DevicesTainted}
	}
	if cause, found := w.volumeZoneCause(); found {
		return cause
	}
	return Cause{Kind: NodesTainted, Reasons: append(w.missingFeatures(), w.reasons(true, constraints...)...)}
}

// volumeZoneCause applies if the blamed nodes are all that the pod selects in one zone, and a volume rules out those in the others.
func (w *pendingExplainer) volumeZoneCause() (Cause, bool) {
	byVolume := func(g blame.Group) bool { return g.Reason.Code == schedule.ClaimVolumeElsewhere }
	if len(w.Cures) > 1 || !slices.ContainsFunc(w.Groups, byVolume) {
		return Cause{}, false
	}
	cure := w.Cures[0]
	zoneOf := func(node int) string { return w.placeOf(w.node(node).Record).Zone }
	cause := Cause{Kind: VolumeZoneTainted, Zone: zoneOf(cure.Nodes[0]), Nodes: len(cure.Nodes), Taints: taint.Shown(taintsOf(cure))}
	inZone := func(node int) bool { return zoneOf(node) == cause.Zone }
	for _, g := range w.Groups {
		switch {
		case g.Obstacle == schedule.NotSelected:
			cause.OthersInZone = cause.OthersInZone || slices.ContainsFunc(g.Nodes, inZone)
		case g.Blamed && slice.Every(g.Nodes, inZone):
		case byVolume(g) && !slices.ContainsFunc(g.Nodes, inZone):
		default:
			return Cause{}, false
		}
	}
	return cause, cause.Zone != ""
}

func (w *pendingExplainer) unmatchedCause() Cause {
	if len(w.Groups) == 0 {
		return Cause{Kind: NoNodes}
	}
	if features := w.missingFeatures(); len(features) > 0 {
		return Cause{Kind: RuledOut, Reasons: features, NoTaintToBlame: w.allChecked()}
	}
	_, agentsCleared := w.suspectAgents(w.Groups[0].Nodes, "")
	if len(w.snapshot.Pools) == 0 {
		w.out.note(PoolMayBeEmpty{})
		if !w.proposed {
			w.out.Fixes = append(w.out.Fixes, ReadEvents{w.pod})
		}
	} else if agentsCleared && len(w.Pools) == 0 && w.allChecked() {
		return Cause{Kind: NoNodeOrPoolMatches}
	}
	return Cause{Kind: NoNodeMatches}
}

// missingFeatures returns why nodes that the pod selects do not match it all the same.
func (w *pendingExplainer) missingFeatures() (reasons []schedule.Reason) {
	for _, g := range w.Groups {
		if g.Reason.Code == schedule.FeatureMissing {
			reasons = append(reasons, g.Reason)
		}
	}
	return reasons
}

func (w *pendingExplainer) noRoomCause() Cause {
	tooSmall := w.has(schedule.TooSmall)
	constrained := len(w.reasons(true, constraints...)) > 0 || len(w.reasons(true, schedule.Device)) > 0
	switch {
	case w.has(schedule.Full):
		return Cause{Kind: OpenNodesFull, NoTaintToBlame: w.allChecked()}
	case w.has(schedule.Tainted) && len(w.Groups) == 1:
		return Cause{Kind: NoOpenNode}
	case !tooSmall || constrained:
		return Cause{Kind: OpenNodesFullOrRuledOut, NoTaintToBlame: w.allChecked()}
	case w.has(schedule.Tainted):
		return Cause{Kind: OpenNodesTooSmall}
	}

	cause := Cause{Kind: SelectedNodesTooSmall, NoTaintToBlame: w.allChecked()}
	if resource, nodes := w.missingResource(); resource != "" {
		suspected, cleared := w.suspectAgents(nodes, resource)
		if suspected {
			return Cause{Kind: AgentKeptOff, Resource: resource}
		}
		if !cleared {
			return Cause{Kind: ResourceMissing, Resource: resource}
		}
		cause.Kind = ResourceMissing
		cause.Resource = resource
	}
	onlySize := slice.Every(w.Groups, func(g blame.Group) bool {
		return g.Obstacle == schedule.TooSmall || g.Obstacle == schedule.NotSelected
	})
	if !onlySize {
		return Cause{Kind: OpenNodesTooSmallOrRuledOut, NoTaintToBlame: w.allChecked()}
	}
	return cause
}

// missingResource returns an extended resource that nodes have too little of, and those nodes.
func (w *pendingExplainer) missingResource() (resource string, nodes []int) {
	for _, g := range w.Groups {
		i := slices.IndexFunc(g.Lacks, record.Amount.Extended)
		if g.Obstacle == schedule.TooSmall && i >= 0 {
			resource = string(g.Lacks[i].Name)
			nodes = append(nodes, g.Nodes...)
		}
	}
	return resource, nodes
}

func (w *pendingExplainer) undeterminedCause() Cause {
	switch {
	case w.pod.Scheduler == schedule.FargateScheduler:
		return Cause{Kind: AwaitsFargate}
	case w.Gang != nil && w.Gang.IsIncomplete() && w.HasNode:
		return Cause{Kind: AwaitsGang}
	case !w.allChecked():
		return Cause{Kind: NotChecked}
	}
	return Cause{Kind: RefusedByScheduler}
}

func (w *pendingExplainer) allChecked() bool { return len(w.Unknowns) == 0 }

// has reports whether an obstacle rules out any node.
func (w *pendingExplainer) has(obstacle schedule.Obstacle) bool {
	return slices.ContainsFunc(w.Groups, func(g blame.Group) bool { return g.Obstacle == obstacle })
}

// reasons lists why some obstacles rule nodes out: the nodes that are open to the pod, or else the others.
func (w *pendingExplainer) reasons(open bool, obstacles ...schedule.Obstacle) []schedule.Reason {
	groups := slice.Filter(w.Groups, func(g blame.Group) bool {
		return g.AnyOpen == open && slices.Contains(obstacles, g.Obstacle)
	})
	return slice.Map(FirstFew(groups), func(g blame.Group) schedule.Reason { return g.Reason })
}
