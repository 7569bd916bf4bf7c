// Package state keeps a cluster, and what only a watch can see of it: ages,
// timers, counters and history. It does no I/O and reads no clock.
//
// All else is derived from a Snapshot when somebody asks, rather than
// maintained per event, so it cannot drift.
package state

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// State is a cluster and what has been seen of its past. It is safe for concurrent use.
type State struct {
	mu        sync.Mutex
	options   *Options         // replaced, never changed: snapshots share it
	catalogue *taint.Catalogue // the options', with the pools' startup taints
	nodes     map[string]*Node
	names     []string // of the nodes, in order; nil once that has changed
	pods      podsByName
	unbound   map[*record.Pod]bool
	tallies   Tallies
	objects   record.Objects
	ownTables map[string]bool // those that no snapshot shares

	leaderSince time.Time // the controller manager's Lease's acquireTime
	listedAt    time.Time // of the first list of nodes
	history     history
	devices     devices

	losses      map[record.Workload]Loss
	lossesSwept time.Time

	memories sync.Map // see Recall

	// A snapshot shares the nodes of earlier generations, so those are copied before they change.
	generation int
	snapshot   *Snapshot // nil once anything has changed
}

// New returns an empty cluster.
func New(options Options) *State {
	complete := options.withDefaults()
	return &State{
		options:   complete,
		catalogue: complete.Catalogue,
		nodes:     map[string]*Node{},
		pods:      podsByName{},
		unbound:   map[*record.Pod]bool{},
		tallies:   Tallies{Replicas: record.PodsByTemplate{}, Rejected: map[*record.Pod]bool{}},
		objects:   record.Objects{},
		ownTables: map[string]bool{},
		history:   newHistory(),
		losses:    map[record.Workload]Loss{},
	}
}

// lock takes the state, does the work that the passing of time has made due,
// and returns the function that releases it.
func (s *State) lock(now time.Time) (unlock func()) {
	s.mu.Lock()
	s.attributeEvictions(now)
	s.expireCounters(now)
	s.sweepLosses(now)
	return s.mu.Unlock
}

// changed must follow each change that a snapshot would show.
func (s *State) changed() { s.snapshot = nil }

// edit returns a node that may be changed. Node and pod events come in no order between them, so it need not exist.
func (s *State) edit(name string) *Node {
	s.changed()
	n := s.nodes[name]
	switch {
	case n == nil:
		n = &Node{}
		n.Name = name
		s.names = nil
	case n.generation == s.generation:
		return n
	default:
		n = new(*n)
		n.Pods = slices.Clone(n.Pods)
		n.Timers = maps.Clone(n.Timers)
		n.Used = slices.Clone(n.Used)
		n.Tolerators = slices.Clone(n.Tolerators)
	}
	n.generation = s.generation
	s.nodes[name] = n
	return n
}

func (s *State) release(n *Node) {
	if n.Record == nil && len(n.Pods) == 0 {
		delete(s.nodes, n.Name)
		s.names = nil
	}
}
