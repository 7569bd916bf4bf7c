package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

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
	if !slices.ContainsFunc(n.Taints, taint.Applied.MarksDrain) {
		return nil
	}
	budgets := BudgetsOf(s)
	d := &Drain{Node: n, BudgetsUnknown: !budgets.Known}
	drainer := drainer{node: n, budgets: budgets, clock: c}
	for i := range n.Taints {
		t := &n.Taints[i]
		if !t.MarksDrain() {
			continue
		}
		if d.Taint == nil || t.Since.Before(d.Taint.Since) {
			d.Taint = t
		}
		if strings.HasPrefix(t.Key, "karpenter.sh/") {
			drainer.byKarpenter = t
		}
		if t.Key == "ToBeDeletedByClusterAutoscaler" {
			drainer.byClusterAutoscaler = true
		}
	}
	if name := drainer.nodeAnnotation(); name != "" {
		d.Holders = append(d.Holders, Holder{Kind: HeldByAnnotation, Name: name})
	}
	var held []Holder
	for _, p := range slice.Filter(n.Pods, drainer.hasToGo) {
		if holder := drainer.holderOf(p); holder != nil {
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

// drainer is whoever is emptying a node. Only an autoscaler obeys its own annotations: kubectl does not.
type drainer struct {
	node    *state.Node
	budgets *Budgets
	clock   *clock

	byKarpenter         *taint.Applied
	byClusterAutoscaler bool
}

func (d *drainer) nodeAnnotation() string {
	switch {
	case d.byKarpenter != nil && d.node.Record.DoNotDisrupt:
		return record.KarpenterDoNotDisrupt
	case d.byClusterAutoscaler && d.node.Record.ScaleDownDisabled:
		return record.ScaleDownDisabled
	}
	return ""
}

func (d *drainer) hasToGo(p *record.Pod) bool {
	leftByKarpenter := d.byKarpenter != nil && p.Tolerations.First(&d.byKarpenter.Actual) != nil
	return !p.PerNode() && !leftByKarpenter
}

// holderOf returns nil for a pod that nothing holds.
func (d *drainer) holderOf(p *record.Pod) *Holder {
	switch {
	case p.Is(record.Terminating) && len(p.Finalizers()) > 0:
		return &Holder{Kind: HeldByFinalizer, Pod: p, Name: p.Finalizers()[0]}
	case p.Is(record.Terminating) && !p.Is(record.Finished) && d.node.IsDown():
		return &Holder{Kind: HeldByDeadNode, Pod: p}
	case !p.Live():
		return nil
	case d.byKarpenter != nil && (p.Is(record.DoNotDisrupt) || !d.clock.passed(p.ProtectedUntil())):
		return &Holder{Kind: HeldByAnnotation, Pod: p, Name: record.KarpenterDoNotDisrupt, Until: p.ProtectedUntil()}
	case d.byClusterAutoscaler && p.Is(record.NotSafeToEvict):
		return &Holder{Kind: HeldByAnnotation, Pod: p, Name: record.SafeToEvict}
	case d.byClusterAutoscaler && p.Workload.Name == "" && !p.Is(record.IsSafeToEvict):
		return &Holder{Kind: HeldUnowned, Pod: p}
	}
	return d.budgets.holderOf(p)
}

// addDrains leaves out dead nodes: a cordon there is a response, and their pods are reported as stranded.
func (b *builder) addDrains() {
	for _, n := range b.Snapshot.Nodes {
		if n.IsDown() {
			continue
		}
		d := drainOf(b.Snapshot, n, &b.clock)
		if d == nil {
			continue
		}
		b.Drains = append(b.Drains, d)
		// One node raises one alert, and a disruption taint that is stuck names the holder too.
		if d.IsStuck() && len(d.Holders) > 0 && !b.raisesDisruptionStuck(d.Node) {
			b.StuckDrains = append(b.StuckDrains, d)
		}
	}
}

// raisesDisruptionStuck reports a node for which that alert fires.
func (b *builder) raisesDisruptionStuck(n *state.Node) bool {
	if b.Thresholds.DisruptionAlertOff {
		return false
	}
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
