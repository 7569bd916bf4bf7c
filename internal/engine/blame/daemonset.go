package blame

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Exclusion counts the nodes that a DaemonSet's selector wants and a taint denies.
type Exclusion struct {
	Taint *taint.Taint
	Nodes int
}

// Exclusions returns, in order, the taints that keep a DaemonSet off nodes.
func (a *Analyzer) Exclusions(ds *record.DaemonSet) (all []Exclusion) {
	_, keptOff := a.Coverage(ds)
	if !keptOff.Any() {
		return nil
	}
	match := a.Taints.Match(ds.Pod.Tolerations)
	nodesByTaint := make([]int, len(a.Taints.Folded))
	for _, g := range a.TaintGroups() {
		wanted := 0
		for _, node := range g.Nodes {
			if keptOff.Has(node) {
				wanted++
			}
		}
		for _, id := range g.IDs {
			if !match.Any.Has(id) {
				nodesByTaint[a.Taints.FoldedOf[id]] += wanted
			}
		}
	}
	for i, nodes := range nodesByTaint {
		if nodes > 0 {
			all = append(all, Exclusion{Taint: &a.Taints.Folded[i], Nodes: nodes})
		}
	}
	return all
}

// MissedPools returns the pools whose nodes a DaemonSet could select, and would be kept off.
func (a *Analyzer) MissedPools(ds *record.DaemonSet) (missed []PoolFit) {
	if ds.NodeName != "" {
		return nil
	}
	for i := range a.Pools {
		pool := &a.Pools[i]
		// A pool's template may have a taint that its nodes lose once they have started.
		lasting := slice.Filter(ds.Pod.Tolerations.Untolerated(pool.Taints), func(t *taint.Applied) bool {
			return !slices.Contains(pool.StartupTaints, t.Actual)
		})
		if len(lasting) > 0 && pool.Allows(ds.Pod.Placement) {
			missed = append(missed, PoolFit{Pool: pool, Untolerated: lasting, Growth: pool.Growth})
		}
	}
	return missed
}
