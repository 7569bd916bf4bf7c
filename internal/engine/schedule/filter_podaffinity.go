package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterPodAffinity mirrors the scheduler's satisfyPodAffinity: one pod must match all the terms.
func filterPodAffinity(q *query) (o outcome) {
	terms := q.pod.Constraints.Affinity
	if len(terms) == 0 {
		return o
	}
	a := &affinityState{termMatcher: termMatcher{query: q}, terms: terms, hosts: q.Sets.None()}
	for b := range a.matching(&terms[0]) {
		if !b.nominated && !a.hosts.Has(b.node) && a.matchesAll(terms[1:], b.Pod) {
			a.hosts.Add(b.node)
		}
	}
	a.matchesItself = a.matchesAll(terms, q.pod)
	if a.lacksNamespaces {
		return outcome{unknowns: a.unknowns()}
	}

	first := a.isFirst(a.hosts)
	for _, t := range terms {
		x := q.label(t.TopologyKey)
		q.require(&o, x.labelled, Reason{Code: AffinityLabelMissing, Name: t.TopologyKey})
		if !first {
			q.require(&o, q.domainsOf(x, a.hosts), Reason{Code: AffinityFindsNoPod, Name: t.TopologyKey})
		}
	}
	o.asked = o.pass
	o.passesWithout = a.passesWithout
	return o
}

type affinityState struct {
	termMatcher
	terms []record.PodTerm
	// hosts has the nodes with a pod that matches all the terms.
	hosts         bitset.Set
	matchesItself bool
}

func (a *affinityState) matchesAll(terms []record.PodTerm, p *record.Pod) bool {
	for i := range terms {
		if !a.matches(&terms[i], a.pod, p) {
			return false
		}
	}
	return true
}

// isFirst reports the first of a group that wants to be together, which may go to any domain.
func (a *affinityState) isFirst(hosts bitset.Set) bool {
	hasMatch := func(t record.PodTerm) bool { return a.label(t.TopologyKey).labelled.Intersects(hosts) }
	return a.matchesItself && !slices.ContainsFunc(a.terms, hasMatch)
}

func (a *affinityState) passesWithout(node int, victims []*record.Pod) bool {
	defer a.Sets.Release(a.Sets.Mark())
	isMatch := func(b boundPod) bool { return !b.nominated && a.matchesAll(a.terms, b.Pod) }
	hosts := a.Sets.Copy(a.hosts)
	if hosts.Has(node) && !a.anyPodLeft(node, victims, isMatch) {
		hosts.Remove(node)
	}
	first := a.isFirst(hosts)
	for _, t := range a.terms {
		d := a.label(t.TopologyKey).of(node)
		if d == nil || !first && !d.intersects(hosts) {
			return false
		}
	}
	return true
}
