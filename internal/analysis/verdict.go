package analysis

import (
	"slices"
	"time"
)

// Verdict says why a pod is pending.
type Verdict string

// The verdicts. Only the first two blame taints.
const (
	// Blocked: nodes suit the pod, and each has a taint that it does not tolerate.
	Blocked Verdict = "blocked"
	// PartlyBlocked: the nodes open to it are full, and a tainted one has room.
	PartlyBlocked Verdict = "partly_blocked"
	// NoMatchingNode: no node matches its selector and affinity.
	NoMatchingNode Verdict = "no_matching_node"
	// NoRoom: the matching nodes are too small or full.
	NoRoom Verdict = "no_room"
	// Undetermined: an open node has room, so the cause is nothing that is checked here.
	Undetermined Verdict = "undetermined"
)

// Blame is a taint that keeps a pod off nodes.
type Blame struct {
	Taint
	RemovedBy string
	Nodes     int
	Arrived   time.Time // on the first of those nodes
}

// tier ranks a node by the worst taint that a pod does not tolerate on it. The
// lowest tier is blamed: a stuck worker before the control plane.
type tier uint8

const (
	open tier = iota
	behindPassing
	behindCustom
	behindDedicated
	tiers
)

func tierOf(c Class) tier {
	switch {
	case c.Passing():
		return behindPassing
	case c == Custom:
		return behindCustom
	}
	return behindDedicated
}

func (f *fleet) tier(ts *tolerations, n *site) tier {
	worst := open
	for _, o := range n.blocking {
		if t := f.taints[o.taint].tier; t > worst && !f.tolerates(ts, o.taint) {
			worst = t
		}
	}
	return worst
}

// assess returns the verdict on a pending pod, and the nodes whose untolerated
// taints are to blame. They hold until the next call.
func (f *fleet) assess(s shape) (Verdict, []*site) {
	matched := f.matching(s.placement)
	if len(matched) == 0 {
		return NoMatchingNode, nil
	}
	needs := f.needs(s.requests)
	suitable, roomy := &f.suitable, &f.roomy
	for t := range tiers {
		suitable[t], roomy[t] = suitable[t][:0], roomy[t][:0]
	}
	for _, n := range matched {
		if !covers(n.allocatable, needs) {
			continue
		}
		t := f.tier(s.tolerations, n)
		suitable[t] = append(suitable[t], n)
		if covers(n.free, needs) {
			if t == open {
				return Undetermined, nil
			}
			roomy[t] = append(roomy[t], n)
		}
	}
	if len(suitable[open]) > 0 {
		// Dedicated nodes do not count, or every full cluster would blame its control plane.
		for _, nodes := range roomy[behindPassing:behindDedicated] {
			if len(nodes) > 0 {
				return PartlyBlocked, nodes
			}
		}
		return NoRoom, nil
	}
	for t := range tiers {
		if len(roomy[t]) > 0 {
			return Blocked, roomy[t]
		}
		if len(suitable[t]) > 0 {
			return Blocked, suitable[t]
		}
	}
	return NoRoom, nil
}

// blame returns, in order, the blocking taints on the nodes that the list does not tolerate.
func (f *fleet) blame(ts *tolerations, nodes []*site) []Blame {
	var found []int
	for _, n := range nodes {
		for _, o := range n.blocking {
			if f.tolerates(ts, o.taint) {
				continue
			}
			t := &f.taints[o.taint]
			b := &f.blames[t.shown]
			if b.Nodes == 0 {
				found = append(found, t.shown)
				*b = Blame{Taint: f.shown[t.shown], RemovedBy: t.RemovedBy, Arrived: o.since}
			}
			if b.Nodes++; o.since.Before(b.Arrived) {
				b.Arrived = o.since
			}
		}
	}
	slices.Sort(found)
	return mapped(found, func(shown int) Blame {
		b := f.blames[shown]
		f.blames[shown].Nodes = 0
		return b
	})
}

// Judgement is the verdict on all pending pods of one shape.
type Judgement struct {
	Verdict Verdict
	Blame   []Blame
}

func (f *fleet) judge(s shape) *Judgement {
	verdict, nodes := f.assess(s)
	return &Judgement{verdict, f.blame(s.tolerations, nodes)}
}
