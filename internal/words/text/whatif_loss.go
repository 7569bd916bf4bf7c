package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// loss mirrors the node lifecycle controller, for nodes that all stop answering now.
type loss struct {
	*rehearsal
	zones zones
}

func (l *loss) rehearse(q *Question, targets []*state.Node) (*api.WhatIf, error) {
	lost := map[*state.Node]bool{}
	for _, n := range targets {
		lost[n] = true
	}
	l.zones = surveyZones(q.Nodes, lost)
	closing := arriving(q, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
	evicting := arriving(q, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute})
	dead := slice.Map(targets, func(n *state.Node) *state.Node {
		taints := append(slices.DeleteFunc(slices.Clone(n.Taints), func(t taint.Applied) bool { return t.MarksDown() }), closing)
		if pace, _ := l.zones.pace(l.zones.byKey[zoneOf(n)]); pace != api.Stopped || evictsAsDown(n) && l.zones.anyUp {
			taints = append(taints, evicting)
		}
		return n.WithTaints(taints, q.Now.Add(monitorGracePeriod))
	})
	l.rehearsal = begin(q, q.Fork(dead...), dead, closing, evicting)
	for _, f := range l.fates {
		l.strandOrDelay(f)
	}
	l.evictOnTime()

	down := l.down()
	out := &api.Loss{
		Summary: l.summary(down), NoticedAfterSeconds: int64(monitorGracePeriod.Seconds()),
		Zones: l.describeZones(), Down: Cut(q, "down", down),
	}
	w := l.answer(api.LoseNodes)
	w.Loss = out
	return w, nil
}

func evictsAsDown(n *state.Node) bool {
	return slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.MarksDown() && t.Evicts() })
}

// strandOrDelay says why a pod stays, or else how much later it goes if its node is the last in the zone's queue, whose order is chance.
func (l *loss) strandOrDelay(f *fate) {
	was, n := l.Nodes[f.node], l.fork.Nodes[f.node]
	if reason, _ := report.Stranded(f.Pod, n); reason != "" {
		before, _ := report.Stranded(f.Pod, was)
		f.reason, f.changed = api.StayReason(reason), before == ""
	} else if z := l.zones.byKey[zoneOf(n)]; z.queued > 0 {
		_, interval := l.zones.pace(z)
		// The controller may need a pass to see the last heartbeat, and another to queue the node.
		f.slack = 2*monitorPeriod + time.Duration(z.queued-1)*interval
	}
}

// hopes are the fates of a successor that may end an outage, the best first.
var hopes = []api.Replacement{api.Fits, api.Preempts, api.Unknown, api.NeedsNode}

func hope(r api.Replacement) int {
	if i := slices.Index(hopes, r); i >= 0 {
		return i
	}
	return len(hopes)
}

// down returns the workloads that serve now, and would not until a replacement starts. Those that stay down come first.
func (l *loss) down() (all []api.DownWorkload) {
	hit, first := map[record.Workload]*api.DownWorkload{}, map[record.Workload]*record.Pod{}
	for _, f := range l.reported(l.fates) {
		if !f.Workload.Replicated() || !serves(f.Pod, l.Node(f.Node())) {
			continue
		}
		w := hit[f.Workload]
		if w == nil {
			w = &api.DownWorkload{WorkloadRef: WorkloadRef(f.Workload)}
			hit[f.Workload], first[f.Workload] = w, f.Pod
		}
		after := l.secondsLeft(f)
		if w.Replicas++; w.Replacement == "" || cmp.Or(hope(f.then)-hope(w.Replacement), cmp.Compare(after, w.AfterSeconds)) < 0 && f.then != "" {
			w.Replacement, w.AfterSeconds, w.ComesBack = f.then, after, f.then == api.Fits || f.then == api.Preempts
		}
	}
	for p, n := range l.fork.Pods() {
		if hit[p.Workload] != nil && serves(p, n) {
			delete(hit, p.Workload)
		}
	}
	for _, workload := range slices.SortedFunc(maps.Keys(hit), record.Workload.Compare) {
		w := hit[workload]
		if hope(w.Replacement) == len(hopes) {
			w.AfterSeconds = 0
		}
		all = append(all, *w)
		l.find(report.LosingAllReplicas, first[workload], corev1.TaintNodeUnreachable)
	}
	slices.SortStableFunc(all, func(a, b api.DownWorkload) int { return order.Bools(a.ComesBack, b.ComesBack) })
	return all
}

func (l *loss) summary(down []api.DownWorkload) string {
	forGood := len(slice.Filter(down, func(w api.DownWorkload) bool { return hope(w.Replacement) == len(hopes) }))
	switch workloads := Plural(len(down), "workload"); {
	case len(down) == 0:
		return "No workload would lose its last ready replica."
	case forGood > 0:
		return fmt.Sprintf("%s would be down, and %d would not come back without help.", workloads, forGood)
	case !down[0].ComesBack:
		return workloads + " would be down, and may come back."
	default:
		return workloads + " would be down until replacements start."
	}
}

// describeZones also notes what the times rest on.
func (l *loss) describeZones() (all []api.LostZone) {
	seen := map[zoneKey]bool{}
	controlPlane := false
	for _, n := range l.nodes {
		controlPlane = controlPlane || n.Record.Labels.Has("node-role.kubernetes.io/control-plane")
		if key := zoneOf(n); !seen[key] {
			seen[key] = true
			z := l.zones.byKey[key]
			pace, interval := l.zones.pace(z)
			all = append(all, api.LostZone{Zone: key.name, Nodes: z.nodes, Down: z.down, Pace: pace, IntervalSeconds: int64(interval.Seconds())})
		}
	}
	slices.SortStableFunc(all, func(a, b api.LostZone) int { return cmp.Compare(a.Zone, b.Zone) })
	l.notes = append(l.notes, fmt.Sprintf("Times follow the controller manager's defaults: a node is unreachable after %s of silence. "+
		"If the cloud deletes the node, its pods are replaced sooner.", monitorGracePeriod))
	if slices.ContainsFunc(all, func(z api.LostZone) bool { return z.Pace == api.Stopped }) {
		l.notes = append(l.notes, "The node controller holds NoExecute back when every node is down, or most but not all of a zone of up to 50. "+
			"The first node that it notices may be tainted all the same.")
	}
	if controlPlane {
		l.notes = append(l.notes, "Control-plane nodes are among those lost. The answer assumes that the control plane keeps working.")
	}
	return Cut(l.Question, "zones", all)
}
