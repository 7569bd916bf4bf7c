package schedule

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Cure is a set of taints that, once tolerated, would open nodes or pools to a pod.
type Cure struct {
	Taints []Blamed // in order
	Nodes  []int
	// Devices are the tainted ones that the pod would get on the first node. Only Explain fills them in.
	Devices []Barred
}

func (c *Cure) rank() (worst rank) {
	for i := range c.Taints {
		worst = max(worst, c.Taints[i].rank())
	}
	return worst
}

// added returns the tolerations with the cure's.
func (c *Cure) added(to *taint.Tolerations) *taint.Tolerations {
	list := slices.Clone(to.List)
	for _, t := range c.Taints {
		list = append(list, t.Toleration())
	}
	return taint.NewTolerations(list)
}

// cures returns the distinct cures of some closed nodes, down to a rank, the best rank first.
func (q *query) cures(nodes bitset.Set, worst rank) []Cure {
	match, freshFrom := q.Taints.Match(q.pod.Tolerations), q.pod.Since().Add(-freshFor)
	var cures []Cure
	if barred := q.barred(); barred != nil {
		cures, nodes = q.deviceCures(q.copy(nodes).And(barred), freshFrom), q.copy(nodes).AndNot(barred)
	}
	for _, g := range q.tainted.groups {
		var c Cure
		var members [][]*taint.Applied
		for i, node := range g.nodes {
			if nodes.Has(node) {
				c.Nodes, members = append(c.Nodes, node), append(members, g.applied[i])
			}
		}
		for i, id := range g.ids {
			if len(members) > 0 && !match.Any.Has(id) {
				b := blamedOn(members, i, freshFrom)
				b.ExampleNode = q.Nodes[c.Nodes[0]].Name
				c.Taints = append(c.Taints, b)
			}
		}
		if len(c.Taints) > 0 {
			cures = append(cures, c)
		}
	}
	return byRank(slice.Filter(merged(cures, nil), func(c Cure) bool { return c.rank() <= worst }))
}

func byRank(cures []Cure) []Cure {
	slices.SortStableFunc(cures, func(a, b Cure) int { return cmp.Compare(a.rank(), b.rank()) })
	return cures
}

// blamedOn sums up the i-th taint of each node.
func blamedOn(nodes [][]*taint.Applied, i int, freshFrom time.Time) Blamed {
	oldest, fresh := nodes[0][i], false
	for _, taints := range nodes {
		t := taints[i]
		if t.Since.Before(oldest.Since) {
			oldest = t
		}
		fresh = fresh || t.OnRunningNode && t.Class == taint.Custom && !t.Since.Before(freshFrom)
	}
	return Blamed{Applied: *oldest, Nodes: len(nodes), Fresh: fresh}
}

// merged joins the cures whose taints are shown alike, after fold if that is not nil.
func merged(cures []Cure, fold func(taint.Taint) taint.Taint) (distinct []Cure) {
	places := map[string]int{}
	var key []byte
	for _, c := range cures {
		c.Taints, key = slices.Clone(c.Taints), key[:0]
		for i := range c.Taints {
			if fold != nil {
				c.Taints[i].Taint = fold(c.Taints[i].Taint)
			}
		}
		slices.SortFunc(c.Taints, func(a, b Blamed) int { return a.Compare(b.Taint) })
		for _, t := range c.Taints {
			key = intern.Append(intern.Append(intern.Append(key, t.Key), t.Value), t.Effect)
		}
		at, known := places[string(key)]
		if !known {
			c.Nodes = slices.Clip(c.Nodes)
			places[string(key)], distinct = len(distinct), append(distinct, c)
			continue
		}
		distinct[at].Nodes = append(distinct[at].Nodes, c.Nodes...)
		for i, t := range c.Taints {
			distinct[at].Taints[i].merge(t)
		}
	}
	return distinct
}

// minimal drops each cure that contains another of no worse rank, so that a bystander taint is not blamed.
func minimal(cures []Cure) []Cure {
	byFirst := map[taint.Taint][]*Cure{}
	for i := range cures {
		byFirst[cures[i].Taints[0].Taint] = append(byFirst[cures[i].Taints[0].Taint], &cures[i])
	}
	return slice.Filter(cures, func(c Cure) bool {
		has := func(t Blamed) bool {
			return slices.ContainsFunc(c.Taints, func(u Blamed) bool { return u.Taint == t.Taint })
		}
		return len(c.Taints) == 1 || !slices.ContainsFunc(c.Taints, func(t Blamed) bool {
			return slices.ContainsFunc(byFirst[t.Taint], func(other *Cure) bool {
				return len(other.Taints) < len(c.Taints) && other.rank() <= c.rank() && !slices.ContainsFunc(other.Taints, func(t Blamed) bool { return !has(t) })
			})
		})
	})
}

// byRelevance puts first the cures that the pod nearly has, and then the newest.
func byRelevance(cures []Cure, ts *taint.Tolerations) []Cure {
	type ranked struct {
		Cure
		nearMiss bool
		arrived  time.Time
	}
	all := slice.Map(cures, func(c Cure) ranked {
		r := ranked{Cure: c}
		for i := range c.Taints {
			r.nearMiss, r.arrived = r.nearMiss || ts.NearlyTolerate(&c.Taints[i].Applied), order.Later(r.arrived, c.Taints[i].Since)
		}
		return r
	})
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(order.Bools(b.nearMiss, a.nearMiss), b.arrived.Compare(a.arrived), len(a.Taints)-len(b.Taints), len(b.Nodes)-len(a.Nodes))
	})
	return slice.Map(all, func(r ranked) Cure { return r.Cure })
}

// TaintsOf returns each taint of the cures once, in order.
func TaintsOf(cures []Cure) (all []Blamed) {
	places := map[taint.Taint]int{}
	for _, c := range cures {
		for _, t := range c.Taints {
			if at, known := places[t.Taint]; known {
				all[at].merge(t)
			} else {
				places[t.Taint], all = len(all), append(all, t)
			}
		}
	}
	slices.SortFunc(all, func(a, b Blamed) int { return a.Compare(b.Taint) })
	return all
}
