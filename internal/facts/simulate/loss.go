package simulate

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// LossResult is what follows if nodes stop answering.
type LossResult struct {
	*Result
	// Zones are those that lose nodes, by name.
	Zones []LostZone
	// ControlPlane is true if a control-plane node is among the lost.
	ControlPlane bool
}

// Lose mirrors the node lifecycle controller, for nodes that all stop answering now.
func Lose(ctx context.Context, c Cluster, nodes []*state.Node) (*LossResult, error) {
	zones := surveyZones(c.Nodes).after(nodes)
	dead := c.lost(nodes, zones)
	w := newWhatIf(newSimulator(ctx, c), c.Fork(dead...), dead, c.newTaint(unreachableNoSchedule), c.newTaint(unreachableNoExecute))
	for _, o := range w.pods {
		w.strandOrDelay(o, zones)
	}
	w.evictByTimers()

	for _, f := range c.outageFinder()(dead) {
		w.found.add(f, nil)
		if f.Unchecked != nil {
			w.unreadable[f.Unchecked.Resource] = true
		}
	}
	result, err := w.result(byLoss)
	return &LossResult{Result: result, Zones: zones.of(nodes), ControlPlane: slices.ContainsFunc(nodes, isControlPlane)}, err
}

var (
	unreachableNoSchedule = corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule}
	unreachableNoExecute  = corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
)

// lost returns some nodes as they are once the controller has noticed their silence.
func (c Cluster) lost(nodes []*state.Node, zones *zones) []*state.Node {
	return slice.Map(nodes, func(n *state.Node) *state.Node {
		taints := slice.Filter(n.Taints, func(t taint.Applied) bool { return !t.MarksDown() })
		taints = append(taints, c.newTaint(unreachableNoSchedule))
		if zones.evictsFrom(n) {
			taints = append(taints, c.newTaint(unreachableNoExecute))
		}
		return n.WithTaints(taints, c.Now.Add(MonitorGracePeriod))
	})
}

func isControlPlane(n *state.Node) bool {
	return n.Record.Labels.Has("node-role.kubernetes.io/control-plane")
}

// strandOrDelay says why a pod stays, or else how much later it goes if its node is the last in the zone's queue, whose order is chance.
func (w *whatIf) strandOrDelay(o *Outcome, zones *zones) {
	n := w.Nodes[o.node]
	reason, _ := report.Stranded(o.Pod, n)
	if reason == "" {
		o.Slack = zones.slack(n)
		return
	}
	before, _ := report.Stranded(o.Pod, w.before.Node(n.Name))
	o.Stays = StayReason(reason)
	o.Changed = before == ""
}

// outageFinder returns what finds the zones and quorums that are lost with some dead nodes, and are not lost already.
// Pods with stable names are not replaced on an unreachable node, so it need move no pod.
func (c Cluster) outageFinder() func(dead []*state.Node) []report.Finding {
	// This takes a whole report, and most losses have nothing to compare with it.
	lostAlready := sync.OnceValue(func() []report.Finding { return c.lostZonesAndQuorums(nil) })
	isNew := func(f report.Finding) bool {
		return !slices.ContainsFunc(lostAlready(), func(old report.Finding) bool {
			return old.Kind == f.Kind && old.Zone == f.Zone && old.Workload == f.Workload
		})
	}
	return func(dead []*state.Node) []report.Finding { return slice.Filter(c.lostZonesAndQuorums(dead), isNew) }
}

// lostZonesAndQuorums returns what a report would find once every delay has passed.
func (c Cluster) lostZonesAndQuorums(dead []*state.Node) (lost []report.Finding) {
	const pastEveryDelay = 10 * time.Minute
	// A report on anything but a fork would remember that future.
	later := report.Of(c.Fork(dead...), c.Now.Add(pastEveryDelay))
	for i, u := range later.Unchecked {
		if u.Kind == report.QuorumLost {
			lost = append(lost, report.Finding{Kind: report.Undetermined, Subject: u.Subject, Unchecked: &later.Unchecked[i]})
		}
	}
	for _, f := range later.Findings {
		if f.Kind == report.ZoneDown || f.Kind == report.QuorumLost {
			lost = append(lost, report.Finding{Kind: f.Kind, Subject: f.Subject, Cause: f.Cause})
		}
	}
	return lost
}
