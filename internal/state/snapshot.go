package state

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Snapshot is the cluster as it was. Nothing in it changes, so it is read without
// a lock, and it shares with the one before it every node and table that has not changed.
type Snapshot struct {
	*Options
	// Nodes is by name. Missing are those that pods are bound to, and that do not exist.
	Nodes, Missing []*Node
	Unbound        []*record.Pod // in no order
	Pools          []schedule.Pool
	Devices        *device.Inventory
	Objects        record.Objects
	Tallies
	History
	Losses map[record.Workload]Loss
	// ListedAt is when the exporter first looked.
	ListedAt time.Time

	catalogue *taint.Catalogue
	resources map[string]Availability
	fromFiles bool
	// generation orders the snapshots of one state.
	generation      int
	isFork          bool
	memos, memories *sync.Map
	evictingFrom    map[string]time.Time
}

// Snapshot returns the view's cluster, or nil if it has none. Callers get the same one until something changes.
func (v View) Snapshot() *Snapshot {
	s := v.State
	if s == nil {
		return nil
	}
	defer s.lock(v.Now)()
	if s.snapshot == nil || !maps.Equal(s.snapshot.resources, v.Resources) {
		s.snapshot = s.newSnapshot(v.Resources)
		s.snapshot.fromFiles = v.Source == SourceFile
		s.generation++
		clear(s.ownTables)
	}
	return s.snapshot
}

func (s *State) newSnapshot(resources map[string]Availability) *Snapshot {
	snapshot := &Snapshot{
		Options:      s.options,
		Nodes:        make([]*Node, 0, len(s.nodes)),
		Unbound:      slices.Collect(maps.Keys(s.unbound)),
		Objects:      maps.Clone(s.objects),
		Tallies:      s.tallies.shared(),
		History:      s.history.snapshot(),
		Losses:       maps.Clone(s.losses),
		ListedAt:     s.listedAt,
		catalogue:    s.catalogue,
		resources:    resources,
		generation:   s.generation,
		memos:        &sync.Map{},
		memories:     &s.memories,
		evictingFrom: s.devices.evictingFrom,
	}
	if s.names == nil {
		s.names = slices.Sorted(maps.Keys(s.nodes))
	}
	for _, name := range s.names {
		if n := s.nodes[name]; n.Record != nil {
			snapshot.Nodes = append(snapshot.Nodes, n)
		} else {
			snapshot.Missing = append(snapshot.Missing, n)
		}
	}
	for resource, availability := range resources {
		switch availability {
		case Unreadable:
			delete(snapshot.Objects, resource)
		case NotServed:
			snapshot.Objects[resource] = nil
		}
	}
	snapshot.Pools = slice.Map(record.PoolsOfCluster(snapshot.Objects, snapshot.poolNodes), snapshot.DescribePool)
	snapshot.Devices = s.inventory(snapshot.Objects)
	if snapshot.Devices.Evicting {
		snapshot.addDeviceTimers(nil)
	}
	return snapshot
}

// Describe classifies a taint, and hides its value if it is not to be shown.
func (s *Snapshot) Describe(t corev1.Taint) taint.Applied {
	return s.catalogue.Describe(t, s.RedactValues)
}

func (s *Snapshot) poolNodes(yield func(record.PoolNode) bool) {
	for _, n := range s.Nodes {
		if !yield(record.PoolNode{Node: n.Record, Described: n.Taints}) {
			return
		}
	}
}

// DescribePool classifies a pool's taints. Under redaction it also hides the pool's name, which is often a taint's value.
func (s *Snapshot) DescribePool(p *record.Pool) schedule.Pool {
	if s.RedactValues {
		hidden := *p
		hidden.Key = record.Key{Name: Redacted}
		p = &hidden
	}
	return schedule.Pool{Pool: p, Taints: slice.Map(p.Taints, s.Describe)}
}

// Scheduler returns a new scheduler for the cluster. Its nodes are in the order of Nodes.
func (s *Snapshot) Scheduler() *schedule.Scheduler {
	nodes := slice.Map(s.Nodes, func(n *Node) *schedule.Node { return &n.Node })
	return schedule.New(schedule.Cluster{
		Nodes: nodes, Unbound: s.Unbound, Replicas: s.Replicas,
		Pools: s.Pools, Devices: s.Devices, Objects: s.Objects, FromFiles: s.fromFiles,
	})
}

// Node returns the node of that name, be it among the missing, or nil.
func (s *Snapshot) Node(name string) *Node {
	for _, nodes := range [][]*Node{s.Nodes, s.Missing} {
		if i, found := search(nodes, name); found {
			return nodes[i]
		}
	}
	return nil
}

func search(nodes []*Node, name string) (int, bool) {
	return slices.BinarySearchFunc(nodes, name, func(n *Node, name string) int { return strings.Compare(n.Name, name) })
}

// AllNodes yields the nodes, and then the missing ones.
func (s *Snapshot) AllNodes() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, nodes := range [][]*Node{s.Nodes, s.Missing} {
			for _, n := range nodes {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// Pods yields every pod with its node, which is nil for an unbound one. The namespace filters are not applied.
func (s *Snapshot) Pods() iter.Seq2[*record.Pod, *Node] {
	return func(yield func(*record.Pod, *Node) bool) {
		for n := range s.AllNodes() {
			for _, p := range n.Pods {
				if !yield(p, n) {
					return
				}
			}
		}
		for _, p := range s.Unbound {
			if !yield(p, nil) {
				return
			}
		}
	}
}

// Fork returns a copy in which the given nodes stand in for their namesakes, or are added.
// Its lists and its Objects are its own to change; the nodes and tables in them are not.
func (s *Snapshot) Fork(nodes ...*Node) *Snapshot {
	fork := *s
	fork.owned = nil
	fork.Nodes = slices.Clone(s.Nodes)
	fork.Missing = slices.Clone(s.Missing)
	fork.Unbound = slices.Clone(s.Unbound)
	fork.Objects = maps.Clone(s.Objects)
	fork.memos = &sync.Map{}
	fork.isFork = true
	for _, n := range nodes {
		fork.put(n)
	}
	return &fork
}

// put adds a node to a fork, in place of any namesake.
func (s *Snapshot) put(n *Node) {
	at, exists := search(s.Nodes, n.Name)
	if exists {
		s.Nodes[at] = s.recounted(n, s.Nodes[at].Pods)
		return
	}
	var counted []*record.Pod
	if i, missing := search(s.Missing, n.Name); missing {
		counted = s.Missing[i].Pods
		s.Missing = slices.Delete(s.Missing, i, i+1)
	}
	s.Nodes = slices.Insert(s.Nodes, at, s.recounted(n, counted))
}
