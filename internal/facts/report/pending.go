package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// PendingPod is a pod that waits for a node.
type PendingPod struct {
	*record.Pod
	*blame.Judgement
	// Accepted says that it is a finding which the configuration accepts.
	Accepted bool

	urgency *urgency // nil unless a taint holds it back in a way that is worth an alert
}

// BlockedSince returns since when the taint has held the pod back. A node that
// boots for a pod that has long waited starts that clock anew.
func (p PendingPod) BlockedSince(b *blame.Blamed) time.Time {
	if b.Source == taint.Undated {
		return p.Since()
	}
	return order.Later(p.Since(), b.Since)
}

// Urgent reports whether a blamed taint is worth an alert. One that only partly blocks must be transient, or fresh.
func (p PendingPod) Urgent(b *blame.Blamed) bool {
	return p.Verdict == blame.Blocked || b.Class.Transient() || b.Fresh
}

// urgentSince is BlockedSince for an Urgent taint. The oldest of those takes over the time of any that blocked the pod before it.
func (p PendingPod) urgentSince(b *blame.Blamed) time.Time {
	if b.Key == p.urgency.key {
		return p.urgency.since
	}
	return p.BlockedSince(b)
}

func (p PendingPod) findingKind() Kind {
	if p.Verdict == blame.PartlyBlocked {
		return PodsPartlyBlocked
	}
	return PodsBlocked
}

// rank puts the blocked first, then the partly blocked, then all others.
func (p PendingPod) rank() int {
	switch p.Verdict {
	case blame.Blocked:
		return 0
	case blame.PartlyBlocked:
		return 1
	}
	return 2
}

// Blockage counts a namespace's pods that one taint is blamed for.
type Blockage struct {
	Namespace string
	Verdict   blame.Verdict
	Taint     taint.Taint
	// Pods counts them all, and UrgentPods those for which the taint is Urgent.
	Pods, UrgentPods int
	// Oldest is the earliest BlockedSince.
	Oldest time.Time
	// OldestUrgent is the same among the urgent pods, or zero. It does not start anew when another taint takes the blame.
	OldestUrgent time.Time
	// Example is the oldest urgent pod, or else the one that has waited longest. Blamed is the taint as that pod blames it.
	Example *record.Pod
	Blamed  *blame.Blamed
}

func (b *Blockage) add(p PendingPod, blamed *blame.Blamed) {
	b.Pods++
	b.Oldest = order.Earlier(b.Oldest, p.BlockedSince(blamed))
	if !p.Urgent(blamed) {
		return
	}
	b.UrgentPods++
	if since := p.urgentSince(blamed); b.UrgentPods == 1 || since.Before(b.OldestUrgent) {
		b.OldestUrgent = since
		b.Example = p.Pod
		b.Blamed = blamed
	}
}

func (b *builder) addPending() {
	waiting := slice.Filter(state.Reported(b.Snapshot, b.Unbound), (*record.Pod).Pending)
	b.Pending = slice.Map(waiting, func(p *record.Pod) PendingPod { return PendingPod{Pod: p, Judgement: b.analyzer.Judge(p)} })
	slices.SortFunc(b.Pending, func(x, y PendingPod) int {
		if c := cmp.Or(x.rank()-y.rank(), x.Since().Compare(y.Since())); c != 0 {
			return c
		}
		return x.Compare(y.Pod)
	})
	b.addUrgencies()
	b.countBlocked()
	b.Blockages = blockages(b.Pending)
}

// countBlocked tells each taint how many pods blame it. Pods share their blames, so it works per blame.
func (b *builder) countBlocked() {
	blaming := map[*blame.Blame]int{}
	for _, p := range b.Pending {
		blaming[p.Blame]++
	}
	for shared, pods := range blaming {
		for shown := range shared.All.All() {
			b.Taints[shown].Blocked += pods
		}
	}
}

func (b *builder) addRejected() {
	b.Rejected = state.Reported(b.Snapshot, slices.Collect(maps.Keys(b.Snapshot.Rejected)))
	slices.SortFunc(b.Rejected, func(x, y *record.Pod) int { return cmp.Or(cmp.Compare(x.Node(), y.Node()), x.Compare(y)) })
}

func blockages(pending []PendingPod) (all []Blockage) {
	type id struct {
		namespace string
		verdict   blame.Verdict
		taint     taint.Taint
	}
	places := map[id]int{}
	for _, p := range pending {
		for i := range p.Taints {
			blamed := &p.Taints[i]
			key := id{p.Namespace(), p.Verdict, blamed.Taint}
			at, known := places[key]
			if !known {
				at = len(all)
				places[key] = at
				all = append(all, Blockage{
					Namespace: key.namespace,
					Verdict:   p.Verdict,
					Taint:     blamed.Taint,
					Example:   p.Pod,
					Blamed:    blamed,
				})
			}
			all[at].add(p, blamed)
		}
	}
	slices.SortFunc(all, func(a, b Blockage) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Verdict, b.Verdict), a.Taint.Compare(b.Taint))
	})
	return all
}
