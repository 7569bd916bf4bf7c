package schedule

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Attempt is what the scheduler does with one pod.
type Attempt struct {
	// Node is nil if the pod stays pending.
	Node *Node
	// Victims are the pods that it preempts there.
	Victims []*record.Pod
	// Unsure says that a demand of the pod could not be checked.
	Unsure bool
	// EvictedAgain says that only nodes with a NoExecute taint that it tolerates for a time would take it.
	EvictedAgain bool
}

// Pack places the pods one by one, as the scheduler's queue would: by priority, and else in the
// order given. Pods that each fit may not fit together, which is what matters when a whole pool
// is tainted. The scheduler scores nodes in more ways, so near the limit this is an estimate.
func (s *Scheduler) Pack(pods []*record.Pod) []Attempt {
	attempts, queue := make([]Attempt, len(pods)), make([]int, len(pods))
	for i := range queue {
		queue[i] = i
	}
	slices.SortStableFunc(queue, func(a, b int) int { return cmp.Compare(pods[b].Priority, pods[a].Priority) })
	// A pod that is placed may be what another's affinity or spread waits for.
	for waiting := math.MaxInt; len(queue) < waiting; {
		waiting = len(queue)
		var failed *record.Pod
		queue = slices.DeleteFunc(queue, func(i int) bool {
			p := pods[i]
			if failed == nil || failed.Template != p.Template || failed.Details != p.Details {
				if attempts[i], failed = s.Place(p), p; attempts[i].Node != nil {
					failed = nil
				}
			}
			return attempts[i].Node != nil || len(p.Constraints.Affinity)+len(p.Constraints.Spread) == 0
		})
	}
	return attempts
}

// Place binds a pod to the emptiest node that will take it, or else preempts.
func (s *Scheduler) Place(p *record.Pod) (a Attempt) {
	defer s.release(s.used)
	f := s.query(p).check()
	node, nodes := -1, f.feasible()
	if nodes.Any() {
		if lasting := s.copy(nodes).AndNot(s.evicting(p.Tolerations)); lasting.Any() {
			nodes = lasting
		}
		node = s.resource(corev1.ResourceCPU, f.occupied()).greatest(nodes)
	} else if nodes = f.preemptable(f.open); nodes.Any() {
		node, a.Victims = f.preempt(nodes)
	}
	if node < 0 {
		return a
	}
	a.Node, a.Unsure, a.EvictedAgain = s.Nodes[node], len(f.unknowns()) > 0, s.evicting(p.Tolerations).Has(node)
	for _, victim := range a.Victims {
		s.Remove(victim, node)
	}
	f.bindClaims(node)
	a.EvictedAgain = f.allocateDevices(node) || a.EvictedAgain
	s.Bind(p, node)
	return a
}

// evicting returns the nodes from which a pod with these tolerations would be evicted. The set is shared.
func (s *Scheduler) evicting(ts *taint.Tolerations) bitset.Set {
	if s.tainted.evicting[ts] == nil {
		nodes := bitset.New(len(s.Nodes))
		for _, g := range s.tainted.groups {
			if eviction.GraceOf(ts, s.Nodes[g.nodes[0]].Taints).Taint != nil {
				for _, node := range g.nodes {
					nodes.Add(node)
				}
			}
		}
		s.tainted.evicting[ts] = nodes
	}
	return s.tainted.evicting[ts]
}

// Bind puts a pod on a node, whatever the filters say.
func (s *Scheduler) Bind(p *record.Pod, node int) {
	x := s.index()
	if own, found := s.Index(p.NominatedNode()); found {
		s.unindexPod(bound{p, own})
		x.nominated[own] = slices.DeleteFunc(x.nominated[own], func(other *record.Pod) bool { return other == p })
		s.changed(own)
	}
	s.pods[node] = append(slices.Clip(s.pods[node]), p)
	s.indexPod(bound{p, node})
	s.countHolder(p, +1)
	s.changed(node)
}

// Remove takes a pod off a node.
func (s *Scheduler) Remove(p *record.Pod, node int) {
	s.countHolder(p, -1)
	s.unindexPod(bound{p, node})
	s.pods[node] = slice.Filter(s.pods[node], func(other *record.Pod) bool { return other != p })
	s.changed(node)
}

// PodsOn returns a node's pods, with what has been bound and removed here.
func (s *Scheduler) PodsOn(node int) []*record.Pod { return s.pods[node] }

func (s *Scheduler) changed(node int) {
	s.touched.Add(node)
	for _, c := range s.columns {
		c.refresh(node)
	}
	clear(s.judgements)
}
