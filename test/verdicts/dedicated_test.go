package verdicts

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// grounds are the twins that show whether a dedicated taint may be blamed. None asks for room.
type grounds struct {
	// asking tolerates everything, and keeps only the selector, the volumes and the affinities.
	asking *twin
	// unspread has no spread. The others have nodeTaintsPolicy: Honor, and tolerate the taints whose nodes still count.
	unspread, countingNone, countingDedicated, countingOthers *twin
}

func (tr *trial) newGrounds() *grounds {
	var dedicated, others []corev1.Taint
	for _, n := range tr.cluster.Nodes {
		for _, taint := range untolerated(tr.pod, n) {
			if isDedicated([]corev1.Taint{taint}) {
				dedicated = append(dedicated, taint)
			} else {
				others = append(others, taint)
			}
		}
	}
	weightless := without(corev1.ResourceCPU, corev1.ResourceMemory, gpu)
	return &grounds{
		asking:            tr.twin(weightless, unspread, withoutConflicts, tolerating(dedicated), tolerating(others)),
		unspread:          tr.twin(weightless, unspread),
		countingNone:      tr.twin(weightless, honor),
		countingDedicated: tr.twin(weightless, honor, tolerating(dedicated)),
		countingOthers:    tr.twin(weightless, honor, tolerating(others)),
	}
}

func unspread(spec *corev1.PodSpec) { spec.TopologySpreadConstraints = nil }

func withoutConflicts(spec *corev1.PodSpec) {
	spec.Containers[0].Ports = nil
	if spec.Affinity != nil {
		spec.Affinity.PodAntiAffinity = nil
	}
}

func (tr *trial) mayBlameDedicated() bool {
	return tr.asksForDedicated() || tr.isTiedToDedicated() || tr.dedicatedSkewTheSpread()
}

// isTiedToDedicated is the scheduler's word that the pod's volumes or pod affinity leave only dedicated nodes.
func (tr *trial) isTiedToDedicated() bool {
	spec := tr.pod.Spec
	if len(spec.Volumes) == 0 && (spec.Affinity == nil || spec.Affinity.PodAffinity == nil) {
		return false
	}
	return !slices.ContainsFunc(tr.cluster.Nodes, func(n *corev1.Node) bool {
		return slices.Contains(tr.grounds.asking.feasible, n.Name) && tr.offers(n, gpu) && !isDedicated(untolerated(tr.pod, n))
	})
}

// dedicatedSkewTheSpread is the scheduler's word that an open node suits the pod once the dedicated nodes do not count.
func (tr *trial) dedicatedSkewTheSpread() bool {
	opens := func(twin *twin) bool {
		return slices.ContainsFunc(tr.cluster.Nodes, func(n *corev1.Node) bool {
			suits := slices.Contains(twin.feasible, n.Name) && tr.offers(n, corev1.ResourceCPU, corev1.ResourceMemory, gpu)
			return suits && len(untolerated(tr.pod, n)) == 0
		})
	}
	g := tr.grounds
	if slices.ContainsFunc(tr.cluster.Nodes, hasBareCordon) {
		// No policy leaves such a node out, so all that the scheduler can show is that the spread is in the way.
		return opens(g.unspread)
	}
	// No twin counts a dedicated node that has another taint too, without counting the other nodes with that taint.
	anyMixed := slices.ContainsFunc(tr.cluster.Nodes, func(n *corev1.Node) bool {
		taints := untolerated(tr.pod, n)
		return isDedicated(taints) && len(taints) > 1
	})
	return opens(g.countingOthers) || opens(g.countingNone) && (anyMixed || !opens(g.countingDedicated))
}
