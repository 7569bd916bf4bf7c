package analysis

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Risk is a way in which a toleration tends to do harm.
type Risk string

// The risks, worst first.
const (
	// ToleratesAll stands in for the next two, which it implies or comes close to.
	ToleratesAll        Risk = "tolerates_all"
	NeverLeavesDeadNode Risk = "never_leaves_dead_node"
	ToleratesCordon     Risk = "tolerates_cordon"
	OnGPUNodeWithoutGPU Risk = "on_gpu_node_without_gpu"
)

var riskOrder = []Risk{ToleratesAll, NeverLeavesDeadNode, ToleratesCordon, OnGPUNodeWithoutGPU}

// RiskyToleration is a workload, or a bare pod, that runs a risk.
type RiskyToleration struct {
	WorkloadRef
	Risk       Risk   `json:"risk"`
	Pods       int    `json:"pods"`
	ExamplePod string `json:"examplePod"`
}

// risks leaves out DaemonSets' and static pods, which are meant to be on every node and to stay there.
func (s *State) risks() []RiskyToleration {
	type subject struct {
		WorkloadRef
		barePod string
		risk    Risk
	}
	found := map[subject]*RiskyToleration{}
	note := func(p *Pod, risk Risk) {
		key := subject{WorkloadRef: p.workload.Value().ref(), risk: risk}
		if key.Workload == "" {
			key.barePod = p.name
		}
		if found[key] == nil {
			found[key] = &RiskyToleration{WorkloadRef: key.WorkloadRef, Risk: risk, ExamplePod: p.name}
		}
		found[key].Pods++
		found[key].ExamplePod = min(found[key].ExamplePod, p.name)
	}

	known := map[*tolerations][]Risk{}
	for _, h := range s.hosts {
		guards := h.gpuGuards()
		for _, p := range h.pods {
			risks, ok := known[p.tolerations]
			if !ok {
				risks = p.tolerations.risks()
				known[p.tolerations] = risks
			}
			if len(risks)+len(guards) == 0 || !p.live() || p.perNode() || !s.reports(p) {
				continue
			}
			for _, risk := range risks {
				note(p, risk)
			}
			if len(untolerated(p.tolerations, guards)) < len(guards) && !p.requests.hasGPU() && p.unchecked&deviceClaims == 0 {
				note(p, OnGPUNodeWithoutGPU)
			}
		}
	}

	all := make([]RiskyToleration, 0, len(found))
	for _, r := range found {
		all = append(all, *r)
	}
	slices.SortFunc(all, func(a, b RiskyToleration) int {
		return cmp.Or(slices.Index(riskOrder, a.Risk)-slices.Index(riskOrder, b.Risk), a.compare(b.WorkloadRef), cmp.Compare(a.ExamplePod, b.ExamplePod))
	})
	return all
}

func (ts *tolerations) risks() (risks []Risk) {
	if slices.ContainsFunc(ts.list, func(t corev1.Toleration) bool {
		return t.Key == "" && t.Effect == "" && t.Operator == corev1.TolerationOpExists
	}) {
		return []Risk{ToleratesAll}
	}
	outlasts := func(key string) bool {
		taint := NodeTaint{Taint: Taint{Effect: corev1.TaintEffectNoExecute}, actual: corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute}}
		return ts.sentence([]NodeTaint{taint}).taint == nil
	}
	if outlasts(corev1.TaintNodeUnreachable) || outlasts(corev1.TaintNodeNotReady) {
		risks = append(risks, NeverLeavesDeadNode)
	}
	if ts.first(&corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) != nil {
		risks = append(risks, ToleratesCordon)
	}
	return risks
}

// gpuGuards returns the lasting taints that reserve a node with GPUs.
func (h *host) gpuGuards() []NodeTaint {
	if h.node == nil || !h.node.allocatable.hasGPU() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(h.taints), func(t NodeTaint) bool { return !t.Blocks() || t.Class.Passing() })
}

// hasGPU knows names such as nvidia.com/gpu, nvidia.com/mig-1g.5gb, amd.com/gpu and gpu.intel.com/i915.
func (as amounts) hasGPU() bool {
	return slices.ContainsFunc(as, func(a amount) bool {
		return a.value > 0 && (strings.Contains(string(a.name), "gpu") || strings.HasPrefix(string(a.name), "nvidia.com/mig-"))
	})
}
