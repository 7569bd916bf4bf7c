package report

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Risks lists the kinds of findings that are about a toleration.
func Risks() []Kind { return slices.Clone(risks) }

// RiskFinder returns what finds the risks of a pod that has no node yet, and so may land on any that it selects.
func RiskFinder(snapshot *state.Snapshot, s *schedule.Scheduler) func(*record.Pod) []Kind {
	guarded := map[int][]taint.Applied{}
	for node, n := range snapshot.Nodes {
		if guards := gpuGuards(n); len(guards) > 0 {
			guarded[node] = guards
		}
	}
	return func(p *record.Pod) []Kind {
		found := RisksOf(p.Tolerations)
		if len(guarded) == 0 || slices.Contains(found, ToleratesAll) {
			return found
		}
		open, _ := s.Coverage(&record.DaemonSet{Pod: p})
		for node, guards := range guarded {
			if open.Has(node) && wastesGPUNode(p, guards) {
				return append(found, OnGPUNodeWithoutGPU)
			}
		}
		return found
	}
}
