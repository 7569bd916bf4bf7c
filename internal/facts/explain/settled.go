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

// settled explains a pod that the scheduler is not looking at.
func (x *Explainer) settled(p *record.Pod) *Pod {
	n := x.nodeOf(p)
	e := &Pod{Status: x.status(p, n)}
	e.Cause = settledCause(e.Status, n)
	x.addNodeTaints(e, n)
	x.addHeldDevices(e)
	if p.Bound() && n.Record == nil {
		e.note(NodeUnknown{n.Name})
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
		if !n.Down.IsZero() && p.Is(record.StableName) {
			e.note(EvictionFreesNothing{})
			e.Fixes = strandedFixes(p, n.Name)
		}
	case Stays:
		x.addHeldVolume(e)
	case Stranded:
		e.Fixes = strandedFixes(p, n.Name)
	case Rejected:
		noteEvictionLoop(e, n)
		e.Fixes = x.rejectionFixes(p, site{nodes: []string{n.Name}, taints: report.Refusing(p, n)})
	}
	return e
}

// addHeldVolume is for a replacement that cannot start, because its volume is still attached to a dead node.
func (x *Explainer) addHeldVolume(e *Pod) {
	p := e.Pod
	if p.Is(record.Started) || len(p.Claims) == 0 {
		return
	}
	mounts := func(claim string) bool {
		return slices.ContainsFunc(p.Claims, func(c record.PodClaim) bool { return c.Name == claim })
	}
	for _, n := range x.snapshot.Nodes {
		if n.Down.IsZero() || n.Name == p.Node() {
			continue
		}
		for _, holder := range n.Pods {
			if holder.Namespace() == p.Namespace() && slices.ContainsFunc(report.HeldVolumes(x.snapshot.Objects, holder), mounts) {
				e.Cause = Cause{Kind: VolumeOnDeadNode, Node: n.Name}
				e.Fixes = strandedFixes(holder, n.Name)
				return
			}
		}
	}
}

func settledCause(s Status, n *state.Node) Cause {
	switch s.Verdict {
	case CountingDown:
		return Cause{Kind: TimerRunning}
	case MayBeEvicted:
		return Cause{Kind: DependsOnRelease}
	case Stranded:
		return Cause{Kind: OnDeadNode}
	case Rejected:
		return Cause{Kind: RefusedByKubelet, Taints: shownTaints(report.Refusing(s.Pod, n))}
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
	noteEvictionLoop(e, n)

	evicting := site{nodes: []string{n.Name}}
	for i := range n.Taints {
		if eviction.GraceOf(p.Tolerations, n.Taints[i:i+1]).Taint != nil {
			evicting.taints = append(evicting.taints, &n.Taints[i])
		}
	}
	e.Fixes = x.countdownFixes(p, evicting)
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

func noteEvictionLoop(e *Pod, n *state.Node) {
	if loop := EvictionLoop(e.Pod, n); loop != nil {
		e.note(loop)
	}
}

// EvictionLoop returns a note if an evicted pod's replacement can come back to its node, to be evicted again. Otherwise it returns nil.
func EvictionLoop(p *record.Pod, n *state.Node) Note {
	grace := eviction.GraceOf(p.Tolerations, n.Taints)
	switch {
	case grace.Taint == nil || p.Workload.Name == "" || p.Is(record.Mirror):
		return nil
	case p.Is(record.Pinned):
		return ReturnsByNodeName{}
	case len(p.Tolerations.Untolerated(n.Taints)) > 0:
		return nil
	}
	for _, key := range []string{grace.Taint.Key, corev1.TaintNodeUnschedulable} {
		if p.Tolerations.First(&corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule}) == nil {
			return MayReturn{StoppedBy: key}
		}
	}
	return MayReturn{}
}
