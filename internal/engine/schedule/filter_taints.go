package schedule

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

var taintToleration = filter{Tainted, NoReason, func(q *query) outcome { return outcome{pass: q.open} }}

// taintedNodes groups the nodes that have the same blocking taints.
type taintedNodes struct {
	groups         []*taintGroup
	closed, parked bitset.Set
	bareCordons    []int
	open, reserved map[*taint.Match]bitset.Set
	evicting       map[*taint.Tolerations]bitset.Set
	// arrivals has, in order, the times at which custom taints came to running nodes.
	arrivals []time.Time
}

type taintGroup struct {
	ids   []int // of the taints
	nodes []int
	// applied has each node's taints, in the order of ids.
	applied [][]*taint.Applied
}

func (s *Scheduler) indexTaints() {
	x := &s.tainted
	x.closed, x.parked = bitset.New(len(s.Nodes)), bitset.New(len(s.Nodes))
	x.open, x.reserved = map[*taint.Match]bitset.Set{}, map[*taint.Match]bitset.Set{}
	x.evicting = map[*taint.Tolerations]bitset.Set{}
	byIDs := map[string]*taintGroup{}
	var ids []int
	for node, n := range s.Nodes {
		blocking := (&taint.Tolerations{}).Untolerated(n.Taints)
		if len(blocking) == 0 {
			continue
		}
		x.closed.Add(node)
		x.parked.Put(node, n.Parked())
		if n.Record.BareCordon {
			x.bareCordons = append(x.bareCordons, node)
		}
		ids, s.encoded = ids[:0], s.encoded[:0]
		for _, t := range blocking {
			ids = append(ids, s.Taints.ID(t))
			s.encoded = binary.AppendUvarint(s.encoded, uint64(ids[len(ids)-1]))
			if t.Class == taint.Custom && t.OnRunningNode {
				x.arrivals = append(x.arrivals, t.Since)
			}
		}
		g := byIDs[string(s.encoded)]
		if g == nil {
			g = &taintGroup{ids: slices.Clone(ids)}
			byIDs[string(s.encoded)], x.groups = g, append(x.groups, g)
		}
		g.nodes, g.applied = append(g.nodes, node), append(g.applied, blocking)
	}
	slices.SortFunc(x.arrivals, time.Time.Compare)
}

// OpenTo returns the nodes whose taints a list tolerates. The set is shared.
func (s *Scheduler) OpenTo(ts *taint.Tolerations) bitset.Set {
	match := s.Taints.Match(ts)
	if s.tainted.open[match] == nil {
		s.tainted.open[match] = slices.Clone(s.all).AndNot(s.closedBy(match, func(taint.Class) bool { return true }))
	}
	return s.tainted.open[match]
}

// reservedFrom returns the nodes with a dedicated taint that a list does not tolerate. The set is shared.
func (s *Scheduler) reservedFrom(ts *taint.Tolerations) bitset.Set {
	match := s.Taints.Match(ts)
	if s.tainted.reserved[match] == nil {
		s.tainted.reserved[match] = s.closedBy(match, func(c taint.Class) bool { return c == taint.Dedicated })
	}
	return s.tainted.reserved[match]
}

func (s *Scheduler) closedBy(match *taint.Match, counts func(taint.Class) bool) bitset.Set {
	nodes := bitset.New(len(s.Nodes))
	for _, g := range s.tainted.groups {
		for i, id := range g.ids {
			if !match.Any.Has(id) && counts(g.applied[0][i].Class) {
				for _, node := range g.nodes {
					nodes.Add(node)
				}
				break
			}
		}
	}
	return nodes
}
