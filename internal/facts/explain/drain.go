package explain

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Drain is what holds a node that is cordoned or marked for removal.
type Drain struct {
	*report.Drain
	// Holds has the Holders, with the like ones gathered.
	Holds []Hold
}

// Hold is one thing that holds the node, or some pods of one workload on it. The holder is that of the first.
type Hold struct {
	report.Holder
	Pods int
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

	d := &Drain{Drain: found}
	for _, h := range found.Holders {
		i := slices.IndexFunc(d.Holds, func(known Hold) bool { return holdAlike(known.Holder, h) })
		if i < 0 {
			i = len(d.Holds)
			d.Holds = append(d.Holds, Hold{Holder: h})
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
