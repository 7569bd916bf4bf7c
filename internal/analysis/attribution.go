package analysis

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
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
	taint NodeTaint
	at    time.Time
}

func (h *host) remember(t NodeTaint, at time.Time) {
	if t.Effect == corev1.TaintEffectNoExecute {
		h.removed = slices.Insert(h.removed[:min(len(h.removed), maxRemovals-1)], 0, removal{t, at})
	}
}

// eviction is a deletion by the taint controller, whose cause is sought.
type eviction struct {
	pod  *Pod // as it was before
	host *host
	at   time.Time
}

func (s *State) noteEviction(p *Pod, at time.Time) {
	if !s.options.reports(p.namespace()) {
		return
	}
	if e := (eviction{p, s.hosts[p.node.Value()], at}); !s.attribute(e, at) {
		s.history.unattributed = append(s.history.unattributed, e)
	}
}

// attributeEvictions retries the waiting evictions. A storm of them must not
// cost every event a pass, so there are at most ten passes a second.
func (s *State) attributeEvictions(now time.Time) {
	h := &s.history
	if len(h.unattributed) > 16 && now.Sub(h.lastAttribution) < 100*time.Millisecond {
		return
	}
	h.lastAttribution = now
	h.unattributed = slices.DeleteFunc(h.unattributed, func(e eviction) bool { return s.attribute(e, now) })
}

// attribute counts the eviction if its cause is plain, or the wait is over.
func (s *State) attribute(e eviction, now time.Time) bool {
	suspects := slices.Clone(e.host.taints)
	for _, r := range e.host.removed {
		if e.at.Sub(r.at) < removalMemory {
			suspects = append(suspects, r.taint)
		}
	}
	var key string
	switch t, due := e.pod.timer, e.pod.tolerations.sentence(suspects); {
	case t != nil && t.deadline().Sub(e.at) < timerSlack:
		key = t.key
	case due.taint != nil && due.period == 0:
		key = due.taint.Key
	case now.Sub(e.at) < attributionWait:
		return false
	case t != nil:
		key = t.key
	case due.taint != nil:
		key = due.taint.Key
	}
	planned := e.host.planned(e.at) || slices.ContainsFunc(suspects, func(t NodeTaint) bool { return t.Key == key && t.excuses(e.at) })
	s.history.recordEviction(e, key, planned)
	return true
}
