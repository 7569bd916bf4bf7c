package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// schedulingFixes are the ways in for a pending pod, the most advisable first.
func (x *Explainer) schedulingFixes(p *record.Pod, written []corev1.Toleration, s site) []Fix {
	investigate := s.investigate()
	remove := s.remove(false)
	tolerate := func(when TolerateWhen) []Fix { return x.tolerate(s, written, when) }

	transient := slice.Filter(s.taints, isTransient)
	awaitsPod := func(t *taint.Applied) bool { return t.Awaits(p.Workload.Name) }
	awaitsUnknownAgent := func(t *taint.Applied) bool { return isStartup(t) && t.Agent() == "" }
	switch {
	case len(s.devices) > 0:
		return slices.Concat(investigate, remove, tolerate(BelongsBesideDevices))
	case len(s.nodes) == 0:
		return tolerate(BelongsOnPool)
	case len(transient) == 0:
		return slices.Concat(investigate, tolerate(BelongsOnNodes), remove)
	case slice.Every(transient, awaitsPod):
		return slices.Concat(tolerate(IsStartupAgent), investigate)
	case p.PerNode() && slice.Every(transient, awaitsUnknownAgent):
		return slices.Concat(tolerate(MayBeStartupAgent), investigate)
	}
	for _, t := range transient {
		if failing := x.failingController(t); failing != nil {
			return slices.Concat([]Fix{InspectController{failing.Pod}}, tolerate(AgentNeedsIt), remove)
		}
	}
	return slices.Concat(investigate, remove, tolerate(LastResort))
}

// countdownFixes are the ways to end a countdown, the most advisable first.
func (x *Explainer) countdownFixes(p *record.Pod, s site) []Fix {
	fixes := slices.Concat(s.investigate(), s.remove(true))
	// A node that is unwell or going away is no place to stay on.
	if slices.ContainsFunc(s.taints, isTransient) {
		return fixes
	}
	tolerate := x.tolerate(s, p.Tolerations.List, ShouldStay)
	cameWithNode := func(t *taint.Applied) bool { return t.Source.Exact() && !t.OnRunningNode }
	if slices.ContainsFunc(s.taints, cameWithNode) { // such a taint reserves the node, and is no mistake
		return slices.Concat(tolerate, fixes)
	}
	return slices.Concat(fixes, tolerate)
}

// rejectionFixes are for a pod that its kubelet has refused.
func (x *Explainer) rejectionFixes(p *record.Pod, s site) []Fix {
	if slices.ContainsFunc(s.taints, isTransient) {
		return x.schedulingFixes(p, p.Tolerations.List, s)
	}
	tolerate := x.tolerate(s, p.Tolerations.List, BelongsOnItsNode)
	return slices.Concat(s.investigate(), tolerate, s.remove(false))
}

// nodeFixes are for a node that is dead, is unwell, or has a taint that should have gone by now.
func (x *Explainer) nodeFixes(n *state.Node, pods []NodePod) []Fix {
	if n.IsDown() && !isReadyAgain(n) {
		return deadNodeFixes(n.Name, pods)
	}
	s := site{nodes: []string{n.Name}, readyAgain: isReadyAgain(n)}
	for i := range n.Taints {
		t := &n.Taints[i]
		isStuck := slices.ContainsFunc(x.report().Stuck, func(stuck report.NodeTaint) bool { return stuck.Applied == t })
		if isStuck || t.Class == taint.Condition {
			s.taints = append(s.taints, t)
		}
	}
	for _, t := range s.taints {
		if failing := x.failingController(t); failing != nil {
			return slices.Concat([]Fix{InspectController{failing.Pod}}, s.remove(false))
		}
	}
	return slices.Concat(s.investigate(), s.remove(false))
}

// deadNodeFixes offers to free the pods only if some will not leave by themselves, and then in a way that frees them all.
func deadNodeFixes(node string, pods []NodePod) []Fix {
	fixes := []Fix{InspectDeadNode{node}}
	for _, p := range pods {
		willLinger := p.Verdict == CountingDown && p.Pod.Is(record.StableName)
		if p.Verdict != Stranded && !willLinger {
			continue
		}
		fixes = strandedFixes(p.Pod, node)
		if slices.Contains(fixes, Fix(DeleteNode{node})) {
			break
		}
	}
	return fixes
}

// strandedFixes are the ways off a dead node.
func strandedFixes(p *record.Pod, node string) []Fix {
	outOfService := corev1.Taint{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute}
	if p.Tolerations.First(&outOfService) != nil && !p.Is(record.Terminating) {
		return []Fix{InspectDeadNode{node}, DeleteNode{node}}
	}
	return []Fix{InspectDeadNode{node}, MarkOutOfService{node, outOfService}}
}
