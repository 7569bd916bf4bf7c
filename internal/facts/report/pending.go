package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// PendingPod is a pod that waits for a node.
type PendingPod struct {
	*record.Pod
	*schedule.Judgement
}

// BlockedSince returns since when the taint has held the pod back. A node that
// boots for a pod that has long waited starts that clock anew.
func (p PendingPod) BlockedSince(b *schedule.Blamed) time.Time {
	return order.Later(p.Since(), b.Since)
}

// Urgent reports whether a blamed taint is worth an alert. One that only partly blocks must be passing, or fresh.
func (p PendingPod) Urgent(b *schedule.Blamed) bool {
	return p.Verdict == schedule.Blocked || b.Class.Passing() || b.Fresh
}

// Blockage counts a namespace's pods that one taint is blamed for.
type Blockage struct {
	Namespace string
	Verdict   schedule.Verdict
	Taint     taint.Taint
	Pods      int
	// Oldest is the earliest BlockedSince, and OldestUrgent that among the Urgent, or zero.
	Oldest, OldestUrgent time.Time
	// Example has waited longest, and Blamed is the taint as that pod blames it.
	Example *record.Pod
	Blamed  *schedule.Blamed
}

func (b *builder) addPending() {
	type ranked struct {
		PendingPod
		urgency int
	}
	var all []ranked
	for _, p := range b.Unbound {
		if p.Pending() && b.Reports(p.Namespace()) {
			j := b.scheduler.Judge(p)
			all = append(all, ranked{PendingPod{p, j}, min(slices.Index(schedule.Verdicts, j.Verdict), 2)})
		}
	}
	slices.SortFunc(all, func(x, y ranked) int {
		if c := cmp.Or(x.urgency-y.urgency, x.Since().Compare(y.Since())); c != 0 {
			return c
		}
		return x.Compare(y.Pod)
	})
	b.Pending = make([]PendingPod, len(all))
	blaming := map[*schedule.Blame]int{}
	for i, p := range all {
		b.Pending[i] = p.PendingPod
		blaming[p.Blame]++
	}
	for blame, pods := range blaming {
		for shown := range blame.All.All() {
			b.Taints[shown].Blocked += pods
		}
	}
	b.Blockages = blockages(b.Pending)
	for p := range b.Snapshot.Rejected {
		if b.Reports(p.Namespace()) {
			b.Rejected = append(b.Rejected, p)
		}
	}
	slices.SortFunc(b.Rejected, func(x, y *record.Pod) int { return cmp.Or(cmp.Compare(x.Node(), y.Node()), x.Compare(y)) })
}

func blockages(pending []PendingPod) (all []Blockage) {
	type id struct {
		namespace string
		verdict   schedule.Verdict
		taint     taint.Taint
	}
	places := map[id]int{}
	for _, p := range pending {
		for i := range p.Taints {
			blamed := &p.Taints[i]
			key := id{p.Namespace(), p.Verdict, blamed.Taint}
			at, known := places[key]
			if !known {
				at, all = len(all), append(all, Blockage{Namespace: key.namespace, Verdict: p.Verdict, Taint: blamed.Taint, Example: p.Pod, Blamed: blamed})
				places[key] = at
			}
			sum := &all[at]
			if sum.Pods, sum.Oldest = sum.Pods+1, order.Earlier(sum.Oldest, p.BlockedSince(blamed)); p.Urgent(blamed) {
				sum.OldestUrgent = order.Earlier(sum.OldestUrgent, p.BlockedSince(blamed))
			}
		}
	}
	slices.SortFunc(all, func(a, b Blockage) int {
		if c := cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Verdict, b.Verdict)); c != 0 {
			return c
		}
		return a.Taint.Compare(b.Taint)
	})
	return all
}
