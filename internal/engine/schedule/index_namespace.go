package schedule

import (
	"iter"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// namespacePods is one namespace's part of the podIndex.
type namespacePods struct {
	templates []*record.Template
	// These are nil until they are asked for.
	byLabel      map[string]templatesByValue
	byClaim      map[string][]boundPod
	antiAffinity heldTerms
}

type templatesByValue map[string][]*record.Template

func (m templatesByValue) add(key string, t *record.Template) {
	if value, labelled := t.Labels.Lookup(key); labelled {
		m[value] = append(m[value], t)
	}
}

func (ns *namespacePods) addTemplate(t *record.Template) {
	ns.templates = append(ns.templates, t)
	for key, byValue := range ns.byLabel {
		byValue.add(key, t)
	}
	if ns.antiAffinity != nil {
		ns.antiAffinity.add(t, (*record.PodTerm).Local)
	}
}

func (ns *namespacePods) addClaims(b boundPod) {
	for _, c := range b.Claims {
		ns.byClaim[c.Name] = append(ns.byClaim[c.Name], b)
	}
}

// usersOf returns the pods that mount a claim.
func (s *Scheduler) usersOf(claim record.Key) []boundPod {
	ns := s.pods().byNamespace[claim.Namespace]
	if ns == nil {
		return nil
	}
	if ns.byClaim == nil {
		ns.byClaim = map[string][]boundPod{}
		for _, t := range ns.templates {
			if !t.MountsClaims {
				continue
			}
			for _, b := range s.podsOf(t) {
				ns.addClaims(b)
			}
		}
	}
	return ns.byClaim[claim.Name]
}

// candidates narrows the templates that a selector could pick.
func (ns *namespacePods) candidates(selector record.Selector) (found []*record.Template) {
	key, values := selector.Anchor()
	if key == "" {
		return ns.templates
	}
	byValue := ns.labelled(key)
	for _, value := range values {
		found = append(found, byValue[value]...)
	}
	return found
}

func (ns *namespacePods) labelled(key string) templatesByValue {
	if ns.byLabel == nil {
		ns.byLabel = map[string]templatesByValue{}
	}
	if ns.byLabel[key] == nil {
		ns.byLabel[key] = templatesByValue{}
		for _, t := range ns.templates {
			ns.byLabel[key].add(key, t)
		}
	}
	return ns.byLabel[key]
}

// picked yields the pods of a namespace that a selector picks and the query sees.
func (q *query) picked(namespace string, selector record.Selector) iter.Seq[boundPod] {
	return func(yield func(boundPod) bool) {
		ns := q.pods().byNamespace[namespace]
		if ns == nil {
			return
		}
		byTemplate := selector.ByTemplate()
		for _, t := range ns.candidates(selector) {
			if byTemplate && !selector.Matches(t.Labels) {
				continue
			}
			for _, b := range q.podsOf(t) {
				picked := byTemplate || selector.Picks(b.Pod)
				if picked && q.sees(b) && !yield(b) {
					return
				}
			}
		}
	}
}
