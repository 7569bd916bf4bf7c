package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
)

// Outcome is what a change of taints does to a pod on the node.
type Outcome string

// The outcomes.
const (
	EvictedNow   Outcome = "evicted_now"
	EvictedLater Outcome = "evicted_later"
	NotEvicted   Outcome = "stays"
)

// WhatIf is the effect that a proposal would have.
type WhatIf struct {
	Answer
	Nodes []string `json:"nodes"`
	Add   []Taint  `json:"add"`
	// Remove has an empty effect where all effects of the key go.
	Remove []Taint `json:"remove"`
	// Findings counts the pods that the change itself evicts or blocks.
	Findings int `json:"findings"`
	// Outcomes and Replacements count all of Pods, whatever the limit.
	Outcomes     map[Outcome]int     `json:"outcomes"`
	Replacements map[Replacement]int `json:"replacements"`
	// Pods are those on the nodes, but for the finished and the terminating.
	Pods      []WhatIfPod      `json:"pods"`
	Workloads []DoomedWorkload `json:"workloadsLosingAllReplicas"`
	Freed     []WhatIfPending  `json:"freedPods"`
	Blocked   []WhatIfPending  `json:"blockedPods"`
	Notes     []string         `json:"notes"`
}

// WhatIfPod is a pod on one of the nodes.
type WhatIfPod struct {
	PodRef
	Node    string  `json:"node"`
	Outcome Outcome `json:"outcome"`
	// AfterSeconds is set for evicted_later.
	AfterSeconds int64 `json:"afterSeconds,omitempty"`
	// Changed is false where the outcome would be the same without the change.
	Changed bool `json:"changed"`
	// Tolerates says whether it tolerates every blocking taint that is added.
	Tolerates bool `json:"tolerates"`
	// Key is that of the taint that evicts it.
	Key string `json:"key,omitempty"`
	// Basis is set where the deadline is that of a timer that is running already.
	Basis       Basis       `json:"basis,omitempty"`
	Replacement Replacement `json:"replacement,omitempty"`
}

// A move is a pod that leaves its node.
type move struct {
	*Pod
	timer       *timer // the one it would have
	replacement Replacement
}

// WhatIf works out what a proposal would do, and changes nothing.
func (v View) WhatIf(proposal Proposal, limit int) (*WhatIf, error) {
	e, err := proposal.parse()
	if err != nil {
		return nil, err
	}
	answer, err := v.answer(limit)
	if err != nil {
		return nil, err
	}
	w := &WhatIf{Answer: answer, Outcomes: map[Outcome]int{EvictedNow: 0, EvictedLater: 0, NotEvicted: 0}, Replacements: map[Replacement]int{}}
	if err := v.State.whatIf(w, e, v.Now); err != nil {
		return nil, err
	}

	for i := range w.Pods {
		p := &w.Pods[i]
		w.Outcomes[p.Outcome]++
		if p.Replacement != "" {
			w.Replacements[p.Replacement]++
		}
		if p.Changed && p.Outcome != NotEvicted {
			w.Findings++
		}
	}
	w.Findings += len(w.Blocked)
	slices.SortFunc(w.Pods, func(a, b WhatIfPod) int {
		if c := cmp.Or(
			compareBools(a.Outcome == NotEvicted, b.Outcome == NotEvicted), compareBools(b.Changed, a.Changed), cmp.Compare(a.AfterSeconds, b.AfterSeconds),
		); c != 0 {
			return c
		}
		return a.compare(b.PodRef)
	})
	w.Nodes = cut(&w.Answer, "nodes", w.Nodes)
	w.Pods = cut(&w.Answer, "pods", w.Pods)
	w.Workloads = cut(&w.Answer, "workloadsLosingAllReplicas", w.Workloads)
	w.Freed = cut(&w.Answer, "freedPods", w.Freed)
	w.Blocked = cut(&w.Answer, "blockedPods", w.Blocked)
	return w, nil
}

