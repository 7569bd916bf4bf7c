package text

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// ExplainPod explains one pod.
func ExplainPod(v state.View, namespace, name string, limit int) (*api.PodExplanation, error) {
	q, err := Begin(v, limit)
	if err != nil {
		return nil, err
	}
	p, err := q.findPod(namespace, name)
	if err != nil {
		return nil, err
	}
	var e *api.PodExplanation
	if p.Pending() {
		e = q.ExplainPending(q.Scheduler(), p)
	} else {
		e = q.explainSettled(p)
	}
	e.LastEviction = q.lastEviction(namespace, name)
	e.Taints = Cut(q, "taints", e.Taints)
	e.NearMisses = Cut(q, "nearMisses", e.NearMisses)
	e.NodeGroups = Cut(q, "nodeGroups", e.NodeGroups)
	e.Cures = Cut(q, "cures", e.Cures)
	e.Pools = Cut(q, "pools", e.Pools)
	e.Answer = q.Head
	return e, nil
}

func newExplanation(p *record.Pod) *api.PodExplanation {
	return &api.PodExplanation{
		Fate: api.Fate{PodRef: PodRef(p)}, Node: p.Node(), Since: Stamp(p.Since()),
		Fixes: []api.Fix{}, Notes: []string{}, Requirements: []api.Requirement{}, Requests: map[string]string{},
		Unchecked: []string{}, Unreadable: []string{}, WaitingFor: []api.PodRef{},
	}
}

// fate is the verdict on a pod that is not pending.
func (q *Question) fate(p *record.Pod, n *state.Node) api.Fate {
	fate, timer := api.Fate{PodRef: PodRef(p)}, n.Timers[p]
	switch fate.StrandedReason, _ = report.Stranded(p, n); {
	case fate.StrandedReason != "":
		fate.Verdict, fate.Planned = api.Stranded, q.Now.Before(n.PlannedUntil(""))
	case p.Is(record.Rejected):
		fate.Verdict = api.Rejected
	case p.Is(record.Finished):
		fate.Verdict = api.Finished
	case p.Is(record.Terminating):
		fate.Verdict = api.Terminating
	case timer != nil:
		fate.Verdict, fate.Eviction, fate.Planned = api.CountingDown, new(q.eviction(timer)), q.Now.Before(n.PlannedUntil(timer.Key))
	case p.Bound():
		fate.Verdict = api.Stays
	default:
		fate.Verdict = api.Gated
	}
	return fate
}

// explainSettled explains a pod that the scheduler is not looking at.
func (q *Question) explainSettled(p *record.Pod) *api.PodExplanation {
	e, n := newExplanation(p), &state.Node{}
	if p.Bound() {
		n = q.Node(p.Node())
	}
	e.Fate = q.fate(p, n)
	var evicting []*taint.Applied
	for i := range n.Taints {
		t := &n.Taints[i]
		first := p.Tolerations.First(&t.Actual)
		e.Taints = append(e.Taints, api.PodTaint{AgedTaint: aged(t), Nodes: 1, Tolerated: first != nil, Toleration: q.showToleration(first)})
		if t.Blocks() && (p.Live() || p.Is(record.Rejected)) {
			e.NearMisses = append(e.NearMisses, q.nearMisses(p.Tolerations, t)...)
		}
		if eviction.GraceOf(p.Tolerations, n.Taints[i:i+1]).Taint != nil {
			evicting = append(evicting, t)
		}
	}
	q.addHeldDevices(e, p)
	e.Summary = settledSummary(e, p, n)
	if p.Bound() && n.Record == nil {
		e.Notes = append(e.Notes, fmt.Sprintf("Node %s is not known: it was deleted, or is missing from the source.", n.Name))
	}
	switch e.Verdict {
	case api.CountingDown:
		if n.Timers[p].Device != nil {
			q.explainDeviceCountdown(e, p, n)
		} else {
			e.Notes = slices.Concat(e.Notes, q.timerNotes(p, n), LoopWarning(p, n))
			e.Fixes = q.countdownFixes(p, n, evicting)
		}
		e.Notes = append(e.Notes, laterDeadline(p, n)...)
	case api.Stranded:
		e.Fixes = strandedFixes(p, n)
	case api.Rejected:
		e.Notes = append(e.Notes, LoopWarning(p, n)...)
		e.Fixes = q.rejectionFixes(p, report.Refusing(p, n))
	}
	return e
}

