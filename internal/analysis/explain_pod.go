package analysis

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The verdicts on a pod that is not pending.
const (
	// Stays: it is on a node, and no taint will evict it.
	Stays Verdict = "stays"
	// CountingDown: the taint controller will delete it.
	CountingDown Verdict = "counting_down"
	// Stranded: it will not leave a node that is unreachable or not ready.
	Stranded    Verdict = "stranded"
	Terminating Verdict = "terminating"
	Finished    Verdict = "finished"
	// Gated: a scheduling gate keeps it from the scheduler.
	Gated Verdict = "gated"
)

// Fate is what will become of a pod.
type Fate struct {
	PodRef
	Verdict        Verdict      `json:"verdict"`
	Eviction       *Eviction    `json:"eviction,omitempty"`
	StrandedReason StrandReason `json:"strandedReason,omitempty"`
}

// PodExplanation says why a pod waits, or what the taints of its node do to it.
type PodExplanation struct {
	Answer
	Fate
	// Summary is the verdict in a sentence.
	Summary string `json:"summary"`
	Node    string `json:"node,omitempty"`
	// Since is when the pod was bound, or began to wait.
	Since time.Time `json:"since,omitzero"`
	// Taints are those blamed for a pending pod, or those on a bound pod's node.
	Taints     []PodTaint `json:"taints"`
	NearMisses []NearMiss `json:"nearMisses"`
	// Fixes are alternatives, the most advisable first.
	Fixes []Fix    `json:"fixes"`
	Notes []string `json:"notes"`

	// The rest is empty unless the pod is pending.
	NodeGroups   []NodeGroup       `json:"nodeGroups"`
	Requirements []Requirement     `json:"requirements"`
	Requests     map[string]string `json:"requests"`
	Unchecked    []string          `json:"unchecked"`
}

// PodTaint is a taint that bears on a pod.
type PodTaint struct {
	AgedTaint
	Nodes     int  `json:"nodes"`
	Tolerated bool `json:"tolerated"`
	// Toleration is the first that matches, which is the one that counts.
	Toleration *corev1.Toleration `json:"toleration,omitempty"`
}

// ExplainPod explains one pod.
func (v View) ExplainPod(namespace, name string, limit int) (*PodExplanation, error) {
	answer, err := v.answer(limit)
	if err != nil {
		return nil, err
	}
	s := v.State
	defer s.lock(v.Now)()
	p, err := s.findPod(namespace, name)
	if err != nil {
		return nil, err
	}
	h := s.hosts[p.node.Value()]
	e := &PodExplanation{
		Answer: answer, Fate: h.fate(p, v.Now), Node: h.name, Since: stamp(p.since.time()),
		Fixes: []Fix{}, Notes: []string{}, Requirements: []Requirement{}, Requests: map[string]string{}, Unchecked: []string{},
	}
	if p.pending() {
		s.explainPending(e, p)
	} else {
		s.explainSettled(e, p, h)
	}
	e.Taints = cut(&e.Answer, "taints", e.Taints)
	e.NearMisses = cut(&e.Answer, "nearMisses", e.NearMisses)
	e.NodeGroups = cut(&e.Answer, "nodeGroups", e.NodeGroups)
	return e, nil
}

// fate leaves the verdict on a pending pod to the fleet.
func (h *host) fate(p *Pod, now time.Time) Fate {
	fate := Fate{PodRef: p.id().ref()}
	switch fate.StrandedReason, _ = h.stranded(p); {
	case fate.StrandedReason != "":
		fate.Verdict = Stranded
	case p.is(finished):
		fate.Verdict = Finished
	case p.is(terminating):
		fate.Verdict = Terminating
	case p.timer != nil:
		fate.Verdict, fate.Eviction = CountingDown, new(newEviction(p.timer.deadline(), p.timer.key, p.timer.basis, now))
	case p.bound():
		fate.Verdict = Stays
	case p.is(gated):
		fate.Verdict = Gated
	}
	return fate
}

