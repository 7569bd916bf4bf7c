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

// remember keeps the latest removals, the newest first.
func (n *Node) remember(t taint.Applied, at time.Time) {
	if t.Evicts() {
		kept := min(len(n.removed), maxRemovals-1)
		n.removed = slices.Concat([]removal{{t, at}}, n.removed[:kept])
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
	if !s.options.reports(p.Namespace()) || !p.Bound() {
		return
	}
	n := s.nodes[p.Node()]
	d := deletion{pod: p, node: n, timer: n.Timers[p], at: seen.At, late: seen.Late}
	d.byDevice = p.Is(record.DeviceEvicted) || last.Is(record.DeviceEvicted)
	if seen.Late && last.Is(record.Terminating) {
		d.began = last.Deleted()
		d.late = false
	}
	if !s.attribute(d, seen.At) {
		s.history.unattributed = append(s.history.unattributed, d)
	}
}

// attributeEvictions retries the waiting deletions. A storm of them must not
// cost every event a pass, so there are at most ten passes a second.
func (s *State) attributeEvictions(now time.Time) {
	h := &s.history
	isStorm := len(h.unattributed) > 16
	if isStorm && now.Sub(h.lastAttribution) < 100*time.Millisecond {
		return
	}
	h.lastAttribution = now
	h.unattributed = slices.DeleteFunc(h.unattributed, func(d deletion) bool { return s.attribute(d, now) })
}

// attribute counts the eviction if its cause is certain, or the wait is over.
func (s *State) attribute(d deletion, now time.Time) bool {
	n := cmp.Or(s.nodes[d.node.Name], d.node)
	cause, certain := s.causeOf(d, n)
	if !certain && now.Sub(d.at) < attributionWait {
		return false
	}
	evicted := Change{
		At: d.at, Happened: d.began, Late: d.late, Kind: Evicted,
		Node: n.Name, Taint: cause.Taint, Manager: cause.SetBy,
		Workload: d.pod.Workload, Pod: d.pod.Name, PodUID: d.pod.UID(),
		Planned: d.at.Before(n.PlannedUntilUnder(&cause)),
	}
	s.history.recordEviction(evicted)
	s.blameLoss(&evicted)
	s.changed()
	return true
}

// causeOf returns the likeliest taint behind a deletion, which may have only its key, or nothing.
// certain says that no later news would change it.
func (s *State) causeOf(d deletion, n *Node) (cause taint.Applied, certain bool) {
	if d.byDevice {
		return s.deviceCause(d.pod, d.at)
	}
	suspects := slices.Clone(n.Taints)
	for _, r := range n.removed {
		if d.at.Sub(r.at) < removalMemory {
			suspects = append(suspects, r.taint)
		}
	}
	grace := eviction.GraceOf(d.pod.Tolerations, suspects)
	timerRanOut := d.timer != nil && d.timer.Deadline().Sub(d.at) < timerSlack
	evictsAtOnce := grace.Taint != nil && grace.Period == 0
	switch {
	case timerRanOut, d.timer != nil && !evictsAtOnce:
		return evictingWithKey(suspects, d.timer.Key), timerRanOut
	case grace.Taint != nil:
		return *grace.Taint, evictsAtOnce
	}
	return taint.Applied{}, false
}

func evictingWithKey(taints []taint.Applied, key string) taint.Applied {
	for _, t := range taints {
		if t.Key == key && t.Evicts() {
			return t
		}
	}
	return taint.Applied{Taint: taint.Taint{Key: key}}
}
