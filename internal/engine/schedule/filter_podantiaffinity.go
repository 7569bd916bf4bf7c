package schedule

import (
	"cmp"
	"iter"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterPodAntiAffinity mirrors the scheduler's satisfyPodAntiAffinity and satisfyExistingPodsAntiAffinity.
func filterPodAntiAffinity(q *query) outcome {
	own := q.pod.Constraints.AntiAffinity
	existing := q.existingAntiAffinity()
	if len(own) == 0 && len(existing) == 0 {
		return outcome{}
	}
	a := &antiAffinityState{termMatcher: termMatcher{query: q}, resolvable: q.Sets.None()}
	var o outcome
	for i := range own {
		key := own[i].TopologyKey
		a.refuseDomains(&o, key, a.matching(&own[i]), Reason{Code: OwnAntiAffinity, Name: key})
	}
	for _, t := range existing {
		if a.covers(t.PodTerm, t.holder.Workload.Namespace, q.pod.Namespace()) {
			a.refuseDomains(&o, t.TopologyKey, q.seenPodsOf(t.holder), q.antiAffinityOf(t.holder))
		}
	}
	o.unknowns = a.unknowns()
	o.resolvable = func() bitset.Set { return a.resolvable }
	o.passesWithout = a.passesWithout
	return o
}

// existingAntiAffinity returns the terms of bound pods whose label selector picks the pod.
func (q *query) existingAntiAffinity() (found []heldTerm) {
	for _, held := range []heldTerms{q.pods().localAntiAffinity(q.pod.Namespace()), q.pods().wideAntiAffinity} {
		for t := range held.candidates(q.pod.Labels) {
			if t.Selector.Picks(q.pod) && len(q.podsOf(t.holder)) > 0 {
				found = append(found, t)
			}
		}
	}
	if q.explains {
		// A node gets the reason of the first term that refuses it, which must not depend on the order of a map.
		slices.SortFunc(found, func(a, b heldTerm) int {
			x := q.antiAffinityOf(a.holder)
			y := q.antiAffinityOf(b.holder)
			return cmp.Or(cmp.Compare(x.Code, y.Code), x.Workload.Compare(y.Workload))
		})
	}
	return found
}

func (q *query) antiAffinityOf(t *record.Template) Reason {
	if t.Workload.Namespace != q.pod.Namespace() {
		return Reason{Code: AntiAffinityOfOtherNamespace}
	}
	return Reason{Code: AntiAffinityOfWorkload, Workload: t.Workload}
}

type antiAffinityState struct {
	termMatcher
	// hosts has, for each topology key, the nodes with a bound pod that closes its domain.
	hosts      map[string]bitset.Set
	resolvable bitset.Set
}

// refuseDomains refuses the domains of some pods. A nominated pod closes only its own node.
func (a *antiAffinityState) refuseDomains(o *outcome, key string, pods iter.Seq[boundPod], reason Reason) {
	hosts := a.Sets.None()
	nominated := a.Sets.None()
	for b := range pods {
		if b.nominated {
			nominated.Add(b.node)
		} else {
			hosts.Add(b.node)
		}
		a.noteInTheWay(b, a.resolvable)
	}
	if !hosts.Any() && !nominated.Any() {
		return // without sorting the nodes into domains
	}
	x := a.label(key)
	a.refuse(o, a.domainsOf(x, hosts).Or(nominated.And(x.labelled)), reason)

	if a.hosts == nil {
		a.hosts = map[string]bitset.Set{}
	}
	if earlier := a.hosts[key]; earlier != nil {
		hosts.Or(earlier)
	}
	a.hosts[key] = hosts
}

func (a *antiAffinityState) passesWithout(node int, victims []*record.Pod) bool {
	defer a.Sets.Release(a.Sets.Mark())
	for key, hosts := range a.hosts {
		others := a.Sets.Copy(hosts)
		others.Remove(node)
		if d := a.label(key).of(node); d != nil && d.intersects(others) {
			return false
		}
	}
	return !a.anyPodLeft(node, victims, func(b boundPod) bool {
		return a.keepsAway(a.pod, b.Pod, node) || a.keepsAway(b.Pod, a.pod, node)
	})
}

// keepsAway reports whether one pod's anti-affinity forbids it to share a node with another.
func (a *antiAffinityState) keepsAway(owner, other *record.Pod, node int) bool {
	terms := owner.Constraints.AntiAffinity
	for i := range terms {
		if a.label(terms[i].TopologyKey).labelled.Has(node) && a.matches(&terms[i], owner, other) {
			return true
		}
	}
	return false
}
