package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// HolderKind says what keeps a pod on a node that is being emptied.
type HolderKind string

// The kinds of holders.
const (
	// HeldByBudget: its disruption budget allows no eviction.
	HeldByBudget HolderKind = "budget"
	// HeldByOverlap: several budgets cover it, which the API server takes for an error.
	HeldByOverlap HolderKind = "overlapping_budgets"
	// HeldByFinalizer: it is being deleted, and has a finalizer.
	HeldByFinalizer HolderKind = "finalizer"
	// HeldByDeadNode: it is being deleted, and no kubelet is there to end it.
	HeldByDeadNode HolderKind = "dead_node"
	// HeldByAnnotation: it, or the node itself, tells the autoscaler that is removing the node to keep off.
	HeldByAnnotation HolderKind = "annotation"
	// HeldUnowned: it has no controller, so cluster-autoscaler does not evict it.
	HeldUnowned HolderKind = "no_controller"
)

// Holder is what keeps a pod on its node.
type Holder struct {
	Kind HolderKind
	// Pod is nil for an annotation of the node.
	Pod *record.Pod
	// Name is that of the finalizer or the annotation, or of the first budget as namespace/name.
	Name    string
	Budgets []*record.Budget
	// Count is how the first budget stands.
	Count record.BudgetCount
	// Never says that the budgets would refuse even if every pod were healthy.
	Never bool
	// Operator manages the budget, which is then not for anybody else to loosen. Its Name is empty if there is none.
	Operator record.Workload
	// Until is when the annotation runs out, or zero.
	Until time.Time
}

// since returns when a holder that comes and goes in any drain began to hold, or zero.
func (h *Holder) since() time.Time {
	switch {
	case h.Kind == HeldByFinalizer:
		return h.Pod.Deleted()
	case h.Kind == HeldByBudget && !h.Never:
		return h.Budgets[0].ShutSince
	}
	return time.Time{}
}

// holderOf mirrors the API server's EvictionREST.Create for a live pod. It returns nil if the eviction is allowed.
func (bs *Budgets) holderOf(p *record.Pod) *Holder {
	covering := bs.Covering(p)
	if len(covering) == 0 || p.InPendingPhase() {
		return nil
	}
	count := bs.Count(covering[0])
	if len(covering) == 1 && count.Allows(covering[0], p) {
		return nil
	}
	return budgetHolder(p, covering, count)
}

// budgetHolder describes the budgets that cover a pod, given how the first of them stands.
func budgetHolder(p *record.Pod, covering []*record.Budget, count record.BudgetCount) *Holder {
	h := &Holder{Kind: HeldByBudget, Pod: p, Name: covering[0].String(), Budgets: covering, Count: count, Never: count.NeverAllows()}
	if len(covering) > 1 {
		h.Kind = HeldByOverlap
		h.Never = true
	}
	for _, budget := range covering {
		h.Operator = cmp.Or(h.Operator, OperatorOf(budget, p))
	}
	return h
}

// OperatorOf returns the custom resource that owns a budget, or else the pod that it holds. Such an operator
// keeps the budget shut on purpose, and moves the pod itself. The name is empty if there is none.
func OperatorOf(budget *record.Budget, p *record.Pod) record.Workload {
	if budget.Operator.Name == "" && p.Is(record.CustomOwner) {
		return p.Workload
	}
	return budget.Operator
}

// BlocksEveryDrain reports budgets that can never allow an eviction, and that no operator opens.
func (h *Holder) BlocksEveryDrain() bool { return h.Never && h.Operator.Name == "" }

// addDrainBlockers finds, for each workload or bare pod, the first pod that no drain could ever evict.
func (b *builder) addDrainBlockers() {
	budgets := BudgetsOf(b.Snapshot)
	first := map[record.WorkloadOrPod]*Holder{}
	for r := range b.bound.All() {
		if budgets.byNamespace[r.Workload.Namespace] == nil {
			continue
		}
		example := r.Pods[0]
		if example.PerNode() {
			continue
		}
		// One pod stands for all, unless a selector could tell them apart.
		if example.OwnLabels == "" && budgets.BlockerOf(example, budgets.Count) == nil {
			continue
		}
		for _, p := range r.Pods {
			subject := p.Workload.OrPod(p.Name)
			if known := first[subject]; !p.Live() || known != nil && known.Pod.Name < p.Name {
				continue
			}
			if h := budgets.BlockerOf(p, budgets.Count); h != nil {
				first[subject] = h
			}
		}
	}
	b.DrainBlockers = slices.SortedFunc(maps.Values(first), func(x, y *Holder) int { return x.Pod.Compare(y.Pod) })
}

// BlockerOf returns nil if some drain could evict the pod. countOf says how a budget stands.
func (bs *Budgets) BlockerOf(p *record.Pod, countOf func(*record.Budget) record.BudgetCount) *Holder {
	covering := bs.Covering(p)
	if len(covering) == 0 {
		return nil
	}
	count := countOf(covering[0])
	if len(covering) == 1 && !count.NeverAllows() {
		return nil
	}
	if h := budgetHolder(p, covering, count); h.BlocksEveryDrain() {
		return h
	}
	return nil
}
