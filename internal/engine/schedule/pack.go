package schedule

import (
	"cmp"
	"context"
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
	// Pod is the one that was bound, or nil.
	Pod *record.Pod
	// Node is nil if the pod stays pending.
	Node *Node
	// Victims are the pods that it preempts there.
	Victims []*record.Pod
	// Unsure says that a demand of the pod could not be checked.
	Unsure bool
	// Unknowns are those demands.
	Unknowns []Unknown
	// EvictedAgain says that only nodes with a NoExecute taint that it tolerates for a time would take it.
	EvictedAgain bool
}

// PlaceAll places the pods one by one, as the scheduler's queue would: by priority, and else in the
// order given. Pods that each fit may not fit together, which is what matters when a whole pool
// is tainted. The scheduler scores nodes in more ways, so near the limit this is an estimate.
//
// It stops when the context ends, and leaves the pods that it has not tried without a node.
func (s *Scheduler) PlaceAll(ctx context.Context, pods []*record.Pod) ([]Attempt, error) {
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
			if ctx.Err() != nil {
				return true
			}
			p := pods[i]
			if failed == nil || failed.Template != p.Template || failed.Details != p.Details {
				if attempts[i], failed = s.Place(p), p; attempts[i].Node != nil {
					failed = nil
				}
			}
			return attempts[i].Node != nil || len(p.Constraints.Affinity)+len(p.Constraints.Spread) == 0
		})
	}
	return attempts, ctx.Err()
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
	a.Pod = p
	a.Unknowns = f.unknowns()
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
	s.dropNomination(p)
	s.countHolder(p, +1)
	s.addPod(bound{p, node})
	s.onRevert(func() { s.removePod(bound{p, node}) })
}

// Remove takes a pod off a node, if it is there. That frees its room, its devices and the volumes of its ephemeral claims.
func (s *Scheduler) Remove(p *record.Pod, node int) {
	before := s.pods[node]
	if !slices.Contains(before, p) {
		return
	}
	s.countHolder(p, -1)
	s.releaseVolumes(p)
	s.removePod(bound{p, node})
	s.onRevert(func() {
		s.pods[node] = before
		s.indexPod(bound{p, node})
		s.changed(node)
	})
}

func (s *Scheduler) addPod(b bound) {
	s.pods[b.node] = append(slices.Clip(s.pods[b.node]), b.Pod)
	s.indexPod(b)
	s.changed(b.node)
}

func (s *Scheduler) removePod(b bound) {
	s.unindexPod(b)
	s.pods[b.node] = slice.Filter(s.pods[b.node], func(other *record.Pod) bool { return other != b.Pod })
	s.changed(b.node)
}

// dropNomination gives up the room that is held for a pod on its nominated node.
func (s *Scheduler) dropNomination(p *record.Pod) {
	x := s.index()
	node, found := s.Index(p.NominatedNode())
	if !found || !s.nominee(bound{p, node}) {
		return
	}
	before := x.nominated[node]
	s.unindexPod(bound{p, node})
	x.nominated[node] = slice.Filter(before, func(other *record.Pod) bool { return other != p })
	s.changed(node)
	s.onRevert(func() {
		x.nominated[node] = before
		s.indexPod(bound{p, node})
		s.changed(node)
	})
}

// PodsOn returns a node's pods, with what has been bound and removed here.
func (s *Scheduler) PodsOn(node int) []*record.Pod { return s.pods[node] }

func (s *Scheduler) changed(node int) {
	s.touched.Add(node)
	for _, c := range s.columns {
		c.refresh(node)
	}
	clear(s.judgements)
	clear(s.blames)
}