func settledSummary(e *api.PodExplanation, p *record.Pod, n *state.Node) string {
	switch t := n.Timers[p]; e.Verdict {
	case api.CountingDown:
		if t.Device != nil {
			return deviceCountdownSummary(t)
		}
		if t.Untolerated {
			return fmt.Sprintf("It does not tolerate the NoExecute taint %s, so it is evicted at once.", t.Key)
		}
		return fmt.Sprintf("It tolerates the NoExecute taint %s for %ds, and is then evicted. Disruption budgets do not apply.", t.Key, int64(t.Period.Seconds()))
	case api.Stranded:
		return map[report.StrandReason]string{
			report.ToleratesForever: "Its node is down, and it tolerates that for ever, so it is neither evicted nor replaced.",
			report.NoEvictionTaint:  "Its node is down but has no NoExecute taint, so nothing evicts it. Kubernetes holds that taint back when many nodes fail at once.",
			report.StuckTerminating: "It is being deleted, but its node is down and no kubelet is there to confirm that.",
		}[e.StrandedReason]
	case api.Rejected:
		if refusing := report.Refusing(p, n); len(refusing) > 0 {
			return fmt.Sprintf("The kubelet refused it over a taint. It does not tolerate %s, which is still there.", names(slice.Map(refusing, (*taint.Applied).String)))
		}
		return "The kubelet refused it over a NoExecute taint, which has gone since."
	case api.Finished:
		return "It has finished, so taints no longer matter to it."
	case api.Gated:
		return "A scheduling gate keeps it from the scheduler, whatever the taints."
	case api.Terminating:
		if p.Is(record.TaintEvicted) {
			return "The taint controller has evicted it, and it is shutting down."
		}
		return "It is being deleted, and not because of a taint."
	}
	if len(p.Tolerations.Untolerated(n.Taints)) > 0 {
		return "No taint evicts it. It could not be scheduled on this node now, but NoSchedule leaves alone the pods that are there."
	}
	return "No taint evicts it."
}

// timerNotes say how sure a deadline is.
func (q *Question) timerNotes(p *record.Pod, n *state.Node) (notes []string) {
	t := n.Timers[p]
	ageKnown := !slices.ContainsFunc(n.Taints, func(u taint.Applied) bool { return u.Key == t.Key && u.Evicts() && !u.Source.Exact() })
	switch {
	case t.Basis == eviction.Observed && q.Head.Synced && q.SecondsUntil(t.Deadline()) == 0:
		notes = append(notes, "The deadline has passed, and the pod is still there. The controller manager may be behind, down, or running without its taint eviction controller.")
	case t.Untolerated:
	case t.Basis == eviction.Observed:
		notes = append(notes, "The timer was seen to start, so the deadline is good to about a second. A new leader of the controller manager would start it over.")
	case ageKnown:
		notes = append(notes, "The deadline is an estimate from the taint's age, the pod's binding and the controller manager's start: "+
			"the controller keeps its timers in memory. Earlier changes of taints or tolerations can move it either way.")
	default:
		notes = append(notes, "The deadline is an estimate, and the taint does not record when it was added. If it is older than is known here, the eviction comes sooner.")
	}
	if grace := eviction.GraceOf(p.Tolerations, n.Taints); grace.Taint != nil && (grace.Period != t.Period || grace.Taint.Key != t.Key) {
		notes = append(notes, "The taints or tolerations have changed since the timer started. The controller leaves a running timer alone.")
	}
	return notes
}

// LoopWarning says if an evicted pod's replacement can come back to its node, to be evicted again.
func LoopWarning(p *record.Pod, n *state.Node) []string {
	grace := eviction.GraceOf(p.Tolerations, n.Taints)
	switch {
	case grace.Taint == nil || p.Workload.Name == "" || p.Is(record.Mirror):
		return nil
	case p.Is(record.Pinned):
		return []string{"A template that sets nodeName bypasses the scheduler, so each replacement returns to this node and is evicted or refused again. Use a node selector instead."}
	case len(p.Tolerations.Untolerated(n.Taints)) > 0:
		return nil
	}
	const warning = "The scheduler ignores tolerationSeconds, so a replacement may return to this node and be evicted again."
	tolerates := func(key string) bool {
		return p.Tolerations.First(&corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule}) != nil
	}
	switch {
	case !tolerates(grace.Taint.Key):
		return []string{fmt.Sprintf("%s A NoSchedule taint that the pod does not tolerate would stop that, such as %s:NoSchedule.", warning, grace.Taint.Key)}
	case !tolerates(corev1.TaintNodeUnschedulable):
		return []string{warning + " A cordon would stop that."}
	}
	return []string{warning}
}
