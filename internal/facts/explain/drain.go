package explain

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Drain is what holds a node that is cordoned or marked for removal.
type Drain struct {
	// Held and Free count the pods that have to go and cannot, and those that nothing holds, in all namespaces.
	Held, Free int
	// BudgetsUnknown says that the free pods may be held too.
	BudgetsUnknown bool
	Holds          []Hold
}

// Hold is one thing that holds the node, or some pods of one workload on it. The holder is that of the first.
type Hold struct {
	report.Holder
	Pods int
	Fix  Fix
}

// drainOf returns nil unless the node is being emptied, and something holds that up or may do so.
func (x *Explainer) drainOf(n *state.Node) *Drain {
	found := report.DrainOf(x.snapshot, n, x.now)
	if found == nil {
		return nil
	}
	mayBeHeld := found.BudgetsUnknown && found.Free > 0
	if found.Held == 0 && len(found.Holders) == 0 && !mayBeHeld {
		return nil
	}

	d := &Drain{Held: found.Held, Free: found.Free, BudgetsUnknown: found.BudgetsUnknown}
	for _, h := range found.Holders {
		i := slices.IndexFunc(d.Holds, func(known Hold) bool { return holdAlike(known.Holder, h) })
		if i < 0 {
			i = len(d.Holds)
			d.Holds = append(d.Holds, Hold{Holder: h, Fix: release(h, n.Name)})
		}
		if h.Pod != nil {
			d.Holds[i].Pods++
		}
	}
	return d
}

func holdAlike(a, b report.Holder) bool {
	sameWorkload := a.Pod != nil && b.Pod != nil && a.Pod.Workload == b.Pod.Workload && a.Pod.Workload.Name != ""
	return sameWorkload && a.Kind == b.Kind && a.Name == b.Name
}

// release returns the way past a holder.
func release(h report.Holder, node string) Fix {
	switch {
	case h.Kind == report.HeldByAnnotation:
		return RemoveAnnotation{Node: node, Pod: h.Pod, Name: h.Name}
	case h.Kind == report.HeldByFinalizer:
		return AskFinalizer{h.Pod, h.Name}
	case h.Kind == report.HeldByDeadNode:
		return InspectDeadNode{node}
	case h.Kind == report.HeldUnowned:
		return MarkSafeToEvict{h.Pod}
	case h.Operator.Name != "":
		// To loosen its budget would permit the very eviction that the operator is there to prevent.
		return AskOperator{h.Operator}
	case h.Kind == report.HeldByOverlap:
		return SeparateBudgets{h.Pod.Namespace()}
	case h.Never:
		return LoosenBudget{h.Budgets[0].Key}
	}
	return ReadyOtherPods{h.Budgets[0].Key}
}
