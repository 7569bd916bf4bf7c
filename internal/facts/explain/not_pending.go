package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// notPending explains a pod that the scheduler is not looking at.
func (x *Explainer) notPending(p *record.Pod) *Pod {
	n := x.nodeOf(p)
	e := &Pod{Status: x.status(p, n)}
	e.Cause = causeOf(e.Status, n)
	x.addNodeTaints(e, n)
	x.addHeldDevices(e)
	if p.Bound() && n.Record == nil {
		e.note(NodeUnknown{n.Name})
	}
	e.note(readyAgain(n)...)
	isDead := n.IsDown() && !isReadyAgain(n)
	isEvicted := e.Verdict == CountingDown || e.Cause.Kind == EvictedByTaint
	if p.Is(record.Mirror) && isEvicted && !isDead {
		x.explainMirror(e, n)
		return e
	}
	switch e.Verdict {
	case CountingDown:
		if e.Timer.Device != nil {
			x.addDeviceCountdown(e)
		} else {
			x.addNodeCountdown(e, n)
		}
		noteLaterDeadline(e, n)
		// To wait for the eviction gains nothing where no replacement follows it.
		if isDead && p.Is(record.StableName) {
			e.note(EvictionFreesNothing{})
			e.Fixes = strandedFixes(p, n.Name)
		}
	case CannotStart:
		x.explainStart(e, n)
	case Stranded:
		if isDead {
			e.Fixes = strandedFixes(p, n.Name)
		}
	case Rejected:
		e.note(EvictionLoop(e.Pod, n)...)
		e.Fixes = x.rejectionFixes(p, site{nodes: []string{n.Name}, taints: report.Refusing(p, n)})
	}
	return e
}

func causeOf(s Status, n *state.Node) Cause {
	switch s.Verdict {
	case CountingDown:
		return Cause{Kind: TimerRunning}
	case MayBeEvicted:
		return Cause{Kind: DependsOnRelease}
	case Stranded:
		return Cause{Kind: OnDeadNode}
	case Rejected:
		return Cause{Kind: RefusedByKubelet, Taints: taint.Shown(report.Refusing(s.Pod, n))}
	case Finished:
		return Cause{Kind: HasFinished}
	case Gated:
		return Cause{Kind: HasGate}
	case Terminating:
		if s.Pod.Is(record.TaintEvicted) {
			return Cause{Kind: EvictedByTaint}
		}
		return Cause{Kind: Deleted}
	}
	if s.Pod.NotStarted() {
		return Cause{Kind: NotStartedYet}
	}
	if len(s.Pod.Tolerations.Untolerated(n.Taints)) > 0 {
		return Cause{Kind: OnlyNoSchedule}
	}
	return Cause{Kind: NoTaintEvicts}
}

func (x *Explainer) addNodeTaints(e *Pod, n *state.Node) {
	p := e.Pod
	for i := range n.Taints {
		t := &n.Taints[i]
		shown := PodTaint{Applied: *t, Nodes: 1}
		if first := p.Tolerations.First(&t.Actual); first != nil {
			shown.Toleration = new(x.shownToleration(*first))
		}
		e.Taints = append(e.Taints, shown)
		if t.Blocks() && (p.Live() || p.Is(record.Rejected)) {
			e.addNearMisses(x.nearMisses(p.Tolerations.List, t))
		}
	}
}

func (x *Explainer) addNodeCountdown(e *Pod, n *state.Node) {
	p := e.Pod
	timer := e.Timer
	undated := func(t taint.Applied) bool { return t.Key == timer.Key && t.Evicts() && !t.Source.Exact() }
	switch {
	case timer.Basis == eviction.Observed && x.overdue(timer):
		e.note(Overdue{})
	case timer.Untolerated:
	case timer.Basis == eviction.Observed:
		e.note(DeadlineObserved{})
	default:
		e.note(DeadlineEstimated{AgeUnknown: slices.ContainsFunc(n.Taints, undated)})
	}
	grace := eviction.GraceOf(p.Tolerations, n.Taints)
	if grace.Taint != nil && (grace.Period != timer.Period || grace.Taint.Key != timer.Key) {
		e.note(TimerOutdated{})
	}
	e.note(EvictionLoop(e.Pod, n)...)
	e.Fixes = x.countdownFixes(p, evictingSite(p, n))
}

// evictingSite has those of a node's taints that evict a pod, at once or in time.
func evictingSite(p *record.Pod, n *state.Node) site {
	evicting := site{nodes: []string{n.Name}, readyAgain: isReadyAgain(n)}
	for i := range n.Taints {
		if eviction.GraceOf(p.Tolerations, n.Taints[i:i+1]).Taint != nil {
			evicting.taints = append(evicting.taints, &n.Taints[i])
		}
	}
	return evicting
}

func (x *Explainer) overdue(t *eviction.Timer) bool { return !x.Stale && !x.now.Before(t.Deadline()) }

// noteLaterDeadline is for a pod that both the node's and the device's controller count down.
func noteLaterDeadline(e *Pod, n *state.Node) {
	for _, timer := range []*eviction.Timer{n.NodeTimer(e.Pod), n.DeviceTimer(e.Pod)} {
		if timer != nil && timer != e.Timer {
			e.note(LaterDeadline{timer})
		}
	}
}

// EvictionLoop returns a note if an evicted pod's replacement can come back to its node, to be evicted again.
func EvictionLoop(p *record.Pod, n *state.Node) []Note {
	grace := eviction.GraceOf(p.Tolerations, n.Taints)
	switch {
	case grace.Taint == nil || p.Workload.Name == "" || p.Is(record.Mirror):
		return nil
	case p.Is(record.Pinned):
		return []Note{ReturnsByNodeName{}}
	case len(p.Tolerations.Untolerated(n.Taints)) > 0:
		return nil
	}
	for _, key := range []string{grace.Taint.Key, corev1.TaintNodeUnschedulable} {
		if p.Tolerations.First(&corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule}) == nil {
			return []Note{MayReturn{StoppedBy: key}}
		}
	}
	return []Note{MayReturn{}}
}
