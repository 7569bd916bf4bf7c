package schedule

import (
	"encoding/binary"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// filterTaints mirrors the scheduler's TaintToleration and NodeUnschedulable.
func filterTaints(q *query) outcome { return outcome{pass: q.open} }

// TaintGroup is the nodes that have the same blocking taints.
type TaintGroup struct {
	// IDs are those of the taints, in the scheduler's taint.Index.
	IDs   []int
	Nodes []int
	// Taints has each node's taints, in the order of IDs.
	Taints [][]*taint.Applied
}

// taintedNodes finds the nodes that a list of tolerations opens, without a look at each.
type taintedNodes struct {
	groups      []*TaintGroup
	closed      bitset.Set
	bareCordons []int
	// changed has the nodes that SetTaints has made their group wrong about.
	changed bitset.Set

	openByGroups   map[*taint.Match]bitset.Set
	open, evicting map[*taint.Tolerations]bitset.Set
}

func (s *Scheduler) indexTaints() {
	s.tainted = taintedNodes{
		closed:       bitset.New(len(s.Nodes)),
		changed:      bitset.New(len(s.Nodes)),
		openByGroups: map[*taint.Match]bitset.Set{},
		open:         map[*taint.Tolerations]bitset.Set{},
		evicting:     map[*taint.Tolerations]bitset.Set{},
	}
	x := &s.tainted
	byIDs := map[string]*TaintGroup{}
	var noTolerations taint.Tolerations
	var key []byte
	for node, n := range s.Nodes {
		blocking := noTolerations.Untolerated(n.Taints)
		if len(blocking) == 0 {
			continue
		}
		x.closed.Add(node)
		if n.Record.BareCordon {
			x.bareCordons = append(x.bareCordons, node)
		}
		key = key[:0]
		for _, t := range blocking {
			key = binary.AppendUvarint(key, uint64(s.Taints.ID(t)))
		}
		g := byIDs[string(key)]
		if g == nil {
			g = &TaintGroup{IDs: slice.Map(blocking, s.Taints.ID)}
			byIDs[string(key)] = g
			x.groups = append(x.groups, g)
		}
		g.Nodes = append(g.Nodes, node)
		g.Taints = append(g.Taints, blocking)
	}
}

// TaintGroups returns every node that has a blocking taint, in one group.
func (s *Scheduler) TaintGroups() []*TaintGroup { return s.tainted.groups }

// NodesOfGroups returns a lasting set of the nodes of the groups that meet a condition.
func (s *Scheduler) NodesOfGroups(condition func(*TaintGroup) bool) bitset.Set {
	nodes := bitset.New(len(s.Nodes))
	for _, g := range s.tainted.groups {
		if condition(g) {
			for _, node := range g.Nodes {
				nodes.Add(node)
			}
		}
	}
	return nodes
}

// OpenTo returns the nodes whose taints a list tolerates. The set is shared.
func (s *Scheduler) OpenTo(ts *taint.Tolerations) bitset.Set {
	x := &s.tainted
	if !x.changed.Any() {
		return s.openByGroups(ts)
	}
	if x.open[ts] == nil {
		nodes := slices.Clone(s.openByGroups(ts))
		for node := range x.changed.All() {
			nodes.Put(node, len(ts.Untolerated(s.TaintsOf(node))) == 0)
		}
		x.open[ts] = nodes
	}
	return x.open[ts]
}

func (s *Scheduler) openByGroups(ts *taint.Tolerations) bitset.Set {
	match := s.Taints.Match(ts)
	if s.tainted.openByGroups[match] == nil {
		closed := s.NodesOfGroups(func(g *TaintGroup) bool {
			return slices.ContainsFunc(g.IDs, func(id int) bool { return !match.Any.Has(id) })
		})
		s.tainted.openByGroups[match] = slices.Clone(s.all).AndNot(closed)
	}
	return s.tainted.openByGroups[match]
}

// evicting returns the nodes from which a pod with these tolerations would be evicted. The set is shared.
func (s *Scheduler) evicting(ts *taint.Tolerations) bitset.Set {
	x := &s.tainted
	if x.evicting[ts] == nil {
		evicts := func(taints []taint.Applied) bool { return eviction.GraceOf(ts, taints).Taint != nil }
		nodes := s.NodesOfGroups(func(g *TaintGroup) bool { return evicts(s.Nodes[g.Nodes[0]].Taints) })
		for node := range x.changed.All() {
			nodes.Put(node, evicts(s.TaintsOf(node)))
		}
		x.evicting[ts] = nodes
	}
	return x.evicting[ts]
}
