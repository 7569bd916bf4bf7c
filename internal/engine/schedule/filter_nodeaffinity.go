package schedule

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

func filterNodeAffinity(q *query) outcome {
	return outcome{pass: q.selected, asked: q.selected}
}

// Selected counts the nodes that a placement allows.
func (s *Scheduler) Selected(p *record.Placement) int {
	defer s.Sets.Release(s.Sets.Mark())
	return s.selects(p).And(s.present).Len()
}

// selects mirrors nodeaffinity.RequiredNodeAffinity.Match, for all nodes at once. A property test holds the two equal.
func (s *Scheduler) selects(p *record.Placement) bitset.Set {
	nodes := s.meetingAll(p.Selector)
	if p.Terms == nil {
		return nodes
	}
	defer s.Sets.Release(s.Sets.Mark())
	anyTerm := s.Sets.None()
	for _, term := range p.Terms {
		if !term.Invalid {
			anyTerm.Or(s.meetingAll(term.Requirements))
		}
	}
	return nodes.And(anyTerm)
}

func (s *Scheduler) meetingAll(requirements []record.Requirement) bitset.Set {
	nodes := s.Sets.All()
	defer s.Sets.Release(s.Sets.Mark())
	for _, r := range requirements {
		if r.AcceptsAbsence() {
			nodes.AndNot(s.namedBy(r))
		} else {
			nodes.And(s.namedBy(r))
		}
	}
	return nodes
}

// namedBy returns the nodes that a requirement speaks of: those that it wants, or with NotIn and DoesNotExist those that it does not.
func (s *Scheduler) namedBy(r record.Requirement) bitset.Set {
	x := s.labelIndex(labelKey{r.Key, r.OnName})
	nodes := s.Sets.None()
	switch r.Operator {
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		return x.labelled
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		for _, value := range r.Values {
			if d := x.byValue[value]; d != nil {
				d.addTo(nodes)
			}
		}
	default:
		for _, d := range x.domains {
			if r.Accepts(d.value) {
				d.addTo(nodes)
			}
		}
	}
	return nodes
}
