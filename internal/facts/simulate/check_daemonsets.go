package simulate

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// checkCoverage fails a DaemonSet that taints keep off all that it selects, or off a node or a pool in the manifests.
func (c *checker) checkCoverage(w *CheckedWorkload, ds *record.DaemonSet) {
	w.Coverage = c.explainer.Coverage(ds)
	w.KeptOff = c.keptOff(ds)
	isInstalled := w.Manifest == nil
	switch {
	case w.Fails && w.Cause != Unchecked:
		return
	case isInstalled && w.KeptOff.isEmpty():
		// Where it does not run today is not the manifests' doing.
		return
	case w.Coverage.Covered == 0 && w.Coverage.Selected > 0:
		w.Cause = KeptOffAllNodes
	case !w.KeptOff.isEmpty():
		w.Cause = KeptOffAddedNodes
	default:
		return
	}
	w.Verdict = blame.Blocked
	w.Fails = true
}

func (c *checker) keptOff(ds *record.DaemonSet) KeptOff {
	out := KeptOff{DaemonSet: ds.Key}
	_, closed := c.scheduler.Coverage(ds)
	for _, added := range c.applied.set.Nodes {
		node := c.nodeIndex(added.Name)
		if closed.Has(node) && hasLastingTaint(c.Nodes[node], ds.Pod) {
			out.Nodes = append(out.Nodes, added.Name)
		}
	}
	for _, pool := range c.scheduler.MissedPools(ds) {
		if slices.Contains(c.applied.pools, pool.Pool.Pool) {
			out.Pools = append(out.Pools, pool.String())
		}
	}
	return out
}

// hasLastingTaint reports a taint that the pod does not tolerate, and that will not go by itself.
func hasLastingTaint(n *state.Node, p *record.Pod) bool {
	return slices.ContainsFunc(p.Tolerations.Untolerated(n.Taints), func(t *taint.Applied) bool { return !t.Class.Transient() })
}

// checkInstalledDaemonSets checks the cluster's DaemonSets if the manifests hold only nodes and pools.
// Otherwise they are not what is asked about.
func (c *checker) checkInstalledDaemonSets(out *CheckResult) {
	if !c.applied.set.AddsNodesOrPools() {
		return
	}
	for _, ds := range c.DaemonSets() {
		if len(c.rollouts) == 0 {
			out.Workloads = append(out.Workloads, c.checkInstalled(ds))
		} else if keptOff := c.keptOff(ds); !keptOff.isEmpty() && !c.replaces(ds.Pod) {
			out.KeptOff = append(out.KeptOff, keptOff)
		}
	}
}

func (c *checker) checkInstalled(ds *record.DaemonSet) *CheckedWorkload {
	w := &CheckedWorkload{Workload: ds.Pod.Workload, Verdict: blame.Fits}
	c.checkCoverage(w, ds)
	w.Replicas = w.Coverage.Covered
	w.Placed = w.Coverage.Covered
	return w
}

// Taints returns those that are to blame: a DaemonSet's are the ones that keep it off nodes, unless a pod of it has no node.
func (w *CheckedWorkload) Taints() []explain.PodTaint {
	switch {
	case w.ExplainsCoverage():
		return w.Coverage.Taints
	case w.Explanation != nil && w.Cause != FirstPodWouldWait:
		return w.Explanation.Taints
	}
	return nil
}

// ExplainsCoverage reports a DaemonSet about which there is nothing more urgent to say than where taints keep it off.
func (w *CheckedWorkload) ExplainsCoverage() bool {
	failsOtherwise := (w.Fails || w.Accepted) && w.Cause != KeptOffAllNodes && w.Cause != KeptOffAddedNodes
	return w.Coverage != nil && !failsOtherwise
}
