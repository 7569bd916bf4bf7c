package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// TaintsOf returns a node's taints, with what SetTaints has done.
func (s *Scheduler) TaintsOf(node int) []taint.Applied { return s.current[node].Taints }

// SetTaints gives a node other taints, without the cost of a new scheduler. Checks and placing follow.
// Nodes, Taints and TaintGroups go on describing the cluster as it was, and so does any blame.
func (s *Scheduler) SetTaints(node int, taints []taint.Applied) {
	n := s.edit(node)
	apply := func(taints []taint.Applied, changed bool) {
		n.Taints = taints
		s.tainted.changed.Put(node, changed)
		clear(s.tainted.open)
		clear(s.tainted.evicting)
		s.generation++
	}
	before := n.Taints
	changedBefore := s.tainted.changed.Has(node)
	apply(taints, true)
	s.onRevert(func() { apply(before, changedBefore) })
}

// SetPresent takes a node out of the cluster, or brings it back. An absent node is neither
// feasible nor a domain of any spread. Its pods still count for affinity, so remove them first.
func (s *Scheduler) SetPresent(node int, present bool) {
	apply := func(present bool) {
		s.present.Put(node, present)
		s.generation++
	}
	before := s.present.Has(node)
	apply(present)
	s.onRevert(func() { apply(before) })
}
