package simulate

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// queuePendingPods finds the pending pods that the change frees or blocks. It queues the freed, and those that had a node even before.
func (w *whatIf) queuePendingPods() {
	pending := slice.Filter(w.Unbound, (*record.Pod).Pending)
	slices.SortFunc(pending, (*record.Pod).Compare)
	var queue []*Outcome
	for _, p := range pending {
		if w.stopped() {
			return
		}
		from := w.before.scheduler.Judge(p)
		to := w.scheduler.Judge(p)
		o := w.create(p)
		o.Before = from.Verdict
		switch {
		case from.Verdict == blame.Fits && to.HasNode:
			queue = append(queue, o)
		case from.Verdict == blame.Preempting && to.Verdict == blame.Preempting:
			// It keeps its nominated node.
		case p.Scheduler == schedule.FargateScheduler:
			// It gets a node of its own.
		case w.frees(p, from, to):
			w.freed = append(w.freed, o)
			queue = append(queue, o)
		case w.blocks(p, from, to):
			w.blocked = append(w.blocked, o)
		}
	}
	slices.SortFunc(queue, byAge)
	w.queue = append(w.queue, queue...)
}

func (w *whatIf) frees(p *record.Pod, from, to *blame.Judgement) bool {
	gainsNode := !from.HasNode && to.HasNode
	lessBlocked := from.Verdict == blame.Blocked && to.Verdict == blame.PartlyBlocked
	if gainsNode || lessBlocked {
		return true
	}
	// The blame can go without any node having opened, and that frees nobody.
	blameGoes := len(from.Taints) > 0 && len(to.Taints) == 0
	return blameGoes && opensNode(w.before, w.simulator, p)
}

func (w *whatIf) blocks(p *record.Pod, from, to *blame.Judgement) bool {
	if len(from.Taints) > 0 || w.ClosingKey(p) == "" {
		return false
	}
	losesNode := from.HasNode && !to.HasNode
	return to.Verdict == blame.Blocked || losesNode && (to.Verdict == blame.PartlyBlocked || to.Verdict == blame.Undetermined)
}

// opensNode reports whether a node that is closed to the pod in one cluster is open to it in the other.
func opensNode(from, to *simulator, p *record.Pod) bool {
	open := slices.Clone(to.scheduler.OpenTo(p.Tolerations))
	return open.AndNot(from.scheduler.OpenTo(p.Tolerations)).Any()
}

// DaemonSetChange counts the nodes that a change opens and closes to a DaemonSet.
type DaemonSetChange struct {
	record.Key
	Gained, Lost int
}

// startDaemonSets gives their room to the DaemonSets' pods that the change lets in, which are there at once.
func (w *whatIf) startDaemonSets() {
	all, _ := lookUp(w.simulator, record.DaemonSets)
	for _, ds := range all {
		was, _ := w.before.scheduler.Coverage(ds)
		is, _ := w.scheduler.Coverage(ds)
		gained := slices.Clone(is).AndNot(was)
		lost := was.AndNot(is)
		for node := range gained.All() {
			w.startDaemonPod(ds, node)
		}
		if gained.Any() || lost.Any() {
			w.daemonSets = append(w.daemonSets, DaemonSetChange{Key: ds.Key, Gained: gained.Len(), Lost: lost.Len()})
		}
	}
	slices.SortFunc(w.daemonSets, func(a, b DaemonSetChange) int { return a.Compare(b.Key) })
}
