package state

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

func (s *State) deletePod(last *record.Pod, seen Seen) {
	if old := s.pods.namesake(last); old != nil {
		if !last.SameUID(old) {
			last = old
		}
		s.forgetPod(old, last, seen)
	}
}

func (s *State) replacePods(all []*record.Pod, seen Seen) {
	if len(s.pods) == 0 {
		defer s.inheritLosses(all)
	}
	slices.SortFunc(all, (*record.Pod).Compare) // so that each new one is appended
	for _, p := range all {
		s.setPod(p, seen)
	}
	for _, named := range s.pods {
		for _, p := range slice.Filter(named, func(p *record.Pod) bool {
			_, listed := slices.BinarySearchFunc(all, p, (*record.Pod).Compare)
			return !listed
		}) {
			s.forgetPod(p, p, seen)
		}
	}
}

func (s *State) forgetPod(p, last *record.Pod, seen Seen) {
	evicted := last.Is(record.TaintEvicted) || p.Is(record.TaintEvicted)
	if s.noteDeparture(p, evicted, seen.At); p.Live() && evicted {
		s.noteEviction(p, last, seen)
	}
	if s.detach(p); p.Bound() {
		s.release(s.nodes[p.Node()])
	}
	s.pods.remove(p)
}

func (s *State) setPod(p *record.Pod, seen Seen) {
	old := s.pods.namesake(p)
	if old != nil && (!old.SameUID(p) || old.Bound() && old.Node() != p.Node()) {
		s.forgetPod(old, old, seen) // another pod under the same name
		old = nil
	}
	var timer *eviction.Timer
	if old != nil {
		if p = waitingSince(p, old, seen); p.Equal(old) {
			return
		}
		if old.Live() && !p.Live() {
			s.noteDeparture(old, p.Is(record.TaintEvicted), seen.At)
		}
		if old.Live() && p.Is(record.Terminating) && p.Is(record.TaintEvicted) {
			s.noteEviction(old, p, seen)
		}
		timer = s.detach(old)
	}
	if p.Live() && (old == nil || p.Bound() && !old.Bound()) {
		s.noteArrival(p, seen.At)
	}
	s.pods.put(p)
	if s.changed(); !p.Bound() {
		s.unbound[p] = true
		return
	}
	n := s.edit(p.Node())
	n.Pods = append(n.Pods, p)
	s.count(p, n, +1)
	n.retime(p, timer, s.event(seen))
}

func (s *State) count(p *record.Pod, n *Node, sign int) {
	s.tallies.count(p, sign)
	n.count(p, sign, &s.options)
}

// waitingSince starts a pod's wait when its last gate is seen to go.
// Its PodScheduled condition has been false, and unmoved, since the gate went up.
func waitingSince(p, old *record.Pod, seen Seen) *record.Pod {
	switch {
	case p.Bound():
	case old.Is(record.Gated) && !p.Is(record.Gated):
		return p.WithSince(seen.At)
	case old.Since().After(p.Since()):
		return p.WithSince(old.Since())
	}
	return p
}

// detach takes a pod off its node, and returns its timer.
func (s *State) detach(p *record.Pod) *eviction.Timer {
	if s.changed(); !p.Bound() {
		delete(s.unbound, p)
		return nil
	}
	n := s.edit(p.Node())
	timer, i := n.Timers[p], slices.Index(n.Pods, p)
	n.Pods = slices.Delete(n.Pods, i, i+1)
	s.count(p, n, -1)
	delete(n.Timers, p)
	return timer
}
