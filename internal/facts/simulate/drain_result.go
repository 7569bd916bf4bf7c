package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// DrainOutcome says how kubectl drain would end.
type DrainOutcome string

// The outcomes of a drain.
const (
	// DrainCompletes: every pod that kubectl evicts goes, be there room for its replacement or not.
	DrainCompletes DrainOutcome = "completes"
	// DrainHangs: a budget or an unreachable node keeps it from finishing.
	DrainHangs DrainOutcome = "hangs"
	// DrainRefused: kubectl would want --force, and leaves a node's pods alone.
	DrainRefused DrainOutcome = "refused"
	// DrainUnknown: nothing else holds it, and it depends on objects that cannot be read, such as the budgets.
	DrainUnknown DrainOutcome = "unknown"
)

// HoldReason says why a budget refuses.
type HoldReason string

// The reasons.
const (
	// AllowsNone: it allows no eviction even with every pod healthy.
	AllowsNone HoldReason = "allows_none"
	// ReplacementPending: it is spent on pods whose replacements do not start.
	ReplacementPending HoldReason = "replacement_pending"
	// PodsNotReady: it is spent on pods that are not ready now.
	PodsNotReady HoldReason = "pods_not_ready"
	// Overlapping: a pod is under two budgets. The API server refuses it, and kubectl ends with an error.
	Overlapping HoldReason = "overlapping"
	// SyncFailed: its controller cannot tell how many pods there should be.
	SyncFailed HoldReason = "sync_failed"
)

// DrainEnd is how kubectl drain would end. The namespace filters hide pods and budgets, and never change the outcome.
type DrainEnd struct {
	Outcome DrainOutcome
	// StopsAt is the node on which kubectl would wait for ever.
	StopsAt string
	// AwaitsKubelet is true if it would wait there for pods to end, on an unreachable node.
	AwaitsKubelet bool
	// ByChance is true if it hangs only when the wrong pod is the first to be evicted or to get room. The result shows that case.
	ByChance bool
	// Unmanaged are the pods over which kubectl refuses their nodes, in all namespaces.
	Unmanaged []PodOnNode
	// HeldBy has the budgets that hold the drain, and then those that would on the nodes that it leaves.
	HeldBy []Hold
	// SlowedBy has the budgets that make it wait for replacements.
	SlowedBy []record.Key

	// BudgetsKnown is false if the budgets cannot be read, or the files do not speak of them.
	BudgetsKnown bool
	// AwaitedPools may add the nodes for the replacements that it waits for.
	AwaitedPools []blame.PoolFit
	// AwaitsUnchecked is true if it waits for a replacement that is not known to start.
	AwaitsUnchecked bool
	// CountsOnReturn is true if a replacement is counted on a drained node, which leaves more room for the others.
	CountsOnReturn bool
	// Uncounted are the budgets whose status is missing or old. Miscounted are those whose status disagrees with their pods.
	Uncounted, Miscounted []record.Key
}

// Hold is a budget that refuses evictions, as it stands when the drain has stopped.
type Hold struct {
	Budget record.Key
	record.BudgetCount
	Reason HoldReason
	// Node is the first on which it holds a pod, and Pods counts those that it holds on all.
	Node string
	Pods int
	// Overlaps are the other budgets that cover the pod.
	Overlaps []record.Key
	// NotStarted is, for ReplacementPending, the first pod whose replacement does not start.
	NotStarted *Outcome
	// HoldsUnready is true if it refuses a pod that is not ready.
	HoldsUnready bool
}

// DecisiveHold returns the budget that ends the drain, or nil if that is something else or is filtered out.
func (e *DrainEnd) DecisiveHold() *Hold {
	for i, h := range e.HeldBy {
		waitedFor := h.Node == e.StopsAt && h.Reason != Overlapping
		if waitedFor || e.StopsAt == "" {
			return &e.HeldBy[i]
		}
	}
	return nil
}

func (d *drain) end() DrainEnd {
	out := DrainEnd{
		StopsAt:        d.stopsAt,
		AwaitsKubelet:  d.awaitsKubelet,
		ByChance:       d.byChance,
		Unmanaged:      d.unmanaged,
		HeldBy:         d.holds(),
		CountsOnReturn: d.countsOnReturn(),
	}
	_, out.BudgetsKnown = record.Budgets.In(d.Objects)
	d.describeBudgets(&out)
	d.describeWaits(&out)

	switch {
	case d.stopsAt != "" || d.fails:
		out.Outcome = DrainHangs
	case len(d.unmanaged) > 0:
		out.Outcome = DrainRefused
	case !out.BudgetsKnown || d.awaitsUnreadable():
		out.Outcome = DrainUnknown
	default:
		out.Outcome = DrainCompletes
	}
	return out
}

