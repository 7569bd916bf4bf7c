package analysis

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Basis says how a deadline is known.
type Basis string

// An observed timer was seen to start. An estimated one began unwatched, and can err either way.
const (
	Observed  Basis = "observed"
	Estimated Basis = "estimated"
)

// timer mirrors the one that the taint eviction controller keeps in memory for
// a pod. It is never changed, only replaced.
type timer struct {
	start  time.Time
	period time.Duration
	key    string // of the taint that set the deadline
	basis  Basis
	known  time.Time // since when the exporter has had it

	// An untolerated taint displaces a running timer. Should the pod outlive that
	// taint, the controller never saw it, and the displaced timer still runs.
	untolerated bool
	displaced   *timer
}

func (t *timer) deadline() time.Time { return t.start.Add(t.period) }

// sentence is what a node's NoExecute taints mean for one list of tolerations.
type sentence struct {
	taint       *NodeTaint // the one that evicts; nil if the pod may stay
	untolerated bool
	period      time.Duration
}

// sentence follows the controller to the letter: only the first matching
// toleration counts, and a huge period overflows.
func (ts *tolerations) sentence(taints []NodeTaint) sentence {
	var shortest *NodeTaint
	seconds := int64(math.MaxInt64)
	for i := range taints {
		t := &taints[i]
		if t.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		switch toleration := ts.first(&t.actual); {
		case toleration == nil:
			return sentence{taint: t, untolerated: true}
		case toleration.TolerationSeconds != nil && max(*toleration.TolerationSeconds, 0) < seconds:
			shortest, seconds = t, max(*toleration.TolerationSeconds, 0)
		}
	}
	if period := time.Duration(seconds) * time.Second; shortest != nil && period >= 0 {
		return sentence{taint: shortest, period: period}
	}
	return sentence{}
}

// retime does for one pod what the controller does on any change to it or its node.
func (s *State) retime(p *Pod, h *host, seen Seen) {
	switch {
	case !p.live():
		p.timer = nil
	case h.node != nil:
		p.timer = s.nextTimer(p, h.taints, seen)
	}
}

// nextTimer returns the timer that the pod has under the taints, and changes nothing.
func (s *State) nextTimer(p *Pod, taints []NodeTaint, seen Seen) *timer {
	due, running := p.tolerations.sentence(taints), p.timer
	if due.taint == nil {
		return nil
	}
	if running != nil && running.untolerated && !due.untolerated {
		running = running.displaced
	}
	if running != nil && running.untolerated == due.untolerated {
		return running // a running timer is left alone, whatever the period is now
	}
	t := &timer{start: seen.At, basis: Observed, known: seen.At, untolerated: due.untolerated, displaced: running}
	if seen.Late {
		t.basis = Estimated
		t.start, due = s.estimate(p, taints, due)
	}
	t.period, t.key = due.period, due.taint.Key
	return t
}

// estimate dates a timer that began unwatched: not before the first taint that
// could start it, the pod's binding, or the controller's own start.
func (s *State) estimate(p *Pod, taints []NodeTaint, due sentence) (time.Time, sentence) {
	var oldest time.Time
	for i := range taints {
		if alone := p.tolerations.sentence(taints[i : i+1]); alone.taint != nil && alone.untolerated == due.untolerated {
			oldest = earlier(oldest, taints[i].Since)
		}
	}
	start := later(later(oldest, p.since.time()), s.leaderSince)
	// A taint known to have come later found the timer running, and did not shorten it.
	present := slices.DeleteFunc(slices.Clone(taints), func(t NodeTaint) bool {
		return t.Source.Exact() && t.Since.Sub(start) > time.Second
	})
	if then := p.tolerations.sentence(present); then.taint != nil && then.untolerated == due.untolerated {
		due = then
	}
	return start, due
}

// doubtTimers reviews the running timers after the node changed unwatched.
func (h *host) doubtTimers(old *Node, before []NodeTaint) {
	evicting := func(taints []NodeTaint) []NodeTaint {
		return slices.DeleteFunc(slices.Clone(taints), func(t NodeTaint) bool { return t.Effect != corev1.TaintEffectNoExecute })
	}
	now := evicting(h.taints)
	lasted := slices.DeleteFunc(evicting(before), func(t NodeTaint) bool { return !slices.Contains(now, t) })
	// A taint without timeAdded may have gone and come back, leaving only this trace.
	rewritten := old != nil && !old.taintsWritten.Equal(h.node.taintsWritten) &&
		slices.ContainsFunc(lasted, func(t NodeTaint) bool { return t.Source != FromTimeAdded })
	for _, p := range h.pods {
		switch {
		case p.timer == nil:
		case p.tolerations.sentence(lasted).taint == nil:
			p.timer = nil
		case rewritten:
			doubted := *p.timer
			doubted.basis = Estimated
			p.timer = &doubted
		}
	}
}

// SetLeader takes the acquireTime of the controller manager's Lease. Timers
// live in the leader's memory, so a new leader starts them all over.
func (s *State) SetLeader(since time.Time, seen Seen) {
	defer s.lock(seen.At)()
	if since.IsZero() || since.Equal(s.leaderSince) {
		return
	}
	s.leaderSince = since
	for _, h := range s.hosts {
		for _, p := range h.pods {
			if p.timer != nil && (!seen.Late || p.timer.start.Before(since)) {
				p.timer = nil
				s.retime(p, h, seen)
			}
		}
	}
}
