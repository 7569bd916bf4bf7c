package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

const (
	// attributionWait is how long a deletion waits for the taint that caused it,
	// which comes on another stream.
	attributionWait = 3 * time.Second
	// removalMemory covers a controller that is still working off a taint long gone.
	removalMemory = 5 * time.Minute
	maxRemovals   = 8
	// timerSlack is how early a deletion may come and still be put down to its timer.
	timerSlack = 2 * time.Second
)

// removal is a NoExecute taint that a node had.
type removal struct {
	taint taint.Applied
	at    time.Time
}

func (n *Node) remember(t taint.Applied, at time.Time) {
	if t.Evicts() {
		n.removed = slices.Concat([]removal{{t, at}}, n.removed[:min(len(n.removed), maxRemovals-1)])
	}
}

// deletion is one by the taint controller, whose cause is sought.
type deletion struct {
	pod   *record.Pod // as it was before
	node  *Node
	timer *eviction.Timer
	at    time.Time
	// began is when the pod says that it was deleted. It is zero if that was seen live, or if late is set.
	began    time.Time
	late     bool
	byDevice bool
}

// noteEviction takes the pod as it was before, and as it was last seen.
func (s *State) noteEviction(p, last *record.Pod, seen Seen) {
	if !s.options.Reports(p.Namespace()) || !p.Bound() {
		return
	}
	n := s.nodes[p.Node()]
	d := deletion{pod: p, node: n, timer: n.Timers[p], at: seen.At, late: seen.Late, byDevice: p.Is(record.DeviceEvicted) || last.Is(record.DeviceEvicted)}
	if seen.Late && last.Is(record.Terminating) {
		d.began, d.late = last.Deleted(), false
	}
	if !s.attribute(d, seen.At) {
		s.history.unattributed = append(s.history.unattributed, d)
	}
}

// attributeEvictions retries the waiting deletions. A storm of them must not
// cost every event a pass, so there are at most ten passes a second.
func (s *State) attributeEvictions(now time.Time) {
	h := &s.history
	if len(h.unattributed) > 16 && now.Sub(h.lastAttribution) < 100*time.Millisecond {
		return
	}
	h.lastAttribution = now
	h.unattributed = slices.DeleteFunc(h.unattributed, func(d deletion) bool { return s.attribute(d, now) })
}

// attribute counts the eviction if its cause is plain, or the wait is over.
func (s *State) attribute(d deletion, now time.Time) bool {
	n := cmp.Or(s.nodes[d.node.Name], d.node)
	suspects := slices.Clone(n.Taints)
	for _, r := range n.removed {
		if d.at.Sub(r.at) < removalMemory {
			suspects = append(suspects, r.taint)
		}
	}
	var key string
	switch t, grace := d.timer, eviction.GraceOf(d.pod.Tolerations, suspects); {
	case d.byDevice:
		cause, plain := s.deviceCause(d.pod, d.at)
		if !plain && now.Sub(d.at) < attributionWait {
			return false
		}
		key, suspects = cause.Key, slices.Insert(suspects, 0, cause)
	case t != nil && t.Deadline().Sub(d.at) < timerSlack:
		key = t.Key
	case grace.Taint != nil && grace.Period == 0:
		key = grace.Taint.Key
	case now.Sub(d.at) < attributionWait:
		return false
	case t != nil:
		key = t.Key
	case grace.Taint != nil:
		key = grace.Taint.Key
	}
	cause := taint.Applied{Taint: taint.Taint{Key: key}}
	if i := slices.IndexFunc(suspects, func(t taint.Applied) bool { return t.Key == key && t.Evicts() }); i >= 0 {
		cause = suspects[i]
	}
	s.blameLoss(d.pod, key)
	bearing := slices.DeleteFunc(suspects, func(t taint.Applied) bool { return t.Key != key && find(n.Taints, t.Actual) == nil })
	s.history.recordEviction(Change{
		At: d.at, Happened: d.began, Late: d.late, Kind: Evicted, Node: n.Name, Taint: cause.Taint, Manager: cause.SetBy,
		Workload: d.pod.Workload, Pod: d.pod.Name, Planned: d.at.Before(n.plannedUntil(bearing, key)),
	})
	s.changed()
	return true
}
