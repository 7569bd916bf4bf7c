package schedule

import (
	"context"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// PlaceOnNodes gives each of the nodes a copy of a DaemonSet's pod, by preemption if need be. The attempts are in the order of the nodes.
func (s *Scheduler) PlaceOnNodes(ctx context.Context, p *record.Pod, nodes bitset.Set) (attempts []Attempt, err error) {
	defer s.release(s.used)
	// Unless the copies bear on each other, one check does for all nodes.
	c := p.Constraints
	bearing := len(c.Affinity)+len(c.AntiAffinity)+len(c.Spread)+len(p.Claims) > 0
	feasible, stale := s.none(), true
	var unknowns []Unknown
	for node := range nodes.All() {
		if ctx.Err() != nil {
			return attempts, ctx.Err()
		}
		used, a := s.used, Attempt{}
		if stale {
			f := s.query(p).check()
			copy(feasible, f.feasible())
			unknowns = f.unknowns()
		}
		if !feasible.Has(node) && p.Priority > s.index().lowestPriority {
			f, only := s.query(p).check(), s.none()
			if only.Add(node); f.preemptable(only).Any() {
				_, a.Victims = f.preempt(only)
			}
		}
		if stale = false; feasible.Has(node) || len(a.Victims) > 0 {
			for _, victim := range a.Victims {
				s.Remove(victim, node)
			}
			a.Pod = new(*p)
			s.Bind(a.Pod, node)
			a.Node, a.Unsure, a.Unknowns, stale = s.Nodes[node], len(unknowns) > 0, unknowns, bearing
		}
		attempts = append(attempts, a)
		s.release(used)
	}
	return attempts, nil
}