// explainSettled explains a pod that the scheduler is not looking at.
func (s *State) explainSettled(e *PodExplanation, p *Pod, h *host) {
	var evicting []*NodeTaint
	for i := range h.taints {
		t := &h.taints[i]
		first := p.tolerations.first(&t.actual)
		e.Taints = append(e.Taints, PodTaint{t.aged(), 1, first != nil, s.options.showToleration(first)})
		if t.Blocks() && p.live() {
			e.NearMisses = append(e.NearMisses, s.options.nearMisses(p.tolerations, t)...)
		}
		if p.tolerations.sentence(h.taints[i:i+1]).taint != nil {
			evicting = append(evicting, t)
		}
	}
	e.Summary = settledSummary(e, p)
	if p.bound() && h.node == nil {
		e.Notes = append(e.Notes, fmt.Sprintf("Node %s is not known: it was deleted, or is missing from the source.", h.name))
	}
	switch e.Verdict {
	case CountingDown:
		e.Notes = append(e.Notes, timerNotes(p, h)...)
		e.Fixes = rescues(h, evicting)
	case Stranded:
		e.Fixes = releases(h, p)
	}
}

func settledSummary(e *PodExplanation, p *Pod) string {
	switch e.Verdict {
	case CountingDown:
		if p.timer.untolerated {
			return fmt.Sprintf("It does not tolerate the NoExecute taint %s, so it is evicted at once.", p.timer.key)
		}
		return fmt.Sprintf("It tolerates the NoExecute taint %s for %ds, and is then evicted. Disruption budgets do not apply.",
			p.timer.key, int64(p.timer.period.Seconds()))
	case Stranded:
		return map[StrandReason]string{
			ToleratesForever: "Its node is down, and it tolerates that for ever, so it is neither evicted nor replaced.",
			NoEvictionTaint:  "Its node is down but has no NoExecute taint, so nothing evicts it. Kubernetes holds that taint back when many nodes fail at once.",
			StuckTerminating: "It is being deleted, but its node is down and no kubelet is there to confirm that.",
		}[e.StrandedReason]
	case Finished:
		return "It has finished, so taints no longer matter to it."
	case Gated:
		return "A scheduling gate keeps it from the scheduler, whatever the taints."
	case Terminating:
		if p.is(condemned) {
			return "The taint controller has evicted it, and it is shutting down."
		}
		return "It is being deleted, and not because of a taint."
	}
	if slices.ContainsFunc(e.Taints, func(t PodTaint) bool { return t.Blocks() && !t.Tolerated }) {
		return "No taint evicts it. It could not be scheduled on this node now, but NoSchedule leaves alone the pods that are there."
	}
	return "No taint evicts it."
}

// timerNotes say how sure a deadline is.
func timerNotes(p *Pod, h *host) (notes []string) {
	t := p.timer
	ageKnown := !slices.ContainsFunc(h.taints, func(n NodeTaint) bool {
		return n.Key == t.key && n.Effect == corev1.TaintEffectNoExecute && !n.Source.Exact()
	})
	switch {
	case t.untolerated:
	case t.basis == Observed:
		notes = append(notes, "The timer was seen to start, so the deadline is good to about a second. A new leader of the controller manager would start it over.")
	case ageKnown:
		notes = append(notes, "The deadline is an estimate from the taint's age, the pod's binding and the controller manager's start: "+
			"the controller keeps its timers in memory. Earlier changes of taints or tolerations can move it either way.")
	default:
		notes = append(notes, "The deadline is an estimate, and the taint does not record when it was added. If it is older than is known here, the eviction comes sooner.")
	}
	if due := p.tolerations.sentence(h.taints); due.taint != nil && (due.period != t.period || due.taint.Key != t.key) {
		notes = append(notes, "The taints or tolerations have changed since the timer started. The controller leaves a running timer alone.")
	}
	return notes
}
