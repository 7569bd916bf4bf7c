package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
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
	Unknowns []Unknown
	// Awaited are the pods that a preempting pod waits for.
	Awaited []*record.Pod
	// MayPreempt says that an open node would do once pods of lower priority have gone.
	MayPreempt bool
	// HonorHelps says that under nodeTaintsPolicy: Honor an open node would take the pod.
	HonorHelps bool
}

// Group is the nodes that are ruled out for a pod in the same way.
type Group struct {
	Obstacle Obstacle
	Reason   string
	Why      Reason
	// Taints are the untolerated ones, for tainted nodes.
	Taints []taint.Taint
	// Lacks are the requests that the nodes have too little of, or too little left.
	Lacks          record.Amounts
	Blamed, Parked bool
	// AnyOpen says that no taint keeps the pod off at least one of the nodes.
	AnyOpen bool
	Nodes   []int

	filter int
}

// Explain is Judge for one pod that somebody asks about.
func (s *Scheduler) Explain(p *record.Pod) *Explanation {
	defer s.release(s.used)
	q := s.query(p)
	q.explains = true
	a := q.assess()
	e := &Explanation{
		Verdict: a.verdict, Cures: byRelevance(a.blamedCures(), p.Tolerations), Pools: a.pools,
		Unknowns: a.unknowns(), Awaited: a.awaited, MayPreempt: a.mayPreempt,
		HonorHelps: !a.hasNode && a.honorHelps(),
	}
	for i, c := range e.Cures {
		if len(c.Nodes) > 0 {
			e.Cures[i].Devices = a.barredDevices(c.Nodes[0])
		}
	}
	blamed := s.none()
	for _, c := range e.Cures {
		for _, node := range c.Nodes {
			blamed.Add(node)
		}
	}
	places := map[string]int{}
	for node := range s.Nodes {
		g := a.group(node, blamed.Has(node))
		id := fmt.Sprint(g.filter, g.Reason, g.Taints, g.Lacks, g.Blamed, g.Parked)
		at, known := places[id]
		if !known {
			at, e.Groups = len(e.Groups), append(e.Groups, g)
			places[id] = at
		}
		e.Groups[at].Nodes = append(e.Groups[at].Nodes, node)
		e.Groups[at].AnyOpen = e.Groups[at].AnyOpen || a.open.Has(node)
	}
	slices.SortStableFunc(e.Groups, func(a, b Group) int {
		return cmp.Or(order.Bools(b.Blamed, a.Blamed), b.filter-a.filter, len(a.Taints)-len(b.Taints), len(b.Nodes)-len(a.Nodes))
	})
	return e
}

func (a *assessment) group(node int, blamed bool) Group {
	f := a.fit
	// A node is shown as it comes nearer to suiting: a pod that lingers there may be in the way, or be what an affinity needs.
	if after := a.afterRecovery; after != nil && !a.open.Has(node) && after.scope().Has(node) && after.firstFailure(node) >= f.firstFailure(node) {
		f = after
	}
	g := Group{Obstacle: NoObstacle, Blamed: blamed, filter: f.firstFailure(node)}
	if blamed { // though it may have to preempt there
		g.filter = slices.Index(filters[:], &taintToleration)
	}
	if g.filter < 0 {
		g.filter = len(filters)
		return g
	}
	failed := filters[g.filter]
	g.Obstacle, g.Why = failed.obstacle, cmp.Or(f.outcomes[g.filter].reasonFor(node), Reason{Code: failed.reason})
	g.Reason = g.Why.phrase()
	switch failed {
	case &nodeSize:
		g.Lacks = f.lacks(node, emptyNodes)
	case &nodeRoom:
		g.Lacks = f.lacks(node, f.occupied())
	case &taintToleration:
		if g.Parked = a.tainted.parked.Has(node); a.roomy == nil || !a.roomy.Has(node) {
			g.Lacks = f.lacks(node, f.occupied())
		}
		g.Taints = slice.Map(a.pod.Tolerations.Untolerated(a.Nodes[node].Taints), func(t *taint.Applied) taint.Taint {
			return a.Taints.Folded[a.Taints.FoldedOf[a.Taints.ID(t)]]
		})
		if a.barred() != nil && !a.demand.fit.free.Has(node) {
			g.Lacks = append(g.Lacks, record.Amount{Name: "devices"})
		}
		for _, b := range a.barredDevices(node) {
			g.Taints = append(g.Taints, b.Taint.Taint)
		}
		slices.SortFunc(g.Taints, taint.Taint.Compare)
		g.Taints = slices.Compact(g.Taints)
	}
	return g
}
