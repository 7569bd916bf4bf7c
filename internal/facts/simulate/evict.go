package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// follow returns the outcome of a pod that is on a node, and starts one if it has none.
func (s *simulator) follow(p *record.Pod, node int) *Outcome {
	if o := s.outcomes[p]; o != nil {
		return o
	}
	n := s.Nodes[node]
	o := &Outcome{Pod: p, Timer: n.Timers[p], current: p, node: node, onNode: true, unready: !state.Serves(p, n)}
	o.served = !o.unready
	s.outcomes[p] = o
	s.followed = append(s.followed, o)
	return o
}

// evict deletes a pod. On an unreachable node it stays Terminating, and keeps its room, ports, volumes and anti-affinity.
func (s *simulator) evict(o *Outcome) {
	if !o.onNode {
		return
	}
	s.scheduler.Remove(o.current, o.node)
	if unreachable(s.Nodes[o.node]) {
		s.scheduler.Bind(o.current.With(record.Terminating), o.node)
	}
	s.markEvicted(o)
}

func (s *simulator) markEvicted(o *Outcome) {
	o.Evicted = true
	o.onNode = false
	s.evicted = append(s.evicted, o)
	s.noteHealth(o, -1)
}

// replace does what the controller of an evicted pod would do.
func (s *simulator) replace(o *Outcome) {
	n := s.Nodes[o.node]
	// Whatever keeps a pod from being ready on a working node is taken to keep its replacement too.
	o.unready = o.unready && !n.IsDown()
	switch {
	case o.Workload.Name == "" && !o.Is(record.Mirror), s.isOrphan(o.Pod):
		o.Then = Unmanaged
	case o.PerNode():
		o.Then = PerNode
	case s.failsJob(o):
		o.Then = JobFails
	case o.Is(record.StableName) && unreachable(n):
		o.Then = NotReplaced
	case o.Is(record.Pinned) && n.Timers[o.Pod] != nil:
		o.Then = EvictedAgain
	case o.Is(record.Pinned):
		o.current = o.Replacement(s.Now)
		s.outcomes[o.current] = o
		s.scheduler.Bind(o.current, o.node)
		o.onNode = true
		s.start(o, Returns)
	default:
		o.current = o.Replacement(s.Now)
		s.queue = append(s.queue, o)
	}
}

// endTerminating lets a pod go that is being deleted already. Only an owner that reuses the name has yet to replace it.
func (s *simulator) endTerminating(p *record.Pod, node int) *Outcome {
	s.scheduler.Remove(p, node)
	o := s.create(p)
	switch {
	case p.Workload.Name == "":
		o.Then = Unmanaged
	case p.PerNode():
		o.Then = PerNode
	case p.Is(record.StableName):
		o.current = p.Replacement(s.Now)
		s.queue = append(s.queue, o)
	default:
		o.Then = AlreadyReplaced
	}
	return o
}

// start runs a pod that has a node, or is taken to get one.
func (s *simulator) start(o *Outcome, then Replacement) {
	o.Then = then
	if s.hasAttachedVolume(o) {
		if _, ok := lookUp(s, record.CSIDrivers); ok {
			o.Then = VolumeHeld
			o.unready = true
		} else {
			// Its driver may be one that attaches nothing.
			o.Then = Unknown
			o.dependsOnUnreadable = true
		}
	}
	s.noteHealth(o, +1)
}

// hasAttachedVolume reports a volume that only one node can have, and that the old pod keeps attached to an unreachable node.
func (s *simulator) hasAttachedVolume(o *Outcome) bool {
	return len(o.Claims) > 0 && o.Bound() && o.Evicted && unreachable(s.Node(o.Node())) && len(report.HeldVolumes(s.Objects, o.Pod)) > 0
}

// unreachable reports a node with no kubelet to confirm a deletion, so that deleted pods stay Terminating.
// The out-of-service taint has them removed all the same.
func unreachable(n *state.Node) bool {
	return hasTaint(n, corev1.TaintNodeUnreachable) && !outOfService(n)
}

// outOfService mirrors the pod garbage collector's gcTerminating, which heeds the taint only on a node that is not ready.
func outOfService(n *state.Node) bool {
	return n.IsDown() && hasTaint(n, corev1.TaintNodeOutOfService)
}

func hasTaint(n *state.Node, key string) bool {
	return slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Key == key })
}
