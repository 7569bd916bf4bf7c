package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
)

// Sets cuts short-lived sets of nodes from one buffer, since a check makes dozens of them. It lends out the checks' results too.
// An exported function that returns none of its sets starts with
//
//	defer s.Sets.Release(s.Sets.Mark())
type Sets struct {
	all     bitset.Set
	buffer  []uint64
	results []*Result
	used    Mark
}

// Mark is how much of the buffer, and how many results, are in use.
type Mark struct{ words, results int }

// None returns an empty set.
func (s *Sets) None() bitset.Set {
	start := s.used.words
	end := start + len(s.all)
	s.used.words = end
	if end > len(s.buffer) {
		s.buffer = make([]uint64, 2*end) // the sets in use keep the old buffer alive
	}
	set := s.buffer[start:end:end]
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

// result returns one that is to be overwritten whole.
func (s *Sets) result() *Result {
	if s.used.results == len(s.results) {
		s.results = append(s.results, &Result{})
	}
	s.used.results++
	return s.results[s.used.results-1]
}

// Mark returns the argument for Release.
func (s *Sets) Mark() Mark { return s.used }

// Release takes back the sets and results that were made since the mark.
func (s *Sets) Release(mark Mark) { s.used = mark }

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
