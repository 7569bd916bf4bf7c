package blame

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Cure is a set of taints that, once tolerated, would open nodes or pools to a pod.
type Cure struct {
	Taints []Blamed // in order
	Nodes  []int
}

// newCure starts a cure that opens nothing yet.
func newCure(taints []*taint.Applied) Cure {
	return Cure{Taints: slice.Map(taints, func(t *taint.Applied) Blamed { return Blamed{Applied: *t} })}
}

// addNode counts a node that has the cure's taints, which are given in the same order.
func (c *Cure) addNode(node int, name string, taints []*taint.Applied, freshFrom time.Time) {
	c.Nodes = append(c.Nodes, node)
	for i, t := range taints {
		b := &c.Taints[i]
		b.Nodes++
		b.ExampleNode = cmp.Or(b.ExampleNode, name)
		if t.Since.Before(b.Since) {
			b.Applied = *t
		}
		if mayBeFresh(t) && !t.Since.Before(freshFrom) {
			b.Fresh = true
		}
	}
}

func (c *Cure) addPool(name string) {
	for i := range c.Taints {
		c.Taints[i].Pools = append(c.Taints[i].Pools, name)
	}
}

// rank is that of the cure's least likely taint.
func (c *Cure) rank() (worst rank) {
	for i := range c.Taints {
		worst = max(worst, c.Taints[i].rank())
	}
	return worst
}

// addedTo returns the tolerations with the cure's.
func (c *Cure) addedTo(ts *taint.Tolerations) *taint.Tolerations {
	list := slices.Clone(ts.List)
	for _, t := range c.Taints {
		list = append(list, t.Toleration())
	}
	return taint.NewTolerations(list)
}

// contains reports whether the cure has all of another's taints.
func (c *Cure) contains(other *Cure) bool {
	for i := range other.Taints {
		if !slices.ContainsFunc(c.Taints, func(b Blamed) bool { return b.Taint == other.Taints[i].Taint }) {
			return false
		}
	}
	return true
}

// joined returns the cure that is all of these at once.
func joined(cures []Cure) Cure {
	all := Cure{Taints: TaintsOf(cures)}
	for _, c := range cures {
		all.Nodes = append(all.Nodes, c.Nodes...)
	}
	return all
}

// TaintsOf returns each taint of the cures once, in order.
func TaintsOf(cures []Cure) (all []Blamed) {
	places := map[taint.Taint]int{}
	for _, c := range cures {
		for i := range c.Taints {
			t := &c.Taints[i]
			if at, known := places[t.Taint]; known {
				all[at].merge(t)
				continue
			}
			places[t.Taint] = len(all)
			all = append(all, *t)
		}
	}
	slices.SortFunc(all, byTaint)
	return all
}

// folded returns the cures with their taints shown another way, and merged where that makes them alike.
func folded(cures []Cure, fold func(taint.Taint) taint.Taint) []Cure {
	return merged(slice.Map(cures, func(c Cure) Cure {
		c.Taints = slices.Clone(c.Taints)
		for i := range c.Taints {
			c.Taints[i].Taint = fold(c.Taints[i].Taint)
		}
		return c
	}))
}

// merged joins the cures whose taints are shown alike. It takes their lists of taints over.
func merged(cures []Cure) (distinct []Cure) {
	places := map[string]int{}
	var key []byte
	for _, c := range cures {
		slices.SortFunc(c.Taints, byTaint)
		key = key[:0]
		for i := range c.Taints {
			key = intern.Append(key, c.Taints[i].Key)
			key = intern.Append(key, c.Taints[i].Value)
			key = intern.Append(key, c.Taints[i].Effect)
		}
		at, known := places[string(key)]
		if !known {
			c.Nodes = slices.Clip(c.Nodes)
			places[string(key)] = len(distinct)
			distinct = append(distinct, c)
			continue
		}
		distinct[at].Nodes = append(distinct[at].Nodes, c.Nodes...)
		for i := range c.Taints {
			distinct[at].Taints[i].merge(&c.Taints[i])
		}
	}
	return distinct
}

// minimal drops each cure that contains another of no worse rank, so that a bystander taint is not blamed.
func minimal(cures []Cure) []Cure {
	byFirstTaint := map[taint.Taint][]*Cure{}
	for i := range cures {
		first := cures[i].Taints[0].Taint
		byFirstTaint[first] = append(byFirstTaint[first], &cures[i])
	}
	return slice.Filter(cures, func(c Cure) bool {
		for i := range c.Taints {
			for _, other := range byFirstTaint[c.Taints[i].Taint] {
				if len(other.Taints) < len(c.Taints) && other.rank() <= c.rank() && c.contains(other) {
					return false
				}
			}
		}
		return true
	})
}

// byRelevance puts first the cures that the pod nearly has, and then the newest.
func byRelevance(cures []Cure, ts *taint.Tolerations) []Cure {
	type scored struct {
		Cure
		nearMiss bool
		arrived  time.Time
	}
	all := slice.Map(cures, func(c Cure) scored {
		s := scored{Cure: c}
		for i := range c.Taints {
			t := &c.Taints[i].Applied
			s.nearMiss = s.nearMiss || ts.NearlyTolerate(t)
			s.arrived = order.Later(s.arrived, t.Since)
		}
		return s
	})
	slices.SortFunc(all, func(a, b scored) int {
		likelier := cmp.Or(
			order.Bools(b.nearMiss, a.nearMiss),
			b.arrived.Compare(a.arrived),
			cmp.Compare(len(a.Taints), len(b.Taints)),
			cmp.Compare(len(b.Nodes), len(a.Nodes)),
		)
		if likelier != 0 {
			return likelier
		}
		// The taints break a tie, so that the names of nodes and pools do not.
		return slices.CompareFunc(a.Taints, b.Taints, byTaint)
	})
	return slice.Map(all, func(s scored) Cure { return s.Cure })
}
