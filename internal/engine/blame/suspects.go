package blame

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// suspects are the closed nodes or pools whose taints may be blamed. A node stands for its devices too.
type suspects struct {
	nodes bitset.Set
	pools []PoolFit
	// worst is the last rank of cure that may be blamed.
	worst rank
	// joint says that it takes the cures of all the nodes together.
	joint bool
}

// curesOf is the one path from taints to cures, be they on nodes, devices or pools. The best rank comes first.
func (x *assessment) curesOf(s suspects) []Cure {
	var cures []Cure
	if s.nodes != nil {
		cures = x.nodeCures(s.nodes)
	}
	for _, p := range s.pools {
		c := newCure(p.Untolerated)
		c.addPool(p.String())
		cures = append(cures, c)
	}
	cures = merged(cures)
	if s.joint {
		cures = []Cure{joined(cures)}
	}
	cures = slices.DeleteFunc(cures, func(c Cure) bool { return c.rank() > s.worst })
	slices.SortStableFunc(cures, func(a, b Cure) int { return cmp.Compare(a.rank(), b.rank()) })
	return cures
}

func (x *assessment) nodeCures(nodes bitset.Set) (cures []Cure) {
	if barred := x.result.BarredByDevices(); barred != nil {
		for node := range x.Sets.Copy(nodes).And(barred).All() {
			if c := x.deviceCure(node); len(c.Taints) > 0 {
				cures = append(cures, c)
			}
		}
		nodes = x.Sets.Copy(nodes).AndNot(barred)
	}
	match := x.Taints.Match(x.pod.Tolerations)
	for _, g := range x.TaintGroups() {
		if c := x.groupCure(g, nodes, match); len(c.Taints) > 0 {
			cures = append(cures, c)
		}
	}
	return cures
}

// groupCure returns the cure for those of a group's nodes that are in the set.
func (x *assessment) groupCure(g *schedule.TaintGroup, nodes bitset.Set, match *taint.Match) (c Cure) {
	var untolerated []*taint.Applied
	fresh := freshFrom(x.pod)
	for i, node := range g.Nodes {
		if !nodes.Has(node) {
			continue
		}
		untolerated = untolerated[:0]
		for j, id := range g.IDs {
			if !match.Any.Has(id) {
				untolerated = append(untolerated, g.Taints[i][j])
			}
		}
		if c.Nodes == nil {
			c = newCure(untolerated)
		}
		c.addNode(node, x.Nodes[node].Name, untolerated, fresh)
	}
	return c
}

// deviceCure has a node's own untolerated taints, and those of the devices that the pod would get there.
func (x *assessment) deviceCure(node int) Cure {
	n := x.Nodes[node]
	taints := x.pod.Tolerations.Untolerated(n.Taints)
	for _, b := range x.result.BarredOn(node) {
		if !slices.ContainsFunc(taints, func(t *taint.Applied) bool { return t.Taint == b.Taint.Taint }) {
			taints = append(taints, &b.Taint.Applied)
		}
	}
	c := newCure(taints)
	c.addNode(node, n.Name, taints, freshFrom(x.pod))
	return c
}

// likeliest returns the smallest cures of the best rank, of a list that has the best rank first.
func likeliest(cures []Cure) []Cure {
	cures = minimal(cures)
	return slice.Filter(cures, func(c Cure) bool { return c.rank() == cures[0].rank() })
}
