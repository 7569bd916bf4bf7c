package report

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// LacksQuorum reports whether a set of the given size has a quorum to lose, and too few members that serve for it.
func LacksQuorum(serving, size int) bool {
	// With fewer members, no majority outlasts the loss of one.
	const smallestSet = 3
	return size >= smallestSet && serving <= size/2
}

// LostQuorum is a set of pods with stable names that dead nodes or taints have left without a majority, and below its budget.
// It stays so until a majority serves.
type LostQuorum struct {
	Outage
	Budget record.Key
}

// addLostQuorum returns the one that it has added, or nil.
func (b *builder) addLostQuorum(w *workload) *LostQuorum {
	size := w.size()
	if !w.example().Is(record.StableName) || !LacksQuorum(w.serving, size) {
		return nil
	}
	lost := w.before.quorum
	if lost == nil {
		lost = b.newLostQuorum(w, size)
	}
	if lost == nil || !b.isDue(QuorumLost, lost.Since) {
		b.undecided(QuorumLost, w)
	}
	if lost == nil {
		return nil
	}
	current := *lost
	current.updatePods(w, size)
	b.LostQuorums = append(b.LostQuorums, current)
	return &current
}

func (b *builder) newLostQuorum(w *workload, size int) *LostQuorum {
	taken := b.takenMembers(w)
	// A StatefulSet makes its pods in order, so those that are missing wait behind the ones that were taken.
	missing := max(size-len(w.bound)-len(w.unbound), 0)
	majority := size/2 + 1
	if len(taken) == 0 || w.serving+len(taken)+missing < majority {
		return nil
	}
	// The majority went with the last member that it could not spare.
	slices.SortStableFunc(taken, func(x, y Outage) int { return x.Since.Compare(y.Since) })
	spared := w.serving + len(taken) + missing - majority
	decisive := taken[min(spared, len(taken)-1)]
	// A member that is merely restarting may have been the last one to go.
	for _, p := range w.bound {
		if !p.serves() && !p.node.IsDown() && w.serving+1 == majority {
			decisive.Since = order.Later(decisive.Since, p.unavailableSince())
		}
	}
	if !b.clock.passed(decisive.Since) {
		return nil
	}
	budget := b.brokenBudget(w, missing)
	if budget == nil {
		b.addUncheckedQuorum(w)
		return nil
	}
	return &LostQuorum{Outage: decisive, Budget: budget.Key}
}

// takenMembers describes each member that a dead node or a taint has taken from the set.
func (b *builder) takenMembers(w *workload) (taken []Outage) {
	add := func(c possibleCause) {
		if c.planned {
			c.from = after(c.from, plannedTime)
		}
		cause := Cause{Because: c.because, LostTo: c.lostTo, BlockedBy: c.blockedBy}
		taken = append(taken, Outage{Workload: w.Workload, Cause: cause, Since: c.from, Node: c.node})
	}
	for _, p := range w.bound {
		if p.hasRun() && b.isDead(p.node) {
			add(onDeadNode(p.node, DeadNodes, p.node.DownSince()))
		}
	}
	formed := w.oldestPod()
	for _, p := range w.pending {
		blocks := b.hardBlocks(p)
		// A taint that is older than the whole set has taken nothing: it has kept the set from forming.
		i := slices.IndexFunc(blocks, func(t hardBlock) bool { return t.Since.After(formed) || t.Source == taint.Undated })
		if i >= 0 && w.hasRun() {
			add(possibleCause{because: ReplacementBlocked, from: blocks[i].since, planned: blocks[i].planned, blockedBy: blocks[i].Key})
		}
	}
	return taken
}

// brokenBudget returns a budget that wants more of the workload's pods than serve, or nil.
// It counts for itself, since the budget's status takes a pod for healthy until somebody marks it as not ready.
func (b *builder) brokenBudget(w *workload, missing int) *record.Budget {
	var budgets []*record.Budget
	covered := map[*record.Budget]int{}
	serving := map[*record.Budget]int{}
	for _, p := range w.pods() {
		for _, budget := range BudgetsOf(b.Snapshot).Covering(p) {
			if covered[budget] == 0 {
				budgets = append(budgets, budget)
			}
			covered[budget]++
			if state.Serves(p, b.Node(p.Node())) {
				serving[budget]++
			}
		}
	}
	for _, budget := range budgets {
		if serving[budget] < budget.Wanted(covered[budget]+missing) {
			return budget
		}
	}
	return nil
}
