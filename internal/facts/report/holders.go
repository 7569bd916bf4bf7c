package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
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

// HolderKinds lists them all.
var HolderKinds = []HolderKind{HeldByBudget, HeldByOverlap, HeldByFinalizer, HeldByDeadNode, HeldByAnnotation, HeldUnowned}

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

// Drain is a node that is cordoned or marked for removal, and what is left on it.
type Drain struct {
	Node *state.Node
	// Taint is the oldest of those that say so.
	Taint *taint.Applied
	// Since is the arrival of that taint, unless all that holds the node has come later, as in a drain that makes progress.
	Since time.Time
	// Holders has the node's own first, and then one for each held pod, the longest held first. The namespace filters are applied.
	Holders []Holder
	// Held and Free count the pods that have to go and cannot, and those that nothing holds, in all namespaces.
	// Pods that are on their way out are in neither.
	Held, Free int
	// BudgetsUnknown says that budgets cannot be read, so the free pods may be held too.
	BudgetsUnknown bool
}

// IsStuck reports whether only held pods are left.
func (d *Drain) IsStuck() bool { return d.Held > 0 && d.Free == 0 }

// DrainOf returns what holds a node, or nil if it is neither cordoned nor marked for removal.
func DrainOf(s *state.Snapshot, n *state.Node, now time.Time) *Drain {
	return drainOf(s, n, &clock{now: now})
}

func drainOf(s *state.Snapshot, n *state.Node, c *clock) *Drain {
	d := &Drain{Node: n}
	judge := drainJudge{node: n, clock: c}
	for i := range n.Taints {
		t := &n.Taints[i]
		if !t.Blocks() || t.Class != taint.Cordon && t.Class != taint.Disruption {
			continue
		}
		if d.Taint == nil || t.Since.Before(d.Taint.Since) {
			d.Taint = t
		}
		if strings.HasPrefix(t.Key, "karpenter.sh/") {
			judge.byKarpenter = t
		}
		judge.byClusterAutoscaler = judge.byClusterAutoscaler || t.Key == "ToBeDeletedByClusterAutoscaler"
	}
	if d.Taint == nil {
		return nil
	}
	judge.budgets = BudgetsOf(s)
	d.BudgetsUnknown = !judge.budgets.Known
	if name := judge.nodeAnnotation(); name != "" {
		d.Holders = append(d.Holders, Holder{Kind: HeldByAnnotation, Name: name})
	}
	var held []Holder
	for _, p := range slice.Filter(n.Pods, judge.hasToGo) {
		if holder := judge.holderOf(p); holder != nil {
			held = append(held, *holder)
		} else if p.Live() {
			d.Free++
		}
	}
	d.Held = len(held)
	slices.SortFunc(held, func(x, y Holder) int { return cmp.Or(x.since().Compare(y.since()), x.Pod.Compare(y.Pod)) })
	d.Since = d.Taint.Since
	if len(held) > 0 {
		d.Since = order.Later(d.Since, held[0].since())
	}
	d.Holders = append(d.Holders, state.ReportedBy(s, held, func(h Holder) string { return h.Pod.Namespace() })...)
	return d
}

// drainJudge knows who is emptying a node. Only an autoscaler obeys its own annotations: kubectl does not.
type drainJudge struct {
	node    *state.Node
	budgets *Budgets
	clock   *clock

	byKarpenter         *taint.Applied
	byClusterAutoscaler bool
}

func (j *drainJudge) nodeAnnotation() string {
	switch {
	case j.byKarpenter != nil && j.node.Record.DoNotDisrupt:
		return record.KarpenterDoNotDisrupt
	case j.byClusterAutoscaler && j.node.Record.ScaleDownDisabled:
		return record.ScaleDownDisabled
	}
	return ""
}

func (j *drainJudge) hasToGo(p *record.Pod) bool {
	leftByKarpenter := j.byKarpenter != nil && p.Tolerations.First(&j.byKarpenter.Actual) != nil
	return !p.PerNode() && !leftByKarpenter
}

