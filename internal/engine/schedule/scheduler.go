// Package schedule says where kube-scheduler could put a pod, and puts it there.
//
// Placing, preempting and package blame all rest on one Check, which runs the
// list of filters. A filter answers for all nodes at once, as a set: a call for
// each pod and node would take seconds when 20,000 pods are pending.
package schedule

import (
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Scheduler answers questions about one cluster, and builds its indexes as they
// are needed. Nodes go by their index in the cluster. It is not safe for concurrent use.
type Scheduler struct {
	Cluster
	Taints *taint.Index
	Sets   Sets

	// current has each node with the changes made here. It shares the unchanged ones with the cluster.
	current []*Node
	// all has every node, and present those that SetPresent has not taken out.
	all, present bitset.Set
	generation   int
	undo         undoLog

	labels       map[labelKey]*labelIndex
	byFeatures   map[record.Features]bitset.Set
	byDriver     map[string]bitset.Set
	columns      map[columnKey]*column
	tainted      taintedNodes
	storage      storageIndex
	budgets      budgetIndex
	podIndex     *podIndex
	devices      *deviceIndex
	spreadCounts []*spreadCounts

	// handWritten is true if no node was ever stored by an API server.
	handWritten bool
}

// New returns a scheduler for the cluster.
func New(c Cluster) *Scheduler {
	s := &Scheduler{
		Cluster:     c,
		Taints:      taint.NewIndex(slice.Map(c.Nodes, func(n *Node) []taint.Applied { return n.Taints })),
		current:     slices.Clone(c.Nodes),
		all:         bitset.New(len(c.Nodes)),
		labels:      map[labelKey]*labelIndex{},
		byFeatures:  map[record.Features]bitset.Set{},
		byDriver:    map[string]bitset.Set{},
		columns:     map[columnKey]*column{},
		storage:     newStorageIndex(),
		handWritten: !slices.ContainsFunc(c.Nodes, func(n *Node) bool { return n.Record.UID != "" }),
	}
	for node := range c.Nodes {
		s.all.Add(node)
	}
	s.present = slices.Clone(s.all)
	s.Sets = Sets{all: s.all}
	s.indexTaints()
	return s
}

// Index returns a node's index.
func (s *Scheduler) Index(name string) (node int, found bool) {
	return slices.BinarySearchFunc(s.Nodes, name, func(n *Node, name string) int {
		return strings.Compare(n.Name, name)
	})
}

// Generation grows with every change, so that a caller knows when its answers are out of date.
func (s *Scheduler) Generation() int { return s.generation }

// named returns a set with the node of that name, if there is one.
func (s *Scheduler) named(name string) bitset.Set {
	if node, found := s.Index(name); found {
		return s.Sets.Of(node)
	}
	return s.Sets.None()
}

// nodesWhere returns a lasting set of the nodes that meet a condition.
func (s *Scheduler) nodesWhere(condition func(*Node) bool) bitset.Set {
	nodes := bitset.New(len(s.Nodes))
	for node, n := range s.Nodes {
		nodes.Put(node, condition(n))
	}
	return nodes
}