// holds has first the budgets that the drain does run into.
func (d *drain) holds() (all []Hold) {
	notStarted := map[*budget]*Outcome{}
	for _, o := range d.followed {
		for _, b := range d.budgets.of(o.Pod) {
			if o.Then.neverStarts() && notStarted[b] == nil {
				notStarted[b] = o
			}
		}
	}
	held := state.Reported(d.Snapshot, d.held)
	held = slices.SortedStableFunc(slices.Values(held), func(a, b heldPod) int { return order.Bools(a.Stays != Held, b.Stays != Held) })
	positions := map[*budget]int{}
	for _, pod := range held {
		for _, b := range pod.budgets {
			if _, listed := positions[b]; !listed {
				positions[b] = len(all)
				all = append(all, newHold(b, pod, notStarted[b]))
			}
			all[positions[b]].Pods++
		}
	}
	return all
}

func newHold(b *budget, first heldPod, notStarted *Outcome) Hold {
	h := Hold{Budget: b.Key, BudgetCount: b.BudgetCount, Node: first.NodeName, HoldsUnready: b.holdsUnready}
	for _, other := range first.budgets {
		if other != b {
			h.Overlaps = append(h.Overlaps, other.Key)
		}
	}
	switch {
	case len(h.Overlaps) > 0:
		h.Reason = Overlapping
	case b.Failed:
		h.Reason = SyncFailed
	case b.Desired >= b.Expected:
		h.Reason = AllowsNone
	case notStarted != nil:
		h.Reason = ReplacementPending
		h.NotStarted = notStarted
	default:
		h.Reason = PodsNotReady
	}
	return h
}

func (d *drain) describeBudgets(out *DrainEnd) {
	for _, b := range state.ReportedBy(d.Snapshot, d.budgets.all, func(b *budget) string { return b.Namespace }) {
		if b.slowsDrain() {
			out.SlowedBy = append(out.SlowedBy, b.Key)
		}
		if !b.consulted {
			continue
		}
		if b.Count == nil {
			out.Uncounted = append(out.Uncounted, b.Key)
		} else if !b.Failed && b.Count.Healthy != b.serving {
			out.Miscounted = append(out.Miscounted, b.Key)
		}
	}
}

// awaited reports a pod whose replacement matters to the drain, since an eviction under its budget has waited for one.
func (d *drain) awaited(o *Outcome) bool {
	return slices.ContainsFunc(d.budgets.of(o.Pod), (*budget).slowsDrain)
}

// describeWaits notes what was assumed in the drain's favour.
func (d *drain) describeWaits(out *DrainEnd) {
	listed := map[*record.Pool]bool{}
	for _, o := range slice.Filter(d.followed, d.awaited) {
		out.AwaitsUnchecked = out.AwaitsUnchecked || o.Then == Unknown
		if o.NoNode == nil {
			continue
		}
		for _, fit := range o.NoNode.Pools {
			if !listed[fit.Pool.Pool] {
				listed[fit.Pool.Pool] = true
				out.AwaitedPools = append(out.AwaitedPools, fit)
			}
		}
	}
}

func (d *drain) awaitsUnreadable() bool {
	return slices.ContainsFunc(d.followed, func(o *Outcome) bool { return o.dependsOnUnreadable && d.awaited(o) })
}

func (d *drain) countsOnReturn() bool {
	onDrainedNode := func(o *Outcome) bool {
		return o.Then == Returns && !o.Is(record.Pinned) && hasTaint(d.Nodes[o.node], corev1.TaintNodeUnschedulable)
	}
	elsewhere := func(o *Outcome) bool { return o.Then == Fits }
	return slices.ContainsFunc(d.followed, onDrainedNode) && slices.ContainsFunc(d.followed, elsewhere)
}

// addObstacles adds the findings about what keeps the drain from completing.
func (d *drain) addObstacles(found *findingSet, outcome DrainOutcome) {
	onNode := func(kind report.Kind, node string) {
		found.add(report.Finding{Kind: kind, Subject: report.Subject{Node: node}}, nil)
	}
	onPod := func(kind report.Kind, p PodOnNode) {
		if d.LeavesOut(p.Namespace()) {
			onNode(kind, p.NodeName)
			return
		}
		found.add(report.Finding{Kind: kind, Subject: report.Subject{Workload: p.Workload, Pod: p.Name, Node: p.NodeName}}, p.Pod)
	}
	for _, p := range d.held {
		onPod(report.DrainHangs, p.PodOnNode)
	}
	for _, p := range d.unmanaged {
		onPod(report.DrainRefused, p)
	}
	if d.awaitsKubelet {
		onNode(report.DrainHangs, d.stopsAt)
	}
	if outcome == DrainUnknown {
		onNode(report.DrainUnknown, "")
	}
}
