package blame

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// honorsTaints reports whether the pod's tolerations change which nodes take part in its spread.
func honorsTaints(p *record.Pod) bool {
	return slices.ContainsFunc(p.Constraints.Spread, func(c record.Spread) bool { return c.HonorsTaints })
}

// shortlistedCures returns the first cures of the closed nodes that the pod selects, since each will take a check of its own.
func (x *assessment) shortlistedCures(closed bitset.Set, worst rank) []Cure {
	cures := x.curesOf(suspects{nodes: x.Sets.Copy(closed).And(x.result.SelectedNodes()), worst: worst})
	return slice.First(cures, schedule.Shortlist)
}

// addWithEachCure is addClosedNodes with each cure in place, since under nodeTaintsPolicy: Honor that changes the domains.
func (x *assessment) addWithEachCure(r *schedule.Result, closed bitset.Set) {
	for _, c := range x.shortlistedCures(closed, dedicatedRank) {
		mark := x.Sets.Mark()
		nodes := x.Sets.Of(c.Nodes...)
		cured := r.Tolerating(c.addedTo(x.pod.Tolerations))
		if cured.Schedulable(r.Open()) && !r.Schedulable(r.Open()) {
			// The pod would not go to these nodes, but their domains make up minDomains.
			x.closedSuitable.Or(nodes)
			x.closedWithRoom.Or(nodes)
		} else {
			x.addClosedNodes(cured, nodes)
		}
		x.Sets.Release(mark)
	}
}

// nodesForMinDomains returns the nodes of a few cures that only together make up minDomains, or nil.
func (x *assessment) nodesForMinDomains(r *schedule.Result, closed bitset.Set) bitset.Set {
	needsDomains := func(c record.Spread) bool { return c.HonorsTaints && c.MinDomains > 1 }
	if !slices.ContainsFunc(x.pod.Constraints.Spread, needsDomains) {
		return nil
	}
	helps := func(cures []Cure) bool {
		defer x.Sets.Release(x.Sets.Mark())
		all := joined(cures)
		cured := r.Tolerating(all.addedTo(x.pod.Tolerations))
		return cured.Schedulable(cured.Open())
	}
	cures := x.shortlistedCures(closed, customRank)
	if len(cures) < 2 || !helps(cures) {
		return nil
	}
	// Drop each cure that is not needed, the least likely first.
	for i := len(cures) - 1; i >= 0 && len(cures) > 1; i-- {
		if fewer := slices.Concat(cures[:i], cures[i+1:]); helps(fewer) {
			cures = fewer
		}
	}
	return x.Sets.Of(joined(cures).Nodes...)
}

// holdSpreadDown reports whether the pod's spread refuses the open nodes because these closed ones count in it.
func (x *assessment) holdSpreadDown(nodes bitset.Set) bool {
	r := x.result
	opensOver := func(counted bitset.Set) bool { return r.SpreadOver(counted).Suitable().Intersects(r.Open()) }
	if opensOver(x.Sets.All().AndNot(nodes)) {
		return true
	}
	// They may also hold it down beside other tainted nodes.
	return opensOver(r.Tolerated()) && !opensOver(x.Sets.Copy(r.Tolerated()).Or(nodes))
}

// honorHelps reports whether an open node would take the pod, were nodeTaintsPolicy: Honor set where it is not.
func (x *assessment) honorHelps() bool {
	ignoresTaints := slices.ContainsFunc(x.pod.Constraints.Spread, func(c record.Spread) bool { return !c.HonorsTaints })
	return !x.hasNode && ignoresTaints && x.result.SpreadOver(x.result.Tolerated()).Feasible().Any()
}
