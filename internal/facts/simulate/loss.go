package simulate

import (
	"context"
	"slices"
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
	dead := slice.Map(nodes, func(n *state.Node) *state.Node { return c.lost(n, zones.evictsFrom(n)) })
	w := newWhatIf(newSimulator(ctx, c), c.Fork(dead...), dead, c.newTaint(unreachableNoSchedule), c.newTaint(unreachableNoExecute))
	for _, o := range w.pods {
		w.strandOrDelay(o, zones)
	}
	w.evictByTimers()

	out := &LossResult{Zones: zones.of(nodes), ControlPlane: slices.ContainsFunc(nodes, isControlPlane)}
	found := newFindingSet(c.Snapshot)
	w.addLostZonesAndQuorums(found)
	var err error
	out.Result, err = w.result(byLoss, found)
	if err != nil {
		return nil, err
	}
	return out, nil
}

var (
	unreachableNoSchedule = corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule}
	unreachableNoExecute  = corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
)

// lost returns a node as it is once the controller has noticed its silence.
func (c Cluster) lost(n *state.Node, evicts bool) *state.Node {
	taints := slice.Filter(n.Taints, func(t taint.Applied) bool { return !t.MarksDown() })
	taints = append(taints, c.newTaint(unreachableNoSchedule))
	if evicts {
		taints = append(taints, c.newTaint(unreachableNoExecute))
	}
	return n.WithTaints(taints, c.Now.Add(MonitorGracePeriod))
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

// addLostZonesAndQuorums adds what a report would find after the loss, and does not find now.
// Pods with stable names are not replaced on an unreachable node, so the fork is how such a set ends up.
func (w *whatIf) addLostZonesAndQuorums(found *findingSet) {
	for _, f := range newOutages(w.lostZonesAndQuorums(w.before.Snapshot), w.lostZonesAndQuorums(w.Snapshot)) {
		found.add(f, nil)
		if f.Unchecked != nil {
			w.unreadable[f.Unchecked.Resource] = true
		}
	}
}

// lostZonesAndQuorums returns what a report would find once every delay has passed.
func (c Cluster) lostZonesAndQuorums(s *state.Snapshot) (lost []report.Finding) {
	const pastEveryDelay = 10 * time.Minute
	// A report on anything but a fork would remember that future.
	later := report.Of(s.Fork(), c.Now.Add(pastEveryDelay))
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

func newOutages(before, after []report.Finding) []report.Finding {
	return slice.Filter(after, func(f report.Finding) bool {
		same := func(old report.Finding) bool {
			return old.Kind == f.Kind && old.Zone == f.Zone && old.Workload == f.Workload
		}
		return !slices.ContainsFunc(before, same)
	})
}
