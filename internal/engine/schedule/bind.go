package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// PodsOn returns a node's pods, with what has been bound and removed here.
func (s *Scheduler) PodsOn(node int) []*record.Pod { return s.current[node].Pods }

// Bind puts a pod on a node, whatever the filters say.
func (s *Scheduler) Bind(p *record.Pod, node int) {
	s.dropNomination(p)
	s.countDeviceHolder(p, +1)
	s.setPods(node, append(s.edit(node).Pods, p), p, +1)
}

// Remove takes a pod off a node, if it is there. That frees its room, its devices and the volumes of its ephemeral claims.
func (s *Scheduler) Remove(p *record.Pod, node int) {
	pods := s.PodsOn(node)
	i := slices.Index(pods, p)
	if i < 0 {
		return
	}
	s.countDeviceHolder(p, -1)
	s.releaseVolumes(p)
	// The list is copied, since a caller may be ranging over it.
	s.setPods(node, slices.Concat(pods[:i], pods[i+1:]), p, -1)
}

func (s *Scheduler) removeAll(pods []*record.Pod, node int) {
	for _, p := range pods {
		s.Remove(p, node)
	}
}

// setPods gives a node a list that has one pod more (+1) or less (-1).
func (s *Scheduler) setPods(node int, pods []*record.Pod, p *record.Pod, change int) {
	n := s.edit(node)
	before := n.Pods
	n.Pods = pods
	s.countPod(boundPod{Pod: p, node: node}, change)
	s.onRevert(func() {
		n.Pods = before
		s.countPod(boundPod{Pod: p, node: node}, -change)
	})
}

// countPod brings the node's sums and the indexes up to date with a pod that has come or gone.
func (s *Scheduler) countPod(b boundPod, change int) {
	if b.Is(record.Finished) {
		return
	}
	n := s.current[b.node]
	n.Used.Add(b.Requests.Amounts, int64(change))
	n.Mounts += change * len(b.Claims)
	if b.Is(record.Terminating) {
		n.Terminating += change
	}
	if change > 0 {
		s.indexPod(b)
	} else {
		s.unindexPod(b)
	}
	for _, counts := range s.spreadCounts {
		counts.update(b, change)
	}
	s.podsChanged(b.node)
}

// dropNomination gives up the room that is held for a pod on its nominated node.
func (s *Scheduler) dropNomination(p *record.Pod) {
	if p.NominatedNode() == "" {
		return
	}
	x := s.pods()
	node, found := s.Index(p.NominatedNode())
	if !found || !slices.Contains(x.nominated[node], p) {
		return
	}
	nominee := boundPod{Pod: p, node: node, nominated: true}
	others := slice.Filter(x.nominated[node], func(other *record.Pod) bool { return other != p })
	setEntry(s, x.nominated, node, others)
	s.unindexPod(nominee)
	s.podsChanged(node)
	s.onRevert(func() {
		s.indexPod(nominee)
		s.podsChanged(node)
	})
}

func (s *Scheduler) podsChanged(node int) {
	s.generation++
	for _, c := range s.columns {
		c.markStale(node)
	}
}

// edit returns the scheduler's own copy of a node.
func (s *Scheduler) edit(node int) *Node {
	if s.current[node] == s.Nodes[node] {
		own := *s.Nodes[node]
		own.Pods = slices.Clip(own.Pods)
		own.Used = slices.Clone(own.Used)
		s.current[node] = &own
	}
	return s.current[node]
}
