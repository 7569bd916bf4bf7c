package report

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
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

// riskTally gathers the pods that run each risk by workload.
type riskTally map[riskSubject]*RiskyToleration

type riskSubject struct {
	record.WorkloadOrPod
	risk Kind
}

// add leaves out DaemonSets' and static pods, which are meant to be on every node and to stay there.
func (t riskTally) add(p *record.Pod, risk Kind) {
	if !p.Live() || p.PerNode() {
		return
	}
	subject := riskSubject{p.Workload.OrPod(p.Name), risk}
	found := t[subject]
	if found == nil {
		found = &RiskyToleration{Risk: risk, Example: p}
		t[subject] = found
	}
	found.Pods++
	if p.Name < found.Example.Name {
		found.Example = p
	}
}

func (b *builder) addRisks() {
	tally := riskTally{}
	b.tallyTolerationRisks(tally)
	b.tallyWastedGPUNodes(tally)
	for _, found := range tally {
		b.Risks = append(b.Risks, *found)
	}
	slices.SortFunc(b.Risks, func(x, y RiskyToleration) int {
		worse := slices.Index(risks, x.Risk) - slices.Index(risks, y.Risk)
		return cmp.Or(worse, x.Example.Workload.Compare(y.Example.Workload), x.Example.Compare(y.Example))
	})
}

func (b *builder) tallyTolerationRisks(tally riskTally) {
	known := map[*taint.Tolerations][]Kind{}
	for r := range b.allReplicas {
		if r.Workload.Type == "daemonset" {
			continue // without a visit to each of its pods
		}
		found, ok := known[r.Tolerations]
		if !ok {
			found = RisksOf(r.Tolerations)
			known[r.Tolerations] = found
		}
		for _, risk := range found {
			for _, p := range r.Pods {
				tally.add(p, risk)
			}
		}
	}
}

func (b *builder) tallyWastedGPUNodes(tally riskTally) {
	for _, n := range b.Snapshot.Nodes {
		guards := gpuGuards(n)
		if len(guards) == 0 {
			continue
		}
		for _, p := range state.Reported(b.Snapshot, n.Pods) {
			if wastesGPUNode(p, guards) {
				tally.add(p, OnGPUNodeWithoutGPU)
			}
		}
	}
}

// RisksOf returns the risks that tolerations carry on any node.
func RisksOf(ts *taint.Tolerations) (found []Kind) {
	if slices.ContainsFunc(ts.List, matchesEveryTaint) {
		return []Kind{ToleratesAll}
	}
	if toleratesForGood(ts, corev1.TaintNodeUnreachable) || toleratesForGood(ts, corev1.TaintNodeNotReady) {
		found = append(found, NeverLeavesDeadNode)
	}
	if ts.First(&taint.Unschedulable) != nil {
		found = append(found, ToleratesCordon)
	}
	return found
}

func matchesEveryTaint(t corev1.Toleration) bool {
	return t.Key == "" && t.Effect == "" && t.Operator == corev1.TolerationOpExists
}

func wastesGPUNode(p *record.Pod, guards []taint.Applied) bool {
	mayUseGPU := hasGPU(p.Requests.Amounts) || p.DeviceClaims
	return !mayUseGPU && len(p.Tolerations.Untolerated(guards)) < len(guards)
}

// gpuGuards returns the lasting taints that reserve a node with GPUs.
func gpuGuards(n *state.Node) []taint.Applied {
	if len(n.Taints) == 0 || !hasGPU(n.Record.Allocatable) {
		return nil
	}
	return slice.Filter(n.Taints, func(t taint.Applied) bool { return t.Blocks() && !t.Class.Transient() })
}

// hasGPU knows names such as nvidia.com/gpu, nvidia.com/mig-1g.5gb, amd.com/gpu and gpu.intel.com/i915.
func hasGPU(amounts record.Amounts) bool {
	return slices.ContainsFunc(amounts, func(a record.Amount) bool {
		return a.Value > 0 && (strings.Contains(string(a.Name), "gpu") || strings.HasPrefix(string(a.Name), "nvidia.com/mig-"))
	})
}
