package schedule

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// interPodAffinity mirrors the scheduler's satisfyPodAffinity: one pod must match all the terms.
var interPodAffinity = filter{PodAffinity, NoReason, func(q *query) (o outcome) {
	terms := q.pod.Constraints.Affinity
	if len(terms) == 0 {
		return o
	}
	matchesAll := func(p *record.Pod) bool {
		return !slices.ContainsFunc(terms, func(t record.PodTerm) bool {
			return !t.Selector.Picks(p) || !q.covers(&o, &t, q.pod.Namespace(), p.Namespace())
		})
	}
	near := slice.Map(terms, func(record.PodTerm) bitset.Set { return q.none() })
	for b := range q.matching(&o, &terms[0]) {
		if !q.nominee(b) && (len(terms) == 1 || matchesAll(b.Pod)) {
			for i := range terms {
				q.addDomain(near[i], terms[i].TopologyKey, b.node)
			}
		}
	}
	// The first of a group that wants to be together may go anywhere.
	first := !slices.ContainsFunc(near, bitset.Set.Any) && matchesAll(q.pod)
	if o.unknown != nil {
		return o
	}
	for i, t := range terms {
		q.require(&o, q.label(t.TopologyKey).labelled, Reason{Code: AffinityLabelMissing, Name: t.TopologyKey})
		if !first {
			q.require(&o, near[i], Reason{Code: AffinityFindsNoPod, Name: t.TopologyKey})
		}
	}
	o.asked = o.pass
	return o
}}

// interPodAntiAffinity holds the pod to its own terms, and to those of the pods that are there.
var interPodAntiAffinity = filter{PodAffinity, NoReason, func(q *query) (o outcome) {
	terms, local, foreign := q.pod.Constraints.AntiAffinity, q.index().repellingIn(q.pod.Namespace()), q.index().repelling
	if len(terms)+len(local)+len(foreign) == 0 {
		return o
	}
	barred := q.none()
	bar := func(term *record.PodTerm, b bound) {
		if !q.nominee(b) {
			q.addDomain(barred, term.TopologyKey, b.node)
		} else if q.label(term.TopologyKey).labelled.Has(b.node) {
			barred.Add(b.node)
		}
		q.conflict(&o, b)
	}
	for i := range terms {
		for b := range q.matching(&o, &terms[i]) {
			bar(&terms[i], b)
		}
		q.refuse(&o, barred, Reason{Code: OwnAntiAffinity, Name: terms[i].TopologyKey})
	}
	heed := func(l label) {
		for _, t := range slices.Concat(local[l], foreign[l]) {
			if !t.Selector.Picks(q.pod) || len(q.podsOf(t.holder)) == 0 || !q.covers(&o, t.PodTerm, t.holder.Workload.Namespace, q.pod.Namespace()) {
				continue
			}
			for _, b := range q.podsOf(t.holder) {
				if q.sees(b) {
					bar(t.PodTerm, b)
				}
			}
			q.refuse(&o, barred, q.antiAffinityOf(t.holder))
		}
	}
	heed(label{})
	for key, value := range q.pod.Labels.All() {
		heed(label{key, value})
	}
	return o
}}

func (q *query) antiAffinityOf(t *record.Template) Reason {
	if t.Workload.Namespace != q.pod.Namespace() {
		return Reason{Code: AntiAffinityOfOtherNamespace}
	}
	return Reason{Code: AntiAffinityOfWorkload, Workload: t.Workload}
}

func (s *Scheduler) addDomain(to bitset.Set, key string, node int) { s.label(key).of(node).addTo(to) }

// matching yields the bound pods that one of the pod's own terms picks.
func (q *query) matching(o *outcome, term *record.PodTerm) iter.Seq[bound] {
	if term.Local() {
		return q.picked(q.pod.Namespace(), term.Selector)
	}
	return func(yield func(bound) bool) {
		for namespace := range q.index().byNamespace {
			for b := range q.picked(namespace, term.Selector) {
				if !q.covers(o, term, q.pod.Namespace(), namespace) {
					break
				}
				if !yield(b) {
					return
				}
			}
		}
	}
}

// covers reports whether a term of a pod in the namespace owner applies in another.
func (q *query) covers(o *outcome, term *record.PodTerm, owner, namespace string) bool {
	switch {
	case slices.Contains(term.Namespaces, namespace):
		return true
	case term.NamespaceSelector == nil:
		return len(term.Namespaces) == 0 && owner == namespace
	case term.NamespaceSelector.Empty():
		return true
	}
	namespaces, known := record.Namespaces.In(q.Objects)
	if !known {
		o.unknown = &Unknown{Demand: PodTerms, Resource: string(record.Namespaces)}
		return false
	}
	if ns := namespaces[record.Key{Name: namespace}]; ns != nil {
		return term.NamespaceSelector.Matches(ns.Labels)
	}
	return term.NamespaceSelector.Matches(record.NewLabels(map[string]string{corev1.LabelMetadataName: namespace}))
}
