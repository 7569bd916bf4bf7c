package analysis

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// PendingPod is a pod that waits for a node.
type PendingPod struct {
	PodID
	Waiting time.Time // since when
	*Judgement
}

// BlockedSince returns since when the taint has held the pod back. A node that
// boots for a pod that has long waited starts that clock anew.
func (p *PendingPod) BlockedSince(b *Blame) time.Time { return later(p.Waiting, b.Arrived) }

// Blockage counts a namespace's pods that one taint is blamed for.
type Blockage struct {
	Namespace string
	Verdict   Verdict
	Taint     Taint
	Pods      int
	Oldest    time.Time // the earliest BlockedSince
}

// judgeAll judges each shape among the pods once.
func (f *fleet) judgeAll(pods []*Pod) map[shape]*Judgement {
	judgements := map[shape]*Judgement{}
	for _, p := range pods {
		judgements[p.shape] = nil
	}
	// In the order of their placements, which the fleet matches once per run.
	for _, s := range slices.SortedFunc(maps.Keys(judgements), func(a, b shape) int {
		return cmp.Compare(a.placement.encoded, b.placement.encoded)
	}) {
		judgements[s] = f.judge(s)
	}
	return judgements
}

// waiting returns the pending pods that are reported.
func (s *State) waiting() []*Pod {
	unbound := s.hosts[""]
	if unbound == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(unbound.pods), func(p *Pod) bool { return !p.pending() || !s.reports(p) })
}

func (s *State) pendingPods(f *fleet) []PendingPod {
	pods := s.waiting()
	judgements := f.judgeAll(pods)
	pending := mapped(pods, func(p *Pod) PendingPod { return PendingPod{p.id(), p.since.time(), judgements[p.shape]} })
	slices.SortFunc(pending, func(a, b PendingPod) int {
		if c := cmp.Or(a.Verdict.urgency()-b.Verdict.urgency(), a.Waiting.Compare(b.Waiting)); c != 0 {
			return c
		}
		return a.Compare(b.PodID)
	})
	return pending
}

func (v Verdict) urgency() int {
	switch v {
	case Blocked:
		return 0
	case PartlyBlocked:
		return 1
	default:
		return 2
	}
}

// blockages needs the pods in a report's order, where the first of a kind has waited longest.
func blockages(pending []PendingPod) []Blockage {
	type kind struct {
		namespace string
		judgement *Judgement
	}
	pods := map[kind]int{}
	var firsts []*PendingPod
	for i := range pending {
		k := kind{pending[i].Workload.Namespace, pending[i].Judgement}
		if pods[k]++; pods[k] == 1 {
			firsts = append(firsts, &pending[i])
		}
	}
	var all []Blockage
	index := map[Blockage]int{}
	for _, p := range firsts {
		for i := range p.Blame {
			id := Blockage{Namespace: p.Workload.Namespace, Verdict: p.Verdict, Taint: p.Blame[i].Taint}
			at, known := index[id]
			if !known {
				at, all = len(all), append(all, id)
				index[id] = at
			}
			all[at].Pods += pods[kind{id.Namespace, p.Judgement}]
			all[at].Oldest = earlier(all[at].Oldest, p.BlockedSince(&p.Blame[i]))
		}
	}
	slices.SortFunc(all, func(a, b Blockage) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Verdict, b.Verdict), a.Taint.Compare(b.Taint))
	})
	return all
}
