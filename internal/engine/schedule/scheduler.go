// Package schedule says where kube-scheduler could put a pod, and what is to blame if nowhere.
//
// Verdicts, explanations and packing all come from one check, which runs the
// list of filters. A filter answers for all nodes at once, as a set: a call for
// each pod and node would take seconds when 20,000 pods are pending.
package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Scheduler answers questions about one cluster, and builds its indexes as they
// are needed. Nodes go by their index in the cluster. It is not safe for concurrent use.
type Scheduler struct {
	Cluster
	Taints *taint.Index

	pods     [][]*record.Pod // by node, with what has been bound and removed here
	touched  bitset.Set      // the nodes whose pods differ from the cluster's
	all      bitset.Set
	labels   map[labelKey]*labelIndex
	columns  map[columnKey]*column
	podIndex *podIndex
	tainted  taintedNodes
	storage  storageIndex
	devices  *deviceIndex
	budgets  budgetIndex
	// handWritten is true if no node was ever stored by an API server.
	handWritten bool
	undo        undoLog

	judgements map[shape]*Judgement
	blames     map[intern.Digest]*Blame

	// Sets that last for one question are cut from scratch.
	scratch []uint64
	used    int
	encoded []byte
}

// New returns a scheduler for the cluster.
func New(c Cluster) *Scheduler {
	s := &Scheduler{
		Cluster: c, Taints: taint.NewIndex(slice.Map(c.Nodes, func(n *Node) []taint.Applied { return n.Taints })),
		pods: slice.Map(c.Nodes, func(n *Node) []*record.Pod { return n.Pods }),
		all:  bitset.New(len(c.Nodes)), touched: bitset.New(len(c.Nodes)),
		labels: map[labelKey]*labelIndex{}, columns: map[columnKey]*column{},
		storage:    storageIndex{chosen: map[*record.Claim]bitset.Set{}, ephemeral: map[*record.Pod][]*offer{}},
		judgements: map[shape]*Judgement{}, blames: map[intern.Digest]*Blame{},
	}
	for node := range c.Nodes {
		s.all.Add(node)
	}
	s.handWritten = !slices.ContainsFunc(c.Nodes, func(n *Node) bool { return n.Record.UID != "" })
	s.indexTaints()
	return s
}

// Index returns a node's index.
func (s *Scheduler) Index(name string) (node int, found bool) {
	return slices.BinarySearchFunc(s.Nodes, name, func(n *Node, name string) int {
		return record.Key{Name: n.Name}.Compare(record.Key{Name: name})
	})
}

// none returns an empty set of nodes, which lasts until the enclosing release.
func (s *Scheduler) none() bitset.Set {
	words := len(s.all)
	if s.used+words > len(s.scratch) {
		s.scratch = make([]uint64, 2*(s.used+words)) // the sets in use keep the old buffer alive
	}
	set := s.scratch[s.used : s.used+words : s.used+words]
	s.used += words
	clear(set)
	return set
}

// named is like none, with the node of that name if there is one.
func (s *Scheduler) named(name string) bitset.Set {
	set := s.none()
	if node, found := s.Index(name); found {
		set.Add(node)
	}
	return set
}

// copy is like none, for a copy of a set.
func (s *Scheduler) copy(set bitset.Set) bitset.Set { return s.none().Or(set) }

// release takes back the sets made since used had this value: defer s.release(s.used).
func (s *Scheduler) release(used int) { s.used = used }
