package simulate

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// EmptiedWorkload is a workload whose replicas are all evicted.
type EmptiedWorkload struct {
	// First is the first of its pods that the change evicts.
	First    *Outcome
	Replicas int
	// At is when the last one goes. It is zero if no taint evicts any.
	At time.Time
}

// emptiedWorkloads returns those that the change leaves with no replica. Pods that are counting
// down on other nodes are as good as gone. kubectl waits for no replacement, unless a budget makes it.
func (w *whatIf) emptiedWorkloads() []EmptiedWorkload {
	emptied := map[record.Workload]*EmptiedWorkload{}
	for _, o := range state.Reported(w.Snapshot, w.pods) {
		if o.Changed && o.Evicted && o.RunsForGood() && !o.isFreedFrom(w.Snapshot) && emptied[o.Workload] == nil {
			emptied[o.Workload] = &EmptiedWorkload{First: o}
		}
	}
	if len(emptied) == 0 {
		return nil
	}
	for p, n := range w.Pods() {
		workload := emptied[p.Workload]
		if workload == nil || n == nil || !p.Live() {
			continue
		}
		workload.Replicas++
		switch o := w.outcomes[p]; {
		case o != nil && o.Evicted && !o.guarded:
			workload.At = order.Later(workload.At, o.Deadline())
		case n.Timers[p] != nil:
			workload.At = order.Later(workload.At, n.Timers[p].Deadline())
		default:
			delete(emptied, p.Workload)
		}
	}
	return inWorkloadOrder(emptied)
}

func inWorkloadOrder[T any](byWorkload map[record.Workload]*T) []T {
	workloads := slices.SortedFunc(maps.Keys(byWorkload), record.Workload.Compare)
	return slice.Map(workloads, func(w record.Workload) T { return *byWorkload[w] })
}

// UnschedulableWorkload has pods that run on, and that would not come back if they were deleted.
type UnschedulableWorkload struct {
	// First is the first of those pods, and Pods counts them.
	First  *record.Pod
	Pods   int
	NoNode *blame.NoNode
}

// unschedulableWorkloads replaces each workload's running pods as a rollout would, by itself and
// with nothing changed but the taints. It returns the workloads that fare worse than before.
func (w *whatIf) unschedulableWorkloads() (all []UnschedulableWorkload) {
	trials := w.podsToTry()
	after := w.on(w.Snapshot)
	for _, workload := range slices.SortedFunc(maps.Keys(trials), record.Workload.Compare) {
		if w.stopped() {
			return nil
		}
		for _, pods := range trials[workload].groups() {
			failed := withoutNode(after.tryReplacing(pods...))
			if len(failed) > 0 && len(failed) > len(withoutNode(w.before.tryReplacing(pods...))) {
				all = append(all, UnschedulableWorkload{First: failed[0].Pod, Pods: len(failed), NoNode: failed[0].NoNode})
				break
			}
		}
	}
	return all
}

func withoutNode(outcomes []*Outcome) []*Outcome {
	return slice.Filter(outcomes, func(o *Outcome) bool { return o.NoNode != nil })
}

// trialPods are the pods of one workload that are worth replacing in a trial.
type trialPods struct {
	onClosedNodes []boundPod
	// A pod on an open node has its own room to return to, unless its spread forbids. One of each domain stands for the rest.
	perDomain map[spreadDomain]boundPod
}

type spreadDomain struct {
	template *record.Template
	value    string
}

// groups returns the pods of each trial: first all those on closed nodes together, and then the others one by one.
func (t *trialPods) groups() (groups [][]boundPod) {
	oldest := func(a, b boundPod) int { return oldestFirst(a.Pod, b.Pod) }
	if len(t.onClosedNodes) > 0 {
		slices.SortFunc(t.onClosedNodes, oldest)
		groups = append(groups, t.onClosedNodes)
	}
	for _, p := range slices.SortedFunc(maps.Values(t.perDomain), oldest) {
		groups = append(groups, []boundPod{p})
	}
	return groups
}

func (t *trialPods) addToDomain(p boundPod, n *state.Node) {
	domain := spreadDomain{template: p.Template}
	for _, c := range p.Constraints.Spread {
		if c.TopologyKey != corev1.LabelHostname {
			domain.value = n.Record.Labels.Get(c.TopologyKey)
			break
		}
	}
	if t.perDomain == nil {
		t.perDomain = map[spreadDomain]boundPod{}
	}
	if other, found := t.perDomain[domain]; !found || oldestFirst(p.Pod, other.Pod) < 0 {
		t.perDomain[domain] = p
	}
}

// podsToTry returns the running pods to which the change closes a node.
func (w *whatIf) podsToTry() map[record.Workload]*trialPods {
	trials := map[record.Workload]*trialPods{}
	losesNode := map[*taint.Tolerations]bool{}
	for node, n := range w.Nodes {
		for _, p := range state.Reported(w.Snapshot, n.Pods) {
			if _, known := losesNode[p.Tolerations]; !known {
				losesNode[p.Tolerations] = opensNode(w.simulator, w.before, p)
			}
			if !losesNode[p.Tolerations] || !w.keepsRunning(p, n) || !isRescheduled(p) {
				continue
			}
			open := w.scheduler.OpenTo(p.Tolerations).Has(node)
			if open && len(p.Constraints.Spread) == 0 {
				continue
			}
			t := trials[p.Workload]
			if t == nil {
				t = &trialPods{}
				trials[p.Workload] = t
			}
			if open {
				t.addToDomain(boundPod{p, node}, n)
			} else {
				t.onClosedNodes = append(t.onClosedNodes, boundPod{p, node})
			}
		}
	}
	return trials
}

func (w *whatIf) keepsRunning(p *record.Pod, n *state.Node) bool {
	o := w.outcomes[p]
	evicted := o != nil && o.Evicted
	return p.Live() && !evicted && n.Timers[p] == nil && !n.IsDown()
}

// isRescheduled reports a pod whose replacement would go through the scheduler.
func isRescheduled(p *record.Pod) bool {
	return p.Workload.Name != "" && !p.PerNode() && !p.Is(record.Pinned)
}
