package simulate

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// DownWorkload serves now, and would have no pod that serves until a replacement starts.
// It goes by the same rules as a report's outages: state.Serves, and which pods run for good.
type DownWorkload struct {
	// Best is the pod whose replacement is the likeliest to end the outage, and of those the first.
	Best *Outcome
	// Replicas counts the pods that serve now.
	Replicas int
	// outlastsNode is true if even Best tolerates a dead node for so long that a report would find the workload down.
	outlastsNode bool
}

// StaysDown reports that no replacement can start without help. A report would then find the workload down.
func (w DownWorkload) StaysDown() bool { return replacementRank(w.Best.Then) == len(mayEndOutage) }

// mayEndOutage lists the replacements that may get to serve, the surest first.
var mayEndOutage = []Replacement{Fits, Returns, Preempts, Unknown, NeedsNode}

func replacementRank(r Replacement) int {
	if rank := slices.Index(mayEndOutage, r); rank >= 0 {
		return rank
	}
	return len(mayEndOutage)
}

// endsOutageSooner prefers an evicted pod to a stranded one, since its replacement says more.
func endsOutageSooner(a, b *Outcome) bool {
	return cmp.Or(
		cmp.Compare(replacementRank(a.Then), replacementRank(b.Then)),
		order.Bools(b.Evicted, a.Evicted),
		a.Deadline().Compare(b.Deadline()),
	) < 0
}

// isOutage reports whether a report would find the workload down.
func (w DownWorkload) isOutage() bool { return w.StaysDown() || w.outlastsNode }

// stoppedServing returns the workloads of which any pod has stopped serving. Replicas counts those pods.
func (s *simulator) stoppedServing() map[record.Workload]*DownWorkload {
	down := map[record.Workload]*DownWorkload{}
	for _, o := range state.Reported(s.Snapshot, s.followed) {
		if !o.served || !o.RunsForGood() || !o.Bound() || s.goesOnServing(o.Pod, s.Node(o.Node())) {
			continue
		}
		workload := down[o.Workload]
		if workload == nil {
			workload = &DownWorkload{Best: o}
			down[o.Workload] = workload
		}
		workload.Replicas++
		if endsOutageSooner(o, workload.Best) {
			workload.Best = o
		}
	}
	for _, workload := range down {
		if n := s.Node(workload.Best.Node()); n.IsDown() {
			because, _ := report.WhyNotReplaced(workload.Best.Pod, n)
			workload.outlastsNode = because == report.ToleratesDeadNode
		}
	}
	return down
}

func (w *whatIf) downWorkloads() []DownWorkload {
	down := w.stoppedServing()
	if len(down) == 0 {
		return nil
	}
	for p, n := range w.Pods() {
		if down[p.Workload] != nil && w.goesOnServing(p, n) {
			delete(down, p.Workload)
		}
	}
	return inWorkloadOrder(down)
}

// goesOnServing reports a pod that serves after the change, or a pending one that starts.
// An eviction that is not the change's doing is left aside.
func (s *simulator) goesOnServing(p *record.Pod, n *state.Node) bool {
	o := s.outcomes[p]
	switch {
	case o == nil:
		return state.Serves(p, n)
	case !p.Bound() || p.Is(record.Terminating):
		return o.Then.Starts()
	}
	evictedByChange := o.Evicted && o.Changed
	return state.Serves(p, n) && !evictedByChange
}
