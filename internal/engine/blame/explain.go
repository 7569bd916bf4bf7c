package blame

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Explanation is a verdict, with all that it rests on.
type Explanation struct {
	Verdict Verdict
	// Cures are all those to blame, the likeliest first.
	Cures []Cure
	// Groups has each node once. The blamed come first, and then the nearest misses.
	Groups   []Group
	Pools    []PoolFit
	Unknowns []schedule.Unknown
	// NearPools come nearest to suiting a pod that needs a new node, if no pool is open to it and none is blamed.
	NearPools []PoolMiss
	// HasNode says that an open node passes every check that could be made.
	HasNode bool
	// Awaited are the pods that a preempting pod waits for.
	Awaited []*record.Pod
	// MayPreempt says that an open node would do once pods of lower priority have gone.
	MayPreempt bool
	// HonorHelps says that under nodeTaintsPolicy: Honor an open node would take the pod.
	HonorHelps bool
	// Gang is nil unless the pod is in one. With OfStuckMember all of the above is about Gang.Stuck, once the others have their nodes.
	Gang          *Gang
	OfStuckMember bool
}

// Group is the nodes that are ruled out for a pod in the same way.
type Group struct {
	schedule.Failure
	// Taints are the untolerated ones, for tainted nodes.
	Taints []taint.Taint
	// Lacks are the requests that the nodes have too little of, or too little left.
	Lacks          record.Amounts
	Blamed, Parked bool
	// AnyOpen says that no taint keeps the pod off at least one of the nodes.
	AnyOpen bool
	Nodes   []int
}

// freeDevices stands among Lacks for the devices of the pod's claims.
var freeDevices = record.Amount{Name: "devices"}

// Explain is Judge for one pod that somebody asks about.
func (a *Analyzer) Explain(p *record.Pod) *Explanation {
	a.forgetIfChanged()
	if g := a.gangOf(p); g != nil {
		return a.explainMember(p, g)
	}
	return a.explain(p)
}

func (a *Analyzer) explain(p *record.Pod) *Explanation {
	defer a.Sets.Release(a.Sets.Mark())
	x := a.assess(p, a.CheckWithReasons(p))
	e := &Explanation{
		Verdict:    x.verdict,
		Cures:      byRelevance(likeliest(x.curesOf(x.suspects)), p.Tolerations),
		Pools:      x.poolFits,
		Unknowns:   x.unknowns,
		HasNode:    x.hasNode,
		Awaited:    x.awaited,
		MayPreempt: x.mayPreempt,
		HonorHelps: x.honorHelps(),
	}
	if x.needsNewNode && !x.anyPoolOpen() && x.suspects.pools == nil {
		e.NearPools = a.nearestPools(p, x.result, verdictFor(x.result.LastObstacle()))
	}
	blamed := a.Sets.None()
	for _, c := range e.Cures {
		for _, node := range c.Nodes {
			blamed.Add(node)
		}
	}
	e.Groups = x.groups(blamed)
	return e
}

func (x *assessment) groups(blamed bitset.Set) (groups []Group) {
	type groupKey struct {
		failure        schedule.Failure
		taintsAndLacks string
		blamed, parked bool
	}
	places := map[groupKey]int{}
	for node := range x.Nodes {
		g := x.groupOf(node, blamed.Has(node))
		key := groupKey{g.Failure, fmt.Sprint(g.Taints, g.Lacks), g.Blamed, g.Parked}
		at, known := places[key]
		if !known {
			at = len(groups)
			places[key] = at
			groups = append(groups, g)
		}
		groups[at].Nodes = append(groups[at].Nodes, node)
		if x.result.Open().Has(node) {
			groups[at].AnyOpen = true
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(
			order.Bools(b.Blamed, a.Blamed),
			cmp.Compare(b.Nearness, a.Nearness),
			cmp.Compare(len(a.Taints), len(b.Taints)),
			cmp.Compare(len(b.Nodes), len(a.Nodes)),
		)
	})
	return groups
}

// groupOf returns a node's group, without its Nodes.
func (x *assessment) groupOf(node int, blamed bool) Group {
	r := x.resultFor(node)
	g := Group{Failure: r.Failure(node), Blamed: blamed}
	if blamed {
		g.Failure = schedule.TaintFailure // though the pod may have to preempt there
	}
	switch g.Obstacle {
	case schedule.TooSmall:
		g.Lacks = r.LacksSize(node)
	case schedule.Full:
		g.Lacks = r.LacksRoom(node)
	case schedule.Tainted:
		g.Parked = x.parked.Has(node)
		g.Taints = x.shownTaintsOn(node)
		if x.closedWithRoom == nil || !x.closedWithRoom.Has(node) {
			g.Lacks = r.LacksRoom(node)
		}
		if r.LacksFreeDevices(node) {
			g.Lacks = append(g.Lacks, freeDevices)
		}
	}
	return g
}

// resultFor returns the check under which a node comes nearer to suiting the pod.
// A terminating pod on a closed node may be in the way, or be what an affinity needs.
func (x *assessment) resultFor(node int) *schedule.Result {
	other := x.withoutTerminating
	if other == nil || x.result.Open().Has(node) || !other.Scope().Has(node) {
		return x.result
	}
	if other.Failure(node).Nearness < x.result.Failure(node).Nearness {
		return x.result
	}
	return other
}

// shownTaintsOn returns, in order, the taints of a node and of its devices that keep the pod off it.
func (x *assessment) shownTaintsOn(node int) (taints []taint.Taint) {
	for _, t := range x.pod.Tolerations.Untolerated(x.Nodes[node].Taints) {
		taints = append(taints, x.Taints.Fold(t.Taint))
	}
	for _, b := range x.result.BarredOn(node) {
		taints = append(taints, b.Taint.Taint)
	}
	slices.SortFunc(taints, taint.Taint.Compare)
	return slices.Compact(taints)
}