func (s *State) whatIf(w *WhatIf, e *edits, now time.Time) error {
	defer s.lock(now)()
	targets, err := s.targets(e)
	if err != nil {
		return err
	}
	describe := func(t corev1.Taint) NodeTaint { return s.options.describe(t, targets[0].node, Live(now)) }
	added := mapped(e.add, describe)
	w.Add = mapped(added, func(t NodeTaint) Taint { return t.Taint })
	w.Remove = mapped(e.remove, func(t corev1.Taint) Taint { return describe(corev1.Taint{Key: t.Key, Effect: t.Effect}).Taint })
	w.Nodes = mapped(targets, func(h *host) string { return h.name })

	// Copies of the hosts stand in for them, with the new taints and without the pods that those evict.
	edited := make(map[*host]*host, len(targets))
	var moves []*move
	var staying []*Pod
	for _, h := range targets {
		copied := &host{name: h.name, node: h.node, taints: e.applied(h.taints, added), used: slices.Clone(h.used)}
		edited[h] = copied
		for _, p := range h.pods {
			if !p.live() {
				continue
			}
			next := s.nextTimer(p, copied.taints, Live(now))
			if next == nil {
				staying = append(staying, p)
				continue
			}
			moves = append(moves, &move{Pod: p, timer: next})
			if next != p.timer {
				copied.used.add(p.requests.amounts, -1)
			}
		}
	}
	hosts := s.sortedHosts()
	before := newFleet(hosts)
	after := newFleet(mapped(hosts, func(h *host) *host { return cmp.Or(edited[h], h) }))
	w.Freed, w.Blocked = s.rejudge(before, after)
	after.replace(moves)

	w.Pods = make([]WhatIfPod, 0, len(moves)+len(staying))
	list := func(p *Pod, next *timer, replacement Replacement) {
		if s.reports(p) {
			w.Pods = append(w.Pods, whatIfPod(p, next, replacement, added, now))
		}
	}
	for _, m := range moves {
		list(m.Pod, m.timer, m.replacement)
	}
	for _, p := range staying {
		list(p, nil, "")
	}
	w.Workloads = s.doomed(moves, edited, now)
	w.Notes = s.whatIfNotes(w, e, targets, moves)
	return nil
}

func whatIfPod(p *Pod, next *timer, replacement Replacement, added []NodeTaint, now time.Time) WhatIfPod {
	pod := WhatIfPod{
		PodRef: p.id().ref(), Node: p.node.Value(), Outcome: NotEvicted, Replacement: replacement,
		Changed: next != p.timer, Tolerates: len(untolerated(p.tolerations, added)) == 0,
	}
	if next == nil {
		return pod
	}
	pod.Outcome, pod.Key = EvictedNow, next.key
	if pod.AfterSeconds = secondsUntil(next.deadline(), now); pod.AfterSeconds > 0 {
		pod.Outcome = EvictedLater
	}
	if !pod.Changed {
		pod.Basis = next.basis
	}
	return pod
}

// doomed returns the workloads that the change leaves with no replica. Those
// that are counting down on other nodes are as good as gone.
func (s *State) doomed(moves []*move, edited map[*host]*host, now time.Time) (all []DoomedWorkload) {
	hit := map[unique.Handle[Workload]]*DoomedWorkload{}
	for _, m := range moves {
		if m.timer != m.Pod.timer && s.replicas[m.workload] > 0 && hit[m.workload] == nil && s.reports(m.Pod) {
			hit[m.workload] = &DoomedWorkload{WorkloadRef: m.workload.Value().ref()}
		}
	}
	lose := func(p *Pod, t *timer) {
		if w := hit[p.workload]; w != nil && t != nil {
			w.Replicas, w.AfterSeconds = w.Replicas+1, max(w.AfterSeconds, secondsUntil(t.deadline(), now))
		}
	}
	for _, m := range moves {
		lose(m.Pod, m.timer)
	}
	for _, h := range s.hosts {
		if edited[h] == nil && (h.node == nil || len(h.taints) > 0) {
			for _, p := range h.pods {
				lose(p, p.timer)
			}
		}
	}
	for workload, w := range hit {
		if w.Replicas == s.replicas[workload] {
			all = append(all, *w)
		}
	}
	slices.SortFunc(all, func(a, b DoomedWorkload) int {
		return cmp.Or(cmp.Compare(a.AfterSeconds, b.AfterSeconds), a.compare(b.WorkloadRef))
	})
	return all
}

// whatIfNotes say where the real thing may differ from the answer.
func (s *State) whatIfNotes(w *WhatIf, e *edits, targets []*host, moves []*move) []string {
	var notes []string
	for _, t := range slices.Concat(w.Add, w.Remove) {
		switch {
		case t.Key == corev1.TaintNodeUnschedulable:
			notes = append(notes, t.Key+" follows the node's cordon: make this change with kubectl cordon or uncordon.")
		case t.followsCondition():
			notes = append(notes, t.Key+" follows the node's condition. This is the effect of that changing; a controller undoes the same edit by hand.")
		}
	}
	for _, t := range e.add {
		if slices.ContainsFunc(targets, func(h *host) bool {
			return slices.ContainsFunc(h.taints, func(n NodeTaint) bool { return sameSlot(n.actual)(t) })
		}) {
			notes = append(notes, fmt.Sprintf("%s:%s is there already, so kubectl taint needs --overwrite.", t.Key, t.Effect))
		}
	}
	unsure := 0
	for _, m := range moves {
		if m.replacement == Fits && m.unchecked != 0 && s.reports(m.Pod) {
			unsure++
		}
	}
	if unsure > 0 {
		notes = append(notes, fmt.Sprintf("For %s with room elsewhere, volumes, devices, pod affinity, spread or host ports may still be in the way: they are not checked.",
			plural(unsure, "pod")))
	}
	return orEmpty(slices.Compact(notes))
}
