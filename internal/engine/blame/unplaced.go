package blame

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// NoNode is why a pod that was tried got no node.
type NoNode struct {
	Verdict Verdict
	// Pools may add a node for it.
	Pools []PoolFit
	// Unknowns are the pools that cannot be read, and might.
	Unknowns []schedule.Unknown
}

// Unplaced says what rules out the last open nodes for a pod that has none.
// Unlike Judge it blames no taint while any selected node is open: after a drain, the cordon is expected.
func (a *Analyzer) Unplaced(p *record.Pod) NoNode {
	defer a.Sets.Release(a.Sets.Mark())
	r := a.Check(p)
	why := NoNode{Verdict: verdictFor(r.LastObstacle())}
	why.Pools = slice.Filter(a.fittingPools(p, r, why.Verdict), PoolFit.MayTake)
	if len(why.Pools) == 0 {
		why.Unknowns = a.unknownPools(p)
	}
	if selected := r.SelectedNodes(); selected.Any() && !selected.Intersects(r.Open()) {
		why.Verdict = Blocked
	}
	return why
}
