package report

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Exclusion is a taint that keeps a DaemonSet off nodes that it selects, or off those that pools would add.
type Exclusion struct {
	DaemonSet record.Workload
	*taint.Taint
	Nodes int
	Pools []string
}

func (b *builder) addExclusions() {
	for _, ds := range b.DaemonSets() {
		b.Exclusions = append(b.Exclusions, ExclusionsOf(b.analyzer, ds)...)
	}
}

// ExclusionsOf returns what keeps one DaemonSet off nodes and pools.
func ExclusionsOf(s *blame.Analyzer, ds *record.DaemonSet) (all []Exclusion) {
	for _, e := range s.Exclusions(ds) {
		all = append(all, Exclusion{DaemonSet: ds.Pod.Workload, Taint: e.Taint, Nodes: e.Nodes})
	}
	for _, pool := range s.MissedPools(ds) {
		for _, t := range pool.Untolerated {
			i := slices.IndexFunc(all, func(e Exclusion) bool { return *e.Taint == t.Taint })
			if i < 0 {
				i = len(all)
				all = append(all, Exclusion{DaemonSet: ds.Pod.Workload, Taint: &t.Taint})
			}
			all[i].Pools = append(all[i].Pools, pool.String())
		}
	}
	return all
}
