package schedule

import (
	"iter"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// heldTerms has required anti-affinity terms, under a label that a pod must have for them to match, or under none.
type heldTerms map[label][]heldTerm

type label struct{ key, value string }

// heldTerm is a term, and the template whose pods have it.
type heldTerm struct {
	*record.PodTerm
	holder *record.Template
}

func isWide(t *record.PodTerm) bool { return !t.Local() }

// add files those of a template's terms that belong here.
func (h heldTerms) add(t *record.Template, belongs func(*record.PodTerm) bool) {
	for i := range t.Constraints.AntiAffinity {
		term := &t.Constraints.AntiAffinity[i]
		if !belongs(term) {
			continue
		}
		key, values := term.Selector.Anchor()
		if key == "" {
			values = []string{""}
		}
		for _, value := range values {
			l := label{key, value}
			h[l] = append(h[l], heldTerm{term, t})
		}
	}
}

// candidates yields the terms that could pick a pod with these labels.
func (h heldTerms) candidates(labels record.Labels) iter.Seq[heldTerm] {
	return func(yield func(heldTerm) bool) {
		if len(h) == 0 {
			return
		}
		terms := slices.Clip(h[label{}])
		for key, value := range labels.All() {
			terms = append(terms, h[label{key, value}]...)
		}
		slices.Values(terms)(yield)
	}
}

// localAntiAffinity returns the terms that apply in their own namespace alone.
func (x *podIndex) localAntiAffinity(namespace string) heldTerms {
	ns := x.byNamespace[namespace]
	if ns == nil {
		return nil
	}
	if ns.antiAffinity == nil {
		ns.antiAffinity = heldTerms{}
		for _, t := range ns.templates {
			ns.antiAffinity.add(t, (*record.PodTerm).Local)
		}
	}
	return ns.antiAffinity
}
