package schedule

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Attempt is what the scheduler does with one pod.
type Attempt struct {
	// Pod is the one that was bound, or nil.
	Pod *record.Pod
	// Node is nil if the pod stays pending.
	Node *Node
	// Victims are the pods that it preempts there.
	Victims []*record.Pod
	// Unknowns are the demands of the pod that could not be checked.
	Unknowns []Unknown
	// EvictedAgain says that only nodes with a NoExecute taint that it tolerates for a time would take it.
	EvictedAgain bool
}

// Place binds a pod to the emptiest node that will take it, or else preempts.
func (s *Scheduler) Place(p *record.Pod) Attempt {
	defer s.Sets.Release(s.Sets.Mark())
	r := s.Check(p)
	node, victims, found := r.selectNode()
	if !found {
		return Attempt{}
	}
	attempt := Attempt{Pod: p, Node: s.Nodes[node], Victims: victims, Unknowns: r.Unknowns()}
	s.removeAll(victims, node)
	r.bindClaims(node)
	evictedByDevice := r.allocateDevices(node)
	attempt.EvictedAgain = evictedByDevice || s.evicting(p.Tolerations).Has(node)
	s.Bind(p, node)
	return attempt
}

// selectNode prefers a node where the pod can stay, and then the one with the most free CPU.
func (r *Result) selectNode() (node int, victims []*record.Pod, found bool) {
	nodes := r.Feasible()
	if !nodes.Any() {
		return r.preempt(r.open)
	}
	if lasting := r.Sets.Copy(nodes).AndNot(r.evicting(r.pod.Tolerations)); lasting.Any() {
		nodes = lasting
	}
	return r.freeColumn(corev1.ResourceCPU, r.occupied()).greatest(nodes), nil, true
}

// PlaceAll places the pods one by one, as the scheduler's queue would: by priority, and else in the
// order given. Pods that each fit may not fit together, which is what matters when a whole pool
// is tainted. The scheduler scores nodes in more ways, so near the limit this is an estimate.
//
// It stops when the context ends, and leaves the pods that it has not tried without a node.
func (s *Scheduler) PlaceAll(ctx context.Context, pods []*record.Pod) ([]Attempt, error) {
	attempts := make([]Attempt, len(pods))
	queue := make([]int, len(pods))
	for i := range queue {
		queue[i] = i
	}
	slices.SortStableFunc(queue, func(a, b int) int { return cmp.Compare(pods[b].Priority, pods[a].Priority) })

	for {
		var retry []int
		var refused *record.Pod // the last pod tried, if it got no node
		for _, i := range queue {
			if ctx.Err() != nil {
				return attempts, ctx.Err()
			}
			p := pods[i]
			if refused == nil || !alike(p, refused) {
				attempts[i] = s.Place(p)
			}
			if attempts[i].Node != nil {
				refused = nil
				continue
			}
			refused = p
			if waitsForOthers(p) {
				retry = append(retry, i)
			}
		}
		if len(retry) == len(queue) {
			return attempts, ctx.Err()
		}
		queue = retry
	}
}

// alike reports whether the filters read the same of two pods.
func alike(a, b *record.Pod) bool { return a.Template == b.Template && a.Details == b.Details }

// waitsForOthers reports whether placing another pod could open a node to this one.
func waitsForOthers(p *record.Pod) bool {
	return len(p.Constraints.Affinity) > 0 || len(p.Constraints.Spread) > 0
}

// PlaceOnNodes gives each of the nodes a copy of a DaemonSet's pod, by preemption if need be.
// The attempts are in the order of the nodes.
func (s *Scheduler) PlaceOnNodes(ctx context.Context, p *record.Pod, nodes bitset.Set) ([]Attempt, error) {
	defer s.Sets.Release(s.Sets.Mark())
	c := p.Constraints
	copiesInteract := waitsForOthers(p) || len(c.AntiAffinity) > 0 || len(p.Claims) > 0
	// Unless the copies bear on each other, one check does for all the nodes that have room.
	first := s.Check(p)
	feasible := first.Feasible()
	unknowns := first.Unknowns()

	var attempts []Attempt
	for node := range nodes.All() {
		if ctx.Err() != nil {
			return attempts, ctx.Err()
		}
		var victims []*record.Pod
		fits := feasible.Has(node)
		if copiesInteract || !fits && first.canPreempt() {
			victims, fits = s.tryOn(p, node)
		}
		if !fits {
			attempts = append(attempts, Attempt{})
			continue
		}
		copied := new(*p)
		s.removeAll(victims, node)
		s.Bind(copied, node)
		attempts = append(attempts, Attempt{Pod: copied, Node: s.Nodes[node], Victims: victims, Unknowns: unknowns})
	}
	return attempts, nil
}

// tryOn reports whether one node would take a pod, and which pods would have to go.
func (s *Scheduler) tryOn(p *record.Pod, node int) (victims []*record.Pod, fits bool) {
	defer s.Sets.Release(s.Sets.Mark())
	r := s.Check(p)
	if r.Feasible().Has(node) {
		return nil, true
	}
	_, victims, fits = r.preempt(s.Sets.Of(node))
	return victims, fits
}
