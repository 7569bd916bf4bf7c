package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// PlaceOnEach gives each of the nodes a copy of a DaemonSet's pod, by preemption if need be. The attempts are in the order of the nodes.
func (s *Scheduler) PlaceOnEach(p *record.Pod, nodes bitset.Set) (attempts []Attempt) {
	defer s.release(s.used)
	// Unless the copies bear on each other, one check does for all nodes.
	c := p.Constraints
	bearing := len(c.Affinity)+len(c.AntiAffinity)+len(c.Spread)+len(p.Claims) > 0
	feasible, unsure, stale := s.none(), false, true
	for node := range nodes.All() {
		used, a := s.used, Attempt{}
		if stale {
			f := s.query(p).check()
			copy(feasible, f.feasible())
			unsure = len(f.unknowns()) > 0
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
			s.Bind(new(*p), node)
			a.Node, a.Unsure, stale = s.Nodes[node], unsure, bearing
		}
		attempts = append(attempts, a)
		s.release(used)
	}
	return attempts
}
