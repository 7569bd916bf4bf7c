package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
)

// Sets cuts short-lived sets of nodes from one buffer, since a check makes dozens of them.
// An exported function that returns none of its sets starts with
//
//	defer s.Sets.Release(s.Sets.Mark())
type Sets struct {
	all    bitset.Set
	buffer []uint64
	used   int
}

// None returns an empty set.
func (s *Sets) None() bitset.Set {
	start := s.used
	s.used += len(s.all)
	if s.used > len(s.buffer) {
		s.buffer = make([]uint64, 2*s.used) // the sets in use keep the old buffer alive
	}
	set := s.buffer[start:s.used:s.used]
	clear(set)
	return set
}

// Copy returns a copy of a set.
func (s *Sets) Copy(set bitset.Set) bitset.Set { return s.None().Or(set) }

// All returns a set of every node.
func (s *Sets) All() bitset.Set { return s.Copy(s.all) }

// Of returns a set of the given nodes.
func (s *Sets) Of(nodes ...int) bitset.Set {
	set := s.None()
	for _, node := range nodes {
		set.Add(node)
	}
	return set
}

// Mark returns the argument for Release.
func (s *Sets) Mark() int { return s.used }

// Release takes back the sets that were made since the mark.
func (s *Sets) Release(mark int) { s.used = mark }

// nodeList is a lasting group of nodes. Only a large one is also a set, which for every hostname would be wasteful.
type nodeList struct {
	nodes []int
	set   bitset.Set
}

func (s *Scheduler) newNodeList(nodes []int) nodeList {
	list := nodeList{nodes: nodes}
	if len(nodes) > len(s.all) {
		list.set = bitset.New(len(s.Nodes))
		for _, node := range nodes {
			list.set.Add(node)
		}
	}
	return list
}

func (l *nodeList) addTo(set bitset.Set) {
	if l.set != nil {
		set.Or(l.set)
		return
	}
	for _, node := range l.nodes {
		set.Add(node)
	}
}

func (l *nodeList) intersects(set bitset.Set) bool {
	if l.set != nil {
		return l.set.Intersects(set)
	}
	return slices.ContainsFunc(l.nodes, set.Has)
}
