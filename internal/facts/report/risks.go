package report

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// risks are the ways in which a toleration tends to do harm, worst first.
var risks = []Kind{ToleratesAll, NeverLeavesDeadNode, ToleratesCordon, OnGPUNodeWithoutGPU}

// RiskyToleration is a workload, or a bare pod, that runs a risk.
type RiskyToleration struct {
	Risk    Kind
	Example *record.Pod
	Pods    int
}

// addRisks leaves out DaemonSets' and static pods, which are meant to be on every node and to stay there.
func (b *builder) addRisks() {
	type subject struct {
		record.Workload
		barePod string
		risk    Kind
	}
	places := map[subject]int{}
	note := func(p *record.Pod, risk Kind) {
		if !p.Live() || p.PerNode() || !b.Reports(p.Namespace()) {
			return
		}
		key := subject{Workload: p.Workload, risk: risk}
		if key.Name == "" {
			key.barePod = p.Name
		}
		at, known := places[key]
		if !known {
			at, b.Risks = len(b.Risks), append(b.Risks, RiskyToleration{Risk: risk, Example: p})
			places[key] = at
		}
		if b.Risks[at].Pods++; p.Name < b.Risks[at].Example.Name {
			b.Risks[at].Example = p
		}
	}

	known := map[*taint.Tolerations][]Kind{}
	for _, r := range b.census {
		found, ok := known[r.Tolerations]
		if !ok {
			found = RisksOf(r.Tolerations)
			known[r.Tolerations] = found
		}
		if len(found) > 0 && r.Workload.Type != "daemonset" {
			for _, p := range r.pods {
				for _, risk := range found {
					note(p, risk)
				}
			}
		}
	}
	for _, n := range b.Snapshot.Nodes {
		if guards := gpuGuards(n); len(guards) > 0 {
			for _, p := range n.Pods {
				if wastesGPUNode(p, guards) {
					note(p, OnGPUNodeWithoutGPU)
				}
			}
		}
	}
	slices.SortFunc(b.Risks, func(x, y RiskyToleration) int {
		return cmp.Or(slices.Index(risks, x.Risk)-slices.Index(risks, y.Risk), x.Example.Workload.Compare(y.Example.Workload), x.Example.Compare(y.Example))
	})
}

// RisksOf returns the risks that tolerations carry on any node.
func RisksOf(ts *taint.Tolerations) (found []Kind) {
	if slices.ContainsFunc(ts.List, func(t corev1.Toleration) bool {
		return t.Key == "" && t.Effect == "" && t.Operator == corev1.TolerationOpExists
	}) {
		return []Kind{ToleratesAll}
	}
	outlasts := func(key string) bool {
		t := taint.Applied{Taint: taint.Taint{Effect: corev1.TaintEffectNoExecute}, Actual: corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute}}
		return eviction.GraceOf(ts, []taint.Applied{t}).Taint == nil
	}
	if outlasts(corev1.TaintNodeUnreachable) || outlasts(corev1.TaintNodeNotReady) {
		found = append(found, NeverLeavesDeadNode)
	}
	if ts.First(&corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) != nil {
		found = append(found, ToleratesCordon)
	}
	return found
}

func wastesGPUNode(p *record.Pod, guards []taint.Applied) bool {
	return !hasGPU(p.Requests.Amounts) && !p.DeviceClaims && len(p.Tolerations.Untolerated(guards)) < len(guards)
}

// gpuGuards returns the lasting taints that reserve a node with GPUs.
func gpuGuards(n *state.Node) []taint.Applied {
	if len(n.Taints) == 0 || !hasGPU(n.Record.Allocatable) {
		return nil
	}
	return slice.Filter(n.Taints, func(t taint.Applied) bool { return t.Blocks() && !t.Class.Passing() })
}

// hasGPU knows names such as nvidia.com/gpu, nvidia.com/mig-1g.5gb, amd.com/gpu and gpu.intel.com/i915.
func hasGPU(amounts record.Amounts) bool {
	return slices.ContainsFunc(amounts, func(a record.Amount) bool {
		return a.Value > 0 && (strings.Contains(string(a.Name), "gpu") || strings.HasPrefix(string(a.Name), "nvidia.com/mig-"))
	})
}
