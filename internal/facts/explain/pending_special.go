package explain

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// This file has the pending pods for which the verdict alone does not tell the reader what to do.

// schedulerPatience is how long a scheduler may take to look at a new pod.
const schedulerPatience = time.Minute

func (w *pendingExplainer) explainSpecialCases() {
	w.notePortHolders()
	if w.proposed {
		return
	}
	w.explainOwnNodeFull()
	w.explainEvictionLoop()
	w.explainAbsentScheduler()
}

// notePortHolders names who has each host port that rules out nodes, on the first of those.
func (w *pendingExplainer) notePortHolders() {
	taken := slice.Filter(w.Groups, func(g blame.Group) bool { return g.Reason.Code == schedule.HostPortTaken })
	for _, g := range FirstFew(taken) {
		n := w.node(g.Nodes[0])
		holders := slice.Filter(n.Pods, func(p *record.Pod) bool {
			return !p.Is(record.Finished) && slices.ContainsFunc(p.Constraints.Ports, g.Reason.Port.Conflicts)
		})
		if len(holders) == 0 {
			continue // a pod that is only nominated for the node has it
		}
		note := PortHolder{Port: g.Reason.Port, Node: n.Name}
		if reported := state.Reported(w.snapshot, holders); len(reported) > 0 {
			note.Pod = slices.MinFunc(reported, (*record.Pod).Compare)
		}
		w.out.note(note)
	}
}

// explainOwnNodeFull is for a DaemonSet's pod, which no other node and no pool can take.
func (w *pendingExplainer) explainOwnNodeFull() {
	selected := slice.Filter(w.Groups, func(g blame.Group) bool { return g.Obstacle != schedule.NotSelected })
	hasOneNode := w.pod.PerNode() && len(selected) == 1 && len(selected[0].Nodes) == 1
	if !hasOneNode || w.Verdict != blame.NoRoom {
		return
	}
	n := w.node(selected[0].Nodes[0])
	if label, isVirtual := n.Record.Virtual(); isVirtual {
		w.out.Cause = Cause{Kind: ForVirtualNode, Node: n.Name}
		w.out.Fixes = append(w.out.Fixes, AvoidVirtualNodes{label})
		return
	}
	if selected[0].Obstacle == schedule.Full && !w.MayPreempt {
		w.out.Cause = Cause{Kind: OwnNodeFull, Node: n.Name}
		w.out.Fixes = append(w.out.Fixes, RaisePriority{}, MakeRoom{n.Name})
	}
}

// explainEvictionLoop is for a pod that fits only where it will be evicted: the scheduler ignores tolerationSeconds.
func (w *pendingExplainer) explainEvictionLoop() {
	i := slices.IndexFunc(w.Groups, func(g blame.Group) bool { return g.Obstacle == schedule.NoObstacle })
	if i < 0 || w.Verdict != blame.Fits {
		return
	}
	graceOn := func(node int) eviction.Grace { return eviction.GraceOf(w.pod.Tolerations, w.node(node).Taints) }
	feasible := w.Groups[i].Nodes
	if !slice.Every(feasible, func(node int) bool { return graceOn(node).Taint != nil }) {
		return
	}
	n := w.snapshot.Node(w.node(feasible[0]).Name)
	grace := graceOn(feasible[0])
	w.out.Cause = Cause{Kind: FitsOnlyToBeEvicted, Node: n.Name, Taints: []taint.Taint{grace.Taint.Taint}, Period: grace.Period}
	w.out.note(readyAgain(n)...)

	evicting := evictingSite(w.pod, n)
	w.out.Fixes = slices.Concat(evicting.investigate(), evicting.remove(false))
	if w.pod.Tolerations.First(&taint.Unschedulable) == nil {
		w.out.Fixes = append(w.out.Fixes, Cordon{n.Name})
	}
}

// isReadyAgain reports a node that says that it is Ready, and has only the NoExecute taint left from when it was not.
// The node controller removes the NoSchedule taint at once.
func isReadyAgain(n *state.Node) bool {
	closes := func(t taint.Applied) bool { return t.MarksDown() && !t.Evicts() }
	return n.IsDown() && n.Record != nil && n.Record.Ready && !slices.ContainsFunc(n.Taints, closes)
}

// readyAgain returns the note for such a node, and none for any other.
func readyAgain(n *state.Node) []Note {
	if !isReadyAgain(n) {
		return nil
	}
	return []Note{ReadyAgain{n.Name}}
}

// explainAbsentScheduler is for a pod that no scheduler has looked at, and that names one which has bound no pod.
func (w *pendingExplainer) explainAbsentScheduler() {
	name := w.pod.Scheduler
	untouched := !w.pod.Is(record.Unschedulable) && w.pod.Waiting == nil && w.now.Sub(w.pod.Since()) >= schedulerPatience
	if name == "" || name == schedule.FargateScheduler || !untouched {
		return
	}
	working := []string{corev1.DefaultSchedulerName}
	for template := range w.snapshot.Replicas.All() {
		if template.Scheduler != "" {
			working = slice.AppendNew(working, template.Scheduler)
		}
	}
	if slices.Contains(working, name) {
		return
	}
	w.out.Cause = Cause{Kind: SchedulerAbsent}
	var fix Fix = FindScheduler{name}
	if meant, isNear := suggest.Nearest(name, working); isNear {
		fix = UseScheduler{meant}
	}
	w.out.Fixes = slices.Insert(w.out.Fixes, 0, fix)
}
