package blame

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// doubtUnreadable makes the verdict Undetermined if what cannot be read could move the blame to a taint, or away from one.
func (x *assessment) doubtUnreadable() {
	restsOnFilters := x.restsOnUnreadableFilters()
	var unknownPools []schedule.Unknown
	if !x.anyPoolOpen() {
		unknownPools = x.unknownPools(x.pod)
	}
	x.unknowns = append(x.unknowns, unknownPools...)
	if restsOnFilters || len(unknownPools) > 0 && x.poolCouldChangeVerdict() {
		x.verdict = Undetermined
		x.suspects = suspects{}
	}
}

// restsOnUnreadableFilters reports whether a filter that could not run might leave only tainted nodes or pools, or none of them.
// It can only take nodes away, so a pod that no open node suits is blocked whatever it says.
func (x *assessment) restsOnUnreadableFilters() bool {
	if x.verdict == Blocked || !slices.ContainsFunc(x.unknowns, x.mayRuleOutAnyNode) {
		return false
	}
	return x.closedSuitable.Any() || slices.ContainsFunc(x.poolFits, PoolFit.closed)
}

// limitKinds seldom rule a node out, and files often leave them out because the cluster has none.
var limitKinds = []string{
	string(record.CSINodes),
	string(record.CSIDrivers),
	string(record.CSICapacities),
	string(record.DeviceTaintRules),
}

// OnlySetsLimits reports a kind that files may lack without putting a verdict in doubt.
func OnlySetsLimits(resource string) bool { return slices.Contains(limitKinds, resource) }

func (x *assessment) mayRuleOutAnyNode(u schedule.Unknown) bool {
	leftOut := x.FromFiles && OnlySetsLimits(u.Resource)
	return u.Resource != "" && u.Demand != schedule.SchedulingGroup && !leftOut
}

// poolCouldChangeVerdict reports whether one more pool would matter. A closed one is blamed
// if no node suits the pod, and an open one clears every taint of blame but the transient and the fresh.
func (x *assessment) poolCouldChangeVerdict() bool {
	if !x.anyNodeSuits() {
		return true
	}
	return x.verdict.BlamesTaints() && x.find(x.suspects).rank > transientRank
}

// unreadable returns Judgement.Unreadable.
func (x *assessment) unreadable() (kinds []string) {
	for _, u := range x.unknowns {
		// A pod that is still called blocked would be so beside any pool.
		matters := x.verdict == Undetermined || x.verdict == Blocked && u.Demand != schedule.NewNode
		if matters && u.Resource != "" {
			kinds = slice.AppendNew(kinds, u.Resource)
		}
	}
	return kinds
}
