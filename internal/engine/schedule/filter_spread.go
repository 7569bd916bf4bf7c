package schedule

import (
	"maps"
	"math"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// topologySpread mirrors the scheduler's PodTopologySpread.
var topologySpread = filter{Spread, SpreadSkewed, func(q *query) (o outcome) {
	constraints := q.pod.Constraints.Spread
	if len(constraints) == 0 {
		return o
	}
	for _, c := range constraints {
		q.require(&o, q.label(c.TopologyKey).labelled, Reason{Code: SpreadLabelMissing, Name: c.TopologyKey})
	}
	labelled := q.copy(o.pass)
	for i := range constraints {
		c, eligible := &constraints[i], q.copy(labelled)
		if c.HonorsNodeAffinity {
			eligible.And(q.selected)
		}
		if q.honorTaints {
			eligible.And(q.tolerated)
		} else if c.HonorsTaints {
			eligible.And(q.withBareCordons(q.tolerated))
		}
		q.refuse(&o, q.skewed(&o, c, eligible), Reason{Code: SpreadSkewed, Name: c.TopologyKey, MaxSkew: c.MaxSkew, MinDomains: c.MinDomains})
	}
	return o
}}

// withBareCordons adds the nodes that only a cordon without its taint closes: nodeTaintsPolicy reads taints alone.
func (q *query) withBareCordons(nodes bitset.Set) bitset.Set {
	nodes = q.copy(nodes)
	for _, node := range q.tainted.bareCordons {
		if left := q.tolerations.Untolerated(q.Nodes[node].Taints); len(left) == 1 && left[0].IsCordon() {
			nodes.Add(node)
		}
	}
	return nodes
}

// skewed returns the nodes where the pod would exceed the constraint's maxSkew.
func (q *query) skewed(o *outcome, c *record.Spread, eligible bitset.Set) bitset.Set {
	x, nodes := q.label(c.TopologyKey), q.none()
	if c.Selector.Empty() {
		return nodes // the scheduler counts no pod for it
	}
	counts, nominees := map[*domain]int{}, map[int]int{}
	for b := range q.picked(q.pod.Namespace(), c.Selector) {
		switch {
		case !eligible.Has(b.node):
		case b.Is(record.Terminating):
			q.conflict(o, b)
		case q.nominee(b):
			nominees[b.node]++
		default:
			counts[x.of(b.node)]++
			q.conflict(o, b)
		}
	}
	// The scheduler subtracts a terminating victim, though it never counted it, and preempts on the strength of that.
	for _, p := range q.victims {
		if p.Is(record.Terminating) && eligible.Has(q.victimsOn) && p.Namespace() == q.pod.Namespace() && c.Selector.Picks(p) {
			counts[x.of(q.victimsOn)]--
		}
	}
	slack := c.MaxSkew
	if c.Selector.Picks(q.pod) {
		slack--
	}
	allowed := slack + minimum(x, counts, eligible, c.MinDomains)
	for d, count := range counts {
		if count > allowed {
			d.addTo(nodes)
		}
	}
	for node, more := range nominees {
		if d := x.of(node); counts[d]+more > allowed {
			with := maps.Clone(counts)
			if with[d] += more; with[d] > slack+minimum(x, with, eligible, c.MinDomains) {
				nodes.Add(node)
			}
		}
	}
	return nodes
}

// minimum returns the count of the emptiest domain, given the counts of those that have any pod.
func minimum(x *labelIndex, counts map[*domain]int, eligible bitset.Set, minDomains int) int {
	if len(counts) < max(minDomains, 1) {
		return 0
	}
	least := math.MaxInt
	for _, d := range x.domains {
		if count, counted := counts[d]; counted {
			least = min(least, count)
		} else if d.intersects(eligible) {
			return 0
		}
	}
	return least
}
