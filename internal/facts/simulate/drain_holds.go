package simulate

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// HoldReason says what holds a drain, and why.
type HoldReason string

// The reasons.
const (
	// AllowsNone: a budget allows no eviction even with every pod healthy.
	AllowsNone HoldReason = "allows_none"
	// ReplacementPending: a budget is spent on pods whose replacements do not start.
	ReplacementPending HoldReason = "replacement_pending"
	// PodsNotReady: a budget is spent on pods that are not ready now.
	PodsNotReady HoldReason = "pods_not_ready"
	// Overlapping: a pod is under two budgets. The API server refuses it, and kubectl ends with an error.
	Overlapping HoldReason = "overlapping"
	// SyncFailed: a budget's controller cannot tell how many pods there should be.
	SyncFailed HoldReason = "sync_failed"
	// OperatorManaged: an operator keeps a budget shut while it moves the pod itself.
	OperatorManaged HoldReason = "operator"
	// AwaitsFinalizer: a pod has a finalizer, which its owner has to remove.
	AwaitsFinalizer HoldReason = "finalizer"
	// StuckFinalizer: a pod has long been Terminating on a finalizer.
	StuckFinalizer HoldReason = "finalizer_stuck"
	// NoController: a pod has no controller, so kubectl wants --force.
	NoController HoldReason = "no_controller"
	// Orphaned: a pod's DaemonSet is gone, so kubectl wants --force.
	Orphaned HoldReason = "orphaned"
	// NoKubelet: the node is unreachable, so its pods stay Terminating.
	NoKubelet HoldReason = "node_unreachable"
)

// Outcome returns how a drain ends that meets nothing worse.
func (r HoldReason) Outcome() DrainOutcome {
	switch r {
	case OperatorManaged, AwaitsFinalizer:
		return DrainDepends
	case NoController, Orphaned:
		return DrainRefused
	default:
		return DrainHangs
	}
}

// HolderKind is the kind of object that holds a drain.
type HolderKind string

// The kinds.
const (
	// HolderBudget: a PodDisruptionBudget.
	HolderBudget HolderKind = "budget"
	// HolderPod: a pod, which stands for those of its workload that hold the drain in the same way.
	HolderPod HolderKind = "pod"
	// HolderNode: the node itself.
	HolderNode HolderKind = "node"
)

// Hold is something that holds a drain, as it stands when the drain has ended.
type Hold struct {
	Kind HolderKind
	record.Key
	Reason HoldReason
	// Node is the first on which it holds a pod, and Pods counts those that it holds on all.
	Node string
	Pods int
	// Pod is the first of them.
	Pod *record.Pod

	// The rest is about a budget. Operator is the custom resource that manages it, if any does.
	record.BudgetCount
	Operator record.Workload
	// Overlaps are the other budgets that cover the pod.
	Overlaps []record.Key
	// NotStarted is, for ReplacementPending, the first pod whose replacement does not start, or one that is Pending already.
	NotStarted *Outcome
	// HoldsUnready is true if it refuses a pod that is not ready.
	HoldsUnready bool
}

// holder is the same for all the pods that one thing holds, so that one fix frees them.
type holder struct {
	kind   HolderKind
	key    record.Key
	reason HoldReason
}

func (h *Hold) holder() holder {
	if h.Kind == HolderPod && h.Pod.Workload.Name != "" {
		return holder{h.Kind, record.Key{Namespace: h.Namespace, Name: h.Pod.Workload.Name}, h.Reason}
	}
	return holder{h.Kind, h.Key, h.Reason}
}

// heldPod is a pod that a drain cannot simply evict.
type heldPod struct {
	*record.Pod
	// node is where the drain meets it. That is not its own if it was pending, or has been replaced.
	node string
	// reason is empty if budgets refuse. Why they do is known only once the drain has ended.
	reason  HoldReason
	budgets []*budget
	// isMet is false if the drain does not get as far as this pod.
	isMet bool
}

// holds has first what the drain does run into, and of that the worst.
func (d *drain) holds() []Hold {
	held := slice.Filter(d.held, func(p heldPod) bool { return p.reason == NoKubelet || !d.LeavesOut(p.Namespace()) })
	slices.SortStableFunc(held, func(a, b heldPod) int {
		return cmp.Or(order.Bools(b.isMet, a.isMet), a.reason.Outcome().rank()-b.reason.Outcome().rank())
	})

	var all []Hold
	positions := map[holder]int{}
	for _, p := range held {
		for _, h := range holdsOn(p) {
			at, listed := positions[h.holder()]
			if !listed {
				at = len(all)
				positions[h.holder()] = at
				all = append(all, h)
			}
			all[at].Pods++
		}
	}
	d.findNotStarted(all)
	return all
}

func holdsOn(p heldPod) []Hold {
	h := Hold{Reason: p.reason, Node: p.node, Pod: p.Pod}
	switch {
	case len(p.budgets) > 0:
		return slice.Map(p.budgets, func(b *budget) Hold { return budgetHold(h, b, p.budgets) })
	case p.reason == NoKubelet:
		h.Kind = HolderNode
		h.Key = record.Key{Name: p.node}
	default:
		h.Kind = HolderPod
		h.Key = p.ID()
	}
	return []Hold{h}
}

func budgetHold(h Hold, b *budget, covering []*budget) Hold {
	h.Kind = HolderBudget
	h.Key = b.Key
	h.BudgetCount = b.BudgetCount
	h.Operator = report.OperatorOf(b.Budget, h.Pod)
	h.HoldsUnready = b.holdsUnready
	for _, other := range covering {
		if other != b {
			h.Overlaps = append(h.Overlaps, other.Key)
		}
	}
	switch {
	case h.Reason == OperatorManaged:
	case len(h.Overlaps) > 0:
		h.Reason = Overlapping
	case b.Failed:
		h.Reason = SyncFailed
	case b.NeverAllows():
		h.Reason = AllowsNone
	default:
		h.Reason = PodsNotReady
	}
	return h
}

// findNotStarted gives a budget that is short of healthy pods the better reason that a replacement does not start.
func (d *drain) findNotStarted(holds []Hold) {
	if len(holds) == 0 {
		return
	}
	notStarted := map[record.Key]*Outcome{}
	for _, o := range d.followed {
		for _, b := range d.budgets.of(o.Pod) {
			if o.Then.neverStarts() && notStarted[b.Key] == nil {
				notStarted[b.Key] = o
			}
		}
	}
	for i := range holds {
		h := &holds[i]
		if h.Reason != PodsNotReady {
			continue
		}
		h.NotStarted = notStarted[h.Key]
		if h.NotStarted == nil {
			h.NotStarted = d.stillPending(d.budgets.of(h.Pod)[0])
		}
		if h.NotStarted != nil {
			h.Reason = ReplacementPending
		}
	}
}

// stillPending returns the outcome of a budget's pod that had no node before the drain and can get none, or nil.
// Such a pod is what a drain that has hung leaves behind.
func (d *drain) stillPending(b *budget) (pending *Outcome) {
	p := d.budgets.census.pending[b.Budget]
	if p == nil {
		return nil
	}
	if o := d.outcomes[p]; o != nil && o.onNode {
		return nil
	}
	d.trial(func(trial *simulator) {
		if o := trial.create(p); !trial.place(o) {
			o.Then = Nowhere
			o.NoNode = trial.whyNoNode(p)
			pending = o
		}
	})
	return pending
}
