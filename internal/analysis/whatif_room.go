package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Replacement says what becomes of an evicted pod's successor.
type Replacement string

// The fates of a successor.
const (
	// Fits: an open node has room for it, beside the other successors.
	Fits Replacement = "fits"
	// EvictedAgain: only nodes that would evict it in turn have room.
	EvictedAgain Replacement = "evicted_again"
	Nowhere      Replacement = "nowhere"
	// Unmanaged: no controller owns the pod, so it has no successor.
	Unmanaged Replacement = "unmanaged"
	// PerNode: a DaemonSet's or a static pod, which does not move.
	PerNode Replacement = "per_node"
)

// WhatIfPending is a pending pod whose lot would change.
type WhatIfPending struct {
	PodRef
	// Before is its verdict now.
	Before Verdict `json:"before"`
	// HasRoom says whether a freed pod fits, beside the others that are freed.
	HasRoom bool `json:"hasRoom"`
}

// rejudge compares the verdicts on pending pods, and gives the freed their room in after.
func (s *State) rejudge(before, after *fleet) (freed, blocked []WhatIfPending) {
	unbound := s.hosts[""]
	if unbound == nil {
		return nil, nil
	}
	pending := slices.DeleteFunc(slices.Clone(unbound.pods), func(p *Pod) bool { return !p.pending() })
	was, is := before.judgeAll(pending), after.judgeAll(pending)
	var released []*move
	for _, p := range pending {
		from, to := was[p.shape], is[p.shape]
		switch {
		case from.Verdict == to.Verdict:
		case to.Verdict == Undetermined, from.Verdict == Blocked && to.Verdict == NoRoom:
			released = append(released, &move{Pod: p})
		case len(from.Blame) == 0 && len(to.Blame) > 0 && s.reports(p):
			blocked = append(blocked, WhatIfPending{PodRef: p.id().ref(), Before: from.Verdict})
		}
	}
	after.pack(released)
	for _, m := range released {
		if s.reports(m.Pod) {
			freed = append(freed, WhatIfPending{m.id().ref(), was[m.shape].Verdict, m.replacement != Nowhere})
		}
	}
	order := func(a, b WhatIfPending) int { return cmp.Or(compareBools(b.HasRoom, a.HasRoom), a.compare(b.PodRef)) }
	slices.SortFunc(freed, order)
	slices.SortFunc(blocked, order)
	return freed, blocked
}

// replace finds out what becomes of each evicted pod's successor.
func (f *fleet) replace(moves []*move) {
	var homeless []*move
	for _, m := range moves {
		switch {
		case m.perNode():
			m.replacement = PerNode
		case m.workload.Value().Name == "":
			m.replacement = Unmanaged
		default:
			homeless = append(homeless, m)
		}
	}
	f.pack(homeless)
}

// pack uses up the fleet's room for the pods, first fit. Pods that each fit may
// not fit together, which is what matters when a whole pool is tainted. The
// scheduler packs in its own way, so near the limit this is an estimate.
func (f *fleet) pack(moves []*move) {
	byShape := map[shape][]*move{}
	for _, m := range moves {
		byShape[m.shape] = append(byShape[m.shape], m)
	}
	for _, alike := range byShape {
		slices.SortFunc(alike, func(a, b *move) int { return a.id().Compare(b.id()) })
	}
	// Pods that may go anywhere come last, as the empty placement sorts first; the small after the large.
	shapes := slices.SortedFunc(maps.Keys(byShape), func(a, b shape) int {
		return cmp.Or(
			cmp.Compare(b.placement.encoded, a.placement.encoded),
			cmp.Compare(b.requests.of(corev1.ResourceCPU), a.requests.of(corev1.ResourceCPU)),
			byShape[a][0].id().Compare(byShape[b][0].id()),
		)
	})
	for _, s := range shapes {
		left, needs := byShape[s], f.needs(s.requests)
		fill := func(n *site, replacement Replacement) {
			for len(left) > 0 && covers(n.free, needs) {
				n.take(needs)
				left[0].replacement, left = replacement, left[1:]
			}
		}
		var evicting []*site
		for _, n := range f.matching(s.placement) {
			switch {
			case len(left) == 0 || !covers(n.free, needs) || f.tier(s.tolerations, n) != open:
			case s.tolerations.sentence(n.taints).taint != nil:
				evicting = append(evicting, n)
			default:
				fill(n, Fits)
			}
		}
		for _, n := range evicting {
			fill(n, EvictedAgain)
		}
		for _, m := range left {
			m.replacement = Nowhere
		}
	}
}

func (n *site) take(needs []need) {
	for _, need := range needs {
		if n.allocatable[need.column] != math.MaxInt64 { // a node of no stated size never fills
			n.free[need.column] -= need.value
		}
	}
}