// holderOf returns nil for a pod that nothing holds.
func (j *drainJudge) holderOf(p *record.Pod) *Holder {
	switch {
	case p.Is(record.Terminating) && len(p.Finalizers()) > 0:
		return &Holder{Kind: HeldByFinalizer, Pod: p, Name: p.Finalizers()[0]}
	case p.Is(record.Terminating) && !p.Is(record.Finished) && !j.node.Down.IsZero():
		return &Holder{Kind: HeldByDeadNode, Pod: p}
	case !p.Live():
		return nil
	case j.byKarpenter != nil && (p.Is(record.DoNotDisrupt) || !j.clock.passed(p.ProtectedUntil())):
		return &Holder{Kind: HeldByAnnotation, Pod: p, Name: record.KarpenterDoNotDisrupt, Until: p.ProtectedUntil()}
	case j.byClusterAutoscaler && p.Is(record.NotSafeToEvict):
		return &Holder{Kind: HeldByAnnotation, Pod: p, Name: record.SafeToEvict}
	case j.byClusterAutoscaler && p.Workload.Name == "" && !p.Is(record.IsSafeToEvict):
		return &Holder{Kind: HeldUnowned, Pod: p}
	}
	return j.budgets.holderOf(p)
}

// holderOf mirrors the API server's EvictionREST.Create for a live pod. It returns nil if the eviction is allowed.
func (bs *Budgets) holderOf(p *record.Pod) *Holder {
	covering := bs.Covering(p)
	isPending := p.Is(record.Unready) && !p.Is(record.Started)
	if len(covering) == 0 || isPending {
		return nil
	}
	count := bs.Count(covering[0])
	if len(covering) == 1 && count.Allows(covering[0], p) {
		return nil
	}
	return BudgetHolder(p, covering, count)
}

// BudgetHolder describes the budgets that cover a pod, given how the first of them stands.
func BudgetHolder(p *record.Pod, covering []*record.Budget, count record.BudgetCount) *Holder {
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

// addDrains leaves out dead nodes: a cordon there is a response, and their pods are reported as stranded.
func (b *builder) addDrains() {
	for _, n := range b.Snapshot.Nodes {
		if len(n.Taints) == 0 || !n.Down.IsZero() {
			continue
		}
		if d := drainOf(b.Snapshot, n, &b.clock); d != nil {
			b.Drains = append(b.Drains, d)
		}
	}
	for _, d := range b.Drains {
		// One node raises one alert, and a disruption taint that is stuck names the holder too.
		if d.IsStuck() && len(d.Holders) > 0 && !b.hasStuckDisruption(d.Node) {
			b.StuckDrains = append(b.StuckDrains, d)
		}
	}
}

func (b *builder) hasStuckDisruption(n *state.Node) bool {
	return slices.ContainsFunc(n.Taints, func(t taint.Applied) bool {
		return t.Class == taint.Disruption && t.Blocks() && b.isDue(DisruptionStuck, t.Since)
	})
}

// HolderOn returns the first thing that holds the drain of a healthy node, or nil.
func (r *Report) HolderOn(node string) *Holder {
	i, found := slices.BinarySearchFunc(r.Drains, node, func(d *Drain, node string) int { return cmp.Compare(d.Node.Name, node) })
	if !found || len(r.Drains[i].Holders) == 0 {
		return nil
	}
	return &r.Drains[i].Holders[0]
}

// addDrainBlockers finds, for each workload or bare pod, the first pod that no drain could ever evict.
func (b *builder) addDrainBlockers() {
	budgets := BudgetsOf(b.Snapshot)
	first := map[ownerOrPod]*Holder{}
	for _, r := range b.census {
		example := r.pods[0]
		if example.PerNode() || !example.Bound() {
			continue
		}
		// One pod stands for all, unless a selector could tell them apart.
		if example.OwnLabels == "" && budgets.blockerOf(example) == nil {
			continue
		}
		for _, p := range r.pods {
			subject := ownerOrPodOf(p)
			if known := first[subject]; !p.Live() || known != nil && known.Pod.Name < p.Name {
				continue
			}
			if h := budgets.blockerOf(p); h != nil {
				first[subject] = h
			}
		}
	}
	b.DrainBlockers = slices.SortedFunc(maps.Values(first), func(x, y *Holder) int { return x.Pod.Compare(y.Pod) })
}

// blockerOf returns nil if some drain could evict the pod.
func (bs *Budgets) blockerOf(p *record.Pod) *Holder {
	covering := bs.Covering(p)
	if len(covering) == 0 {
		return nil
	}
	count := bs.Count(covering[0])
	if len(covering) == 1 && !count.NeverAllows() {
		return nil
	}
	if h := BudgetHolder(p, covering, count); h.BlocksEveryDrain() {
		return h
	}
	return nil
}
