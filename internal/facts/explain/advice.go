package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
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
	case every(transient, awaitsPod):
		return slices.Concat(tolerate(IsStartupAgent), investigate)
	case p.PerNode() && every(transient, awaitsUnknownAgent):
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
	tolerate := x.tolerate(s, p.Tolerations.List, BelongsOnItsNode)
	return slices.Concat(s.investigate(), tolerate, s.remove(false))
}

// strandedFixes are the ways off a dead node.
func strandedFixes(p *record.Pod, node string) []Fix {
	outOfService := corev1.Taint{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute}
	if p.Tolerations.First(&outOfService) != nil && !p.Is(record.Terminating) {
		return []Fix{InspectDeadNode{node}, DeleteNode{node}}
	}
	return []Fix{InspectDeadNode{node}, MarkOutOfService{node, outOfService}}
}
