package simulate

import (
	"context"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// Apply returns the cluster as it would be once some manifests have been applied and have rolled out, and the check of them.
// A new pod takes its predecessor's node wherever it can: which node the scheduler would choose is chance, and a
// what-if must not pass because the pods happened to leave the nodes that it is about.
func Apply(ctx context.Context, c Cluster, set *manifest.Set, installed manifest.Admission) (Cluster, *CheckResult, error) {
	rel, err := rollOut(ctx, c, set, installed, true)
	if err != nil {
		return c, nil, err
	}
	checked, err := rel.check()
	if err != nil {
		return c, nil, err
	}
	c.Snapshot = rel.settled()
	return c, checked, nil
}

// keepInPlace puts new pods where the old ones are.
func (rel *release) keepInPlace(r *rollout) {
	if r.daemonSet != nil {
		return
	}
	running := slice.Filter(r.running(), func(p *record.Pod) bool {
		_, onNode := rel.scheduler.Index(p.Node())
		return onNode
	})
	for len(running) > 0 && len(r.pods) < r.replicas && !rel.stopped() {
		o := rel.nextPod(r)
		rel.add(r, o)
		at := 0
		if o.Is(record.StableName) {
			at = slices.IndexFunc(running, func(p *record.Pod) bool { return p.Name == o.Name })
		}
		if at >= 0 {
			rel.takePlaceOf(running[at], o)
			running = slices.Delete(running, at, at+1)
		}
	}
}

func (rel *release) takePlaceOf(old *record.Pod, o *Outcome) {
	node := rel.nodeIndex(old.Node())
	rel.scheduler.Remove(old, node)
	// The controller leaves a pod alone whose template has not changed, even on a node that would not take it now.
	unchanged := old.Placement == o.Placement && old.Requests == o.Requests &&
		old.Constraints == o.Constraints && old.Tolerations == o.Tolerations
	fits := false
	rel.trial(func(trial *simulator) {
		only := bitset.New(len(rel.Nodes))
		only.Add(node)
		bound := trial.placeOnNodes(o.Pod, only)
		fits = len(bound) > 0 && len(bound[0].Victims) == 0
	})
	if unchanged || fits {
		rel.scheduler.Bind(o.Pod, node)
		o.unready = unchanged && old.Is(record.Unready)
		rel.markBound(o, schedule.Attempt{Node: rel.scheduler.Nodes[node]})
	}
}

// settled returns a snapshot in which the pods are where the release has put them, and its budgets stand.
func (rel *release) settled() *state.Snapshot {
	var changed []*state.Node
	for node, n := range rel.Nodes {
		if pods := rel.scheduler.PodsOn(node); !slices.Equal(pods, n.Pods) {
			changed = append(changed, rel.withPods(n, pods))
		}
	}
	fork := rel.Fork(changed...)
	fork.Unbound = slices.DeleteFunc(fork.Unbound, func(p *record.Pod) bool { return rel.outcomes[p] != nil && rel.outcomes[p].onNode })
	var daemonSets []*record.DaemonSet
	for _, r := range rel.rollouts {
		if r.daemonSet != nil {
			daemonSets = append(daemonSets, r.daemonSet)
		} else {
			fork.Unbound = append(fork.Unbound, r.pendingPods()...)
		}
	}
	addObjects(fork, record.DaemonSets, replaceExisting, daemonSets)
	addObjects(fork, record.Budgets, replaceExisting, rel.changedBudgets())
	return fork
}

func (rel *release) withPods(n *state.Node, pods []*record.Pod) *state.Node {
	copied := *n
	copied.Pods = slice.Map(pods, func(p *record.Pod) *record.Pod {
		if p.Bound() {
			return p
		}
		o := rel.outcomes[p]
		return p.RunningOn(n.Name, o == nil || !o.unready)
	})
	return copied.WithTaints(n.Taints, rel.Now)
}

// pendingPods has the last pod that was tried stand for those that were not, since a budget counts them all.
func (r *rollout) pendingPods() (pending []*record.Pod) {
	stuck := r.stuck()
	if len(stuck) == 0 {
		return nil
	}
	untried := r.replicas - len(r.pods)
	for i := range min(len(stuck)+untried, maxStuck) {
		pending = append(pending, stuck[min(i, len(stuck)-1)].With(record.Unschedulable))
	}
	return pending
}

// changedBudgets returns the budgets of the manifests and those that cover their pods, each without its status, so that it is counted anew.
func (rel *release) changedBudgets() (changed []*record.Budget) {
	installed := report.BudgetsOf(rel.Snapshot)
	for _, r := range rel.rollouts {
		for _, p := range append(r.running(), r.first) {
			changed = append(changed, installed.Covering(p)...)
		}
	}
	changed = append(changed, slice.Map(rel.applied.set.Budgets, record.NewBudget)...)
	return slice.Map(changed, func(b *record.Budget) *record.Budget {
		uncounted := *b
		uncounted.Count = nil
		return &uncounted
	})
}
