package state

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

func (s *State) replacePods(all []*record.Pod, seen Seen) {
	slices.SortFunc(all, (*record.Pod).Compare) // so that each new one is appended
	for _, p := range all {
		s.setPod(p, seen)
	}
	unlisted := func(p *record.Pod) bool {
		_, listed := slices.BinarySearchFunc(all, p, (*record.Pod).Compare)
		return !listed
	}
	for _, inNamespace := range s.pods {
		for _, p := range slice.Filter(inNamespace, unlisted) {
			s.forgetPod(p, p, seen)
		}
	}
}

func (s *State) deletePod(last *record.Pod, seen Seen) {
	old := s.pods.namesake(last)
	if old == nil {
		return
	}
	if !last.SameUID(old) {
		last = old
	}
	s.forgetPod(old, last, seen)
}

// forgetPod takes the record that is kept, and the pod's final state.
func (s *State) forgetPod(p, last *record.Pod, seen Seen) {
	if n := s.nodes[p.Node()]; Serves(p, n) {
		s.noteLoss(p, n, seen)
	}
	if p.Live() && (last.Is(record.TaintEvicted) || p.Is(record.TaintEvicted)) {
		s.noteEviction(p, last, seen)
	}
	s.history.supersede(p)
	s.detach(p)
	if p.Bound() {
		s.release(s.nodes[p.Node()])
	}
	s.pods.remove(p)
}

func (s *State) setPod(p *record.Pod, seen Seen) {
	old := s.pods.namesake(p)
	if old != nil && !isSamePod(old, p) {
		s.forgetPod(old, old, seen)
		old = nil
	}
	seen = seen.stamped(changedAt(old, p))
	var timer *eviction.Timer
	if old != nil {
		p = waitingSince(p, old, seen)
		if p.Equal(old) {
			return
		}
		if n := s.nodes[old.Node()]; Serves(old, n) && !Serves(p, n) {
			s.noteLoss(old, n, seen)
		}
		if old.Live() && p.Is(record.Terminating) && p.Is(record.TaintEvicted) {
			s.noteEviction(old, p, seen)
		}
		timer = s.detach(old)
	}
	s.pods.put(p)
	s.attach(p, timer, seen)
}

// changedAt returns when a pod's deletion began or it was bound, if that is what has changed. old may be nil.
func changedAt(old, p *record.Pod) time.Time {
	switch {
	case p.Is(record.Terminating) && (old == nil || !old.Is(record.Terminating)):
		return p.Deleted()
	case p.Bound() && (old == nil || !old.Bound()):
		return p.Since()
	}
	return time.Time{}
}

// isSamePod tells a pod's later state from another pod under its name. No pod changes its node.
func isSamePod(old, p *record.Pod) bool {
	return old.SameUID(p) && (!old.Bound() || old.Node() == p.Node())
}

// waitingSince starts a pod's wait when its last gate is seen to go.
// Its PodScheduled condition has been false, and unmoved, since the gate went up.
func waitingSince(p, old *record.Pod, seen Seen) *record.Pod {
	switch {
	case p.Bound():
		return p
	case old.Is(record.Gated) && !p.Is(record.Gated):
		return p.WithSince(seen.At)
	case old.Since().After(p.Since()):
		return p.WithSince(old.Since())
	}
	return p
}

// attach puts a pod on its node, or among the unbound. The timer is the one that it had before, or nil.
func (s *State) attach(p *record.Pod, timer *eviction.Timer, seen Seen) {
	s.changed()
	if !p.Bound() {
		s.unbound[p] = true
		return
	}
	n := s.edit(p.Node())
	n.Pods = append(n.Pods, p)
	s.tallies.count(p, +1)
	n.count(p, +1, s.options)
	n.retime(p, timer, s.event(seen))
}

// detach undoes attach, and returns the pod's timer.
func (s *State) detach(p *record.Pod) *eviction.Timer {
	s.changed()
	if !p.Bound() {
		delete(s.unbound, p)
		return nil
	}
	n := s.edit(p.Node())
	i := slices.Index(n.Pods, p)
	n.Pods = slices.Delete(n.Pods, i, i+1)
	s.tallies.count(p, -1)
	n.count(p, -1, s.options)
	timer := n.Timers[p]
	delete(n.Timers, p)
	return timer
}
