package simulate

import (
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Outcome is what a simulation does to one pod.
type Outcome struct {
	*record.Pod
	// Timer is the one that evicts the pod, if a taint does. Slack is how much later it may start.
	Timer *eviction.Timer
	Slack time.Duration
	// Stays says why the pod does not leave a node that is drained or lost.
	Stays StayReason
	// Budget makes a drain wait for the pod, or holds the pod.
	Budget *record.Budget
	// Before is the verdict on a pending pod before the change.
	Before blame.Verdict

	// Then is what becomes of a pending pod, or of the replacement of an evicted one.
	Then Replacement
	// NoNode is set if that gets no node. Victims are the pods that it preempts.
	NoNode  *blame.NoNode
	Victims []*record.Pod

	// current is the pod or its latest replacement. node is where that is, or last was.
	current *record.Pod
	node    int

	Evicted bool
	// Changed is false if the same would happen to the pod without the change.
	Changed bool

	// onNode is true while current is bound.
	onNode  bool
	unready bool
	// served is true if the pod served before the change.
	served bool
	// jobUnreadable is true if it is evicted, and its Job cannot be read.
	jobUnreadable bool
	// guarded is true if a disruption budget keeps another replica running when the pod is evicted.
	guarded bool
	// preemptedByChange is true if the pod is a victim of one that the change moves or frees.
	preemptedByChange bool
	// dependsOnUnreadable is true if Then is Unknown because the server withholds a kind.
	dependsOnUnreadable bool
}

// Key returns that of the taint which evicts the pod, or "".
func (o *Outcome) Key() string {
	if o.Timer == nil {
		return ""
	}
	return o.Timer.Key
}

// Deadline returns when a taint evicts the pod. It is zero if none does.
func (o *Outcome) Deadline() time.Time {
	if o.Timer == nil {
		return time.Time{}
	}
	return o.Timer.Deadline()
}

// oldestFirst is the order in which pods are moved where Kubernetes has none. It keeps a name from deciding who gets the last room.
func oldestFirst(a, b *record.Pod) int {
	if byAge := a.Since().Compare(b.Since()); byAge != 0 {
		return byAge
	}
	return a.Compare(b)
}

func byAge(a, b *Outcome) int  { return oldestFirst(a.Pod, b.Pod) }
func byName(a, b *Outcome) int { return a.Compare(b.Pod) }

func anyEndsAs(pods []*Outcome, then Replacement) bool {
	return slices.ContainsFunc(pods, func(o *Outcome) bool { return o.Then == then })
}

// refusalsOf returns the reasons for which some of the pods get no node. Like pods share one.
func refusalsOf(pods []*Outcome) map[*blame.NoNode]bool {
	refusals := map[*blame.NoNode]bool{}
	for _, o := range withoutNode(pods) {
		refusals[o.NoNode] = true
	}
	return refusals
}

// willingPools names the pools that may add a node for the pods that were refused, in order.
func willingPools(refusals map[*blame.NoNode]bool) []string {
	pools := map[string]bool{}
	for why := range refusals {
		for _, pool := range why.Pools {
			pools[pool.String()] = true
		}
	}
	return slices.Sorted(maps.Keys(pools))
}

// Replacement says what becomes of the pod that takes an evicted one's place.
type Replacement string

// What can become of a replacement.
const (
	// Fits: an open node has room for it, beside the other replacements.
	Fits Replacement = "fits"
	// Preempts: it gets room by preempting its Victims.
	Preempts Replacement = "preempts"
	// Unknown: whether it starts depends on something that could not be checked.
	Unknown Replacement = "unknown"
	// NeedsNode: no node takes it, and one of its Pools may add one.
	NeedsNode Replacement = "needs_node"
	// Returns: it tolerates the cordon or names its node, so it may come back to a drained node.
	Returns Replacement = "returns"
	// NotReplaced: its owner reuses the name, and so makes none while the old pod stays Terminating on an unreachable node.
	NotReplaced Replacement = "not_replaced"
	// VolumeHeld: it cannot start, since its ReadWriteOnce volume stays attached to an unreachable node.
	VolumeHeld Replacement = "volume_held"
	// EvictedAgain: only nodes that would evict it in turn have room, or its template names the node.
	EvictedAgain Replacement = "evicted_again"
	// Nowhere: it stays Pending.
	Nowhere Replacement = "nowhere"
	// Unmanaged: no controller owns the pod, so it has no replacement.
	Unmanaged Replacement = "unmanaged"
	// JobFails: the eviction is one failure more than its Job allows, so the Job fails for good.
	JobFails Replacement = "job_fails"
	// AlreadyReplaced: the pod was Terminating, and its controller has not waited for it to go.
	AlreadyReplaced Replacement = "already_replaced"
	// PerNode: a DaemonSet's or a static pod, which does not move.
	PerNode Replacement = "per_node"
)

// neverStarts reports a replacement that is not made, or does not get to run.
func (r Replacement) neverStarts() bool {
	return r == Nowhere || r == Unmanaged || r == NotReplaced || r == VolumeHeld || r == JobFails
}

// Starts reports a replacement that is known to get a node, and to run there.
func (r Replacement) Starts() bool { return r == Fits || r == Preempts || r == Returns }

// StayReason says why a pod does not leave. On a lost node it is that of a stranded pod.
type StayReason string

// The reasons for which a drain leaves a pod.
const (
	// Held: a budget refuses its eviction.
	Held StayReason = "held"
	// NeedsForce: it has no controller or its DaemonSet is gone, so kubectl refuses its node.
	NeedsForce StayReason = "unmanaged"
	// NodeRefused: kubectl refuses its node over another pod.
	NodeRefused StayReason = "refused"
	// NotReached: the drain hangs on an earlier node.
	NotReached StayReason = "not_reached"
)
