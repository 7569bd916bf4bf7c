package schedule

import (
	"iter"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// namespacePods is one namespace's part of the podIndex.
type namespacePods struct {
	all []*record.Template
	// These are nil until they are asked for.
	byLabel   map[string]map[string][]*record.Template
	byClaim   map[string][]bound
	repelling heldTerms
}

func (ns *namespacePods) addClaims(b bound) {
	for _, c := range b.Claims {
		ns.byClaim[c.Name] = append(ns.byClaim[c.Name], b)
	}
}

// users returns the pods that mount a claim.
func (s *Scheduler) users(claim record.Key) []bound {
	ns := s.index().byNamespace[claim.Namespace]
	if ns == nil {
		return nil
	}
	if ns.byClaim == nil {
		ns.byClaim = map[string][]bound{}
		for _, t := range ns.all {
			if t.MountsClaims {
				for _, b := range s.podsOf(t) {
					ns.addClaims(b)
				}
			}
		}
	}
	return ns.byClaim[claim.Name]
}

// repellingIn returns the terms that apply in their own namespace alone.
func (x *podIndex) repellingIn(namespace string) heldTerms {
	ns := x.byNamespace[namespace]
	if ns == nil {
		return nil
	}
	if ns.repelling == nil {
		ns.repelling = heldTerms{}
		for _, t := range ns.all {
			ns.repelling.add(t, true)
		}
	}
	return ns.repelling
}

func fileUnder(byValue map[string][]*record.Template, key string, t *record.Template) {
	if value, ok := t.Labels.Lookup(key); ok {
		byValue[value] = append(byValue[value], t)
	}
}

// candidates narrows the templates that a selector could pick.
func (ns *namespacePods) candidates(selector record.Selector) (found []*record.Template) {
	key, values := selector.Anchor()
	if key == "" {
		return ns.all
	}
	if ns.byLabel[key] == nil {
		if ns.byLabel == nil {
			ns.byLabel = map[string]map[string][]*record.Template{}
		}
		ns.byLabel[key] = map[string][]*record.Template{}
		for _, t := range ns.all {
			fileUnder(ns.byLabel[key], key, t)
		}
	}
	for _, value := range values {
		found = append(found, ns.byLabel[key][value]...)
	}
	return found
}

// picked yields the pods of a namespace that a selector picks and the query sees.
func (q *query) picked(namespace string, selector record.Selector) iter.Seq[bound] {
	return func(yield func(bound) bool) {
		ns := q.index().byNamespace[namespace]
		if ns == nil {
			return
		}
		alike := selector.ByTemplate()
		for _, t := range ns.candidates(selector) {
			if alike && !selector.Matches(t.Labels) {
				continue
			}
			for _, b := range q.podsOf(t) {
				if (alike || selector.Picks(b.Pod)) && q.sees(b) && !yield(b) {
					return
				}
			}
		}
	}
}
