package schedule

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var nodeAffinity = filter{NotSelected, SelectorMismatch, func(q *query) outcome {
	return outcome{pass: q.selected, asked: q.selected}
}}

// selects mirrors nodeaffinity.RequiredNodeAffinity.Match, for all nodes at once. A property test holds the two equal.
func (s *Scheduler) selects(p *record.Placement) bitset.Set {
	nodes := s.meeting(p.Selector)
	if p.Terms == nil {
		return nodes
	}
	defer s.release(s.used)
	anyTerm := s.none()
	for _, term := range p.Terms {
		if !term.Invalid {
			anyTerm.Or(s.meeting(term.Requirements))
		}
	}
	return nodes.And(anyTerm)
}

// Selected counts the nodes that a placement allows.
func (s *Scheduler) Selected(p *record.Placement) int {
	defer s.release(s.used)
	return s.selects(p).Len()
}

func (s *Scheduler) meeting(requirements []record.Requirement) bitset.Set {
	nodes := s.copy(s.all)
	defer s.release(s.used)
	for _, r := range requirements {
		x, named := s.labelIndex(labelKey{r.Key, r.OnName}), s.none()
		switch r.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			for _, value := range r.Values {
				x.byValue[value].addTo(named)
			}
		case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
			named = x.labelled
		default:
			for _, d := range x.domains {
				if r.Accepts(d.value) {
					d.addTo(named)
				}
			}
		}
		if r.AcceptsAbsence() {
			nodes.AndNot(named)
		} else {
			nodes.And(named)
		}
	}
	return nodes
}
