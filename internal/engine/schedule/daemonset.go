package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Coverage mirrors the controller's NodeShouldRunDaemonPod. It returns the nodes that a DaemonSet
// selects, split into those that it would start a pod on and those that a taint keeps it off.
func (s *Scheduler) Coverage(ds *record.DaemonSet) (covered, keptOff bitset.Set) {
	defer s.release(s.used)
	wanted := s.selects(ds.Pod.Placement)
	if ds.NodeName != "" {
		wanted.And(s.named(ds.NodeName))
	}
	open := s.OpenTo(ds.Pod.Tolerations)
	return slices.Clone(wanted).And(open), slices.Clone(wanted).AndNot(open)
}

// Exclusion counts the nodes that a DaemonSet's selector wants and a taint denies.
type Exclusion struct {
	Taint *taint.Taint
	Nodes int
}

// Exclusions returns, in order, the taints that keep a DaemonSet off nodes.
func (s *Scheduler) Exclusions(ds *record.DaemonSet) (all []Exclusion) {
	_, keptOff := s.Coverage(ds)
	if !keptOff.Any() {
		return nil
	}
	match, nodes := s.Taints.Match(ds.Pod.Tolerations), make([]int, len(s.Taints.Folded))
	for _, g := range s.tainted.groups {
		wanted := 0
		for _, node := range g.nodes {
			if keptOff.Has(node) {
				wanted++
			}
		}
		for _, id := range g.ids {
			if !match.Any.Has(id) {
				nodes[s.Taints.FoldedOf[id]] += wanted
			}
		}
	}
	for folded, n := range nodes {
		if n > 0 {
			all = append(all, Exclusion{&s.Taints.Folded[folded], n})
		}
	}
	return all
}

// MissedPools returns the pools whose nodes a DaemonSet could select, and would be kept off.
func (s *Scheduler) MissedPools(ds *record.DaemonSet) []PoolFit {
	var fits []PoolFit
	for i := range s.Pools {
		if pool := &s.Pools[i]; ds.NodeName == "" && pool.allowsAll([]*record.Placement{ds.Pod.Placement}) {
			fits = append(fits, PoolFit{pool, ds.Pod.Tolerations.Untolerated(pool.Taints)})
		}
	}
	return slice.Filter(fits, func(p PoolFit) bool { return !p.suits() })
}
