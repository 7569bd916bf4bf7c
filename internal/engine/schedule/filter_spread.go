package schedule

import (
	"math"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterTopologySpread mirrors the scheduler's PodTopologySpread.
func filterTopologySpread(q *query) (o outcome) {
	constraints := q.pod.Constraints.Spread
	if len(constraints) == 0 {
		return o
	}
	for _, c := range constraints {
		q.require(&o, q.label(c.TopologyKey).labelled, Reason{Code: SpreadLabelMissing, Name: c.TopologyKey})
	}
	state := &spreadState{query: q, labelled: q.Sets.Copy(o.pass)}
	for i := range constraints {
		c := &constraints[i]
		if c.Selector.Empty() {
			continue // the scheduler counts no pod for it
		}
		limit := q.newSkewLimit(c, q.eligibleFor(c, state.labelled))
		state.limits = append(state.limits, limit)
		q.refuse(&o, state.skewed(limit), Reason{Code: SpreadSkewed, Name: c.TopologyKey, MaxSkew: c.MaxSkew, MinDomains: c.MinDomains})
	}
	o.resolvable = state.resolvable
	o.passesWithout = state.passesWithout
	return o
}

// SpreadDomains returns the values of a topology key whose domains have a node where the pod's spread holds.
func (r *Result) SpreadDomains(key string) (values []string) {
	for _, d := range r.label(key).domains {
		if d.intersects(r.outcomes[topologySpread].pass) {
			values = append(values, d.value)
		}
	}
	return values
}

// eligibleFor mirrors matchNodeInclusionPolicies: it returns the nodes that take part in a constraint.
func (q *query) eligibleFor(c *record.Spread, labelled bitset.Set) bitset.Set {
	eligible := q.Sets.Copy(labelled).And(q.present)
	if c.HonorsNodeAffinity {
		eligible.And(q.selected)
	}
	switch {
	case q.honorTaints:
		eligible.And(q.tolerated)
	case c.HonorsTaints:
		eligible.And(q.toleratedButForBareCordons())
	}
	return eligible
}

// toleratedButForBareCordons adds the nodes that only a cordon without its taint closes: nodeTaintsPolicy reads taints alone.
func (q *query) toleratedButForBareCordons() bitset.Set {
	nodes := q.Sets.Copy(q.tolerated)
	for _, node := range q.tainted.bareCordons {
		left := q.tolerations.Untolerated(q.TaintsOf(node))
		if len(left) == 1 && left[0].IsCordon() {
			nodes.Add(node)
		}
	}
	return nodes
}

// skewLimit says how many matching pods a domain may have before the pod joins it.
type skewLimit struct {
	*spreadCounts
	// slack is maxSkew, less the pod itself if it matches.
	slack int
	// emptiest is the domain with the fewest pods. least is its count, and nextLeast the lowest of the others'.
	// These mirror the scheduler's criticalPaths.
	emptiest         *domain
	least, nextLeast int
}

// noOtherDomain is the lowest count among no domains: so high that any skew is allowed.
const noOtherDomain = math.MaxInt32 / 2

func (q *query) newSkewLimit(c *record.Spread, eligible bitset.Set) *skewLimit {
	l := &skewLimit{spreadCounts: q.countSpread(c, eligible), slack: c.MaxSkew, least: noOtherDomain, nextLeast: noOtherDomain}
	if c.Selector.Picks(q.pod) {
		l.slack--
	}
	domains := 0
	for _, d := range l.labels.domains {
		if !d.intersects(eligible) {
			continue
		}
		domains++
		if count := l.byDomain[d]; count < l.least {
			l.nextLeast = l.least
			l.least = count
			l.emptiest = d
		} else {
			l.nextLeast = min(l.nextLeast, count)
		}
		if l.nextLeast == 0 {
			break // two domains are empty, and no other can matter
		}
	}
	if domains < c.MinDomains {
		l.least = 0
		l.nextLeast = 0
	}
	return l
}

// allows reports whether the pod may join a domain whose count has changed by some pods.
func (l *skewLimit) allows(d *domain, change int) bool {
	leastOfOthers := l.least
	if d == l.emptiest {
		leastOfOthers = l.nextLeast
	}
	return l.byDomain[d]+change-leastOfOthers <= l.slack
}

type spreadState struct {
	*query
	// labelled has the nodes with every constraint's topology key.
	labelled bitset.Set
	limits   []*skewLimit
}

// skewed returns the nodes where the pod would exceed one constraint's maxSkew.
func (s *spreadState) skewed(l *skewLimit) bitset.Set {
	nodes := s.Sets.None()
	for d := range l.byDomain {
		if !l.allows(d, 0) {
			d.addTo(nodes)
		}
	}
	for node := range s.pods().nominated {
		if s.labelled.Has(node) && !s.allowsOn(l, node, nil) {
			nodes.Add(node)
		}
	}
	return nodes
}

// allowsOn judges one node, with the pods that are nominated for it and without the victims.
func (s *spreadState) allowsOn(l *skewLimit, node int, victims []*record.Pod) bool {
	change := 0
	for _, p := range s.pods().nominated[node] {
		if s.sees(boundPod{Pod: p, node: node, nominated: true}) && l.matches(p, node) {
			change++
		}
	}
	// The scheduler subtracts even a terminating victim, which it never counted, and preempts on the strength of that.
	for _, p := range victims {
		if l.matches(p, node) {
			change--
		}
	}
	return l.allows(l.labels.of(node), change)
}

func (s *spreadState) passesWithout(node int, victims []*record.Pod) bool {
	refuses := func(l *skewLimit) bool { return !s.allowsOn(l, node, victims) }
	return s.labelled.Has(node) && !slices.ContainsFunc(s.limits, refuses)
}

func (s *spreadState) resolvable() bitset.Set {
	nodes := s.Sets.None()
	for _, l := range s.limits {
		for b := range s.picked(l.namespace, l.constraint.Selector) {
			if l.eligible.Has(b.node) {
				s.noteInTheWay(b, nodes)
			}
		}
	}
	return nodes
}
